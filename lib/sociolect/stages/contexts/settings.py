from pydantic import Field

from sociolect.core.section import Section


class ContextSettings(Section):
    training_comments: int = Field(
        500_000, ge=100, le=2_000_000, description="The comments that the study's word vectors learn from"
    )
    comments: int = Field(
        80_000, ge=100, le=200_000, description="The most comments of each community's sample to read"
    )


PRESETS: dict[str, dict] = {"quick": {"training_comments": 100_000, "comments": 20_000}}
