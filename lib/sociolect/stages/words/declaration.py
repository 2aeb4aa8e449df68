from sociolect.core.stage import Stage
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.words.settings import WordSettings
from sociolect.stages.words.tables import TABLES, WORD_COUNTS

WORDS = Stage(
    "words",
    version=1,
    settings=WordSettings,
    writes=TABLES,
    reads=(SAMPLE,),
    reads_of_background=(WORD_COUNTS,),
    reads_settings=("words.background",),
)
