from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from sociolect.core.section import Listed, Section
from sociolect.stages.bias.word_sets import COMPARISONS, Words

_MAX_EPOCHS = 40


_Words = Annotated[tuple[str, ...], Listed]
_Share = Annotated[float, Field(gt=0, le=1)]


class BiasSettings(Section):
    comparisons: _Words = Field(tuple(COMPARISONS), description="The built-in comparisons to make")
    targets: dict[str, dict[str, _Words]] = Field(
        {}, description="Your own comparisons: for each name, two sides with their words"
    )
    word_class: Literal["adjectives", "nouns", "both"] = Field("adjectives", description="The words to rank")
    tagger: Literal["text", "nltk"] = Field("text", description="Tag words in running text, or alone by NLTK")
    lexicon: Path | None = Field(None, description="A USAS lexicon in UCREL's format, in place of ours")
    top_words: int = Field(300, ge=1, le=20_000, description="Words listed for each side")
    reduction: _Share = Field(0.15, description="r: clusters for each listed word")
    restarts: int = Field(50, ge=1, description="Restarts of k-means")

    dimensions: int = Field(200, ge=2, description="The length of a word's vector")
    window: int = Field(4, ge=1, description="Words on each side that are a word's context")
    min_count: int = Field(10, ge=1, description="Occurrences that a word needs")
    epochs: int = Field(5, ge=1, description="Passes over the text")
    learning_rate: float = Field(0.025, gt=0.0001, le=0.25, description="At the start of training")
    training_words: int = Field(
        3_000_000, ge=0, description="A short text gets more epochs, 40 at most, to train on so many words"
    )
    train_on: Literal["driver", "executors"] = Field("driver", description="Where the models train")
    save_resamples: bool = Field(False, description="Save the resampled models beside the main one")

    min_words: int = Field(100_000, ge=1, description="Words of text that a community needs")
    max_words: int | None = Field(30_000_000, ge=1, description="About how many words to read of a community")
    total_words: int | None = Field(
        None, ge=1, description="About how many to train on, over all communities"
    )
    min_target_words: int = Field(3, ge=1, description="Target words that a side needs in the model")
    min_mentions: int = Field(100, ge=1, description="Occurrences that a side's target words need together")

    resamples: int = Field(10, ge=0, multiple_of=2, description="Models of random halves of the users")
    fdr: float = Field(0.05, gt=0, lt=1, description="The false discovery rate of `significant`")
    context_test: bool = Field(True, description="Also test words' contexts, which takes one more model")
    average_models: bool = Field(
        True, description="Rank by the resampled models' mean, not by the main model"
    )
    frequency_guard: bool = Field(True, description="Subtract the bias usual at a word's frequency")
    min_users: int = Field(5, ge=1, description="Users that a ranked word needs")
    max_user_share: _Share = Field(0.01, description="The share of the text above which a user is thinned")

    sweep_reductions: Annotated[tuple[_Share, ...], Listed] = Field(
        (0.05, 0.1, 0.15, 0.3, 0.5), description="The values of r in bias_sweeps"
    )
    sweep_min_counts: Annotated[tuple[Annotated[int, Field(ge=1)], ...], Listed] = Field(
        (10, 100, 1000), description="The minimum counts in bias_sweeps"
    )
    sweep_retrains: bool = Field(False, description="Train a model for each minimum count, not only filter")

    @property
    def target_sets(self) -> dict[str, dict[str, Words]]:
        """Every comparison to make, with its two sides in the order of their names."""
        chosen = {name: COMPARISONS[name] for name in self.comparisons} | self.targets
        return {name: dict(sorted(sides.items())) for name, sides in sorted(chosen.items())}

    @property
    def target_words(self) -> set[str]:
        return {word for sides in self.target_sets.values() for words in sides.values() for word in words}

    def epochs_for(self, words: float) -> int:
        """After a few passes over a short text, all vectors still point the same way."""
        return max(self.epochs, min(_MAX_EPOCHS, int(self.training_words / max(words, 1))))

    @field_validator("comparisons")
    @classmethod
    def _are_built_in(cls, names: Words) -> Words:
        if unknown := [name for name in names if name not in COMPARISONS]:
            known = ", ".join(COMPARISONS)
            raise ValueError(f"{unknown[0]} is none of {known}; give your own under bias.targets")
        return names

    @field_validator("targets")
    @classmethod
    def _have_two_sides(cls, targets: dict[str, dict[str, Words]]) -> dict[str, dict[str, Words]]:
        for name, sides in targets.items():
            if len(sides) != 2 or not all(sides.values()):
                raise ValueError(f"{name} needs exactly two sides, each with some words")
            first, second = ({word.lower() for word in words} for words in sides.values())
            if shared := first & second:
                raise ValueError(f"{name} has {min(shared)!r} on both sides")
        return targets

    @model_validator(mode="after")
    def _leaves_work_to_do(self) -> "BiasSettings":
        if not self.target_sets:
            raise ValueError("there is nothing to compare: name some bias.comparisons or bias.targets")
        for name in ("max_words", "total_words"):
            if (getattr(self, name) or self.min_words) < self.min_words:
                raise ValueError(f"bias.{name} is below bias.min_words, so no community could have a model")
        return self


PRESETS: dict[str, dict] = {
    "quick": {
        "max_words": 6_000_000,
        "total_words": 8_000_000,
        "training_words": 0,
        "learning_rate": 0.06,  # on a short text, this does as much as three times the epochs
        "dimensions": 100,
        "resamples": 4,
        "context_test": False,
        "restarts": 10,
        "sweep_reductions": (0.1, 0.15, 0.3),
    },
    "paper": {
        "tagger": "nltk",
        "max_words": None,
        "training_words": 0,
        "min_mentions": 1,
        "average_models": False,
        "frequency_guard": False,
        "min_users": 1,
        "max_user_share": 1.0,
        "sweep_retrains": True,
    },
}
