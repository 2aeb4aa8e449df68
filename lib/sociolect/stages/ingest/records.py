"""A source's record in the terms of Reddit's dumps, and how other layouts map onto those."""

import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from sociolect.text.delimited import column_name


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


@dataclass
class Block:
    """Records with their line numbers, and the numbers of the lines that were rejected with the reasons."""

    records: list[Record] = field(default_factory=list)
    lines: Sequence[int] = ()
    rejects: list[tuple[int, str]] = field(default_factory=list)
    from_reddit: bool = True
    size: int = 0  # about how many bytes the records came from


# For each field of `ingest.columns`: the Record attribute, then the other names that it is recognised by.
_NAMES = {
    "id": ("id", "comment_id"),
    "community": ("subreddit", "meta.subreddit", "subreddit.name", "community", "board", "forum"),
    "author": ("author", "speaker", "user", "username", "user_name", "author_name", "author_id", "user_id"),
    "created_at": ("created_utc", "created_at", "timestamp", "created", "datetime", "date", "posted_at"),
    "parent_id": ("parent_id", "reply_to", "parent"),
    "link_id": ("link_id", "conversation_id", "root", "thread_id", "submission_id"),
    "body": ("body", "text", "comment", "comment_body", "content", "message"),
    "title": ("title",),
    "selftext": ("selftext",),
    "distinguished": ("distinguished",),
    "edited": ("edited",),
    "was_deleted_later": ("_meta.was_deleted_later",),
    "removal_type": ("_meta.removal_type",),
}
_TEXTS = ("body", "title", "selftext", "subreddit", "distinguished")


def accepted_names(name: str, mapping: Mapping[Any, str]) -> tuple[str, ...]:
    return (column_name(mapping[name]),) if name in mapping else _NAMES[name]


def block_of_rows(
    rows: Iterable[tuple[int, Mapping[str, Any] | str]],
    mapping: Mapping[Any, str],
    null_marks: Container[str] = ("",),
) -> Block:
    """From rows of any layout: each has a line number, and its values or the reason that it has none."""
    block, lines, chosen = Block(), [], tuple(mapping.items())
    for line, row in rows:
        if isinstance(row, str):
            block.rejects.append((line, row))
            continue
        values = _flattened(row)
        columns, block.from_reddit = _layout(tuple(values), chosen)
        try:
            named = {attribute: values[key] for attribute, key in columns.items()}
            block.records.append(_record(named, block.from_reddit, null_marks))
            lines.append(line)
            block.size += len(block.records[-1].body or "")
        except TypeError as error:
            block.rejects.append((line, str(error)))
    block.lines = lines
    return block


def _flattened(row: Mapping[str, Any]) -> dict[str, Any]:
    inner = {
        f"{key}.{k}": v for key, value in row.items() if isinstance(value, dict) for k, v in value.items()
    }
    return {key: value for key, value in row.items() if not isinstance(value, dict)} | inner


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...], mapping: tuple[tuple[str, str], ...]) -> tuple[dict[str, str], bool]:
    """Which key feeds each attribute, and whether the keys are those of a Reddit export."""
    by_name = {column_name(key): key for key in keys}
    columns = {}
    for name, (attribute, *_) in _NAMES.items():
        if found := [by_name[known] for known in accepted_names(name, dict(mapping)) if known in by_name]:
            columns[attribute] = found[0]
    if "comment_id" in by_name and "id" not in dict(mapping):  # `id` is then the row's number, or the post's
        columns["id"] = by_name["comment_id"]
    return columns, any("subreddit" in name for name in by_name)


def _record(values: dict[str, Any], from_reddit: bool, null_marks: Container[str]) -> Record:
    meta = Meta(values.pop("_meta.was_deleted_later", None), values.pop("_meta.removal_type", None))
    record = Record(meta=meta)
    for attribute, value in values.items():
        if isinstance(value, list):
            raise TypeError(f"{attribute} is a list")
        if value != value:  # NaN
            value = None
        elif isinstance(value, date):
            value = value.isoformat()
        elif (
            isinstance(value, float | Decimal) and abs(float(value)) < 1e20
        ):  # ids that a spreadsheet made floats
            value = int(value)
        elif isinstance(value, bytes):
            value = value.decode(errors="replace")
        if value is not None and attribute in _TEXTS:
            value = str(value)
        elif isinstance(value, str):
            value = unicodedata.normalize("NFKC", value).strip()
            value = value.removesuffix(".0") if value[:-2].isdigit() else value
            value = None if value in null_marks else value
        setattr(record, attribute, value)
    # ConvoKit gives a post as the utterance that starts its own conversation.
    if from_reddit and record.parent_id is None and record.link_id and record.id == record.link_id:
        record.title, record.selftext, record.body = record.title or "", record.body or "", UNSET
    elif record.title and not record.body and "selftext" in values:  # posts and comments in one table
        record.body = UNSET
    return record
