"""One spelling for ids, so that copies from different sources meet, and different things never do."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import UNSET

from sociolect.stages.ingest.records import Record

STAND_IN = "#"  # starts the id of a row that came without one
# Ends the id of a comment that came with another's. A plus sorts before digits and letters, so that the two
# ids stay side by side.
MARK = re.compile(r"\+[0-9a-f]{16}$")
MERE_NUMBER = re.compile(r"(?:^|:|_)[\d_./-]{1,12}$")  # such an id may well be another comment's too
_BASE_10 = re.compile(r"(\d{9,})(?:\.0)?")  # Reddit's base-36 ids are shorter than this
_PREFIXES = ("t1_", "t3_")


def with_repeat_number(stand_in: str, number: int) -> str:
    return f"{stand_in.partition('-')[0]}-{number}"


def set_apart(id_: str, mark: str) -> str:
    return f"{id_}+{mark}"


def as_read(id_: str) -> str:
    """Without the mark of `set_apart`."""
    return MARK.sub("", id_)


def reddit_ids(records: list[Record]) -> dict[str, pa.Array] | None:
    """The ids as they stand, if all are already as in a dump of comments."""
    try:
        ids = pa.array([record.id for record in records], pa.string())
        parents = pa.array([record.parent_id for record in records], pa.string())
        links = pa.array([record.link_id for record in records], pa.string())
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return None
    is_plain = (
        pc.ascii_is_alnum(ids),
        pc.equal(pc.ascii_lower(ids), ids),
        pc.or_(*(pc.starts_with(parents, prefix) for prefix in _PREFIXES)),
        pc.starts_with(links, "t3_"),
    )
    if all(test.true_count == len(records) for test in is_plain):
        return {"id": ids, "parent_id": parents, "link_id": links}
    return None


def spelled_ids(records: list[Record], forums: list[str | None]) -> dict[str, pa.Array]:
    """id, parent_id and link_id from any spelling. A record's forum is None for Reddit."""
    columns = zip(*map(_spelled, records, forums), strict=True)
    names = ("id", "parent_id", "link_id")
    return {name: pa.array(values, pa.string()) for name, values in zip(names, columns, strict=True)}


def _spelled(record: Record, forum: str | None) -> tuple[str | None, str | None, str | None]:
    own, thread = _bare(record.id, forum), _bare(record.link_id, forum)
    if record.body is UNSET:  # a post
        return own and f"t3_{own}", None, own and f"t3_{own}"
    link = thread and f"t3_{thread}"
    if record.parent_id is UNSET:
        return own, None, link
    given = record.parent_id
    if isinstance(given, str) and given.startswith(_PREFIXES):
        return own, f"{given[:3]}{_bare(given, forum)}", link
    if forum is None and isinstance(given, str) and (number := _BASE_10.fullmatch(given)):
        given = int(number[1])
    is_base_10 = forum is None and isinstance(given, int) and not str(record.id).isdigit()
    parent = _bare(np.base_repr(int(given or 0), 36) if is_base_10 else given, forum)
    # Elsewhere threads and comments may be numbered separately, so an equal number proves nothing.
    is_top_level = parent is None or (forum is None and parent == thread) or parent == f"{forum}:0"
    return own, link if is_top_level else f"t1_{parent}", link


def _bare(value: Any, forum: str | None) -> str | None:
    text = "" if value is None else str(value).strip()
    text = text[3:] if text.startswith(_PREFIXES) else text
    if not text:
        return None
    return f"{forum}:{text}" if forum else text.lower()
