"""From a block of records to rows of `comments`, with a reason for each record that gives none."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import UNSET

from sociolect.core.period import UNDATED
from sociolect.core.section import community_name
from sociolect.stages.ingest import activity, ids
from sociolect.stages.ingest.authors import as_written, posted_as
from sociolect.stages.ingest.bodies import stored_bodies
from sociolect.stages.ingest.dates import UNREADABLE, epoch_seconds
from sociolect.stages.ingest.pseudonyms import Pseudonyms
from sociolect.stages.ingest.receipt import (
    FORGOTTEN,
    NO_COMMUNITY,
    NO_TEXT,
    OTHER_COMMUNITY,
    OTHER_DATE,
    POST,
)
from sociolect.stages.ingest.records import Block, Record
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.ingest.tables import FIELDS


@dataclass(frozen=True)
class Rules:
    """All that a worker needs to know, beside the file."""

    settings: IngestSettings
    pseudonyms: Pseudonyms
    forgotten_authors: tuple[str, ...] = ()
    forgotten_ids: tuple[str, ...] = ()
    nobody: str | None = None  # the pseudonym of a name that has proved to be no person


@dataclass
class Rows:
    comments: pa.Table | None = None
    dropped: pa.Table | None = None  # comments that were filtered out, but may count as activity
    filtered: Counter[str] = field(default_factory=Counter)
    rejects: list[tuple[int, str]] = field(default_factory=list)


def to_rows(block: Block, rules: Rules) -> Rows:
    records, settings = block.records, rules.settings
    rows = Rows(rejects=list(block.rejects), filtered=block.skipped.copy())
    if not records:
        return rows
    seconds = epoch_seconds([record.created_utc for record in records], settings.day_first)
    communities, is_wanted = _communities(records, rules)
    is_post = np.frombuffer(bytes([record.body is UNSET for record in records]), bool)
    is_left = np.ones(len(records), bool)

    def take_out(where: np.ndarray) -> np.ndarray:
        taken = np.flatnonzero(where & is_left)
        is_left[taken] = False
        return taken

    has_no_text = is_post.copy()
    has_no_text[is_post] = [records[index].title is None for index in np.flatnonzero(is_post)]
    for reason, where in {NO_TEXT: has_no_text, "unreadable date": seconds == UNREADABLE}.items():
        rows.rejects += [(block.lines[index], reason) for index in take_out(where)]
    rows.filtered[POST] = len(take_out(is_post & (not settings.posts)))
    rows.filtered[NO_COMMUNITY] = len(take_out(_mask(pc.equal(communities, ""))))
    is_sound = is_left.copy()
    rows.filtered[OTHER_COMMUNITY] = len(take_out(~is_wanted))
    rows.filtered[OTHER_DATE] = len(take_out(~_is_in_dates(seconds, settings)))

    def identified(where: np.ndarray, chosen: list[Record]) -> pa.Table:
        return _identify(chosen, communities.filter(where), seconds[where], block.from_reddit, rules)

    if is_left.any():
        kept = records if is_left.all() else list(compress(records, is_left.tolist()))
        rows.comments = _as_allowed(_with_text(identified(is_left, kept), kept, rules), rules).select(FIELDS)
        rows.filtered[FORGOTTEN] = len(kept) - len(rows.comments)
    if (is_dropped := is_sound & ~is_left & ~is_post).any():
        # Most replies show themselves by their parent, which spares pseudonymising their authors.
        parents = [record.parent_id for record in records]
        is_dropped &= ~_mask(pc.starts_with(_as_text(parents), "t1_").fill_null(False))
        if dropped := list(compress(records, is_dropped.tolist())):
            others = identified(is_dropped, dropped)
            if others["id"].null_count:
                others = _with_text(others, dropped, rules)
            rows.dropped = _as_allowed(others, rules).select(activity.COLUMNS)
    return rows


def _communities(records: list[Record], rules: Rules) -> tuple[pa.Array, np.ndarray]:
    """Each record's community as it is stored, and whether the filter wants it."""
    given = pa.array([record.subreddit or "" for record in records], pa.string())
    plain = stored = pc.ascii_lower(given)
    is_unusual = pc.invert(pc.ascii_is_alnum(plain))
    if is_unusual.true_count:
        names = pc.utf8_lower(given.filter(is_unusual)).dictionary_encode()
        default = community_name(rules.settings.community or "")
        usual = [community_name(name) or default for name in names.dictionary.to_pylist()]
        plain = pc.replace_with_mask(plain, is_unusual, pa.array(usual).take(names.indices))
        masked = pa.array(map(rules.pseudonyms.in_community, usual), pa.string())
        stored = pc.replace_with_mask(plain, is_unusual, masked.take(names.indices))
    wanted = rules.settings.communities
    return stored, _mask(pc.is_in(plain, pa.array(wanted))) if wanted else np.ones(len(records), bool)


