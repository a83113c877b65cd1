from collections.abc import Callable, Sequence
from typing import Any

from ._types import Comparison, Metric, Score, Text

VERSION: str
ROLES: list[str]

class Refusal(Exception):
    """Its arguments are the cause, the role at fault or None, and the row at fault or -1."""

    args: tuple[str, str | None, int]

def list_metrics() -> list[Metric]: ...
def without_reasoning(output: str, /) -> str: ...
def find_answer(
    finder: int, text: str, choices: tuple[str, ...], is_reference: bool, /
) -> tuple[str, bool]: ...
def finder_signature(finder: int, /) -> str: ...
def evaluate(
    metrics: tuple[str, ...],
    columns: dict[str, Any],
    rows: int,
    samples: tuple[int, ...] | None,
    stem: bool,
    compat: bool,
    per_item: bool,
    jobs: int,
    positive: str | None,
    tokenizer: str | None,
    lowercase: bool,
    ter_options: str | None,
    min_grade: float,
    drops_reasoning: bool,
    keeps: bool,
    context: str | None,
    report: Callable[[int], object] | None,
    /,
) -> dict[str, Any]:
    """With `keeps`, the result's "evaluator" is for compare()."""

def compare(base: object, new: object, index: int, metric: str, /) -> Comparison: ...
def is_readable_in_place(array: object, /) -> bool: ...

class PairScorer:
    def __new__(
        cls, metrics: tuple[str, ...], stem: bool, compat: bool, score_type: type[Score], /
    ) -> PairScorer: ...
    def score(self, prediction: Text, references: Text | Sequence[Text], /) -> dict[str, Score]: ...
