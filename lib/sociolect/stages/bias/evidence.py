"""Whether users, counted one by one, write differently around two sets of target words.

Both tests ask what would change if each user, by a coin's toss, swapped the two sets. Neither uses a model
that has seen a target word, so such a swap changes nothing but the sides that they compare.
People who answer one post all speak of the same person, so both also allow for agreement within a thread.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special, stats

from sociolect.stages.bias.leaning import units
from sociolect.stages.bias.text import Sentences, Text

_MIN_VOTERS = 10  # fewer could hardly be significant, and would only raise the bar for the other words
_THREAD_BINS = 4096  # threads are hashed into these, so that memory is bounded
_SMOOTHING = 1e-3  # a word of this relative frequency has half the weight (Arora, Liang & Ma 2017)


class Near(NamedTuple):
    """An entry for each use of an item near a target word."""

    items: np.ndarray
    users: np.ndarray
    threads: np.ndarray  # hashes
    is_first: np.ndarray  # whether the target word is of the first side

    def where(self, kept: np.ndarray) -> "Near":
        return Near(*(column[kept] for column in self))


class Votes:
    """The nearby test. Each user who writes an item near a target word has one vote, split between the sides.

    An item's votes for the first side are compared with the binomial, at the share of all items' votes. A
    split vote varies less than a whole one, so the test errs on the safe side. Votes that agree within
    threads are first divided by their design effect (Kish 1965).
    """

    def __init__(self, items: int) -> None:
        self.first, self.voters, self._squares = np.zeros((3, items))
        self._first_by_thread = self._voters_by_thread = sparse.csr_array((items, _THREAD_BINS))

    def add(self, near: Near) -> None:
        size = len(self.voters)
        pairs, pair = np.unique(near.users * size + near.items, return_inverse=True)
        weights = 1 / np.bincount(pair)[pair]
        votes = np.bincount(pair, weights * near.is_first)
        self.first += np.bincount(pairs % size, votes, size)
        self.voters += np.bincount(pairs % size, minlength=size)
        self._squares += np.bincount(pairs % size, votes**2, size)
        cells, shape = (near.items, near.threads % _THREAD_BINS), (size, _THREAD_BINS)
        self._first_by_thread = self._first_by_thread + sparse.csr_array(
            (weights * near.is_first, cells), shape
        )
        self._voters_by_thread = self._voters_by_thread + sparse.csr_array((weights, cells), shape)

    def test(self, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Each item's direction, +1 for the first side, and two-sided p-value; NaN with few voters."""
        by_user = self._squares - 2 * share * self.first + share**2 * self.voters
        by_thread = (self._first_by_thread - share * self._voters_by_thread).power(2).sum(axis=1)
        design_effect = np.maximum(1, by_thread / np.maximum(by_user, 1e-9))
        first, second = self.first / design_effect, np.maximum(self.voters - self.first, 0) / design_effect
        at_least = special.betainc(first + 1e-12, second + 1, share)
        at_most = special.betainc(second + 1e-12, first + 1, 1 - share)
        p = np.minimum(1, 2 * np.minimum(at_least, at_most))
        return np.sign(self.first - share * self.voters), np.where(self.voters >= _MIN_VOTERS, p, np.nan)


