"""What separates two communities, from stored results. No Spark."""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.read.results import Results
from sociolect.read.results.own_senses import is_lead, own_senses
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import SENSE_SCORES
from sociolect.stages.social.tables import ATTRIBUTES, COMMUNITY_NEIGHBOURS, COMMUNITY_PROFILES, MEASURES
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.cleaning import PLACEHOLDERS, readable

_SHOWN = 15
_MIN_RATIO = 2  # any difference is significant for "the"
_MIN_SENSE_USERS = 10


def contrast(results: Results, one: str, other: str) -> dict[str, Any]:
    names = one, other = results.community(one), results.community(other)
    if one == other:
        raise SociolectError(f"Give two different communities, not {one} twice.")
    counts = results.rows(WORD_COUNTS, ["community", "word", "users"], community=[*names])
    if counts.community.nunique() < 2:
        raise SociolectError(f"The study {results.study} has no word counts. Run `sociolect run`.")
    users = counts.pivot(index="word", columns="community", values="users").fillna(0).astype(int)
    jargon = results.rows(JARGON, ["community", "term", "rank"], community=[*names]).sort_values(
        ["rank", "term"]
    )
    is_shared = jargon.term.duplicated(keep=False)
    own = own_senses(results, community=[*names])
    own = own[~is_lead(own)].drop_duplicates(["word", "sense"], keep=False)
    figures = [*MEASURES, "distinctiveness_low", "distinctiveness_high", *ATTRIBUTES]
    profiles = results.rows(COMMUNITY_PROFILES, ["community", *figures], community=[*names])
    pairs = results.rows(COMMUNITY_NEIGHBOURS, community=[*names], neighbour=[*names])
    return {
        "communities": [one, other],
        "similarity": float(pairs.similarity.max()) if len(pairs) else None,
        "profiles": profiles.sort_values("community", ascending=one < other),
        "words": {a: separating_words(users[a], users[b]) for a, b in (names, (other, one))},
        "senses": differing_senses(results.rows(SENSE_SCORES, community=[*names]), one, other),
        # By contrast, few words are examined in both communities, so `senses` alone would often be empty.
        "own_senses": {name: list(own.word[own.community == name][:_SHOWN]) for name in names},
        "jargon": {
            name: list(jargon.term[(jargon.community == name) & ~is_shared][:_SHOWN]) for name in names
        },
        "shared_jargon": list(jargon.term[is_shared].drop_duplicates()[:_SHOWN]),
    }


def separating_words(here: pd.Series, there: pd.Series) -> pd.DataFrame:
    """The words that are most surely twice as common `here`, among those significant after Bonferroni.

    z is the signed root of Dunning's (1993) G², which unlike a log-odds z copes with a count of 0.
    """
    both, sizes = here + there, here.sum() / there.sum()

    def z_against(ratio: float) -> pd.Series:
        expected = both * ratio * sizes / (ratio * sizes + 1)
        cells = (here, expected), (there, both - expected)
        deviance = 2 * sum(seen * np.log(seen.clip(lower=1) / due) for seen, due in cells)
        return np.sign(here - expected) * np.sqrt(np.maximum(deviance, 0))

    words = pd.DataFrame(
        {
            "users": here,
            "other_users": there,
            "ratio": (here + 0.5) / (there + 0.5) / sizes,
            "z": z_against(1),
        }
    )
    is_significant = words.z >= -NormalDist().inv_cdf(0.05 / max(1, (both >= 5).sum()))
    is_word = words.index.str.isalnum() & ~words.index.isin(PLACEHOLDERS)
    surest = z_against(_MIN_RATIO)[is_word & is_significant & (words.ratio >= _MIN_RATIO)].nlargest(_SHOWN)
    return words.loc[surest.index].rename_axis("word").reset_index()


def differing_senses(scores: pd.DataFrame, one: str, other: str) -> pd.DataFrame:
    """Shared words whose commonest sense, a clear majority in each community, is not the same."""
    share, seen = scores.share.astype(float), scores.sampled_users.astype(float)
    clear = scores.assign(margin=share - 2 * np.sqrt(0.25 / seen.clip(lower=1)))
    clear = clear[(clear.margin > 0.5) & (seen >= _MIN_SENSE_USERS) & clear.sense.notna()]
    clear = clear.astype({"sense": int})
    clear = clear.assign(example=clear.example.map(readable, na_action="ignore"))
    sides = (clear[clear.community == name] for name in (one, other))
    both = pd.merge(*sides, on="word", suffixes=("", "_other"))
    both = both[(both.sense != both.sense_other) & both.word.map(str.isalnum) & ~both.word.isin(PLACEHOLDERS)]
    both = both.assign(margin=both.margin + both.margin_other).sort_values(
        ["margin", "word"], ascending=[False, True]
    )
    columns = [
        name + side for side in ("", "_other") for name in ("sense", "share", "description", "example")
    ]
    return both[["word", *columns]].head(_SHOWN)
