"""Finding every comment in a JSON value, however deep it lies in replies, threads and wrappers."""

import re
from collections.abc import Iterator
from typing import Any

from sociolect.stages.ingest.layouts import unpacked
from sociolect.stages.ingest.layouts.layout import squeezed
from sociolect.stages.ingest.mapper import Entry, Found, Mapper, Rejected, Skipped, flattened
from sociolect.stages.ingest.receipt import NO_TEXT
from sociolect.stages.ingest.records import Record

NOT_AN_OBJECT = "not a JSON object"
_REPLIES = re.compile(r"(replies|comments|children|kids|answers|responses|messages|posts)(list|tree|data)?$")
_ROWS = {"data", "items", "results", "hits", "rows", "records", "threads", "submissions"}
# These look like comments, but are copies of other things, or parts of the one that holds them.
_NOT_REPLIES = re.compile(r"crosspost|attachment|embed|mention|reaction|revision|edit|history|entities|quote")
_DEEPEST = 4  # objects between a comment and the list of its replies
_DONE = object()


def walk(value: Any, mapper: Mapper) -> Iterator[Entry]:
    """Each comment before its replies. With a stack, since threads are deeper than Python may recurse."""
    stack: list[tuple[Iterator[Any], Found | None]] = [(iter([value]), None)]
    while stack:
        values, above = stack[-1]
        value = next(values, _DONE)
        if value is _DONE:
            stack.pop()
        elif isinstance(value, list):
            stack.append((iter(value), above))
        elif not isinstance(value, dict):
            yield Rejected(NOT_AN_OBJECT)
        elif (rows := unpacked(value)) is not None:
            stack.append((iter(rows), above))
        else:
            entry, replies, above_them = _visit(value, above, mapper)
            yield from [entry] if entry else ()
            stack.append((iter(replies), above_them))


def is_for_replies(column: str) -> bool:
    return bool(_REPLIES.search(squeezed(column)))


def has_list_for_replies(row: dict[str, Any]) -> bool:
    """Even an empty one, which other rows of its file may fill."""
    return any(isinstance(value, list) and is_for_replies(key) for key, value in row.items())


def _visit(
    value: dict[str, Any], above: Found | None, mapper: Mapper
) -> tuple[Entry | None, list[Any], Found | None]:
    """An object's own entry, what is nested in it, and what that stands under."""
    row = flattened(value)
    reading = mapper.reading(row)
    is_identified = not {"id", "author", "created_at"}.isdisjoint(reading.columns)
    has_rows = any(isinstance(value.get(key), list) for key in _ROWS)
    is_wrapper = not reading.has_text or (has_rows and not is_identified)  # {"message": "ok", "data": [...]}
    nested = list(_nested(value, mapper, is_wrapper))
    if nested and is_wrapper and not reading.layout.marks:
        return None, nested, _thread(row, above, mapper)
    entry = mapper.entry(row, above=above)
    if isinstance(entry, Rejected) and entry.reason == NO_TEXT and above and not _has_words(row):
        entry = Skipped("reply without text")
    return entry, nested, entry if isinstance(entry, Found) else above


def _nested(value: dict[str, Any], mapper: Mapper, is_wrapper: bool, depth: int = _DEEPEST) -> Iterator[Any]:
    for key, inner in value.items():
        if not inner or not isinstance(inner, dict | list) or _NOT_REPLIES.search(name := squeezed(key)):
            continue
        is_for_comments = is_for_replies(key) or (is_wrapper and name in _ROWS)
        if isinstance(inner, dict):
            is_row = (is_wrapper or is_for_comments) and _is_comment(inner, mapper)
            if is_row or unpacked(inner) is not None:
                yield inner
            elif depth:
                yield from _nested(inner, mapper, is_wrapper or is_for_comments, depth - 1)
        elif any(isinstance(item, dict | list) for item in inner):
            if is_for_comments or any(_holds_comments(item, mapper, depth) for item in inner):
                yield [item for item in inner if item is not None]
        elif is_for_comments and _has_words(dict(enumerate(inner))):  # bare texts, and not ids
            yield [{mapper.mapping.get("body", "body"): text} for text in inner]


def _holds_comments(item: Any, mapper: Mapper, depth: int) -> bool:
    if not isinstance(item, dict):
        return False
    if unpacked(item) is not None or _is_comment(item, mapper):
        return True
    return depth > 0 and any(_nested(item, mapper, is_wrapper=False, depth=depth - 1))


def _is_comment(value: dict[str, Any], mapper: Mapper) -> bool:
    """Flairs and awards have text too, but no author or date."""
    columns = mapper.reading(flattened(value)).columns
    has_text = "body" in columns or "selftext" in columns
    return has_text and not {"author", "created_at", "community"}.isdisjoint(columns)


def _has_words(row: dict[Any, Any]) -> bool:
    return any(isinstance(value, str) and " " in value.strip() for value in row.values())


def _thread(row: dict[str, Any], above: Found | None, mapper: Mapper) -> Found | None:
    """What a wrapper says of all inside it: their community, or their thread."""
    reading = mapper.reading(row)
    community, thread = (row.get(reading.columns.get(field, "")) for field in ("community", "link_id"))
    if above or not (community or thread):
        return above
    record = Record(id=str(thread) if thread else None, subreddit=str(community) if community else None)
    return Found(record, reading, reading.is_reddit)
