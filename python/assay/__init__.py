"""Runs, compares and grades with the `assay` program, which decides everything."""

from ._commands import compare, leaderboard, run, samples
from ._errors import Error, GateFailed, Incomplete, InputError
from ._grader import Grader
from ._results import Comparison, Leaderboard, Rows, Summaries, Summary

__all__ = [
    "Comparison",
    "Error",
    "GateFailed",
    "Grader",
    "Incomplete",
    "InputError",
    "Leaderboard",
    "Rows",
    "Summaries",
    "Summary",
    "compare",
    "leaderboard",
    "run",
    "samples",
]
