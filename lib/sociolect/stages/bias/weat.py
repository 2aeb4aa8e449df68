"""The word-embedding association test (Caliskan, Bryson & Narayanan 2017), and its permutation test."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from sociolect.stages.bias.leaning import margin, units
from sociolect.stages.bias.vocabulary import Vocabulary
from sociolect.stages.bias.word_sets import WEATS

_MIN_WORDS = 3  # of each set: with fewer, no split is as rare as one in twenty
_EXACT_UP_TO = 15_000  # splits: two sets of eight words have 12,870
_DRAWS, _DRAWS_AT_ONCE = 10_000, 500


class Weats:
    """The built-in tests, on models of one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._found = {name: [vocabulary.find(words) for words in test[1:]] for name, test in WEATS.items()}
        sets = {name: [rows for rows, _ in found] for name, found in self._found.items()}
        self._sets = {name: rows for name, rows in sets.items() if min(map(len, rows)) >= _MIN_WORDS}

    def effects(self, vectors: np.ndarray) -> dict[str, float]:
        return {name: effect_size(*associations(vectors, *sets)) for name, sets in self._sets.items()}

    def rows(self, vectors: np.ndarray, resampled: list[dict[str, float]], seed: int) -> Iterator[dict]:
        """`resampled` holds each resampled model's `effects`."""
        for name, found in self._found.items():
            missing = [word for _, words in found for word in words]
            row = {"comparison": WEATS[name].comparison, "test": name, "missing_words": missing}
            if name not in self._sets:
                yield row | {"reason": f"the model has fewer than {_MIN_WORDS} words of one of the four sets"}
                continue
            x, y = associations(vectors, *self._sets[name])
            effect = effect_size(x, y)
            result = {"effect_size": effect, "p_value": permutation_p(x, y, seed)}
            if resampled:
                half = float(margin(np.array([effects[name] for effects in resampled]), averaged=False))
                bound = (len(x) + len(y)) / np.sqrt(len(x) * len(y))  # no effect size can pass it
                result |= {"effect_low": max(effect - half, -bound), "effect_high": min(effect + half, bound)}
            yield row | result


def associations(
    vectors: np.ndarray, x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """s(w) = mean cos(w, a) - mean cos(w, b), for the rows of x and of y."""
    direction = units(vectors[a]).mean(axis=0) - units(vectors[b]).mean(axis=0)
    return (units(vectors[x]) @ direction).astype(float), (units(vectors[y]) @ direction).astype(float)


def effect_size(x: np.ndarray, y: np.ndarray) -> float:
    """(mean x - mean y) / the sample standard deviation of both together."""
    return float((x.mean() - y.mean()) / max(np.concatenate([x, y]).std(ddof=1), 1e-12))


def permutation_p(x: np.ndarray, y: np.ndarray, seed: int, *, two_sided: bool = False) -> float:
    """The share of splits in which mean x - mean y is as great as it is: of all splits, if they are few."""
    values = np.concatenate([x, y])
    values -= values.mean()  # the difference of the means is now proportional to the sum over x
    if is_exact := comb(len(values), len(x)) <= _EXACT_UP_TO:
        sums = values[np.array(list(combinations(range(len(values)), len(x))))].sum(axis=1)
    else:
        # A split matters only through how often it takes each distinct value, and sentiments have few.
        distinct, counts = np.unique(values, return_counts=True)
        rng = np.random.default_rng(seed)
        draws = (
            rng.multivariate_hypergeometric(counts, len(x), _DRAWS_AT_ONCE, method="count")
            for _ in range(_DRAWS // _DRAWS_AT_ONCE)
        )
        sums = np.concatenate([taken @ distinct for taken in draws])
    observed = values[: len(x)].sum()
    as_great = np.abs(sums) >= abs(observed) - 1e-12 if two_sided else sums >= observed - 1e-12
    return float(as_great.mean() if is_exact else (as_great.sum() + 1) / (len(sums) + 1))
