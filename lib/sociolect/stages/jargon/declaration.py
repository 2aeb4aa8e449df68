from sociolect.core.stage import Stage
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.jargon.settings import JargonSettings
from sociolect.stages.jargon.tables import TABLES
from sociolect.stages.senses.tables import OWN_SENSES
from sociolect.stages.words.tables import WORD_COUNTS

JARGON = Stage(
    "jargon",
    version=3,
    settings=JargonSettings,
    writes=TABLES,
    reads=(COMMUNITIES, SAMPLE, WORD_COUNTS),
    reads_if_current=(OWN_SENSES,),
    reads_of_background=(SAMPLE, WORD_COUNTS),
    reads_settings=("words.background",),
)
