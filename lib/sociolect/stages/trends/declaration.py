from sociolect.core.stage import Stage
from sociolect.stages.bias.tables import BIAS_CATEGORIES
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_MODELS, SENSES
from sociolect.stages.social.tables import COMMUNITY_PROFILES
from sociolect.stages.trends.settings import TrendSettings
from sociolect.stages.trends.tables import TABLES
from sociolect.stages.words.tables import WORD_COUNTS

TRENDS = Stage(
    "trends",
    version=2,
    settings=TrendSettings,
    writes=TABLES,
    reads=(COMMENTS, WORD_COUNTS),
    reads_if_current=(SENSES, SENSE_MODELS, SENSE_COUNTS, COMMUNITY_PROFILES, BIAS_CATEGORIES),
    reads_earlier_months=True,
)
