"""Keyword arguments as the program's options. Only the program knows which there are."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._results import Summary

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Table:
    """Rows that were given in memory, for an option that takes a file."""

    content: bytes


# An option's name, what stands before its value (such as "NAME="), and the value.
Option = tuple[str, str, str | Table]


def _plain(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, Mapping):
        return dict(value)
    for method in ("tolist", "as_py", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"a value of the type {type(value).__name__} cannot be written as JSON")


_encoder = json.JSONEncoder(default=_plain, separators=(",", ":"))


def to_json(value: Any) -> str:
    # The encoder takes ten times as long over a whole number, as many ids are.
    return str(value) if type(value) is int else _encoder.encode(value)


def word(value: Any) -> str:
    """One value as it would be typed."""
    if isinstance(value, Summary):
        return str(value["run_dir"])
    return os.fspath(value) if isinstance(value, str | os.PathLike) else to_json(value)


def _rows(source: Any) -> Iterable[Any]:
    if hasattr(source, "to_pylist"):  # pyarrow
        source = source.to_pylist()
    elif hasattr(source, "to_dicts"):  # polars
        source = source.to_dicts()
    elif hasattr(source, "reset_index") and (source.ndim == 2 or any(source.index.names)):
        source = source.reset_index(drop=not any(source.index.names)).to_dict("records")
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise TypeError(f"expected a path or rows, not a {type(source).__name__}")
    return source


def _names_file(source: Any) -> bool:
    return isinstance(source, os.PathLike | Summary) or (
        isinstance(source, str) and os.path.isfile(source)
    )


def _sources(name: str, source: Any) -> list[str | Table]:
    if isinstance(source, str) or _names_file(source):
        return [word(source)]
    rows = list(_rows(source))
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


def options_of(keywords: Mapping[str, Any]) -> list[Option]:
    """A list repeats its option, and a dict gives NAME=VALUE for each entry."""
    options: list[Option] = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if value is None:
            continue
        if not isinstance(value, Mapping) or isinstance(value, Summary) or "body" in name:
            options += [(name, "", each) for each in _values(name, value)]
            continue
        has_columns = any(re.fullmatch(r"(.*_)?id|output", str(key)) for key in value)
        if name in ("data", "outputs") and has_columns:
            raise TypeError(f"a dict of `{name}` is by name; give columns as a data frame")
        between = ": " if name.endswith("header") else "="
        for key, member in value.items():
            options += [(name, f"{key}{between}", each) for each in _values(name, member)]
    return options
