from pydantic import Field

from sociolect.core.section import Names, Section


class CorpusSettings(Section):
    communities: Names = Field((), description="The communities to study; if none, the `top` largest")
    exclude: Names = Field((), description="Communities to leave out")
    top: int = Field(500, ge=1, description="How many of the communities with most comments to take")
    min_comments: int = Field(500, ge=1, description="Usable comments that a community needs")
    min_english: float = Field(0.85, ge=0, le=1, description="The share of its comments that must be English")
    sample_size: int = Field(80_000, ge=1, le=2_000_000, description="Comments drawn from each community")
    drop_markup: bool = Field(True, description="Remove quoted lines, code, link targets and emotes")
    drop_boilerplate: bool = Field(
        True, description="Leave out bots, moderators' notices and templated repeats"
    )


PRESETS: dict[str, dict] = {"paper": {"drop_markup": False, "drop_boilerplate": False}}
