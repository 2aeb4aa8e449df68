"""The context sums of one community, and their totals."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from sociolect.stages.common import context_vectors
from sociolect.stages.common.context_vectors import WIDTH, WordVectors, contexts, unit
from sociolect.stages.common.uses import find_uses
from sociolect.warehouse.batches import run_starts

_USES_AT_ONCE = 2048  # their contexts stay in the processor's cache
_USES_FOR_STYLE = 20_000


def sum_contexts(
    comments: pa.Table, terms: pa.Array, is_watched: np.ndarray, vectors: WordVectors
) -> pa.RecordBatch:
    """word, users, summed and mean. Each context is taken less the community's mean one, its style."""
    uses = find_uses(comments, terms, is_watched)
    of_word = vectors.of(uses.tokens.vocabulary)
    used, number, summed = np.unique(uses.term, return_inverse=True, return_counts=True)
    some = contexts(of_word, uses.neighbours[:: len(number) // _USES_FOR_STYLE + 1])
    style = some.sum(axis=0) / max(len(some), 1)
    sums = np.zeros((len(used), WIDTH), np.float32)
    for first in range(0, len(number), _USES_AT_ONCE):
        block = slice(first, first + _USES_AT_ONCE)
        low, high = number[block][[0, -1]]
        sums[low : high + 1] += _sums(
            unit(contexts(of_word, uses.neighbours[block]) - style), number[block] - low
        )
    return pa.record_batch(
        {
            "word": terms.take(used),
            "users": uses.users[used],
            "summed": summed.astype(np.int32),
            "mean": context_vectors.pack_means(sums / summed[:, None]),
        }
    )


def add_up(sums: pa.Table) -> pa.RecordBatch:
    """word, users, summed and total, from rows of `sum_contexts` in which each word's stand together."""
    is_first, summed = run_starts(sums, ["word"]), sums["summed"].to_numpy()
    starts, totals = np.flatnonzero(is_first), context_vectors.whole_sums(sums["mean"], summed)
    return pa.record_batch(
        {
            "word": sums["word"].take(starts).combine_chunks(),
            "users": np.add.reduceat(sums["users"].to_numpy(), starts),
            "summed": np.add.reduceat(summed.astype(np.int64), starts),
            "total": context_vectors.as_binary(_sums(totals, np.cumsum(is_first) - 1)),
        }
    )


def _sums(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of ascending groups from 0. Several times quicker than `add.reduceat`."""
    bounds = np.searchsorted(groups, np.arange(groups[-1] + 2))
    return csr_array((np.ones(len(rows), rows.dtype), np.arange(len(rows)), bounds)) @ rows
