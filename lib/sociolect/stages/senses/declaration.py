from sociolect.core.stage import Fixed, Stage
from sociolect.stages.contexts.tables import CONTEXT_MODELS, CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.settings import PRESETS, SenseSettings
from sociolect.stages.senses.tables import TABLES
from sociolect.stages.words.tables import WORD_COUNTS

_RECIPE = ("method", "model", "revision", "layers", "masked", "examples", "reach", "depth", "inventory")

SENSES = Stage(
    "senses",
    version=3,
    settings=SenseSettings,
    presets=PRESETS,
    writes=TABLES,
    reads=(SAMPLE, WORD_COUNTS, CONTEXT_MODELS, CONTEXT_SUMS, CONTEXT_TOTALS),
    reads_settings=("seed", "watch", "contexts.comments"),
    speed_settings=("compile",),
    fixes=(
        # A word keeps the senses of the first month that has it, so the fullest goes first.
        Fixed(
            "new_inventory",
            meaning="senses",
            follows=("seed", *(f"senses.{name}" for name in _RECIPE)),
            find=lambda runs: runs["senses"].counts.get("new_inventory") if "senses" in runs else None,
        ),
    ),
)
