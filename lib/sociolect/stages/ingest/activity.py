"""Summing top-level comments by month, author and community, in Arrow."""

from binascii import unhexlify

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.ingest.hashes import id_hashes
from sociolect.stages.ingest.ids import STAND_IN, with_repeat_number
from sociolect.stages.ingest.parts import ranks
from sociolect.stages.ingest.pseudonyms import as_hex

COLUMNS = ["id", "month", "community", "author_id", "parent_id"]  # of comments, that it needs


def entries(comments: pa.Table, source: int) -> pa.Table | None:
    """One for each top-level comment of a known author, whose pseudonym is held as a number."""
    is_counted = pc.and_(pc.starts_with(comments["parent_id"], "t3_"), comments["author_id"].is_valid())
    counted = comments.select(COLUMNS[:-1]).filter(is_counted)
    if not counted:
        return None
    pseudonyms = counted["author_id"].combine_chunks().cast(pa.binary(16))
    is_stand_in = pc.starts_with(counted["id"], STAND_IN)
    return pa.table(
        {
            "author": np.frombuffer(unhexlify(pseudonyms.buffers()[1][: 16 * len(counted)]), np.int64),
            "month": counted["month"],
            "community": counted["community"],
            "id_hash": id_hashes(counted["id"]),
            "stand_in": pc.if_else(is_stand_in, counted["id"], None),
            "source": np.full(len(counted), source, np.int32),
        }
    )


def totals(entries: pa.Table) -> pa.Table:
    """Rows of author_activity, from all the entries of some authors. Copies of a comment count once."""
    month_ranks, months = ranks(entries["month"])
    community_ranks, communities = ranks(entries["community"])
    places = month_ranks * len(communities) + community_ranks
    keys = pa.table({"author": entries["author"], "place": places, "id_hash": _numbered_hashes(entries)})
    keys = keys.sort_by([(name, "ascending") for name in keys.column_names])
    authors, places, hashes = (column.to_numpy() for column in keys.columns)

    starts_row = np.r_[True, (authors[1:] != authors[:-1]) | (places[1:] != places[:-1])]
    is_distinct = starts_row | np.r_[True, hashes[1:] != hashes[:-1]]
    offsets = np.r_[np.flatnonzero(starts_row[is_distinct]), is_distinct.sum()]
    return pa.table(
        {
            "month": months.take(places[starts_row] // len(communities)),
            "author_id": as_hex(authors[starts_row]),
            "community": communities.take(places[starts_row] % len(communities)),
            "top_level_comments": np.diff(offsets),
            "id_hashes": pa.ListArray.from_arrays(offsets.astype(np.int32), hashes[is_distinct]),
        }
    )


def _numbered_hashes(entries: pa.Table) -> np.ndarray:
    """Rows without ids that are alike in one source are so many comments, as in `comments`."""
    hashes = entries["id_hash"].to_numpy().copy()
    places = np.flatnonzero(entries["stand_in"].is_valid().to_numpy())
    if len(places):
        stand_ins = entries.select(["source", "stand_in"]).take(places).to_pandas()
        repeats = stand_ins.groupby(["source", "stand_in"], sort=False).cumcount().to_numpy() + 1
        is_later = repeats > 1
        numbered = map(with_repeat_number, stand_ins.stand_in[is_later], repeats[is_later])
        hashes[places[is_later]] = id_hashes(pa.array(numbered, pa.string()))
    return hashes
