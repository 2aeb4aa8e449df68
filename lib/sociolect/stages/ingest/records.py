"""A source's record in the terms of Reddit's dumps, whatever layout it came in."""

from collections import Counter
from dataclasses import dataclass, field

import msgspec
from msgspec import UNSET, UnsetType

from sociolect.stages.ingest.receipt import Layouts, add_layouts


class Meta(msgspec.Struct, gc=False):
    was_deleted_later: bool | None = None
    removal_type: str | None = None


class Record(msgspec.Struct, gc=False):
    """Only the fields that are kept, so that the decoder skips the rest. Types vary by era."""

    id: str | int | None = None
    subreddit: str | None = None
    author: str | int | None = None
    created_utc: float | str | None = None
    parent_id: str | int | UnsetType | None = UNSET  # null is the top level; absent is unknown
    link_id: str | int | None = None
    body: str | UnsetType | None = UNSET
    title: str | None = None
    selftext: str | None = None
    distinguished: str | None = None
    edited: float | bool | str | None = None
    meta: Meta | None = msgspec.field(default=None, name="_meta")
    # A dump has no list here. One that holds comments must fail the quick decoder, and so be walked.
    replies: str | int | None = None
    comments: str | int | None = None


class Comment(msgspec.Struct, gc=False, kw_only=True):
    """A Record that is no post. The decoder tries each key of a line on every field, so fewer are quicker."""

    author: str | None = None
    body: str
    created_utc: float | str
    distinguished: str | None = None
    edited: float | bool | str | None = None
    id: str | None = None
    link_id: str | None = None
    parent_id: str | int | UnsetType | None = UNSET
    replies: str | None = None
    subreddit: str
    meta: Meta | None = msgspec.field(default=None, name="_meta")


@dataclass
class Block:
    """Records with their line numbers, and the numbers of the lines that were rejected with the reasons."""

    records: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    rejects: list[tuple[int, str]] = field(default_factory=list)
    from_reddit: bool = True
    size: int = 0  # about how many bytes the records came from
    skipped: Counter[str] = field(default_factory=Counter)  # sound entries that are no comments, by kind
    layouts: Layouts = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Block") -> None:
        if other.records:
            self.from_reddit = other.from_reddit
        self.records += other.records
        self.lines += other.lines
        self.rejects += other.rejects
        self.size += other.size
        self.skipped.update(other.skipped)
        self.notes += other.notes
        add_layouts(self.layouts, other.layouts)
