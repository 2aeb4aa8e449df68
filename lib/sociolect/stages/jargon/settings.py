from pydantic import Field

from sociolect.core.section import Section


class JargonSettings(Section):
    entries: int = Field(200, ge=1, le=1000, description="The most entries in a community's glossary")
    min_support: int = Field(
        2, ge=1, description="Users that a term needs outside its busiest thread, days and wording"
    )
    min_ratio: float = Field(
        2, ge=1, description="How many times commoner than elsewhere a term must be, with 99% confidence"
    )
