"""What the warehouse holds for a period: a digest for fingerprints, and sizes for estimates.

The queries run on DuckDB and on Spark alike.
"""

from typing import TYPE_CHECKING

from sociolect.corpus.settings import CorpusSettings
from sociolect.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.period import Period
from sociolect.warehouse.machine import local_cores
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.session import total_cores
from sociolect.workload import Workload

if TYPE_CHECKING:
    import pandas as pd

_CHARACTERS_PER_WORD = 4.6  # punctuation marks are words too


def comments_digest(reader: Reader, period: Period) -> str | None:
    """Changes when any of the period's comments does, and not when files are rearranged. None if empty."""
    if not reader.warehouse.exists(COMMENTS.name):
        return None
    query = "SELECT count(*), bit_xor(digest) FROM comments WHERE month >= :first AND month <= :last"
    count, digest = _ask(reader, query, period).iloc[0]
    return f"{count}:{digest}" if count else None


def comments_by_month(reader: Reader) -> dict[str, int]:
    """Oldest first."""
    if not reader.warehouse.exists(COMMENTS.name):
        return {}
    query = "SELECT month, count(*) AS comments FROM comments GROUP BY month ORDER BY month"
    return reader.sql(query, [COMMENTS]).set_index("month").comments.to_dict()


def activity_digest(reader: Reader, period: Period) -> str:
    """Activity only grows, or loses forgotten authors, so its totals and theirs tell a change."""
    if not reader.warehouse.exists(AUTHOR_ACTIVITY.name):
        return "none"
    query = """SELECT count(*), CAST(sum(top_level_comments) AS BIGINT) FROM author_activity
               WHERE month >= :first AND month <= :last"""
    return ":".join(map(str, _ask(reader, query, period).iloc[0]))


def measure_workload(reader: Reader, period: Period, settings: CorpusSettings) -> Workload:
    query = """SELECT community, count(*) AS comments FROM comments
               WHERE month >= :first AND month <= :last GROUP BY community"""
    sizes = _ask(reader, query, period).set_index("community").comments
    chosen = (
        sizes[sizes.index.isin(settings.communities)]
        if settings.communities
        else sizes.nlargest(settings.top)
    )
    chosen = chosen[chosen >= settings.min_comments]
    query = """SELECT coalesce(avg(length(body)), 0) FROM
               (SELECT body FROM comments WHERE month >= :first AND month <= :last LIMIT 50000)"""
    return Workload(
        comments=int(sizes.sum()),
        community_comments=tuple(chosen.tolist()),
        community_samples=tuple(chosen.clip(upper=settings.sample_size).tolist()),
        words_per_comment=float(_ask(reader, query, period).iloc[0, 0]) / _CHARACTERS_PER_WORD,
        cores=local_cores() if reader.warehouse.is_local else total_cores(reader.warehouse.spark),
    )


def _ask(reader: Reader, query: str, period: Period) -> "pd.DataFrame":
    return reader.sql(query, [COMMENTS, AUTHOR_ACTIVITY], first=period.first, last=period.last)
