"""From the staged rows of the sound sources to `comments` and `author_activity`."""

from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Work
from sociolect.stages.ingest import merge
from sociolect.stages.ingest.ledger import announce
from sociolect.stages.ingest.receipt import Receipt, total_of_sound
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS

_FEW_MONTHS = 3
_MAX_CLASHING_SHARE = 0.001  # one garbled date must not fail a month


def staged(work: Work, receipt: Receipt, kind: str, schema: str) -> DataFrame:
    schema += ", source int"
    if not (parts := receipt.parts.get(kind)):
        return work.spark.createDataFrame([], schema)
    return work.load(schema, parts)


def commit(work: Work, receipts: list[Receipt]) -> None:
    """One commit to each table. Fills in each receipt's duplicates, or its error if its ids are no ids."""
    total = total_of_sound(receipts)
    comments = staged(work, total, "comments", COMMENTS.schema(*merge.FIELDS))
    if total.without_id:
        comments = work.materialise(merge.with_repeat_numbers(comments))
    # A month's ids are close together, so Delta's statistics skip the other months' files.
    lowest, highest = total.id_range or ("", "")
    stored = work.warehouse.read(COMMENTS).where(F.col("id").between(lowest, highest + "."))
    all_are_new = not total.kept or merge.all_are_new(comments, stored)
    if not all_are_new and not _count_overlap(comments, stored, receipts):
        return commit(work, receipts)
    announce(work, total.months | total.activity_months)
    with ThreadPoolExecutor(1) as thread:  # each write leaves cores idle while it plans and commits
        activity = thread.submit(_commit_activity, work, comments, total)
        if not all_are_new:
            _merge_comments(work, comments, stored)
        elif total.kept:
            work.warehouse.append(COMMENTS, _by_month(merge.with_digest(comments), total.months))
        activity.result()


def _count_overlap(comments: DataFrame, stored: DataFrame, receipts: list[Receipt]) -> bool:
    """Whether the copies can be merged. With row numbers for ids, that would lose distinct comments."""
    can_merge = True
    for row in merge.overlap_by_source(comments, stored).collect():
        receipt = receipts[row.source]
        receipt.duplicates = receipt.kept - row.new
        if row.clashing > _MAX_CLASHING_SHARE * receipt.kept:
            can_merge = False
            receipt.error = (
                f"{row.clashing:,} of its ids, such as {row.example}, are also used on other dates. "
                "Name the real id by ingest.columns.id=COLUMN, or keep it apart by ingest.forum=NAME."
            )
    if not can_merge:
        for receipt in receipts:
            receipt.duplicates = 0
    return can_merge


def _merge_comments(work: Work, comments: DataFrame, stored: DataFrame) -> None:
    stored = stored.join(comments, "id", "left_semi")
    winners = merge.with_digest(
        merge.merged(comments.select(merge.FIELDS).union(stored.select(merge.FIELDS)))
    )
    changed = work.materialise(winners.join(stored, ["id", "digest"], "left_anti"))
    if not changed.isEmpty():
        # A merge may move a comment out of a month that no source has.
        is_withdrawn = (changed.body_state == "deleted") & stored.body.isNotNull()
        months = changed.join(stored, "id").groupBy(stored.month).agg(F.max(is_withdrawn)).collect()
        announce(work, {month for month, _ in months}, {month for month, withdrawn in months if withdrawn})
        work.warehouse.upsert(COMMENTS, changed)


def _commit_activity(work: Work, comments: DataFrame, receipt: Receipt) -> None:
    if "parent" not in receipt.fields and not receipt.activity_months:
        return
    dropped = staged(work, receipt, "activity", COMMENTS.schema("id", *AUTHOR_ACTIVITY.key, "parent_id"))
    if receipt.activity_without_id:
        dropped = merge.with_repeat_numbers(dropped)
    activity = merge.activity_of(comments).union(merge.activity_of(dropped))
    months = receipt.months | receipt.activity_months
    stored = work.warehouse.read(AUTHOR_ACTIVITY).where(F.col("month").isin(sorted(months)))
    if not work.warehouse.exists(AUTHOR_ACTIVITY.name) or stored.isEmpty():
        work.warehouse.append(AUTHOR_ACTIVITY, _by_month(merge.activity_totals(activity), months))
        return
    key = list(AUTHOR_ACTIVITY.key)
    known = stored.join(activity, key, "left_semi").select(*key, F.explode("id_hashes"))
    totals = merge.activity_totals(activity.union(known))
    changed = work.materialise(totals.join(stored, [*key, "top_level_comments"], "left_anti"))
    if not changed.isEmpty():
        work.warehouse.upsert(AUTHOR_ACTIVITY, changed)


def _by_month(rows: DataFrame, months: set[str]) -> DataFrame:
    """Gather a community's whole history by month, or each task would write a small file to every month."""
    return rows.repartitionByRange("month", "community") if len(months) > _FEW_MONTHS else rows
