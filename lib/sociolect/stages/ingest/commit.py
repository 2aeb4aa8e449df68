"""From the staged rows of sound sources to the tables, in an order that a kill anywhere leaves mendable."""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce

from pyspark.sql import functions as F

from sociolect.core.job import Work
from sociolect.core.table import Holds, Table
from sociolect.stages.ingest.changes import Changes, load, to_activity, to_comments
from sociolect.stages.ingest.ledger import announce
from sociolect.stages.ingest.parts import SMALL_FILE_ROWS
from sociolect.stages.ingest.prefixes import KnownPrefixes
from sociolect.stages.ingest.receipt import Receipt, total_of_sound
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS, INGESTED_FILES, REJECTED_LINES
from sociolect.stages.ingest.tasks import tally
from sociolect.warehouse.staged import StagedFile, adopt

_SMALL_FILES_A_MONTH = 4  # more would slow every later reader, so Spark gathers them
_FEW_MONTHS = 3
_UNFINISHED = {"status": "unfinished", "error": "it was interrupted while being stored. Ingest it again."}


def commit(
    work: Work, sources: list[Source], receipts: list[Receipt], settings: IngestSettings, known: KnownPrefixes
) -> int:
    """Fills in each receipt's duplicates. Returns how many new comments had the id of another."""
    total, paths = total_of_sound(receipts), [source.path for source in sources]
    tallied = tally(work, total)
    comments, contest = to_comments(work, total, tallied, known.months_sharing(total.prefixes))
    activity = to_activity(work, total, tallied, contest)

    earlier = work.reader.rows(INGESTED_FILES, ["signature", "status", "duplicates", "rejected"], path=paths)
    # An interrupted attempt counted before it stored anything. This one has found that attempt's rows too.
    counted = earlier[earlier.status == _UNFINISHED["status"]].set_index("signature").duplicates
    accounts = []
    for source, receipt in zip(sources, receipts, strict=True):
        signature = source.signature(settings)
        receipt.duplicates = int(counted.get(signature, contest.duplicates[receipt.source]))
        about = {"path": source.path, "bytes": source.size, "signature": signature, "run_id": work.run.run_id}
        accounts.append(about | receipt.account())

    if total.rejected or earlier.rejected.any():
        _replace_rejects(work, total, paths)
    is_listed = len(earlier) > 0
    if months := comments.months | activity.months:
        begun = [row | _UNFINISHED if row["status"] == "ingested" else row for row in accounts]
        work.warehouse.write_rows(INGESTED_FILES, begun, {"path": paths} if is_listed else None)
        is_listed = True
        known.add(total.prefixes)
        announce(work, months, comments.with_deletions)
        with ThreadPoolExecutor(2) as pool:  # each of Spark's writes leaves cores idle while it commits
            list(pool.map(_apply, (work, work), (COMMENTS, AUTHOR_ACTIVITY), (comments, activity)))
    work.warehouse.write_rows(INGESTED_FILES, accounts, {"path": paths} if is_listed else None)
    return contest.set_apart


def _apply(work: Work, table: Table, changes: Changes) -> None:
    warehouse = work.warehouse
    ready = _fit_as_they_are(changes) if warehouse.writes_without_spark else set()
    to_copy = [file for file in changes.files if file not in ready]
    if changes.upserted is not None:  # first, while it has the fewest files to search
        warehouse.upsert(table, changes.upserted, month=changes.upserted_within)
    if added := changes.added + ([load(work, table, to_copy)] if to_copy else []):
        rows = reduce(lambda some, more: some.unionByName(more), added)
        if to_copy or len(changes.months) > _FEW_MONTHS:  # or each task would write to every month
            order = ["month", "community", *table.holding(Holds.AUTHOR)]
            rows = rows.repartitionByRange(*order).sortWithinPartitions(*order[:2])
        warehouse.append(table, rows)
    if ready:
        adopt(warehouse, table, [file for file in changes.files if file in ready])


def _fit_as_they_are(changes: Changes) -> set[StagedFile]:
    large = {file for file in changes.files if file.month and file.rows >= SMALL_FILE_ROWS}
    others = set(changes.files) - large
    are_few = len(others) <= _SMALL_FILES_A_MONTH * len(changes.months)
    return large | others if are_few and all(file.month for file in others) else large


def _replace_rejects(work: Work, total: Receipt, paths: list[str]) -> None:
    if not total.rejected:
        return work.warehouse.write_rows(REJECTED_LINES, [], {"path": paths})
    rejects = work.load(f"{REJECTED_LINES.schema('line', 'reason')}, source int", total.parts["rejects"])
    path = F.array(*map(F.lit, paths))[F.col("source")]
    stamped = rejects.withColumns({"path": path, "run_id": F.lit(work.run.run_id)})
    work.warehouse.replace(REJECTED_LINES, stamped, path=paths)
