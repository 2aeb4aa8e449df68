"""Recognising which tool wrote a file, by its columns. Each tool's layout is declared in a file here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sociolect.stages.ingest.layouts import chats, forums, frames, reddit, usual
from sociolect.stages.ingest.layouts.layout import UNSAVED, Layout, Unpacker, listed, squeezed
from sociolect.stages.ingest.layouts.reddit import implied_header
from sociolect.text.delimited import column_name

__all__ = [
    "DUMP_COLUMNS",
    "KNOWN_COLUMNS",
    "TEXT_COLUMNS",
    "Reading",
    "implied_header",
    "recognise",
    "unpacked",
]

_LINK = Layout("a link", tuple(UNSAVED), finish=lambda _: "link to comments that were not saved")
LAYOUTS = (*reddit.LAYOUTS, *chats.LAYOUTS, *forums.LAYOUTS, _LINK)
_UNPACKERS: tuple[Unpacker, ...] = (
    reddit.unpack_listing,
    chats.unpack_discord,
    chats.unpack_telegram,
    forums.unpack_discourse,
    frames.unpack_frame,
)
DUMP_COLUMNS = {"id": "id", "community": "subreddit", "author": "author", "created_at": "created_utc"} | {
    field: field for field in ("parent_id", "link_id", "body")
}
_IN_A_DUMP = DUMP_COLUMNS | {field: f"_meta.{field}" for field in ("was_deleted_later", "removal_type")}


def _spellings(*columns: str) -> tuple[str, ...]:
    names = " ".join(columns).split()
    return tuple(dict.fromkeys([*map(column_name, names), *map(squeezed, names)]))


TEXT_COLUMNS = _spellings(
    usual.TEXTS,
    usual.COMMENT_TEXTS,
    usual.POST_TEXTS,
    usual.NAMES["selftext"],
    usual.NAMES["title"],
    *(layout.columns.get("body", "") for layout in LAYOUTS),
)
KNOWN_COLUMNS = frozenset(_spellings(*usual.NAMES.values(), *(" ".join(layout.marks) for layout in LAYOUTS)))


@dataclass(frozen=True, eq=False)
class Reading:
    """How rows with certain columns are read."""

    layout: Layout
    columns: dict[str, str]  # the one that fills each field
    rival_texts: list[str]  # if there are several, the user must choose
    is_reddit: bool

    @cached_property
    def has_text(self) -> bool:
        return not {"body", "selftext", "title"}.isdisjoint(self.columns)

    @cached_property
    def is_dump(self) -> bool:
        """Whether each field has its name in Reddit's dumps, and nothing is to be had from elsewhere."""
        columns = {field: name for field, name in self.columns.items() if field not in ("permalink", "kind")}
        needs_permalink = "permalink" in self.columns and "body" in columns and "link_id" not in columns
        has_own_names = all(name == _IN_A_DUMP.get(field, field) for field, name in columns.items())
        is_whole = self.has_text and {"community", "created_at"} <= columns.keys()
        return has_own_names and is_whole and not needs_permalink and not self.rival_texts


def unpacked(value: dict[str, Any]) -> Iterable[Any] | None:
    """The rows inside a JSON object that a known tool wraps them in."""
    return next((rows for unpack in _UNPACKERS if (rows := unpack(value)) is not None), None)


@lru_cache(maxsize=1024)
def recognise(names: tuple[str, ...], mapping: tuple[tuple[str, str], ...]) -> Reading:
    """`mapping` is the user's, and overrides the layout."""
    present = {squeezed(name): name for name in reversed(names)}
    has_comments_text = usual.first_of(usual.COMMENT_TEXTS, present)
    fitting = (
        layout
        for layout in LAYOUTS
        if any(present.keys() >= set(listed(marks)) for marks in layout.marks)
        and not (layout.has_usual_names and has_comments_text)  # its plain names are then a post's
    )
    layout = next(fitting, usual.USUAL)
    columns = usual.usual_columns(present) if layout.has_usual_names else {}
    for field, choices in layout.columns.items():
        if found := usual.first_of(choices, present):
            columns[field] = found
    for field, column in mapping:
        if field == "body" and squeezed(column) in present and columns.get("selftext") == squeezed(column):
            del columns["selftext"]
        columns = {other: name for other, name in columns.items() if other != field}
        if squeezed(column) in present:
            columns[field] = squeezed(column)

    is_chosen = "body" in layout.columns or "body" in dict(mapping) or not layout.has_usual_names
    rivals = [] if is_chosen else [present[name] for name in usual.rival_texts(present)]
    is_reddit = layout.is_reddit or any("subreddit" in name for name in present)
    named = {field: present[name] for field, name in columns.items()}
    return Reading(layout, named, rivals if len(rivals) > 1 else [], is_reddit)