class Contexts:
    """The context test. Are the words around the first side's targets more like an item than the second's?

    User u's words near each side sum to the vectors A_u and B_u, of weights a_u and b_u. With s the first
    side's share of all weight and m the mean vector, d_u = (1 - s)(A_u - a_u m) - s(B_u - b_u m). For an
    item's vector v, z = Σ v·d_u / sqrt(Σ (v·d_u)²): a score test with the user as the unit.
    If the sum of squares is greater with threads as the units, that one is used.
    """

    def __init__(self, vectors: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
        """`vectors` is the blind model. Word i of the text has its row `rows[i]`, or -1, and `counts[i]`."""
        self._rows = rows
        self._weights = (rows >= 0) * _SMOOTHING / (_SMOOTHING + counts / counts.sum())
        self._vectors = np.ones(
            (len(vectors), vectors.shape[1] + 1), np.float32
        )  # the last column sums weight
        self._vectors[:, :-1] = units(vectors)
        self._vectors[:, :-1] -= self._vectors[:, :-1].mean(axis=0)
        width = 2 * self._vectors.shape[1]
        self._products, self._by_thread = np.zeros((width, width)), np.zeros((_THREAD_BINS, width))

    def add(self, near: Near) -> None:
        near = near.where(self._rows[near.items] >= 0)
        distinct, user = np.unique(near.users, return_inverse=True)
        weights = self._weights[near.items]
        weights = weights / np.sqrt(np.bincount(user, weights)[user])  # a prolific user counts for less

        def sums(groups: np.ndarray, count: int) -> np.ndarray:
            cells, shape = (
                (2 * groups + ~near.is_first, self._rows[near.items]),
                (2 * count, len(self._vectors)),
            )
            summed = sparse.csr_array((weights.astype(np.float32), cells), shape) @ self._vectors
            return summed.reshape(count, len(self._products)).astype(float)

        by_user = sums(user, len(distinct))
        self._products += by_user.T @ by_user
        self._by_thread += sums(near.threads % _THREAD_BINS, _THREAD_BINS)

    def vectors(self, words: np.ndarray) -> np.ndarray:
        """Zeros for a word that the blind model lacks."""
        return self._vectors[self._rows[words], :-1] * (self._rows[words] >= 0)[:, None]

    def test(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each item's direction, +1 for the first side, and its two-sided p-value; NaN without a vector."""
        first, second = np.split(self._by_thread.sum(axis=0), 2)
        weight = max(first[-1] + second[-1], 1e-12)
        share, mean = first[-1] / weight, (first + second)[:-1] / weight
        centre = np.column_stack([np.eye(len(mean)), -mean])
        to_score = np.hstack([(1 - share) * centre, -share * centre])
        threads = self._by_thread @ to_score.T
        covariances = (to_score @ self._products @ to_score.T, threads.T @ threads)
        variance = np.max(
            [(vectors @ covariance * vectors).sum(axis=1) for covariance in covariances], axis=0
        )
        z = vectors @ threads.sum(axis=0) / np.sqrt(np.maximum(variance, 1e-18))
        return np.sign(z), np.where(variance > 1e-18, 2 * stats.norm.sf(np.abs(z)), np.nan)


class Evidence:
    """Both tests for one comparison, on its ranked words and on their USAS tags."""

    def __init__(
        self,
        text: Text,
        sides: list[list[str]],
        words: list[str],
        tagged: sparse.csr_array,
        contexts: Contexts | None,
    ) -> None:
        """`tagged` has a row for each tag, with entries at its `words`."""
        self._side = text.mask(sides[0]).astype(np.int8) - text.mask(sides[1])
        self._words, self._tagged, self._contexts = text.ids(words), tagged, contexts
        self._place, self._tag = np.full((2, len(self._side)), -1)
        self._place[self._words] = np.arange(len(words))
        tags, members = tagged.nonzero()
        self._tag[self._words[members]] = tags
        self._word_votes, self._tag_votes = Votes(len(words)), Votes(tagged.shape[0])
        self._all_votes = np.zeros(2)  # on words of any class: for the first side, and in all

    def add(self, batch: Sentences, window: int) -> None:
        targets = np.flatnonzero(self._side[batch.words])
        places = targets[:, None] + np.r_[-window:0, 1 : window + 1]
        inside = np.clip(places, 0, len(batch.words) - 1)
        is_near = (places == inside) & (batch.rows[inside] == batch.rows[targets, None])
        is_near &= self._side[batch.words[inside]] == 0
        target, words = targets[np.nonzero(is_near)[0]], batch.words[inside[is_near]]
        rows, is_first = batch.rows[target], self._side[batch.words[target]] > 0
        near = Near(words, batch.users[rows], batch.table["thread"].to_numpy()[rows], is_first)
        _, pair = np.unique(near.users * len(self._side) + words, return_inverse=True)
        votes = np.bincount(pair, is_first) / np.bincount(pair)
        self._all_votes += votes.sum(), len(votes)
        for tally, items in ((self._word_votes, self._place[words]), (self._tag_votes, self._tag[words])):
            tally.add(near._replace(items=items).where(items >= 0))
        if self._contexts:
            self._contexts.add(near)

    def users_near(self) -> np.ndarray:
        """For each side, each ranked word's votes."""
        votes = self._word_votes
        return np.stack([votes.first, votes.voters - votes.first]).round(6)

    def word_q_values(self) -> np.ndarray:
        return self._q_values(self._word_votes, sparse.eye_array(len(self._words), format="csr"))

    def tag_q_values(self) -> np.ndarray:
        return self._q_values(self._tag_votes, self._tagged)

    def _q_values(self, votes: Votes, members: sparse.csr_array) -> np.ndarray:
        tests = [votes.test(self._all_votes[0] / max(self._all_votes[1], 1))]
        if self._contexts:
            tests.append(self._contexts.test(members @ self._contexts.vectors(self._words)))
        return q_values(tests)


def q_values(tests: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """For each side, each item's q-value. Benjamini-Hochberg within each test; the tests split the rate."""
    q = np.ones((2, len(tests[0][0])))
    for direction, p in tests:
        adjusted, is_tested = np.ones(len(p)), ~np.isnan(p)
        if is_tested.any():
            adjusted[is_tested] = len(tests) * stats.false_discovery_control(p[is_tested])
        q = np.minimum(q, np.where(direction == np.array([[1], [-1]]), adjusted, 1))
    return q
