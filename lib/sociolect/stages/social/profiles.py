"""One row for each community, with the reason for each figure that is missing."""

import pandas as pd

from sociolect.stages.social.findings import NO_SENSES, share_interval
from sociolect.stages.social.tables import ATTRIBUTES, MEASURES

NO_AUTHORS = "the source names no authors"
NO_REPLIES = "no reply links between known authors"
NOT_WHOLE_SITE = (
    "it would be overstated, since little was read of where else members post. Ingest whole monthly dumps, "
    "or set social.whole_site=true if this is all of a forum"
)
_FEWEST_OTHERS = 100  # a whole month of Reddit has had thousands of communities since 2009
_NUMBERS = [*MEASURES, "scored_words", *ATTRIBUTES, "edges", "subscribers"]


def is_whole_site(studied: int, others: int, said: bool | None) -> bool:
    """By how many communities, in the study and outside it, a month has top-level comments of.

    A user is loyal who posts mostly in one place, which anyone seems to do if the other places were not read.
    """
    if said is not None:
        return said and studied + others > 1
    return others >= max(_FEWEST_OTHERS, studied)


def assemble(
    sampled: pd.Series, size: int, figures: list[pd.DataFrame], why_no_loyalty: str | None
) -> pd.DataFrame:
    """`sampled` and each of the `figures` are indexed by community. `size` is the common sample size."""
    profiles = pd.concat([table.reindex(sampled.index) for table in figures], axis=1)
    profiles = profiles.reindex(columns=[*_NUMBERS, "topic"]).astype(dict.fromkeys(_NUMBERS, float))
    profiles["topic"] = profiles.topic.astype(object).where(profiles.topic.notna(), None)
    low, high = share_interval(profiles.distinctiveness, profiles.scored_words)
    has_f, has_authors = profiles.distinctiveness.notna(), profiles["size"].notna()
    reasons = {
        f"distinctiveness: fewer than the common {size:,} comments (social.common_size)": sampled < size,
        "distinctiveness: needs scored words in two communities of the common size": ~has_f
        & (sampled >= size),
        f"sense_part: {NO_SENSES}, so F counts words only": has_f & profiles.sense_part.isna(),
        f"size, activity, loyalty and density: {NO_AUTHORS}": ~has_authors,
        f"loyalty: {why_no_loyalty}": has_authors & profiles.loyalty.isna(),
        f"density: {NO_REPLIES}": has_authors & profiles.edges.isna(),
        "density: fewer than two core users": profiles.edges.notna() & profiles.density.isna(),
    }
    return profiles.assign(
        distinctiveness_low=low,
        distinctiveness_high=high,
        common_size=pd.Series(size, sampled.index).where(has_f),
        reason=[
            "; ".join(text for text, holds in reasons.items() if holds[name]) or None
            for name in sampled.index
        ],
    )
