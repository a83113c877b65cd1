# These names exist only for type checkers: importing `typing` would take longer than the whole
# package does.

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypedDict

class Array(Protocol):
    def __array__(self) -> Any: ...

Column: TypeAlias = Iterable[Any] | Array
Text: TypeAlias = str | bytes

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
    lower_is_better: bool
    roles: list[str]
