"""Keyword arguments as the program's options. Only the program knows which there are."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._results import Summaries, Summary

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
    if isinstance(value, Summaries):
        if len(value) != 1:
            raise TypeError(f"expected one run, not a list of {len(value)}")
        [value] = value
    if isinstance(value, Summary):
        return str(value["run_dir"])
    return os.fspath(value) if isinstance(value, str | os.PathLike) else to_json(value)


def in_order(values: Any, what: str) -> list[Any]:
    """Refuses what iterates over something else than its values, or in no order."""
    if type(values) is list:
        return values
    if (
        isinstance(values, str | bytes | Mapping | set | frozenset)
        or hasattr(values, "columns")
        or not isinstance(values, Iterable)
    ):
        raise TypeError(f"{what} must be a list, not a {type(values).__name__}")
    return list(values)


def _is_id(column: Any) -> bool:
    return bool(re.fullmatch(r"(.*_|q)?id", str(column), re.IGNORECASE))


def _check_index(outputs: Any, keywords: Mapping[str, Any]) -> None:
    """An index with no name is dropped, so it must not be all that pairs outputs with items."""
    if not hasattr(outputs, "reset_index") or any(outputs.index.names):
        return
    index = outputs.index
    data: Any = keywords.get("data")
    if not (
        (index.dtype.kind in "iu" and index.is_monotonic_increasing)
        or (hasattr(data, "reset_index") and index.equals(data.index))
        or (outputs.ndim == 2 and (keywords.get("id_field") or any(map(_is_id, outputs.columns))))
    ):
        raise TypeError(
            "the index of `outputs` has no name, and is not in the items' order; use "
            '.rename_axis("id") if it holds their ids, or .reset_index(drop=True) to join by '
            "position"
        )


def _rows(source: Any) -> list[Any]:
    if hasattr(source, "to_pylist"):  # pyarrow
        source = source.to_pylist()
    elif hasattr(source, "to_dicts"):  # polars
        source = source.to_dicts()
    elif hasattr(source, "reset_index") and (source.ndim == 2 or any(source.index.names)):
        source = source.reset_index(drop=not any(source.index.names)).to_dict("records")
    rows = in_order(source, "rows that are not in a file or a data frame")
    if any(isinstance(row, tuple) for row in rows):  # (id, output) would pass for two samples
        raise TypeError("a row must be a dict or a text, or a list of samples, not a tuple")
    return rows


def _names_file(source: Any) -> bool:
    return isinstance(source, os.PathLike | Summary) or (
        isinstance(source, str) and os.path.isfile(source)
    )


def _sources(name: str, source: Any) -> list[str | Table]:
    if isinstance(source, str) or _names_file(source):
        return [word(source)]
    rows = _rows(source)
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
    if name in ("data", "outputs") and any(_is_id(key) or key == "output" for key in value):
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
                _check_index(member, keywords)
            options += [(name, prefix, each) for each in _values(name, member)]
    return options
