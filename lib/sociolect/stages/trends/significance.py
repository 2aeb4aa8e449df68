"""The tests behind a trend."""

import numpy as np
import pandas as pd
from scipy import stats

_Z_95 = stats.norm.ppf(0.975)


def rate_p(now: pd.Series, size_now: pd.Series, before: pd.Series, size_before: pd.Series) -> pd.Series:
    """Do two counts have one rate? Given their sum, the first is binomial (Przyborowski & Wilenski 1940)."""
    trials, chance = now + before, size_now / (size_now + size_before)
    return _two_sided(stats.binom.cdf(now, trials, chance), stats.binom.sf(now - 1, trials, chance))


def share_p(now: pd.Series, size_now: pd.Series, before: pd.Series, size_before: pd.Series) -> pd.Series:
    """Do two groups have one share? Fisher's exact test."""
    urn = (size_now + size_before, now + before, size_now)
    return _two_sided(stats.hypergeom.cdf(now, *urn), stats.hypergeom.sf(now - 1, *urn))


def drifts(estimates: pd.DataFrame, month: str) -> pd.DataFrame:
    """Each community's term in `month` against its mean in the other months, by a z-test.

    `estimates` has period, community, term, value, and a 95% interval from low to high.
    """
    estimates = estimates.dropna(subset=["value", "low", "high"]).set_index(["community", "term"])
    variance = ((estimates.high - estimates.low).astype(float) / (2 * _Z_95)) ** 2
    estimates = estimates.assign(value=estimates.value.astype(float), variance=variance)
    earlier = estimates[estimates.period != month].groupby(["community", "term"])
    before = earlier.agg(before=("value", "mean"), summed=("variance", "sum"), months=("value", "size"))
    both = estimates[estimates.period == month].join(before, how="inner")
    both = both.assign(error=np.sqrt(both.variance + both.summed / both.months**2)).query("error > 0")
    p_value = 2 * stats.norm.sf((both.value - both.before).abs() / both.error)
    return both[["before"]].assign(now=both.value, p_value=p_value).reset_index()


def q_values(p_values: pd.Series, tests: int) -> pd.Series:
    """Benjamini & Hochberg's, where those of the `tests` that are not given count as p = 1."""
    given = p_values.dropna()
    among_given = pd.Series(stats.false_discovery_control(given.to_numpy(float)), given.index)
    return (among_given * tests / len(given)).clip(upper=1).reindex(p_values.index)


def _two_sided(lower: np.ndarray, upper: np.ndarray) -> pd.Series:
    return pd.Series(np.minimum(1.0, 2 * np.minimum(lower, upper)))
