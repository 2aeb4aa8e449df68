"""TextRank (Mihalcea & Tarau 2004) with a window of two."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
from scipy import sparse

from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.tagger import tag
from sociolect.text.words import tokenise

DAMPING = 0.85
_TOLERANCE = 1e-12  # on the summed change, so it does not loosen as the graph grows


def textrank(texts: pa.Array | pa.ChunkedArray) -> pa.RecordBatch:
    """PageRank on the undirected, unweighted graph that joins neighbours among a text's nouns and adjectives.

    Returns the columns word and textrank, for the words that have a neighbour.
    """
    tokens = tokenise(texts)
    size = len(tokens.vocabulary)
    is_node = np.fromiter(map(is_noun_or_adjective, tokens.vocabulary.to_pylist()), bool, size)[tokens.ids]
    ids, rows = tokens.ids[is_node], tokens.rows[is_node]
    joined = (rows[1:] == rows[:-1]) & (ids[1:] != ids[:-1])
    left, right = ids[:-1][joined], ids[1:][joined]
    pairs = sparse.csr_array((np.ones(len(left), bool), (left, right)), shape=(size, size))
    graph = pairs + pairs.T  # Booleans, so that a repeated pair is one edge
    nodes = np.flatnonzero(np.diff(graph.indptr))
    ranks = _pagerank(graph[nodes][:, nodes].astype(float)) if len(nodes) else np.zeros(0)
    return pa.record_batch({"word": tokens.vocabulary.take(nodes), "textrank": ranks})


def _pagerank(graph: sparse.csr_array) -> np.ndarray:
    size, degrees = graph.shape[0], graph.sum(axis=1)
    ranks = degrees / degrees.sum()
    while True:
        previous, ranks = ranks, (1 - DAMPING) / size + DAMPING * (graph @ (ranks / degrees))
        if np.abs(ranks - previous).sum() < _TOLERANCE:
            return ranks


@lru_cache(maxsize=500_000)
def is_noun_or_adjective(word: str) -> bool:
    if word in PLACEHOLDERS or word in _FRAGMENTS or len(word) < 2 or not word.isalnum():
        return False
    return tag(word).startswith(("NN", "JJ"))


# What the tokeniser leaves of contractions, which the tagger would take for unknown nouns.
_FRAGMENTS = frozenset(
    "ll re ve don doesn didn isn aren wasn weren hasn haven hadn wouldn couldn shouldn ain".split()  # noqa: SIM905
)
