"""Users and occurrences of each word of one community."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.text.textrank import textrank
from sociolect.text.words import tokenise
from sociolect.warehouse.batches import run_starts

_TEXTRANK_COMMENTS = 200_000  # bounds the graph, which is held whole


def count_community(blocks: Iterable[pa.Table], *, with_textrank: bool) -> pa.Table:
    """word, users, occurrences, rank, top_share and textrank, most users first.

    The blocks have user, position and text. A user's comments stand together, so the blocks' counts add up.
    """
    counts, first_drawn = [], []
    for block in blocks:
        counts.append(count_words(block["text"], np.cumsum(run_starts(block, ["user"]))))
        if with_textrank:
            first_drawn.append(block.filter(pc.field("position") <= _TEXTRANK_COMMENTS))
    words = (
        pa.Table.from_batches(counts)
        .group_by("word", use_threads=False)
        .aggregate([("users", "sum"), ("occurrences", "sum")])
        .rename_columns({"users_sum": "users", "occurrences_sum": "occurrences"})
        .sort_by([("users", "descending"), ("word", "ascending")])
    )
    ranks, textranks = np.arange(1, len(words) + 1, dtype=np.int32), pa.nulls(len(words), pa.float64())
    if with_textrank:
        # The order of users changes with the warehouse's key, and would reach the sums' last digits.
        nodes = textrank(pa.concat_tables(first_drawn).sort_by("position")["text"])
        textranks = nodes["textrank"].take(pc.index_in(words["word"], nodes["word"]))
    columns = {name: words[name] for name in ("word", "users", "occurrences")}
    return pa.table(columns | {"rank": ranks, "top_share": ranks / len(words), "textrank": textranks})


def count_words(texts: pa.Array | pa.ChunkedArray, users: np.ndarray) -> pa.RecordBatch:
    """`users` numbers each text's author. Returns the columns word, users and occurrences."""
    tokens = tokenise(texts)
    size = len(tokens.vocabulary)
    uses = np.repeat(users.astype(np.int64) * size, np.diff(tokens.offsets)) + tokens.ids
    uses.sort()
    is_first = np.ones(len(uses), bool)
    is_first[1:] = uses[1:] != uses[:-1]
    return pa.record_batch(
        {
            "word": tokens.vocabulary,
            "users": np.bincount(uses[is_first] % max(size, 1), minlength=size),
            "occurrences": np.bincount(tokens.ids, minlength=size),
        }
    )
