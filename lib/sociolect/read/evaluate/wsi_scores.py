"""The scorers of SemEval-2010 Task 14 and SemEval-2013 Task 13, and the adjusted Rand index."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import entr
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix, v_measure_score

_BINS = 10


def hard_scores(lemmas: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """Paired F, V-measure and ARI of each lemma's (gold, found) labels, averaged by instance count."""
    scores = [
        [score(*labels) for score in (_paired_f, v_measure_score, adjusted_rand_score)] for labels in lemmas
    ]
    paired_f, v_measure, ari = np.average(scores, axis=0, weights=[len(gold) for gold, _ in lemmas]).tolist()
    return {"paired_f": paired_f, "v_measure": v_measure, "ari": ari}


def fuzzy_scores(lemmas: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """Fuzzy B-Cubed and fuzzy NMI (Jurgens & Klapaftis 2013) of each lemma's (gold, found) `memberships`.

    As in the official scorers, an instance that only `found` labels still counts among its clusters' members.
    """
    precision, recall = np.mean([_b_cubed(gold, found) for gold, found in lemmas], axis=0).tolist()
    return {
        "fuzzy_b_cubed": _harmonic(precision, recall),
        "fuzzy_nmi": float(np.mean([_fuzzy_nmi(gold, found) for gold, found in lemmas])),
    }


def memberships(instances: Sequence[Mapping[str, float]]) -> np.ndarray:
    """Instances by senses. Each instance's weights are scaled so that the largest is 1."""
    senses = sorted({sense for instance in instances for sense in instance})
    weights = np.array([[instance.get(sense, 0.0) for sense in senses] for instance in instances])
    return _ratio(weights, weights.max(axis=1, keepdims=True, initial=0))


def one_hot(labels: np.ndarray) -> np.ndarray:
    return (labels[:, None] == np.unique(labels)).astype(float)


def _paired_f(gold: np.ndarray, found: np.ndarray) -> float:
    """F1 over the pairs of instances that share a sense."""
    (_, only_found), (only_gold, both) = pair_confusion_matrix(gold, found)
    return 2 * both / (2 * both + only_gold + only_found) if both + only_gold + only_found else 1.0


def _b_cubed(gold: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    in_gold, in_found = _agreement(gold), _agreement(found)
    shared = np.minimum(in_gold, in_found)
    precision, recall = (
        float(_ratio(_ratio(shared, side).sum(axis=1), (side > 0).sum(axis=1))[gold.any(axis=1)].mean())
        for side in (in_gold, in_found)
    )
    return precision, recall


def _agreement(weights: np.ndarray) -> np.ndarray:
    """For each pair of distinct instances, Σ 1 - |w(i) - w(j)| over the senses that they share."""
    agreement = np.zeros((len(weights), len(weights)))
    for sense in weights.T:
        members = np.flatnonzero(sense)
        agreement[np.ix_(members, members)] += 1 - np.abs(sense[members, None] - sense[members])
    np.fill_diagonal(agreement, 0)
    return agreement


def _fuzzy_nmi(gold: np.ndarray, found: np.ndarray) -> float:
    """Each sense is a variable of binned weights, explained by its best match (Lancichinetti et al. 2009)."""
    x, y = (np.clip(np.ceil(side * _BINS) - 1, 0, None).astype(int).T for side in (gold, found))
    of_x, of_y = np.array([_entropy(a) for a in x]), np.array([_entropy(b) for b in y])
    joint = np.array([[_entropy(a * _BINS + b) for b in y] for a in x]).reshape(len(x), len(y))
    # A sense may not be explained by its complement.
    both, only_x, only_y, neither = (
        entr(a.T.astype(float) @ b / len(gold))
        for a, b in (
            (gold > 0, found > 0),
            (gold > 0, found == 0),
            (gold == 0, found > 0),
            (gold == 0, found == 0),
        )
    )
    joint[both + neither < only_x + only_y] = np.inf
    x_given_y = np.minimum((joint - of_y).min(axis=1, initial=np.inf), of_x).sum()
    y_given_x = np.minimum((joint.T - of_x).min(axis=1, initial=np.inf), of_y).sum()
    largest = max(of_x.sum(), of_y.sum())
    return float((of_x.sum() - x_given_y + of_y.sum() - y_given_x) / 2 / largest) if largest else 0.0


def _entropy(values: np.ndarray) -> float:
    return float(entr(np.bincount(values) / len(values)).sum())


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0)


def _harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0
