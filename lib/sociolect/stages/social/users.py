"""Within one community: who uses its distinctive words?"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import stats

from sociolect.stages.social.findings import NO_SENSES, holm, u_test
from sociolect.stages.social.profiles import NO_AUTHORS, NO_REPLIES
from sociolect.text.words import tokenise

MEASURES = ("word_part", "sense_part")
ATTRIBUTES = ("loyalty", "activity", "closeness")
COLUMNS = (
    "community",
    "measure",
    "attribute",
    "users",
    "effect",
    "mean_loyal",
    "mean_others",
    "p_value",
    "reason",
)
_MIN_USERS = 10


def count_distinctive(
    texts: pa.ChunkedArray, distinctive: Mapping[str, Collection[str]]
) -> dict[str, np.ndarray]:
    """For each text, its words, and for each measure how many of them are distinctive."""
    tokens = tokenise(texts)
    rows, counts = tokens.rows, {"words": np.diff(tokens.offsets)}
    for measure in MEASURES:
        listed = pc.is_in(tokens.vocabulary, pa.array(distinctive[measure], pa.string()))
        hits = listed.to_numpy(zero_copy_only=False)[tokens.ids]
        counts[measure] = np.bincount(rows[hits], minlength=len(texts))
    return counts


def compare_users(users: pd.DataFrame) -> pd.DataFrame:
    """`users` has community, member, each measure as a share, and the attributes; loyalty is 1, 0 or NaN."""
    users = users.sort_values("member")
    rows = [
        {"community": users.community.iloc[0], "measure": measure, "attribute": attribute}
        | _compare(users[measure], users[attribute].astype(float), attribute)
        for measure in MEASURES
        for attribute in ATTRIBUTES
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"reason": object})


def _compare(shares: pd.Series, values: pd.Series, attribute: str) -> dict:
    shares, values = shares[values.notna()], values.dropna()
    row = {"users": len(values), "reason": None}
    if len(values) < _MIN_USERS:
        return row | {"reason": f"fewer than {_MIN_USERS} users have a figure for {attribute}"}
    if not shares.any():
        return row | {"reason": "these users have no distinctive words"}
    if attribute == "loyalty":
        loyal, others = shares[values == 1], shares[values == 0]
        if min(len(loyal), len(others)) < _MIN_USERS // 2:
            return row | {"reason": f"too few to compare: {len(loyal)} loyal users and {len(others)} others"}
        return (
            row
            | u_test(loyal, others, "greater")
            | {"mean_loyal": loyal.mean(), "mean_others": others.mean()}
        )
    if values.nunique() == 1 or shares.nunique() == 1:
        return row | {"reason": "the users do not differ"}
    effect, p_value = stats.pearsonr(shares, values)
    return row | {"effect": effect, "p_value": p_value}


def complete_tests(tests: pd.DataFrame, profiles: pd.DataFrame, why_no_loyalty: str | None) -> pd.DataFrame:
    """A row for every community, measure and attribute, with Holm's correction or the reason for no test."""
    key = ["community", "measure", "attribute"]
    every = pd.MultiIndex.from_product([profiles.index, MEASURES, ATTRIBUTES], names=key).to_frame(
        index=False
    )
    rows = every.merge(tests, how="left", on=key).astype({"reason": object, "p_value": float})
    profile = profiles.loc[rows.community].reset_index()
    obstacles = {  # a later one overrides
        NO_REPLIES: (rows.attribute == "closeness") & profile.edges.isna(),
        f"loyalty: {why_no_loyalty}": (rows.attribute == "loyalty") & profile.loyalty.isna(),
        NO_SENSES: (rows.measure == "sense_part") & profile.sense_part.isna(),
        "the community has no F; community_profiles says why": profile.distinctiveness.isna(),
        NO_AUTHORS: profile["size"].isna(),
    }
    rows.loc[rows.users.isna(), "reason"] = "no sampled comment has a known author"
    for reason, holds in obstacles.items():
        rows.loc[holds, "reason"] = reason
    return rows.assign(p_holm=rows.groupby(["measure", "attribute"]).p_value.transform(holm))
