"""Whether a community uses a word otherwise than the others do, judged on users who were held out."""

import numpy as np
from scipy.special import ndtr

from sociolect.stages.common.context_vectors import dots

_FIRST = 2  # users here who only teach
_HALF_TAUGHT = 8  # so many teach a direction that has about half of the final one's worth


def p_value(here: np.ndarray, elsewhere: np.ndarray) -> float:
    """One-sided, for vectors of independent users in random order.

    Each user here is held out in turn: those before them give a direction, away from the mean of a third of
    the users elsewhere, and the user is ranked along it among the other two thirds. If the community makes no
    difference, each rank is uniform whatever came before. The ranks share their reference, so their sum has
    at most Mann and Whitney's variance; and sums of uniforms have lighter tails than the normal.
    """
    teachers, reference = np.split(elsewhere, [len(elsewhere) // 3])
    taught = np.arange(_FIRST, len(here))
    if not len(taught) or not len(teachers):
        return 1.0
    directions = np.cumsum(here, axis=0)[taught - 1] / taught[:, None] - teachers.mean(axis=0)
    lead = dots(here[taught], directions)[:, None] - directions @ reference.T
    ranks = np.sign(lead.round(6)).mean(axis=1) / 2  # from -1/2 to 1/2
    weights = np.sqrt(taught / (taught + _HALF_TAUGHT))
    variance = (weights @ weights * (len(reference) + 1) + weights.sum() ** 2) / (12 * len(reference))
    return float(ndtr(-(weights @ ranks) / np.sqrt(variance)))
