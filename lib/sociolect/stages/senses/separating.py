"""Which uses have a community's own sense, and which of the word's known senses that is."""

from dataclasses import dataclass

import numpy as np

from sociolect.stages.common.context_vectors import agreement, unit

# Of the distance from an own sense to the word's other uses. At 0.5, one in five unlike pairs were joined.
_SAME_SENSE = 0.25


def margins(here: np.ndarray, elsewhere: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much nearer each unit vector is to the mean here than to the mean elsewhere, itself left out.

    With few uses in many dimensions, every one is nearest to a mean that it is part of.
    """
    vectors = np.vstack([here, elsewhere])
    cosines, is_here = vectors @ vectors.T, np.arange(len(vectors)) < len(here)
    np.fill_diagonal(cosines, 0)

    def nearness(is_member: np.ndarray) -> np.ndarray:
        """x·m - m·m/2, which is 1/2 less half the squared distance, with both terms free of bias."""
        with_members, others = cosines[:, is_member].sum(axis=1), is_member.sum() - is_member
        within = with_members[is_member].sum() - 2 * with_members * is_member
        return with_members / others.clip(1) - within / (others * (others - 1)).clip(1) / 2

    margin = nearness(is_here) - nearness(~is_here)
    return margin[is_here], margin[~is_here]


def separate(here: np.ndarray, elsewhere: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which uses have the sense, from their `margins`. A doubtful one goes with most of its side.

    That is Bayes' rule for two normals, with each side's share of positive margins as the prior. The sign
    alone would put a fifth of the uses elsewhere in a sense that nobody there has.
    """
    spread = np.sqrt(
        (here.var() * len(here) + elsewhere.var() * len(elsewhere)) / (len(here) + len(elsewhere))
    )
    distance = max((here.mean() - elsewhere.mean()) / max(spread, 1e-9), 1e-9)

    def is_own(side: np.ndarray) -> np.ndarray:
        log_odds = np.log(((side > 0).sum() + 1) / ((side <= 0).sum() + 1))
        return side > -spread * np.clip(log_odds / distance, -1, 1)

    return is_own(here), is_own(elsewhere)


def prototype(vectors: np.ndarray) -> np.ndarray:
    """The mean, at such a length that its product with another is the cosine of the true means."""
    sums = vectors.sum(axis=0)
    within = agreement(sums, len(vectors))
    scaled = sums / len(vectors) / np.sqrt(within) if within > 0.01 else unit(sums)
    return scaled.astype(np.float16).astype(np.float32)  # as it will be stored


@dataclass
class WordSenses:
    """A word's senses so far. A number that it once had is never given again."""

    numbers: list[int]
    prototypes: list[np.ndarray]
    last: int

    def add(self, vector: np.ndarray) -> int:
        self.last += 1
        self.numbers.append(self.last)
        self.prototypes.append(vector)
        return self.last

    def same_as(self, own: np.ndarray, rest: np.ndarray) -> list[int]:
        """The senses that are much nearer to `own` than the `rest` of the word's uses are, nearest first."""
        distances = 1 - np.array(self.prototypes) @ own
        most = _SAME_SENSE * max(1 - own @ rest, 0) + 1e-3
        return [
            self.numbers[sense] for sense in np.argsort(distances, kind="stable") if distances[sense] <= most
        ]

    def nearest(self, vectors: np.ndarray, is_barred: np.ndarray | None = None) -> np.ndarray:
        """`is_barred` is uses by senses. A use that is barred from all takes its nearest."""
        cosines = vectors @ np.array(self.prototypes).T
        return np.array(self.numbers)[
            (cosines if is_barred is None else cosines - 9 * is_barred).argmax(axis=1)
        ]
