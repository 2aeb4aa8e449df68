"""Closeness centrality from a sample of users (Eppstein & Wang 2001)."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

UNIT = 2**20  # distances are summed as integers, so that it does not matter how tasks share the sample
_DISTANCES_AT_ONCE = 4_000_000


def distance_sums(
    one: np.ndarray, other: np.ndarray, replies: np.ndarray, samples: int, part: int = 0, parts: int = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The largest component's users, the sum of their distances to the sampled users, and how many those are.

    Each pair of users comes once, with length 1 / replies. Users are random numbers, so the lowest are a
    uniform sample; this call takes every `parts`th of them. Closeness is UNIT * how many / the sum.
    """
    users, ends = np.unique(np.concatenate([one, other]), return_inverse=True)
    ends = ends.astype(np.int32)
    graph = sparse.csr_array((1 / replies, (ends[: len(one)], ends[len(one) :])), (len(users), len(users)))
    graph = graph + graph.T
    _, labels = csgraph.connected_components(graph, directed=False)
    largest = np.flatnonzero(labels == np.bincount(labels).argmax())
    graph = graph[largest][:, largest]

    sources = np.arange(min(samples, len(largest)))[part::parts]
    sums, counts = np.zeros(len(largest), np.int64), np.full(len(largest), len(sources))
    counts[sources] -= 1  # a user's distance to itself is not one of them
    step = max(1, _DISTANCES_AT_ONCE // len(largest))
    for first in range(0, len(sources), step):
        distances = csgraph.dijkstra(graph, indices=sources[first : first + step])
        sums += np.rint(distances * UNIT).astype(np.int64).sum(axis=0)
    return users[largest], sums, counts
