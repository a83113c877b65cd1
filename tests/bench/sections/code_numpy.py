"""Running generated code that imports numpy

The first 3 distinct programs for each of HumanEval's problems, without those that never end, each
followed by an import of numpy. human-eval has numpy loaded before it starts a program.
"""

from code_runs import compare, distinct, terminating


def rows():
    samples = [
        {**sample, "completion": sample["completion"] + "\nimport numpy as np\n"}
        for sample in distinct(per_problem=3)
    ]
    yield from compare("HumanEval, with numpy", terminating(samples), target=2, may_differ=1)
