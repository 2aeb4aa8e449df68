from sociolect.core.stage import Stage
from sociolect.stages.bias.settings import PRESETS, BiasSettings
from sociolect.stages.bias.tables import TABLES
from sociolect.stages.corpus.tables import BOILERPLATE
from sociolect.stages.ingest.tables import COMMENTS

BIAS = Stage(
    "bias",
    version=1,
    settings=BiasSettings,
    presets=PRESETS,
    writes=TABLES,
    reads=(COMMENTS, BOILERPLATE),
    reads_settings=("seed", "corpus.drop_markup"),
    speed_settings=("train_on",),
)
