"""Ranking a community's shared words by how unlike the word's own its contexts there are."""

from collections.abc import Container
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from sociolect.stages.common.context_vectors import agreement, dots, unit, unpack_sums, unpack_totals
from sociolect.stages.senses.describing import is_form_of
from sociolect.stages.senses.tables import FEWEST_ELSEWHERE
from sociolect.text.terms import is_content_word

LEAD = (
    "community string, word string, users long, summed_elsewhere long, shift double, promise double, "
    "used_like array<string>, used_like_elsewhere array<string>, "
    "weight double, screened long, screened_weight double"
)
_RIVALS, _BEST_RIVALS = 3000, 3  # the commonest words, and how many of the best-fitting ones are averaged
_SHORTLIST = 10  # words whose rivals are looked for, for each lead wanted
_LEAST_AGREEMENT = 0.01  # an estimate under it is noise
# Weights beside `misfit`, chosen on meanings planted in 69 communities.
_DISTANCE, _LIFT, _FEWNESS = 0.5, 0.15, 3.5
_MOST_LIFT = 2  # nats: beyond it the word, and not a sense, is the community's own
_WEIGHT_OF_LIFT = 1.5
_ALIKE_WORDS, _USED_LIKE = 10_000, 5
_LEAST_LIKENESS = 0.28  # a cosine. Under it, the nearest words were mostly noise
_AT_HOME = 0.1  # of likeness, for each nat of a word's lift in the community


class Totals:
    """Every word's contexts over all communities, commonest first."""

    def __init__(self, totals: pd.DataFrame) -> None:
        totals = totals.sort_values(["users", "word"], ascending=[False, True])
        self.all_users = totals.users.sum()
        totals = totals[totals.summed >= FEWEST_ELSEWHERE]
        self.words = pd.Index(totals.word, dtype=object)
        self.users, self.summed = totals.users.to_numpy(int), totals.summed.to_numpy(int)
        self.sums = unpack_totals(pa.array(totals.total, pa.binary()))

    @cached_property
    def directions(self) -> np.ndarray:
        """Zeros for a watched phrase or function word, which is no other word's rival."""
        is_content = np.array([is_content_word(word) for word in self.words[:_ALIKE_WORDS]], bool)
        return unit(self.sums[:_ALIKE_WORDS]) * is_content[:, None]


def screen(sums: pa.Table, totals: Totals, leads: int, watched: Container[str]) -> pd.DataFrame:
    """A community's `leads` best words and its watched terms, from its rows of context_sums.

    `shift` = misfit + distance / 2 says how far a word's meaning here seems to be from that elsewhere.
    `promise` adds that a sense of one's own makes a word commoner, and that more uses leave less to chance.
    """
    word, summed = totals.words.get_indexer(sums["word"].to_numpy()), sums["summed"].to_numpy()
    community_users = sums["users"].to_numpy().sum()
    is_shared = word >= 0
    is_shared[is_shared] = totals.summed[word[is_shared]] - summed[is_shared] >= FEWEST_ELSEWHERE
    sums, word, summed = sums.filter(is_shared), word[is_shared], summed[is_shared]
    here, users = unpack_sums(sums["mean"], summed), sums["users"].to_numpy()
    elsewhere, summed_elsewhere = totals.sums[word] - here, totals.summed[word] - summed

    distance = _distance(here, summed, elsewhere, summed_elsewhere)
    lift = np.log(
        users / community_users / ((totals.users[word] - users) / (totals.all_users - community_users))
    )
    prior = _LIFT * lift.clip(-_MOST_LIFT, _MOST_LIFT) - _FEWNESS * (1 / summed + 1 / summed_elsewhere)
    is_watched = np.array([term in watched for term in totals.words[word]], bool)
    listed = _best(distance + prior, _SHORTLIST * leads, is_watched)
    shift = np.full(len(word), -np.inf)
    misfit = _misfit(here[listed], elsewhere[listed], summed_elsewhere[listed], word[listed], totals)
    shift[listed] = misfit + _DISTANCE * distance[listed]

    weights = _weights(lift)
    chosen = _best(shift + prior, leads, is_watched)
    # A community's own words are the better likenesses for its own senses, and the worse for the usual ones.
    at_home = _AT_HOME * np.bincount(word, lift.clip(0, _MOST_LIFT), len(totals.words))[:_ALIKE_WORDS]
    return pd.DataFrame(
        {
            "word": totals.words[word[chosen]],
            "users": users[chosen],
            "summed_elsewhere": summed_elsewhere[chosen],
            "shift": shift[chosen],
            "promise": (shift + prior)[chosen],
            "used_like": _used_like(here[chosen], word[chosen], totals, at_home),
            "used_like_elsewhere": _used_like(elsewhere[chosen], word[chosen], totals, -at_home),
            "weight": weights[chosen],
            "screened": len(word),
            "screened_weight": weights.sum(),
        }
    )


def _weights(lift: np.ndarray) -> np.ndarray:
    """For the false discovery rate. Counts tell where senses are likely, and nothing of a test's result."""
    return np.exp(_WEIGHT_OF_LIFT * lift.clip(0, _MOST_LIFT))


def _distance(here: np.ndarray, summed: np.ndarray, elsewhere: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The two mean contexts' squared distance over the sum of their squared lengths and their noise."""
    within, within_others = agreement(here, summed), agreement(elsewhere, others)
    between = dots(here, elsewhere) / (summed * others)
    scale = within.clip(0) + within_others.clip(0) + 1 / summed + 1 / others
    return (within + within_others - 2 * between) / scale


def _misfit(
    here: np.ndarray, elsewhere: np.ndarray, others: np.ndarray, word: np.ndarray, totals: Totals
) -> np.ndarray:
    """How much better other words' contexts match those here than the word's own do, as cosines.

    A change of topic leaves a word the best match for itself. A change of meaning does not.
    """
    directions = unit(here)
    rivals = directions @ totals.directions[:_RIVALS].T
    rivals[word[:, None] == np.arange(rivals.shape[1])] = 0
    best = np.sort(rivals, axis=1)[:, -_BEST_RIVALS:].sum(axis=1) / _BEST_RIVALS
    length = np.sqrt(agreement(elsewhere, others).clip(_LEAST_AGREEMENT))
    return best - dots(directions, elsewhere) / others / length


def _best(scores: np.ndarray, count: int, is_watched: np.ndarray) -> np.ndarray:
    return np.union1d(np.argsort(-scores, kind="stable")[:count], np.flatnonzero(is_watched))


def _used_like(sums: np.ndarray, word: np.ndarray, totals: Totals, preference: np.ndarray) -> list[list[str]]:
    words, found = totals.words.to_numpy(), []
    for own, likeness in zip(words[word], unit(sums) @ totals.directions.T, strict=True):
        alike = np.flatnonzero(likeness >= _LEAST_LIKENESS)
        nearest = alike[np.argsort(-(likeness + preference)[alike], kind="stable")[: 2 * _USED_LIKE]]
        found.append([other for other in words[nearest] if not is_form_of(own, other)][:_USED_LIKE])
    return found
