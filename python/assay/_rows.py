"""Lists, data frames and data sets as rows, and their values as JSON."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any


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


def is_id(column: Any) -> bool:
    return bool(re.fullmatch(r"(.*_|q)?id", str(column), re.IGNORECASE))


def check_index(outputs: Any, keywords: Mapping[str, Any]) -> None:
    """An index with no name is dropped, so it must not be all that pairs outputs with items."""
    if not hasattr(outputs, "reset_index") or any(outputs.index.names):
        return
    index = outputs.index
    data: Any = keywords.get("data")
    if not (
        (index.dtype.kind in "iu" and index.is_monotonic_increasing)
        or (hasattr(data, "reset_index") and index.equals(data.index))
        or (outputs.ndim == 2 and (keywords.get("id_field") or any(map(is_id, outputs.columns))))
    ):
        raise TypeError(
            "the index of `outputs` has no name, and is not in the items' order; use "
            '.rename_axis("id") if it holds their ids, or .reset_index(drop=True) to join by '
            "position"
        )


def rows_of(source: Any) -> list[Any]:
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
