from collections.abc import Mapping
from functools import partial

from sociolect.core.run import Run
from sociolect.core.stage import Fixed, Stage
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_SCORES
from sociolect.stages.social.settings import PRESETS, SocialSettings, common_size
from sociolect.stages.social.tables import TABLES
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES

_OF_CUTOFFS = ("words", "social.percentile", "social.common_size")


def _lasting_size(runs: Mapping[str, Run]) -> int | None:
    """A common size that a month of half as many comments reaches too. Under it, a community has no F."""
    corpus = runs["corpus"]
    usable, most = corpus.outputs["communities"].values(), corpus.settings["corpus"]["sample_size"]
    return common_size([min(max(count // 2, 1), most) for count in usable]) if usable else None


def _counted(name: str, runs: Mapping[str, Run]) -> float | None:
    return runs["social"].counts.get(name) if "social" in runs else None


SOCIAL = Stage(
    "social",
    version=2,
    settings=SocialSettings,
    presets=PRESETS,
    writes=TABLES,
    reads=(COMMENTS, AUTHOR_ACTIVITY, COMMUNITIES, SAMPLE, WORD_COUNTS, WORD_SCORES),
    reads_if_current=(SENSE_COUNTS, SENSE_SCORES),
    reads_settings=("seed", "words.scored_share", "senses.top_share"),
    # Each month's own sample size would move F, and its own 98th percentile would hold the mean F still.
    fixes=(
        Fixed("common_size", "common sample size", ("corpus",), _lasting_size),
        Fixed("word_cutoff", "cut-off for words", _OF_CUTOFFS, partial(_counted, "word_cutoff")),
        Fixed(
            "sense_cutoff", "cut-off for senses", (*_OF_CUTOFFS, "senses"), partial(_counted, "sense_cutoff")
        ),
    ),
)
