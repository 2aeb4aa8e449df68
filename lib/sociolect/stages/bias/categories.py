"""From a side's listed words to clusters, their USAS tags, and ranked categories (Ferrer et al. 2021)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sociolect.stages.bias.clusters import cluster, sums
from sociolect.stages.bias.leaning import units


@dataclass(frozen=True)
class Partition:
    """One side's clusters. Words go by their place in the side's list."""

    labels: np.ndarray
    tags: list[tuple[str, ...]]  # of each cluster; none at all if the lexicon knows no listed word
    borrowed: np.ndarray

    @classmethod
    def of(
        cls, vectors: np.ndarray, tags: Sequence[str | None], reduction: float, restarts: int, seed: int
    ) -> "Partition":
        if not len(vectors):
            return cls(np.zeros(0, np.intp), [], np.zeros(0, bool))
        vectors = units(vectors)
        labels = cluster(vectors, max(1, round(reduction * len(vectors))), restarts, seed)
        return cls(labels, *tag_clusters(vectors, labels, tags))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)

    @cached_property
    def clusters_of(self) -> dict[str, list[int]]:
        clusters = defaultdict(list)
        for number, tags in enumerate(self.tags):
            for tag in tags:
                clusters[tag].append(number)
        return dict(clusters)

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Tags in order of their clusters, then of those clusters' words. Ties share the better rank."""
        weights = {
            tag: (-len(found), -int(self.sizes[found].sum())) for tag, found in self.clusters_of.items()
        }
        ordered = sorted(weights.values())
        return {
            tag: ordered.index(weights[tag]) + 1 for tag in sorted(weights, key=lambda t: (weights[t], t))
        }


def tag_clusters(
    vectors: np.ndarray, labels: np.ndarray, tags: Sequence[str | None]
) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """Each cluster's commonest tags, and whether, for want of any, it took those of the nearest cluster."""
    counts: list[Counter[str]] = [Counter() for _ in range(labels.max() + 1)]
    for number, tag in zip(labels.tolist(), tags, strict=True):
        if tag:
            counts[number][tag] += 1
    chosen = [tuple(sorted(tag for tag in seen if seen[tag] == max(seen.values()))) for seen in counts]
    has_own = np.array([bool(own) for own in chosen])
    if not has_own.any():
        return chosen, has_own
    centres, tagged = units(sums(vectors, labels)), np.flatnonzero(has_own)
    nearest = tagged[(centres[~has_own] @ centres[tagged].T).argmax(axis=1)]
    for number, source in zip(np.flatnonzero(~has_own), nearest, strict=True):
        chosen[number] = chosen[source]
    return chosen, ~has_own


def rank_difference(tag: str, own: dict[str, int], other: dict[str, int]) -> int:
    """How many places higher the tag stands in `own`. Where it is absent, it stands after both lists."""
    last = max(len(own), len(other)) + 1
    return other.get(tag, last) - own.get(tag, last)
