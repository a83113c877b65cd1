"""Running generated code

The first 12 distinct programs for each of HumanEval's 164 problems, from CodeGen-16B, without those
that never end. assay confines each one; human-eval does not. Both use two workers, the same Python
and a limit of 3 s, and both times include start-up.
"""

from code_runs import compare, distinct, terminating


def rows():
    samples = terminating(distinct(per_problem=12))
    yield from compare("HumanEval, distinct programs", samples, target=6, may_differ=1)
