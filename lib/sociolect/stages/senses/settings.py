from typing import Annotated, Literal

from pydantic import Field

from sociolect.core.section import Listed, Section
from sociolect.stages.senses import MethodName

Layers = Annotated[tuple[int, ...], Listed, Field(min_length=1)]


class SenseSettings(Section):
    method: MethodName = Field("contrast", description="How senses are induced and matched")
    model: str = Field(
        "google-bert/bert-base-uncased", description="A Hugging Face encoder, a folder or a URL"
    )
    revision: str | None = Field(
        None, description="The model's commit; if none, the inventory's, the cached one or the latest"
    )
    layers: Layers | None = Field(
        None, description="From 1, or back from -1; if none, the method's own choice"
    )
    masked: bool = Field(False, description="Hide the word from the encoder, at one pass for each occurrence")
    examples: int = Field(500, ge=10, le=5000, description="Sentences from which a word's senses are induced")
    inventory: int | None = Field(
        None,
        ge=1,
        description="The version to use; a new number induces afresh. If none, the latest that fits",
    )

    leads: int = Field(50, ge=1, le=2000, description="contrast: the words of each community to examine")
    uses: int = Field(32, ge=8, le=100, description="contrast: a lead's uses to encode, here and elsewhere")
    reach: int | None = Field(
        None, ge=2, description="contrast: the pieces to encode on each side of a use; if none, its sentence"
    )
    depth: float = Field(
        0.83,
        gt=0,
        le=1,
        description="contrast: the share of the encoder's layers to run, if `layers` is none",
    )
    fdr: float = Field(0.05, gt=0, lt=1, description="The false discovery rate of the study's own senses")

    top_share: float = Field(
        0.1, gt=0, le=1, description="The most frequent share of a community's words to score"
    )
    min_users: int = Field(50, ge=1, description="Users that a word needs, over all communities")
    min_community_share: float = Field(
        0.25, ge=0, le=1, description="The share of communities that must use it"
    )
    max_words: int = Field(
        20_000, ge=1, description="Clustering: the most words to find senses of, likeliest first"
    )

    induction_pieces: int | None = Field(
        None, ge=1000, description="Clustering: a budget of pieces for the examples"
    )
    matching_pieces: int | None = Field(
        None, ge=1000, description="Clustering: a budget of pieces for matching"
    )
    precision: Literal["auto", "int8", "bf16", "fp16", "fp32"] = Field(
        "auto", description="auto is half precision on a GPU, and int8 on an x86 processor"
    )
    compile: bool = Field(
        True, description="Fuse kernels with torch.compile on a GPU, which needs a C compiler"
    )


PRESETS: dict[str, dict] = {
    "quick": {
        "leads": 32,
        "uses": 10,
        "reach": 4,
        "depth": 0.25,
        "examples": 60,
        "induction_pieces": 520_000,
        "matching_pieces": 400_000,
    },
    "paper": {"method": "kmeans", "min_users": 501, "min_community_share": 0.74},
}
