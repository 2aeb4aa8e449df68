"""How high each score ranks the terms of glossaries that communities wrote themselves."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.core.section import community_name
from sociolect.text.delimited import read_records

DEPTHS = (10, 50)
COMPARED = ("mrr", "recall_at_50")
_RESAMPLES = 10_000


def read_glossaries(path: Path) -> pd.DataFrame:
    """The distinct pairs of community and term."""
    pairs = set()
    for line, record in read_records(path, [("community", "subreddit"), ("term", "word")]):
        community = community_name(record.get("community") or record.get("subreddit", ""))
        term = comparable(record.get("term") or record.get("word", ""))
        if term and not community:
            raise SociolectError(f"{path}: line {line} names no community.")
        if term:
            pairs.add((community, term))
    if not pairs:
        raise SociolectError(f"{path} lists no terms.")
    return pd.DataFrame(sorted(pairs), columns=["community", "term"])


def comparable(term: str) -> str:
    """Letter case, spacing and inner hyphens make no other term."""
    return " ".join(re.sub(r"(?<=\w)-(?=\w)", " ", term.lower().replace("’", "'")).split())


def by_community(scores: pd.DataFrame, glossaries: pd.DataFrame) -> pd.DataFrame:
    """For each community with a glossary: the reciprocal rank of its best-ranked term, precision and recall.

    `scores` has community, term and score. Ties break by the term. Recall is over all the glossary's terms,
    used or not, so it is low, and alike for scores of words and lists that have phrases.
    """
    ranked = scores.dropna(subset="score").sort_values(["score", "term"], ascending=[False, True])
    hits = ranked.assign(rank=ranked.groupby("community").cumcount() + 1).merge(glossaries)
    sizes = glossaries.groupby("community").size()
    figures = {"mrr": 1 / hits.groupby("community")["rank"].min()}
    for depth in DEPTHS:
        found = hits[hits["rank"] <= depth].groupby("community").size()
        figures |= {f"precision_at_{depth}": found / depth, f"recall_at_{depth}": found / sizes}
    return pd.DataFrame(figures, sizes.index, dtype=float).fillna(0)


def summarise(scores: pd.DataFrame, glossaries: pd.DataFrame, cutoff: float) -> dict[str, float]:
    """The means of `by_community`, median scores in and out of glossaries, and the share above `cutoff`."""
    scores = scores[scores.community.isin(glossaries.community)].dropna(subset="score")
    marked = scores.merge(glossaries, how="left", indicator="listed")
    listed, others = marked.score[marked.listed == "both"], marked.score[marked.listed != "both"]
    return by_community(scores, glossaries).mean().to_dict() | {
        "terms_scored": len(listed),
        "median_in_glossary": listed.median(),
        "median_others": others.median(),
        "above_98th": (listed > cutoff).mean(),
    }


def against_best(figures: Mapping[str, pd.DataFrame], name: str) -> pd.DataFrame:
    """`name` less the best other score, with a paired 95% bootstrap interval over communities.

    The best is picked on these same communities, which favours it.
    """
    rows, rivals = [], [other for other in figures if other != name]
    for measure in COMPARED:
        best = max(rivals, key=lambda other: figures[other][measure].mean())
        gains = (figures[name][measure] - figures[best][measure]).to_numpy()
        means = np.random.default_rng(0).choice(gains, (_RESAMPLES, len(gains))).mean(axis=1)
        low, high = np.percentile(means, [2.5, 97.5]) if len(gains) > 1 else (np.nan, np.nan)
        rows.append(
            {
                "measure": measure,
                name: figures[name][measure].mean(),
                "best_score": best,
                "best": figures[best][measure].mean(),
                "gain": gains.mean(),
                "low": low,
                "high": high,
            }
        )
    return pd.DataFrame(rows)
