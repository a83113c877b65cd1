# These names exist only for type checkers: importing `typing` would take longer than the whole
# package does.

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypedDict

from typing_extensions import NotRequired

class Array(Protocol):
    def __array__(self) -> Any: ...

Column: TypeAlias = Iterable[Any] | Array
Text: TypeAlias = str | bytes
System: TypeAlias = Column | Mapping[str, Column | int]
Progress: TypeAlias = bool | Callable[[int, int], object] | None

class Tokenizer(Protocol):
    def tokenize(self, text: str, /) -> Sequence[Any]: ...

class Score(NamedTuple):
    precision: float
    recall: float
    fmeasure: float

class Metric(TypedDict):
    name: str
    family: str
    meaning: str
    input: str
    range: str
    lower_is_better: bool | None  # None where neither direction is
    roles: list[str]

class SharedOptions(TypedDict, total=False):
    """The arguments of score() that two systems can have in common."""

    extract: Literal["auto", "none", "number", "letter", "boxed"]
    stem: bool
    compat: bool
    jobs: int | None
    per_item: bool
    samples: int | Iterable[int] | None
    positive: str | float | None
    tokenizer: str | None
    lowercase: bool
    ter_options: Iterable[str] | str | None
    min_grade: float
    transposed: bool | None
    progress: Progress
    group: Column | None
    pair: Column | None
    source: Column | None
    text: Column | None
    choices: Column | None
    relevant: Column | None
    vector: Column | None

class ChangedItem(TypedDict):
    id: int
    base: float
    new: float

class Changes(TypedDict):
    count: int
    items: list[ChangedItem]

class ItemScores(TypedDict):
    base: list[float | None]
    new: list[float | None]

class Comparison(TypedDict):
    base: float | None
    new: float | None
    difference: float | None
    stderr: float | None
    ci95: list[float] | None
    p: float | None
    test: Literal["mcnemar", "t"]
    detectable: float | None
    lower_is_better: bool | None
    outcome: Literal["better", "worse", "higher", "lower", "inconclusive", "untested"]
    signature: str
    reason: NotRequired[str]
    gained: NotRequired[Changes]
    lost: NotRequired[Changes]
    per_item: NotRequired[ItemScores]
