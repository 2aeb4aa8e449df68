"""How much there is to do in a period, for the stages' estimates."""

from sociolect.core.period import Period
from sociolect.core.workload import Workload
from sociolect.stages.corpus.settings import CorpusSettings
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.study.planner import Planner
from sociolect.warehouse.machine import local_cores

_CHARACTERS_PER_WORD = 4.6  # punctuation marks are words too


def measure_workload(planner: Planner, period: Period, settings: CorpusSettings) -> Workload:
    sizes = {month: size for month, size in planner.digests.comments_by_month().items() if month in period}
    chosen, warehouse = planner.digests.of_candidates(period, settings).comments, planner.reader.warehouse
    query = "SELECT coalesce(avg(length(body)), 0) FROM (SELECT body FROM comments LIMIT 50000) AS first"
    fullest = sorted(sizes, key=sizes.__getitem__)[-1:]
    return Workload(
        comments=sum(sizes.values()),
        community_comments=tuple(chosen.tolist()),
        community_samples=tuple(chosen.clip(upper=settings.sample_size).tolist()),
        words_per_comment=float(planner.reader.ask(query, [COMMENTS], fullest).iloc[0, 0])
        / _CHARACTERS_PER_WORD,
        cores=local_cores() if warehouse.is_local else warehouse.cores,
    )
