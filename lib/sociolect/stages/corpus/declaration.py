from sociolect.core.stage import Fixed, Stage
from sociolect.stages.corpus.settings import PRESETS, CorpusSettings
from sociolect.stages.corpus.tables import TABLES
from sociolect.stages.ingest.tables import COMMENTS

CHOOSING = ("communities", "exclude", "top", "min_comments", "min_english")  # the rest shape the sample

CORPUS = Stage(
    "corpus",
    version=1,
    settings=CorpusSettings,
    presets=PRESETS,
    writes=TABLES,
    reads=(COMMENTS,),
    reads_settings=("seed",),
    fixes=(
        # Otherwise a change of background would pass for a change in every community.
        Fixed(
            "communities",
            meaning="communities",
            follows=tuple(f"corpus.{name}" for name in (*CHOOSING, "drop_boilerplate")),
            find=lambda runs: ("corpus" in runs and sorted(runs["corpus"].outputs["communities"])) or None,
        ),
    ),
)
