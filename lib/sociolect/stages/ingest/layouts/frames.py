"""A table that pandas saved as JSON in another shape than a list of rows."""

from collections.abc import Iterable
from typing import Any

from sociolect.stages.ingest.layouts.layout import listed, squeezed
from sociolect.stages.ingest.layouts.usual import COMMENT_TEXTS, NAMES, TEXTS

_COLUMNS = frozenset(listed(" ".join([TEXTS, COMMENT_TEXTS, *NAMES.values()])))


def unpack_frame(table: dict[str, Any]) -> Iterable[Any] | None:
    names, rows = table.get("columns"), table.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return (dict(zip(map(str, names), row, strict=False)) for row in rows)
    columns = list(table.values())
    if len(columns) < 2 - _is_numbered(columns) or not all(
        _is_like(column, columns[0]) for column in columns
    ):
        return None
    if not _is_numbered(columns) and _COLUMNS.isdisjoint(map(squeezed, table)):
        return None
    labels = columns[0] if isinstance(columns[0], dict) else range(len(columns[0]))
    return ({name: column[label] for name, column in table.items()} for label in labels)


def _is_numbered(columns: list[Any]) -> bool:
    return bool(columns) and isinstance(columns[0], dict) and all(map(str.isdigit, columns[0]))


def _is_like(column: Any, first: Any) -> bool:
    """The first column has plain values, and the others have its labels or its length."""
    if type(column) is not type(first) or not isinstance(first, dict | list) or not first:
        return False
    if isinstance(next(iter(first.values() if isinstance(first, dict) else first)), dict | list):
        return False
    return column.keys() == first.keys() if isinstance(first, dict) else len(column) == len(first)
