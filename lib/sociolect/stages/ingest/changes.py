"""Working out what staged rows change in `comments` and `author_activity`, before anything is written.

A staged file none of whose ids is contested, by another row or by a stored one, is added as it is.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Work
from sociolect.core.table import Table
from sociolect.stages.ingest import merge
from sociolect.stages.ingest.receipt import Receipt
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS, FIELDS
from sociolect.stages.ingest.tally import Tally
from sociolect.warehouse.staged import StagedFile


@dataclass
class Changes:
    """To one table."""

    files: list[StagedFile]  # to add as they are
    added: list[DataFrame] = field(default_factory=list)
    upserted: DataFrame | None = None
    upserted_within: set[str] = field(default_factory=set)  # the months that hold what it replaces
    months: set[str] = field(default_factory=set)  # all that change
    with_deletions: set[str] = field(default_factory=set)


@dataclass
class Contest:
    """What became of the rows whose ids were contested."""

    duplicates: Counter[int] = field(default_factory=Counter)  # by source
    set_apart: int = 0  # new comments whose id was another's
    renamed: tuple[DataFrame, DataFrame] | None = None  # the rows as read and as settled, if ids differ


def load(work: Work, table: Table, files: Iterable[StagedFile]) -> DataFrame:
    return work.load(table.schema(), [file.path for file in files])


def to_comments(work: Work, total: Receipt, tally: Tally, rival_months: list[str]) -> tuple[Changes, Contest]:
    """`rival_months` are those that may hold any of the ids."""
    untouched = Changes(total.comments, months=set(total.months)), Contest()
    if not tally.repeated and not rival_months:
        return untouched
    lowest, highest = total.id_range
    in_range = F.col("id").between(lowest, f"{highest}z")  # with any mark or repeat number
    stored = work.warehouse.read(COMMENTS, month=rival_months).where(in_range)
    claims = _contested_ids(work, total, tally, stored)
    counts = dict(map(tuple, claims.groupBy("file").count().collect()))
    if not counts:
        return untouched

    touched = [file for file in total.comments if file.name in counts]
    copies = _with_source(work, touched).join(claims, "id", "left_semi")
    if total.without_id:
        copies = merge.with_repeat_numbers(copies)
    settled = work.materialise(merge.settled(copies, stored))
    changes, contest = _outcome(copies, settled, counts)

    changes.files = [file for file in total.comments if file.name not in counts]
    partly_contested = [file for file in touched if file.rows > counts[file.name]]
    for file in (*changes.files, *partly_contested):
        changes.months |= {file.month} if file.month else total.months
    new = settled.where(F.col("source").isNotNull()).select(*FIELDS, "source")
    if contest.set_apart:  # their replies may be in any file
        rows = new.unionByName(_with_source(work, total.comments).join(claims, "id", "left_anti"))
        changes.files, changes.added = [], [merge.with_digest(merge.following_parents(rows, new))]
        return changes, contest
    if contest.duplicates.total() < sum(counts.values()):
        changes.added.append(merge.with_digest(new))
    if partly_contested:
        changes.added.append(load(work, COMMENTS, partly_contested).join(claims, "id", "left_anti"))
    return changes, contest


def _with_source(work: Work, files: list[StagedFile]) -> DataFrame:
    """A staged file's name starts with the number of its source."""
    source = F.substring_index("_metadata.file_name", "-", 1).cast("int").alias("source")
    return load(work, COMMENTS, files).select(*FIELDS, source)


def _outcome(
    copies: DataFrame, settled: DataFrame, copies_by_file: dict[str, int]
) -> tuple[Changes, Contest]:
    """The changes to stored rows, and the account: a copy that made no new comment is a duplicate."""
    changes, contest = Changes([]), Contest()
    for name, count in copies_by_file.items():
        contest.duplicates[int(name.partition("-")[0])] += count
    is_apart = (F.col("id") != merge.as_read()).alias("is_apart")
    kinds = settled.groupBy("source", "month", "stored_month", "is_changed", "loses_text", is_apart)
    for kind in kinds.agg(F.count("*").alias("comments")).collect():
        if kind.source is not None:
            contest.duplicates[kind.source] -= kind.comments
            contest.set_apart += kind.comments if kind.is_apart else 0
            changes.months.add(kind.month)
        elif kind.is_changed:  # a merge may move a comment out of a month that no source has
            changes.upserted_within.add(kind.stored_month)
            changes.months |= {kind.month, kind.stored_month}
            changes.with_deletions |= {kind.month, kind.stored_month} if kind.loses_text else set()
        if kind.is_apart:
            contest.renamed = (
                copies.join(settled.select(merge.as_read().alias("id")), "id", "left_semi"),
                settled,
            )
    if changes.upserted_within:
        changes.upserted = merge.with_digest(settled.where("is_changed"))
    return changes, contest


def _contested_ids(work: Work, total: Receipt, tally: Tally, stored: DataFrame) -> DataFrame:
    """id and file of each such row. Hashes are quicker to compare, and a collision only costs a look."""
    hashes = stored.select(F.xxhash64(merge.as_read()).alias("id_hash"))
    if tally.repeated:
        hashes = hashes.union(work.load("id_hash bigint", tally.repeated))
    staged = load(work, COMMENTS, total.comments).select("id", F.col("_metadata.file_name").alias("file"))
    return work.materialise(staged.join(hashes, F.xxhash64("id") == F.col("id_hash"), "left_semi"))


def to_activity(work: Work, total: Receipt, tally: Tally, contest: Contest) -> Changes:
    """The readers' totals stand as they are in a month that has none yet. Elsewhere they join the stored."""
    if not tally.activity:
        return Changes([])
    months = sorted(total.activity_months)
    begun = set(
        work.reader.ask("SELECT DISTINCT month FROM author_activity", [AUTHOR_ACTIVITY], months).month
    )
    changes, joining = Changes([]), []
    for file in tally.activity:
        held = {file.month} if file.month else total.activity_months
        if contest.renamed or held & begun:
            joining.append(file)
            changes.upserted_within |= held
        else:
            changes.files.append(file)
            changes.months |= held
    if not joining:
        return changes

    key = list(AUTHOR_ACTIVITY.key)
    entry = [*map(F.col, key), F.explode("id_hashes").alias("id_hash")]
    entries = load(work, AUTHOR_ACTIVITY, joining).select(*entry)
    if contest.renamed:
        as_read, as_settled = map(merge.activity_of, contest.renamed)
        entries = entries.join(as_read, [*key, "id_hash"], "left_anti").union(as_settled)
        changes.upserted_within |= {row.month for row in as_settled.select("month").distinct().collect()}
    stored = work.warehouse.read(AUTHOR_ACTIVITY, month=sorted(changes.upserted_within))
    totals = merge.activity_totals(entries.union(stored.join(entries, key, "left_semi").select(*entry)))
    changed = work.materialise(totals.join(stored, [*key, "top_level_comments"], "left_anti"))
    changes.upserted_within = {row.month for row in changed.select("month").distinct().collect()}
    changes.upserted = changed if changes.upserted_within else None
    changes.months |= changes.upserted_within
    return changes
