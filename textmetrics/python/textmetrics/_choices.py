"""score()'s `choices`: a letter, an index and a text may name one choice. Which a column uses is
decided for all its rows together, by the command's rules."""

from __future__ import annotations

from collections import Counter

from . import _core
from ._cells import is_number, listed, members, spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Choices = tuple[str, ...]
    Meanings = dict[str, int]

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
KEY_WAYS = ("text", "letter", "index", "number")  # a "number" is a number that is a choice's text
HOW = "give a choice's text, its letter, or its index from 0"
DECISIVE_LEAD = 256


def choice_texts(column: Any) -> list[Choices]:
    return [tuple(map(spelled, () if members(row) is None else row)) for row in listed(column)]


def meanings(cell: Any, choices: Choices) -> Meanings:
    """The choice that a cell names in each way that fits it."""
    if not (isinstance(cell, (str, bytes)) or is_number(cell)):
        return {}
    key, found = spelled(cell).strip(), {}
    texts = [text.strip() for text in choices]
    if key not in texts:  # letter case decides only between choices that differ in nothing else
        key, texts = key.lower(), [text.lower() for text in texts]
    if key in texts:
        found["number" if is_number(cell) else "text"] = texts.index(key)
    if len(key) == 1 and key.upper() in LETTERS[: len(choices)]:
        found["letter"] = LETTERS.index(key.upper())
    if key.isascii() and key.isdigit() and len(key) < 9:
        if int(key) < len(choices):
            found["index"] = int(key)
        if 0 < int(key) <= len(choices):
            found["from 1"] = int(key) - 1
    return found


def first(ways: Any, found: Any) -> str | None:
    return next((way for way in ways if way in found), None)


def way_of_outputs(
    outputs: list[Any], rows: list[Choices], keys: list[str], stray: str | None
) -> str | None:
    """The way that fits the most outputs. `keys` are those that fit every reference."""
    fitting = Counter(dict.fromkeys((None, "letter", "text", "index", "from 1"), 0))
    numbers = conflict = False
    for cell, choices in zip(outputs, rows, strict=True):
        if not (is_number(cell) or (isinstance(cell, (str, bytes)) and cell)):
            continue
        found = meanings(cell, choices)
        if "number" in found:
            found["text"] = found.pop("number")
        fitting.update([*found] if found else [None])
        numbers |= is_number(cell)
        conflict |= "text" in found and found.get("index", found["text"]) != found["text"]
        (_, most), (_, second) = fitting.most_common(2)
        if most >= second + DECISIVE_LEAD:
            break
    way, key = fitting.most_common(1)[0][0], first(keys, keys)
    if way == "from 1" and not stray:
        raise ValueError(f"the predictions count the choices from 1; {HOW}")
    if way == "index" and fitting["index"] > fitting["from 1"] and stray:
        raise ValueError(stray)
    is_unclear = False
    if way == "letter" and fitting["text"] == fitting["letter"] and key == "text":
        way = "text"
    elif way == "text" and fitting["index"] == fitting["text"]:
        way = "index" if numbers and key != "number" else "text"
        is_unclear = numbers and key == "text"
    elif way == "text":
        is_unclear = numbers and key == "index" and "number" in keys
    if is_unclear and conflict:
        raise ValueError(
            "the choices are numbers, so the predictions or references could be their texts or "
            "their indexes; write both as letters"
        )
    return way


def way_of_key(row: int, cell: Any, found: Meanings, shared: list[str]) -> str | None:
    """With no way that all references share, one that could mean two choices is refused."""
    other = first(("letter", "index"), found)
    if not shared and "text" in found and other and found[other] != found["text"]:
        raise ValueError(
            f"references[{row}]: {cell!r} is the text of choice {chr(65 + found['text'])} and the "
            f"{other} of choice {chr(65 + found[other])}, and the others keep to neither way"
        )
    return first(shared or KEY_WAYS, found)


def spell(choice: int, way: str, choices: Choices) -> str:
    return (
        chr(65 + choice) if way == "letter" else str(choice) if way == "index" else choices[choice]
    )


def stray_key(keys: list[Any], rows: list[Choices], by_letter: bool) -> str | None:
    """The refusal of the first reference that names no choice. The letter extractor may yet find
    one in a sentence, but in no number."""
    for row, (cell, choices) in enumerate(zip(keys, rows, strict=True)):
        is_single = isinstance(cell, (str, bytes)) or is_number(cell)
        if not choices or not is_single or first(KEY_WAYS, meanings(cell, choices)):
            continue
        if not by_letter or spelled(cell).strip().isdigit():
            return f"references[{row}]: {cell!r} is none of the {len(choices)} choices; {HOW}"
    return None


def respell(columns: dict[str, Any], by_letter: bool, drops_reasoning: bool) -> None:
    """Spells each prediction that names a choice as its reference is spelt; or both as letters, for
    the letter extractor and beside log-likelihoods."""
    rows, keys = choice_texts(columns["choices"]), list(listed(columns["reference"]))
    named = list(map(meanings, keys, rows))
    fits = [found for found in named if first(KEY_WAYS, found)]
    shared = [way for way in KEY_WAYS if fits and all(way in found for found in fits)]
    ways = [way_of_key(row, keys[row], found, shared) for row, found in enumerate(named)]
    stray = stray_key(keys, rows, by_letter)
    if stray and by_letter:
        raise ValueError(stray)
    if by_letter or "loglikelihoods" in columns:
        for row, way in enumerate(ways):
            if way and len(rows[row]) <= len(LETTERS):
                keys[row], ways[row] = LETTERS[named[row][way]], "letter"
        columns["reference"] = tuple(keys)
    if "prediction" not in columns:
        return

    outputs = list(listed(columns["prediction"]))
    usual = way_of_outputs(outputs, rows, shared, stray)
    preferred = ("text", "number") if usual == "text" else (usual,)
    for row, (cell, choices) in enumerate(zip(outputs, rows, strict=True)):
        answer = _core.without_reasoning(cell) if drops_reasoning and type(cell) is str else cell
        found, way = meanings(answer, choices), "letter" if by_letter else ways[row]
        alone = ("index", "number") if is_number(cell) else ("letter", "text")
        own = first((*preferred, *alone), found)
        if stray:  # so predictions can only be compared as labels
            if own in ("letter", "text") and not first(shared, found):
                raise ValueError(stray)
        elif way and own and (usual or way not in found):
            outputs[row] = spell(found[own], way, choices)
        elif way == "index" and usual and way in found:
            outputs[row] = ""  # digits that are no choice's text, among letters or texts
    columns["prediction"] = tuple(outputs)
