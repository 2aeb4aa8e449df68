"""The tests across communities (Lucy & Bamman 2021). Each takes one row for each community."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import stats

from sociolect.stages.social.tables import ATTRIBUTES, MEASURES

EXPECTED = {
    "size": "lower",
    "activity": "higher",
    "loyalty": "higher",
    "density": "higher",
    "subscribers": "lower",
    "subscribers_per_user": "lower",
}
NO_SENSES = "the senses stage has no results"
ALPHA = 0.05
DESIGN_EFFECT = 2  # between like communities F varies about 1.6 times as much as independent words would
_MIN_TESTED = 10  # five against five is the least that can stay significant after correction
_MIN_PER_TERM = 4


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's (1979) step-down correction, over the p-values that are not missing."""
    from statsmodels.stats.multitest import multipletests

    given = p_values.dropna().astype(float)
    corrected = multipletests(given, method="holm")[1] if len(given) else given
    return pd.Series(corrected, given.index).reindex(p_values.index)


def u_test(first: pd.Series, second: pd.Series, alternative: str) -> dict[str, float]:
    u, p_value = stats.mannwhitneyu(first, second, alternative=alternative)
    return {"u": u, "effect": 2 * u / (len(first) * len(second)) - 1, "p_value": p_value}


def hypothesis_tests(profiles: pd.DataFrame) -> pd.DataFrame:
    profiles = profiles.assign(subscribers_per_user=profiles.subscribers / profiles["size"])
    rows = [
        {"measure": measure, "attribute": attribute, "expected": expected}
        | _compare_halves(profiles, measure, attribute)
        for measure in MEASURES
        for attribute, expected in EXPECTED.items()
    ]
    tests = pd.DataFrame(rows)
    tests["p_holm"] = tests.groupby("measure").p_value.transform(holm)
    return tests.assign(significant=(tests.p_holm < ALPHA).astype(object).where(tests.p_holm.notna(), None))


def _compare_halves(profiles: pd.DataFrame, measure: str, attribute: str) -> dict:
    known = profiles[[measure, attribute]].dropna()
    row = {"communities": len(known), "p_value": np.nan, "reason": None}
    if reason := _too_few(profiles, [measure, attribute], _MIN_TESTED):
        return row | {"reason": reason}
    # Equal scores stay on one side: any way to part them would be arbitrary.
    is_high = known[measure] > known[measure].median()
    if not is_high.any():
        return row | {"reason": f"{measure} hardly differs between the communities"}
    high, low = known[attribute][is_high], known[attribute][~is_high]
    test = u_test(high, low, "greater" if EXPECTED[attribute] == "higher" else "less")
    return row | test | {"median_low": low.median(), "median_high": high.median()}


def regressions(profiles: pd.DataFrame, flagged_topics: Collection[str]) -> pd.DataFrame:
    flag = profiles.topic.map(lambda topic: float(topic.lower() in flagged_topics), na_action="ignore")
    profiles = profiles.assign(topic=flag.astype(float))
    models = {"attributes": [*ATTRIBUTES], "with_topic": [*ATTRIBUTES, "topic"]}
    fitted = [_regress(profiles, terms).assign(model=model) for model, terms in models.items()]
    return pd.concat(fitted).rename_axis("term").reset_index()


def _regress(profiles: pd.DataFrame, terms: list[str]) -> pd.DataFrame:
    """An attribute that no community has is left out, and its row says so."""
    lacking = [name for name in ATTRIBUTES if profiles[name].isna().all()]
    if len(lacking) in (0, len(ATTRIBUTES)):
        return _fit(profiles, terms)
    rows = _fit(profiles, [term for term in terms if term not in lacking])
    left_out = pd.DataFrame(
        {"communities": 0, "reason": [_too_few(profiles, [n], 1) for n in lacking]}, lacking
    )
    return pd.concat([rows, left_out]).loc[["intercept", *terms]]


def _fit(profiles: pd.DataFrame, terms: list[str]) -> pd.DataFrame:
    known = profiles[["distinctiveness", *terms]].dropna().astype(float)
    rows = pd.DataFrame({"communities": len(known)}, ["intercept", *terms])
    if reason := _too_few(profiles, list(known), _MIN_PER_TERM * len(terms)):
        return rows.assign(reason=reason)
    if constant := [name for name in known if known[name].nunique() == 1]:
        hint = " (social.flagged_topics)" if constant[0] == "topic" else ""
        return rows.assign(reason=f"{constant[0]} is the same in every community{hint}")
    from statsmodels.regression.linear_model import OLS

    design = known[terms].apply(stats.zscore).assign(intercept=1.0)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return rows.assign(reason="one attribute follows exactly from the others")
    fit = OLS(known.distinctiveness, design).fit(cov_type="HC3", use_t=True)
    return rows.assign(
        coefficient=fit.params,
        standard_error=fit.bse,
        low=fit.conf_int(ALPHA)[0],
        high=fit.conf_int(ALPHA)[1],
        p_value=fit.pvalues,
        vif=pd.Series(np.diag(np.linalg.inv(known[terms].corr())), terms),
        r_squared=fit.rsquared,
        adjusted_r_squared=fit.rsquared_adj,
    )


def _too_few(profiles: pd.DataFrame, columns: list[str], needed: int) -> str | None:
    for name in columns:
        if profiles[name].isna().all():
            if name == "sense_part":
                return NO_SENSES
            if (given := name.removesuffix("_per_user")) in ("subscribers", "topic") and profiles[
                given
            ].isna().all():
                return f"no {given} given (social.metadata)"
            return f"no community has a figure for {name}; community_profiles says why"
    found = len(profiles[columns].dropna())
    return f"needs {needed} communities with these figures, and there are {found}" if found < needed else None


def topic_means(profiles: pd.DataFrame) -> pd.DataFrame:
    by_topic = profiles.dropna(subset=["topic", "distinctiveness"]).groupby("topic").distinctiveness
    means = by_topic.agg(communities="size", distinctiveness="mean")
    margin = by_topic.sem() * stats.t.ppf(1 - ALPHA / 2, means.communities - 1)
    low, high = (means.distinctiveness - margin).clip(lower=0), (means.distinctiveness + margin).clip(upper=1)
    return means.assign(low=low, high=high).reset_index()


def share_interval(share: pd.Series, count: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's (1927) 95% interval for a share of `count` words, widened since words come in company."""
    from statsmodels.stats.proportion import proportion_confint

    share, effective = share.astype(float), count.astype(float) / DESIGN_EFFECT
    low, high = proportion_confint(share * effective, effective, ALPHA, method="wilson")
    return low.clip(0, share), high.clip(share, 1)


def parts_correlation(profiles: pd.DataFrame) -> float:
    """Spearman's correlation of F's two parts: do communities with their own words have their own senses?"""
    return profiles[["word_part", "sense_part"]].corr("spearman", min_periods=_MIN_TESTED).iloc[0, 1]
