"""How a tool's layout is declared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sociolect.text.delimited import column_name

# A row's values by field. Beside those of `ingest.columns`, the mapper takes selftext (of a post),
# permalink, edited, distinguished, was_deleted_later and removal_type. Others are a layout's own.
Fields = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    marks: tuple[str, ...]  # it is this layout if a row has all the columns of any of these
    columns: Mapping[str, str] = field(default_factory=dict)  # each field's columns, the best first
    has_usual_names: bool = False  # whether the fields that `columns` lacks go by their usual names
    is_reddit: bool = False
    markup: Literal["html", "none", "unknown"] = "none"
    community: str | None = None  # if neither the row nor the user names one
    community_in_path: str | None = None  # the same, as a pattern for the file's path
    # Puts fields right in place. For a row that is no comment, it returns what it is instead.
    finish: Callable[[Fields], str | None] | None = None


# Takes a JSON object of its tool apart into rows. For any other it returns None.
Unpacker = Callable[[dict[str, Any]], Iterable[Any] | None]


UNSAVED = {"unsaved_comments": True}  # the row for a place where a file only refers to further comments


def squeezed(column: str) -> str:
    """`created_at`, `Created At` and `createdAt` are one column."""
    return column_name(column).replace("_", "")


def listed(columns: str) -> list[str]:
    return [squeezed(column) for column in columns.split()]


def make_post(fields: Fields) -> None:
    fields["title"], fields["selftext"] = fields.get("title") or "", fields.pop("body", None)
