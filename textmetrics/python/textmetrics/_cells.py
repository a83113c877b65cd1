"""What a cell of one of score()'s columns is."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def listed(column: Any) -> Any:
    return column if isinstance(column, tuple) else column.tolist()


def members(cell: Any) -> Any:
    is_list = isinstance(cell, (list, tuple, set, frozenset)) or getattr(cell, "ndim", 0) > 0
    return cell if is_list else None


def is_number(cell: Any) -> bool:
    return hasattr(cell, "__float__") and members(cell) is None and cell - cell == 0


def spelled(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(int(cell) if is_number(cell) and cell == int(cell) else cell)
