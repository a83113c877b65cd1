"""score()'s `extract`: finds the answer in each prediction and reference, as the command does."""

from __future__ import annotations

from . import _core
from ._cells import is_number, listed, members, spelled
from ._choices import LETTERS, choice_texts, meanings, respell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FINDERS = ("number", "letter", "boxed")  # in the order of tm_finder


def readings(
    names: tuple[str, ...], columns: dict[str, Any], extract: str, drops_reasoning: bool
) -> Iterator[tuple[tuple[str, ...], dict[str, Any], str | None]]:
    """The metrics that read outputs alike, with their columns and their part of the signature."""
    if {"choices", "reference"} <= columns.keys() and extract not in ("number", "boxed"):
        respell(columns, extract == "letter", drops_reasoning)
    by_way: dict[str, list[str]] = {}
    for name in names:
        by_way.setdefault(way_of_reading(name, names, extract), []).append(name)
    for way, some in (by_way or {"usual": []}).items():
        read = dict(columns)
        yield tuple(some), read, extract_answers(extract, read, way)


def merged(first: dict[str, Any], second: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Two results for the same items as one, with the metrics in the order asked."""
    both = first | second
    for key in first.keys() & second.keys():
        if isinstance(both[key], dict):
            both[key] = merged(first[key], second[key], names)
    return {name: both[name] for name in names if name in both} | both


def way_of_reading(name: str, names: tuple[str, ...], extract: str) -> str:
    """What a metric reads of an output. For most it is "usual": the answer, or else all the text.
    For a vote it is "found", with a blank for no answer. So it is for math_match, but from boxes
    that takes the output as "written", since a tidy spelling has lost its units."""
    if extract not in FINDERS:
        return "usual"
    over_samples = name.startswith(("pass@", "pass^", "avg@", "maj@", "success_rate"))
    is_maths = "math_match" in name or (over_samples and "math_match" in names)
    if not (is_maths or "maj@" in name):
        return "usual"
    return "written" if is_maths and extract == "boxed" else "found"


def extract_answers(extract: str, columns: dict[str, Any], way: str) -> str | None:
    """Replaces cells by their answers, and returns what that adds to the signatures."""
    if extract in ("auto", "none"):
        return None if extract == "auto" else "extract:none"
    if extract not in FINDERS:
        raise ValueError(f"extract must be auto, none, {', '.join(FINDERS)}; not {extract!r}")
    if "prediction" not in columns:
        raise ValueError("extract needs predictions to read")
    finder = FINDERS.index(extract)
    choices: list[tuple[str, ...]] = [()] * len(columns["prediction"])
    if extract == "letter" and "choices" in columns:
        choices = choice_texts(columns["choices"])
    rows = zip(listed(columns["prediction"]), choices, strict=True)
    columns["prediction"] = tuple(read_prediction(finder, *row, way) for row in rows)
    if "reference" in columns and way != "written":
        rows = zip(listed(columns["reference"]), choices, strict=True)
        columns["reference"] = tuple(read_reference(finder, *row) for row in rows)
    return f"extract:{_core.finder_signature(finder)}"


def found(
    finder: int, cell: Any, choices: tuple[str, ...], is_reference: bool, way: str = "usual"
) -> Any:
    """A cell that is no valid text is left as it is, to be refused with its position."""
    try:
        text = cell.decode() if isinstance(cell, bytes) else cell
        if isinstance(text, str):
            answer, was_found = _core.find_answer(finder, text, choices, is_reference)
            if way == "written":
                return text if was_found or not answer else ""
            return answer if was_found or way == "usual" else ""
    except UnicodeError:
        pass
    return cell


def read_prediction(finder: int, cell: Any, choices: tuple[str, ...], way: str) -> Any:
    if is_number(cell):
        return spelled(cell)
    return found(finder, cell, choices, is_reference=False, way=way)


def read_reference(finder: int, cell: Any, choices: tuple[str, ...]) -> Any:
    if members(cell) is not None:
        return [read_reference(finder, member, choices) for member in cell]
    if is_number(cell):
        index = meanings(cell, choices[: len(LETTERS)]).get("index")
        cell = spelled(cell) if index is None else LETTERS[index]
    return found(finder, cell, choices, is_reference=True)
