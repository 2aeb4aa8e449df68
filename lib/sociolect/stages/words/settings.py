from pydantic import Field

from sociolect.core.section import Section


class WordSettings(Section):
    scored_share: float = Field(
        0.2, gt=0, le=1, description="The most frequent share of a community's words to score"
    )
    background: str | None = Field(None, description="Another study whose communities join the background")
    textrank: bool = Field(True, description="Compute TextRank, which takes twice as long as counting")
