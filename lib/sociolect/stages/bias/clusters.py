"""k-means with many restarts at once.

All restarts share one matrix of the words' dot products, so one sparse product advances them all.
"""

import numpy as np
from scipy import sparse

_MAX_ITERATIONS = 100
_CELLS_AT_ONCE = 4_000_000  # restarts x clusters x words


def cluster(units: np.ndarray, k: int, restarts: int, seed: int) -> np.ndarray:
    """Each unit vector's cluster, in the restart with the best `cohesion` (Ferrer et al. 2021).

    Clusters are numbered from 0 in the order of their first word. Identical vectors may give fewer than k.
    """
    size = len(units)
    if k >= size:
        return np.arange(size)
    gram, rng = units @ units.T, np.random.default_rng(seed)
    at_once = max(1, _CELLS_AT_ONCE // (k * size))
    rounds = [min(at_once, restarts - done) for done in range(0, restarts, at_once)]
    labels, scores = map(
        np.concatenate, zip(*(_lloyd(gram, _start(gram, k, n, rng), k) for n in rounds), strict=True)
    )
    _, first, best = np.unique(labels[scores.argmax()], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[best]


def cohesion(units: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each cluster, the mean cosine between two of its words; 1 for a single word."""
    return _mean_similarity((sums(units, labels) ** 2).sum(axis=1), np.bincount(labels))


def sums(units: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return _membership(labels[None], labels.max() + 1) @ units


def _start(gram: np.ndarray, k: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    """The first labels of each restart, by greedy k-means++ (Arthur & Vassilvitskii 2007)."""
    size, each = len(gram), np.arange(restarts)
    nearest = gram[
        rng.integers(size, size=restarts)
    ]  # cosine with the nearest centre; distance² is 2 - 2 cos
    labels = np.zeros((restarts, size), np.intp)
    for label in range(1, k):
        # One running total over all restarts, so that one search serves them all.
        total = np.cumsum(np.maximum(1 - nearest, 1e-7), dtype=np.float64)
        ends = total[size - 1 :: size, None]
        draws = ends - rng.random((restarts, 2 + int(np.log(k)))) * np.diff(ends, axis=0, prepend=0)
        trials = gram[np.searchsorted(total, draws) % size]
        np.maximum(trials, nearest[:, None], out=trials)
        chosen = trials[each, np.einsum("rtw->rt", trials).argmax(axis=1)]
        np.putmask(labels, chosen > nearest, label)
        nearest = chosen
    return labels


def _lloyd(gram: np.ndarray, labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each restart's labels once they stop changing, and its mean cohesion."""
    size = len(gram)
    scores, moving = np.zeros(len(labels)), np.arange(len(labels))
    for _ in range(_MAX_ITERATIONS):
        current = labels[moving]
        members = _membership(current, k)
        counts = np.diff(members.indptr)
        dots = members @ gram  # of each cluster's sum with each word
        cells = (current + k * np.arange(len(current))[:, None]).ravel()
        squares = np.bincount(cells, dots[cells, np.tile(np.arange(size), len(current))], len(counts))
        filled = (counts > 0).reshape(-1, k)
        scores[moving] = _mean_similarity(squares, counts).reshape(-1, k).mean(axis=1, where=filled)
        # |w - c|² is least where w·c - |c|²/2 is greatest.
        dots /= np.maximum(counts, 1).astype(np.float32)[:, None]
        dots -= np.where(counts > 0, squares / np.maximum(counts, 1) ** 2 / 2, np.inf).astype(np.float32)[
            :, None
        ]
        closeness = dots.reshape(-1, k, size)
        own = np.take_along_axis(closeness, current[:, None], axis=1)[:, 0]
        restart, word = np.nonzero(closeness.max(axis=1) > own)
        labels[moving[restart], word] = closeness[restart, :, word].argmax(axis=1)
        moving = moving[np.unique(restart)]
        if not len(moving):
            break
    return labels, scores


def _membership(labels: np.ndarray, k: int) -> sparse.csr_array:
    """A row for each cluster of each restart, with ones at its words."""
    restarts, size = labels.shape
    rows = (labels + k * np.arange(restarts)[:, None]).T.ravel()
    by_word = (np.ones(labels.size, np.float32), rows, np.arange(size + 1) * restarts)
    return sparse.csc_array(by_word, shape=(restarts * k, size)).tocsr()


def _mean_similarity(squared_sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 1, (squared_sums - counts) / np.maximum(counts * (counts - 1), 1), 1.0)
