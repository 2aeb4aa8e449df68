from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from sociolect.core.section import Names, Section


class SocialSettings(Section):
    percentile: float = Field(98, gt=0, lt=100, description="Scores above this percentile are distinctive")
    word_cutoff: float | None = Field(
        None, ge=-1, le=1, description="An NPMI to use in the percentile's place"
    )
    sense_cutoff: float | None = Field(None, ge=-1, le=1, description="The same for sense NPMI")
    common_size: int | None = Field(
        None, ge=1, description="Comments on which F is measured; by default, what 90% of communities have"
    )
    metadata: Path | None = Field(None, description="A CSV of community, with subscribers, topic or both")
    flagged_topics: Names = Field(
        ("hobbies/occupations", "other", "sports", "technology", "tv", "video games"),
        description="The topics for which the second regression's flag is 1",
    )
    core_share: float = Field(
        0.2, gt=0, le=1, description="The most active share of users, whose replies make the density"
    )
    min_top_level: int = Field(10, ge=1, description="Top-level comments that a user needs for loyalty")
    whole_site: bool | None = Field(
        None,
        description="Whether all of the site was ingested, as loyalty needs; if none, judged for each month",
    )
    closeness_samples: int = Field(100, ge=2, description="Users from whom distances are measured")


def common_size(sizes: Iterable[int]) -> int:
    """The default of that setting: the largest sample that nine in ten communities have."""
    rising = sorted(sizes)
    return int(rising[len(rising) // 10])


PRESETS: dict[str, dict] = {"quick": {"closeness_samples": 32}, "paper": {"closeness_samples": 5000}}
