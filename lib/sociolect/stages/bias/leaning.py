"""How far words lean to one side, and how sure that is."""

import numpy as np
from scipy import stats

_WORDS_PER_BAND, _MAX_BANDS = 200, 20
_BORROWED_PAIRS = 4  # the weight, in pairs of models, of the variance usual at a word's frequency


def units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def raw_bias(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """cos(w, c1) - cos(w, c2) for every w, where c1 and c2 are the means of the two sets of rows."""
    direction = units(vectors[first].mean(axis=0)) - units(vectors[second].mean(axis=0))
    lengths = np.sqrt(np.einsum("wd,wd->w", vectors, vectors))
    return (vectors @ direction / np.maximum(lengths, 1e-12)).astype(float)


def usual_at_frequency(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each word, the mean value among words of about its frequency, interpolated between bands."""
    position = np.log(np.maximum(counts, 1))
    shares = np.linspace(0, 1, np.clip(len(counts) // _WORDS_PER_BAND, 1, _MAX_BANDS) + 1)[1:-1]
    _, band = np.unique(np.searchsorted(np.quantile(position, shares), position), return_inverse=True)
    sizes = np.bincount(band)
    return np.interp(position, np.bincount(band, position) / sizes, np.bincount(band, values) / sizes)


def margin(halves: np.ndarray, *, averaged: bool, counts: np.ndarray | None = None) -> np.ndarray:
    """Half the width of a 95% interval. Rows 2i and 2i + 1 come from complementary halves of the users.

    Two halves are independent samples, so the variance of their mean is (difference / 2)² (McCarthy 1969).
    One model, which averages no training noise away, varies about as much as the halves do. A few pairs
    measure a variance badly, so `counts` draws it to that of equally common words (Smyth 2004).
    """
    pairs = len(halves) // 2
    variance = (
        (((halves[::2] - halves[1::2]) / 2) ** 2).mean(axis=0) if averaged else halves.var(axis=0, ddof=1)
    )
    if counts is not None:
        usual = usual_at_frequency(variance, counts)
        variance = (pairs * variance + _BORROWED_PAIRS * usual) / (pairs + _BORROWED_PAIRS)
        pairs += _BORROWED_PAIRS
    return stats.t.ppf(0.975, pairs) * np.sqrt(variance)


def most_biased(bias: np.ndarray, k: int, preferred: np.ndarray | None = None) -> np.ndarray:
    """The places of k words of positive bias, the greatest first. `preferred` words are cut last."""
    order = np.flatnonzero(bias > 0)
    order = order[np.argsort(-bias[order], kind="stable")]
    if preferred is None:
        return order[:k]
    return order[np.sort(np.argsort(~preferred[order], kind="stable")[:k])]
