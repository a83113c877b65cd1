"""Keyword arguments as the program's options. Only the program knows which there are."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._results import Summaries, Summary
from ._rows import check_index, is_id, rows_of, to_json

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Table:
    """Rows that were given in memory, for an option that takes a file."""

    content: bytes


# An option's name, what stands before its value (such as "NAME="), and the value.
Option = tuple[str, str, str | Table]


def word(value: Any) -> str:
    """One value as it would be typed."""
    if isinstance(value, Summaries):
        if len(value) != 1:
            raise TypeError(f"expected one run, not a list of {len(value)}")
        [value] = value
    if isinstance(value, Summary):
        return str(value["run_dir"])
    return os.fspath(value) if isinstance(value, str | os.PathLike) else to_json(value)


def _names_file(source: Any) -> bool:
    return isinstance(source, os.PathLike | Summary) or (
        isinstance(source, str) and os.path.isfile(source)
    )


def _sources(name: str, source: Any) -> list[str | Table]:
    if isinstance(source, str) or _names_file(source):
        return [word(source)]
    rows = rows_of(source)
    if rows and all(map(_names_file, rows)):
        return [word(row) for row in rows]
    key = "output" if name == "outputs" else "text"
    lines = (to_json(row if isinstance(row, Mapping) else {key: row}) for row in rows)
    # In an array, a single row cannot be taken for a document of rows. Row N is on line N.
    return [Table(("[" + ",\n".join(lines) + "]\n").encode())]


def _values(name: str, value: Any) -> list[str | Table]:
    if name in ("data", "outputs"):
        return _sources(name, value)
    if name in ("stop", "prefix") and isinstance(value, str):  # the program reads escapes in these
        return [value.replace("\\", "\\\\")]
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return [word(value)]
    if name in ("metrics", "release", "score-range"):
        return [",".join(map(word, value))]
    return [one for each in value for one in _values(name, each)]


def _members(name: str, value: Any) -> dict[str, Any]:
    """The value's parts, by what stands before each."""
    if not isinstance(value, Mapping) or isinstance(value, Summary) or "body" in name:
        return {"": value}
    if name in ("data", "outputs") and any(is_id(key) or key == "output" for key in value):
        raise TypeError(f"a dict of `{name}` is by name; give columns as a data frame")
    between = ": " if name.endswith("header") else "="
    return {f"{key}{between}": member for key, member in value.items()}


def options_of(keywords: Mapping[str, Any]) -> list[Option]:
    """A list repeats its option, and a dict gives NAME=VALUE for each entry."""
    options: list[Option] = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if value is None:
            continue
        for prefix, member in _members(name, value).items():
            if name == "outputs":
                check_index(member, keywords)
            options += [(name, prefix, each) for each in _values(name, member)]
    return options
