from sociolect.core.stage import Stage
from sociolect.stages.bias.tables import BIAS_CATEGORIES
from sociolect.stages.contexts.tables import CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_MODELS, SENSES
from sociolect.stages.social.tables import COMMUNITY_PROFILES
from sociolect.stages.trends.settings import TrendSettings
from sociolect.stages.trends.tables import TABLES
from sociolect.stages.words.tables import WORD_COUNTS

TRENDS = Stage(
    "trends",
    version=3,
    settings=TrendSettings,
    writes=TABLES,
    reads=(COMMENTS, WORD_COUNTS),
    reads_if_current=(
        *(CONTEXT_SUMS, CONTEXT_TOTALS),
        *(SENSES, SENSE_MODELS, SENSE_COUNTS, OWN_SENSES),
        COMMUNITY_PROFILES,
        BIAS_CATEGORIES,
    ),
    reads_settings=("senses.method",),
    reads_earlier_months=True,
)
