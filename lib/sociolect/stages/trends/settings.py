from pydantic import Field

from sociolect.core.section import Section


class TrendSettings(Section):
    months: int = Field(3, ge=1, le=24, description="How many months before it a month is compared with")
    fdr: float = Field(0.05, gt=0, lt=1, description="The false discovery rate, over the study's month")
    min_ratio: float = Field(2, ge=1, description="The factor by which a word's rate must have changed")
    min_share_gain: float = Field(0.2, ge=0, le=1, description="The share of users that a sense must gain")
