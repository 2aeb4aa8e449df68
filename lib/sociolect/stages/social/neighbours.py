"""Which communities talk alike."""

import numpy as np
import pandas as pd

WORDS = 5000
_NEIGHBOURS = 10


def nearest_neighbours(rates: pd.DataFrame) -> pd.DataFrame:
    """By Cosine Delta: the cosine between communities' word rates, each word z-scored over the communities.

    `rates` has community, word and rate. Their roots are taken, so that one community cannot own a z-score.
    """
    roots = np.sqrt(rates.pivot(index="community", columns="word", values="rate").fillna(0))
    roots = roots.loc[:, roots.max() > roots.min()]
    if len(roots) < 3 or roots.empty:  # two communities always deviate in opposite ways
        return pd.DataFrame(columns=["community", "neighbour", "similarity", "rank"])
    vectors = (roots - roots.mean()) / roots.std()
    vectors = vectors.div(np.linalg.norm(vectors, axis=1), axis=0)
    cosines = (vectors @ vectors.T).clip(-1, 1).round(12).rename_axis(columns="neighbour")
    pairs = cosines.melt(value_name="similarity", ignore_index=False).dropna().reset_index()
    pairs = pairs[pairs.community != pairs.neighbour]
    pairs = pairs.sort_values(["community", "similarity", "neighbour"], ascending=[True, False, True])
    pairs["rank"] = pairs.groupby("community").cumcount() + 1
    return pairs[pairs["rank"] <= _NEIGHBOURS]
