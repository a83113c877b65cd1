"""Running generated code

The first 12 distinct programs for each of HumanEval's 164 problems, from CodeGen-16B, without those
that never end. assay confines each one; human-eval does not. Both use two workers, the same Python
and a limit of 3 s, and both times include start-up.

The first Python has only numpy added, like the one that gave the data's verdicts. The second also
has SciPy, scikit-learn and matplotlib. A few programs import those, which takes either harness
hundreds of times as long as an ordinary program, and lowers the ratio.
"""

import sys

from bench import run
from code_runs import compare, distinct, terminating
from peers import environment


def rows():
    # Under human-eval's guard, matplotlib cannot build its cache of fonts, and fails to import.
    run(sys.executable, "-c", "import matplotlib.pyplot")
    samples = terminating(distinct(per_problem=12))
    pythons = {"numpy alone": environment("code") / "python", "scientific packages": sys.executable}
    for packages, python in pythons.items():
        work = f"HumanEval, distinct programs, {packages}"
        yield from compare(work, samples, target=6, may_differ=1, python=python)
