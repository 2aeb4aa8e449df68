from pydantic import Field

from sociolect.core.section import Section


class ContextSettings(Section):
    training_words: int = Field(
        20_000_000,
        ge=10_000,
        le=200_000_000,
        description="About how many words the study's vectors learn from",
    )
    comments: int = Field(
        80_000, ge=100, le=200_000, description="The most comments of each community's sample to read"
    )


PRESETS: dict[str, dict] = {"quick": {"training_words": 4_000_000, "comments": 20_000}}
