from sociolect.core.stage import Fixed, Stage
from sociolect.stages.contexts.settings import PRESETS, ContextSettings
from sociolect.stages.contexts.tables import TABLES
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.words.tables import WORD_COUNTS

CONTEXTS = Stage(
    "contexts",
    version=1,
    settings=ContextSettings,
    presets=PRESETS,
    writes=TABLES,
    reads=(COMMUNITIES, SAMPLE, WORD_COUNTS),
    reads_settings=("seed", "watch"),
    comes_along=True,
    fixes=(
        Fixed(
            "new_model",
            meaning="word vectors",
            follows=("seed", "contexts.training_comments"),
            find=lambda runs: runs["contexts"].counts.get("new_model") if "contexts" in runs else None,
        ),
    ),
)
