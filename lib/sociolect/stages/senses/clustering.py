"""Grouping one word's vectors into senses. Each function returns a label for every vector."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from sociolect.stages.common.context_vectors import unit

# Tuned on half of SemEval-2010's lemmas.
_CUT = 1.02
_SMALLEST, _SMALLEST_SHARE = 3, 0.02
_SAME_SENSE = 0.92
# The paper's cost of a cluster, 10,000, is about this many times the variance of its 500 vectors.
_COST_IN_VARIANCES = 16
_NEIGHBOURS = 7


def average_link(similarity: np.ndarray) -> np.ndarray:
    """The dendrogram of a matrix of cosines."""
    return linkage((1 - squareform(similarity, checks=False).astype(float)).clip(0), "average")


def link(vectors: np.ndarray) -> np.ndarray:
    """Average-link clusters, cut a little above the mean cosine distance of the word's pairs.

    Two groups stay apart only if they are further from each other than two uses picked at random, which
    needs no scale and no number of senses. Groups too small to be a sense join the nearest that is one, and
    groups that differ by little more than noise are joined, so a word may end with one sense.
    """
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    similarity = unit(vectors) @ unit(vectors).T
    mean_distance = 1 - squareform(similarity, checks=False).mean()
    labels = fcluster(average_link(similarity), max(_CUT * mean_distance, 1e-3), "distance")
    large = np.flatnonzero(np.bincount(labels) >= max(_SMALLEST, _SMALLEST_SHARE * len(vectors)))
    if not len(large):
        return np.zeros(len(vectors), int)
    nearest = np.argmax([similarity[labels == label].mean(axis=0) for label in large], axis=0)
    return _join_alike(similarity, np.where(np.isin(labels, large), labels, large[nearest]))


def _join_alike(similarity: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Alikeness is the mean cosine between two groups over the geometric mean of those within them."""
    while len(groups := np.unique(labels)) > 1:
        members = (labels[:, None] == groups).astype(np.float32)
        sums, sizes = members.T @ similarity @ members, members.sum(axis=0)
        within = ((sums.diagonal() - sizes) / (sizes * (sizes - 1))).clip(1e-6)
        alikeness = np.triu(sums / np.outer(sizes, sizes) / np.sqrt(np.outer(within, within)), 1)
        if alikeness.max() < _SAME_SENSE:
            break
        kept, joined = groups[list(np.unravel_index(alikeness.argmax(), alikeness.shape))]
        labels = np.where(labels == joined, kept, labels)
    return labels


def kmeans(vectors: np.ndarray, seed: int, cost: float | None = None) -> np.ndarray:
    """k-means++ with the k in 2..9 that minimises RSS(k) + cost·k (Lucy & Bamman 2021).

    Without a `cost`, the paper's is scaled by the vectors' variance and the root of their number.
    """
    from sklearn.cluster import KMeans

    distinct = len(np.unique(vectors, axis=0))
    if distinct < 2:
        return np.zeros(len(vectors), int)
    centred = vectors.astype(np.float32) - vectors.mean(axis=0, dtype=np.float32)
    # n points span at most n dimensions, so this projection keeps every distance.
    scatter, axes = np.linalg.eigh(centred @ centred.T)
    points = axes * np.sqrt(scatter.clip(0))
    cost = cost or _COST_IN_VARIANCES * scatter.sum() / len(vectors) * np.sqrt(len(vectors) / 500)
    fits = (KMeans(k, n_init=3, random_state=seed).fit(points) for k in range(2, min(9, distinct) + 1))
    return min(fits, key=lambda fit: fit.inertia_ + cost * fit.n_clusters).labels_


def spectral(vectors: np.ndarray, seed: int) -> np.ndarray:
    """k-means on the neighbour graph's eigenvectors, with k at the largest eigengap (von Luxburg 2007)."""
    from scipy.linalg import eigh
    from scipy.sparse.csgraph import laplacian
    from sklearn.cluster import KMeans
    from sklearn.neighbors import kneighbors_graph

    if len(vectors) <= _NEIGHBOURS:
        return np.zeros(len(vectors), int)
    graph = kneighbors_graph(unit(vectors), _NEIGHBOURS).toarray()
    normalised, root_degrees = laplacian((graph + graph.T) / 2, normed=True, return_diag=True)
    values, axes = eigh(normalised, subset_by_index=(0, min(10, len(vectors)) - 1))
    k = 2 + int(np.diff(values)[1:].argmax())
    return KMeans(k, n_init=10, random_state=seed).fit_predict(axes[:, :k] / root_degrees[:, None])


def by_size(labels: np.ndarray, of: np.ndarray | None = None) -> np.ndarray:
    """`of`, or else the labels, renumbered from 1 for the commonest label."""
    places = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return places[labels if of is None else of] + 1
