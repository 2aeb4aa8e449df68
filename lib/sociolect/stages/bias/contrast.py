"""Two communities on the same target sets, from their rows in the tables."""

import numpy as np
import pandas as pd


def contrast(
    rows: pd.DataFrame, key: list[str], communities: tuple[str, str], first_side: str
) -> pd.DataFrame:
    """The words or categories of one comparison that both communities list, the surest difference first.

    Biases are signed towards `first_side`, and a and b are the two communities. Their models are independent,
    so the squares of the two intervals' half-widths add up to that of the difference's.
    """
    sign = np.where(rows.side == first_side, 1, -1)
    half_width = (rows.bias_high.astype(float) - rows.bias.astype(float)).to_numpy()
    signed = rows[key].assign(
        community=rows.community, bias=sign * rows.bias.astype(float), margin=half_width
    )
    a, b = (
        signed[signed.community == name].drop_duplicates(key).drop(columns="community")
        for name in communities
    )
    both = a.merge(b, on=key, suffixes=("_a", "_b"))
    difference, margin = both.bias_a - both.bias_b, np.hypot(both.margin_a, both.margin_b)
    both = both.assign(
        difference=difference, difference_low=difference - margin, difference_high=difference + margin
    )
    order = (difference.abs() - margin.fillna(0)).sort_values(ascending=False, kind="stable").index
    return both.loc[order].drop(columns=["margin_a", "margin_b"]).reset_index(drop=True)


def contrast_ranks(categories: pd.DataFrame, communities: tuple[str, str]) -> pd.DataFrame:
    """Each side's categories with their ranks in a and in b, as Ferrer et al. compare two communities."""
    key = ["side", "tag", "label"]
    ranked = categories.dropna(subset="rank").astype({"rank": "Int64"})
    a, b = (ranked.loc[ranked.community == name, [*key, "rank", "sentiment"]] for name in communities)
    both = a.merge(b, on=key, how="outer", suffixes=("_a", "_b"))
    best = both.assign(best=both[["rank_a", "rank_b"]].min(axis=1))
    return best.sort_values(["side", "best", "tag"]).drop(columns="best").reset_index(drop=True)
