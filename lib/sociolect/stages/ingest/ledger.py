"""What ingest and `forget` leave for the planner: each month and community's digest, and word of changes.

Whoever is about to change `comments` or `author_activity` announces the months first. That stands until
their digests are made again and their deleted text is erased, so a killed command cannot look finished.
"""

from collections.abc import Collection

from sociolect.core.job import Work
from sociolect.core.table import COMMUNITY, RUN_ID, Column, Table
from sociolect.stages.ingest.tables import MONTH

COMMENT_DIGESTS = Table(
    "comment_digests",
    "What each month holds of each community. What is stale is decided by these, and never by the comments",
    key=("month", "community"),
    columns=(
        MONTH,
        COMMUNITY,
        Column("comments", "bigint", "Its rows in comments"),
        Column("digest", "bigint", "The exclusive or of their digests"),
        Column("authors", "bigint", "Its rows in author_activity"),
        Column("top_level_comments", "bigint", "Their sum of that column"),
        Column("activity_digest", "bigint", "The exclusive or of their first id hashes"),
    ),
    partitioned_by=("month",),
)

CHANGED_MONTHS = Table(
    "changed_months",
    "Months whose comments are being changed. It is empty unless a command is running, or was interrupted",
    key=("run_id", "month", "has_deletions"),
    columns=(
        RUN_ID,
        MONTH,
        Column("has_deletions", "boolean", "Whether text that its author deleted is still to be erased"),
    ),
)

TABLES = (COMMENT_DIGESTS, CHANGED_MONTHS)


def announce(work: Work, months: Collection[str], with_deletions: Collection[str] = ()) -> None:
    """`with_deletions` are those in which an author's deletion is about to replace stored text."""
    rows = [
        {"run_id": work.run.run_id, "month": month, "has_deletions": month in with_deletions}
        for month in sorted(months)
    ]
    if rows:
        work.warehouse.write_rows(CHANGED_MONTHS, rows)