def _is_in_dates(seconds: np.ndarray, settings: IngestSettings) -> np.ndarray:
    def start_of(day: date) -> float:
        return (day - date(1970, 1, 1)).total_seconds()

    is_in = np.ones(len(seconds), bool)
    if settings.since:
        is_in &= seconds >= start_of(settings.since)
    if settings.until:
        is_in &= seconds < start_of(settings.until + timedelta(days=1))
    return is_in


def _identify(
    records: list[Record], communities: pa.Array, seconds: np.ndarray, from_reddit: bool, rules: Rules
) -> pa.Table:
    """Who posted where and when. `name` is the author's real one, and goes no further."""
    forum = rules.settings.forum
    if forum == "reddit" or (forum is None and (from_reddit or str(records[0].link_id).startswith("t3_"))):
        columns = ids.reddit_ids(records) or ids.spelled_ids(records, [None] * len(records))
    else:
        columns = ids.spelled_ids(records, [forum or name for name in communities.to_pylist()])
    names = _as_text([record.author for record in records])
    columns |= {"name": names, "author_id": rules.pseudonyms.of_column(names), "community": communities}
    return pa.table(columns | {"month": _months(seconds), "created_at": _timestamps(seconds)})


def _as_text(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except pa.ArrowTypeError:
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def _months(seconds: np.ndarray) -> pa.Array:
    days = (
        pa.array(seconds // 86_400, from_pandas=True).cast(pa.int32()).cast(pa.date32()).dictionary_encode()
    )
    months = pc.utf8_slice_codeunits(days.dictionary.cast(pa.string()), 0, 7)
    return months.take(days.indices).fill_null(UNDATED)


def _with_text(identified: pa.Table, records: list[Record], rules: Rules) -> pa.Table:
    columns = {name: identified[name].chunk(0) for name in identified.column_names}
    columns |= stored_bodies(records, rules.pseudonyms)
    distinctions = pa.array([record.distinguished for record in records], pa.string())
    columns["posted_as"] = posted_as(columns["name"], distinctions, rules.settings.bots)
    edits = {n: r.edited for n, r in enumerate(records) if r.edited and str(r.edited)[0].isdigit()}
    edited = np.full(len(records), np.nan)
    edited[list(edits)] = epoch_seconds(list(edits.values()), day_first=False)
    columns["edited_at"] = _timestamps(np.where(edited == UNREADABLE, np.nan, edited))
    if columns["id"].null_count:
        lacks_id = columns["id"].is_null()
        # Stand-in ids hash the text as format 1 stored it, in warehouses of every format.
        hashed = columns | stored_bodies(records, rules.pseudonyms, bare_names=True)
        columns["id"] = pc.replace_with_mask(columns["id"], lacks_id, _hashes(hashed, lacks_id, rules))
    return pa.table(columns)


def _hashes(columns: dict[str, pa.Array], where: pa.Array, rules: Rules) -> pa.Array:
    """Stand-in ids. Each is the first of its kind until the merge numbers those that are alike."""
    columns = columns | {"author": rules.pseudonyms.of_plain(as_written(columns["name"]))}
    fields = [columns[name] for name in ("community", "author", "parent_id", "link_id", "body_state", "body")]
    texts = [
        pc.cast(values, pa.string()).fill_null("")
        for values in (columns["created_at"].cast(pa.int64()), *fields)
    ]
    joined = pc.binary_join_element_wise(*texts, "\x1f").filter(where).cast(pa.binary()).to_pylist()
    key = rules.pseudonyms.key
    hashes = (hashlib.blake2b(row, key=key, digest_size=12).hexdigest() for row in joined)
    return pa.array([ids.with_repeat_number(ids.STAND_IN + text, 1) for text in hashes])


def _as_allowed(rows: pa.Table, rules: Rules) -> pa.Table:
    """Without forgotten authors' rows. Under another's name, their row number is another comment."""
    authors = rows["author_id"]
    if rules.nobody:
        unknown = pc.if_else(pc.equal(authors, rules.nobody), None, authors)
        rows = rows.set_column(rows.column_names.index("author_id"), "author_id", unknown)
    if not rules.forgotten_authors:
        return rows
    is_anothers = pc.and_(
        rows["author_id"].is_valid(), pc.match_substring_regex(rows["id"], ids.MERE_NUMBER.pattern)
    )
    by_id = pc.and_not(pc.is_in(rows["id"], pa.array(rules.forgotten_ids, pa.string())), is_anothers)
    return rows.filter(pc.invert(pc.or_(pc.is_in(authors, pa.array(rules.forgotten_authors)), by_id)))


def _timestamps(seconds: np.ndarray) -> pa.Array:
    return (
        pa.array(seconds * 1e6, from_pandas=True).cast(pa.int64(), safe=False).cast(pa.timestamp("us", "UTC"))
    )


def _mask(values: pa.Array) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)
