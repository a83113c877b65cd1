"""Running generated code

The first 12 distinct programs for each of HumanEval's 164 problems, from CodeGen-16B, without those
that never end. assay confines each one; human-eval does not. Both use two workers, the same Python
and a limit of 3 s, and both times include start-up.
"""

from collections import defaultdict

from bench import records
from code_runs import OUTPUTS, compare, terminating

PER_PROBLEM = 12


def rows():
    distinct = defaultdict(dict)
    for sample in records(OUTPUTS):
        distinct[sample["task_id"]].setdefault(sample["completion"], sample)
    chosen = [sample for found in distinct.values() for sample in [*found.values()][:PER_PROBLEM]]
    yield from compare("HumanEval, distinct programs", terminating(chosen), target=6, may_differ=1)
