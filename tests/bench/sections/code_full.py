"""A whole code evaluation

All 16,400 samples of CodeGen-16B on HumanEval, with their repeats and endless loops, as in the
section on distinct programs. It takes about six minutes.
"""

from bench import records
from code_runs import OUTPUTS, compare


def rows():
    yield from compare(
        "HumanEval, 100 samples a problem", records(OUTPUTS), target=2.1, may_differ=5
    )
