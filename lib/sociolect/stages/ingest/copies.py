"""Telling which rows with one id are copies of one comment, and merging those.

An id alone proves little: exports number their rows, or the comments of each thread, or give the post's id.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from sociolect.stages.ingest.ids import MERE_NUMBER, STAND_IN, as_read, set_apart
from sociolect.stages.ingest.tables import BODY_STATES, FIELDS

_SECOND, _MINUTE, _DAY = 10**6, 60 * 10**6, 86_400 * 10**6
_ZONE_STEP = 15 * _MINUTE
_MOST_COMPARED = 50  # keeps an id that thousands share from taking quadratic time


class Copy(msgspec.Struct):
    """A row of comments, with its times in microseconds."""

    id: str
    month: str
    community: str
    author_id: str | None
    created_at: int | None
    parent_id: str | None
    link_id: str | None
    body: str | None
    body_state: str
    edited_at: int | None
    posted_as: str | None
    source: int | None  # the first to bring it; None if it is stored


def settle(copies: Iterable[Copy]) -> list[tuple[Copy, Copy | None]]:
    """The distinct comments among rows that were read with one id, each with its stored row if it has one.

    Stored rows keep their ids. Of the others the earliest takes the id if it is free, and the rest get
    a mark of their own after it.
    """
    copies = list(copies)
    stored = {copy.id: copy for copy in copies if copy.source is None}
    comments = dict(sorted(stored.items()))
    alike: defaultdict[object, list[str]] = defaultdict(list)  # ids by text, and by time
    for comment in comments.values():
        _index(comment, alike)
    for copy in sorted((copy for copy in copies if copy.source is not None), key=_texts_first):
        id_ = _same_comment(copy, comments, alike)
        if id_ is None:
            id_ = set_apart(copy.id, _mark(copy)) if copy.id in comments else copy.id
        copy = msgspec.structs.replace(copy, id=id_)
        comments[id_] = merged(comments[id_], copy) if id_ in comments else copy
        _index(copy, alike)
    return [(comment, stored.get(id_)) for id_, comment in comments.items()]


def can_be_same(one: Copy, other: Copy, *, id_is_telling: bool) -> bool:
    """Nothing may contradict it. Unless the texts are the same, something more must speak for it."""
    if (
        one.community != other.community
        or _differ(one.author_id, other.author_id)
        or _differ(one.link_id, other.link_id)
        or _differ(_comment_answered(one), _comment_answered(other))
        or not _can_be_same_time(one.created_at, other.created_at)
    ):
        return False
    same_moment = one.created_at == other.created_at and _precision(one.created_at) < _DAY
    if one.body is None or other.body is None:
        is_alike = all(
            getattr(one, n) == getattr(other, n) for n in ("body_state", "author_id", "created_at")
        )
        return same_moment or id_is_telling or is_alike
    if _wording(one) == _wording(other):
        return True
    same_author = one.author_id is not None and one.author_id == other.author_id
    same_place = one.parent_id is not None and one.parent_id == other.parent_id
    was_edited = one.edited_at != other.edited_at
    return same_moment and (same_author or was_edited or (id_is_telling and same_place))


def merged(one: Copy, other: Copy) -> Copy:
    """The author's deletion beats text, which beats a removal. The last edit wins, and the exacter time.

    Every field is the least or greatest of the two, so order, grouping and repeats make no difference.
    """
    text = max(one, other, key=lambda c: (BODY_STATES.index(c.body_state), c.edited_at or 0, c.body or ""))
    time = min(one, other, key=lambda copy: (_precision(copy.created_at), copy.created_at or 0))
    parents = filter(None, (one.parent_id, other.parent_id))
    return msgspec.structs.replace(
        text,
        month=time.month,
        created_at=time.created_at,
        author_id=_least(one.author_id, other.author_id),
        parent_id=min(parents, key=lambda parent: (as_read(parent), -len(parent)), default=None),
        link_id=_least(one.link_id, other.link_id),
        posted_as=_least(one.posted_as, other.posted_as),
        source=None if None in (one.source, other.source) else _least(one.source, other.source),
    )


def _same_comment(copy: Copy, comments: dict[str, Copy], alike: dict[object, list[str]]) -> str | None:
    if copy.id.startswith(STAND_IN):  # it is a hash of the row
        return copy.id
    is_threads_id = copy.link_id == f"t3_{copy.id}"
    id_is_telling = len(comments) == 1 and not is_threads_id and not MERE_NUMBER.search(copy.id)
    likeliest = [id_ for key in _keys(copy) for id_ in alike[key][-_MOST_COMPARED:]]
    for id_ in (*likeliest, *(comments if len(comments) <= _MOST_COMPARED else ())):
        if can_be_same(copy, comments[id_], id_is_telling=id_is_telling):
            return id_
    return None


def _keys(copy: Copy) -> tuple[object, ...]:
    wording = _wording(copy)
    return (wording, copy.created_at, copy.author_id), (copy.created_at,), wording


def _index(copy: Copy, alike: dict[object, list[str]]) -> None:
    for key in _keys(copy):
        alike[key].append(copy.id)


def _texts_first(copy: Copy) -> tuple:
    """Then the fuller copies, since they tell best how many comments there are."""
    return copy.body is None, copy.author_id is None, copy.created_at is None, copy.created_at, _mark(copy)


def _mark(copy: Copy) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode([getattr(copy, name) for name in FIELDS]))


def _wording(copy: Copy) -> str | None:
    """Exports flatten line breaks."""
    return copy.body and "".join(copy.body.split())


def _comment_answered(copy: Copy) -> str | None:
    """Exports leave a parent empty both at the top level and where it is unknown, so only replies count."""
    return as_read(copy.parent_id) if copy.parent_id and copy.parent_id.startswith("t1_") else None


def _can_be_same_time(one: int | None, other: int | None) -> bool:
    """Either may be in local time, and may have lost its seconds or its time of day."""
    if one is None or other is None:
        return True
    gap, precision = abs(one - other), max(_precision(one), _precision(other))
    off_by = min(gap % _ZONE_STEP, -gap % _ZONE_STEP)
    return gap < 2 * _DAY if precision == _DAY else gap < _DAY and off_by < precision


def _precision(time: int | None) -> float:
    if time is None:
        return float("inf")
    return next((unit for unit in (_DAY, _MINUTE) if time % unit == 0), _SECOND)


def _differ(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and one != other


def _least(*values: Any) -> Any:
    return min((value for value in values if value is not None), default=None)
