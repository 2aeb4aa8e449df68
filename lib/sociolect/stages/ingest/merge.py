"""Merging copies of a comment by id.

Every column is the least or greatest of the copies' values, so the result is the same in any order and
grouping, and merging a copy twice changes nothing.
"""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.ingest.rows import HASHED_ID
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, BODY_STATES, COMMENTS

FIELDS = [name for name in COMMENTS.column_names if name != "digest"]
_ALREADY_STORED = -1  # in place of a source's number
_SAME_DATE_SECONDS = 2 * 86_400  # a copy may be in local time, or have the day alone


def with_repeat_numbers(rows: DataFrame) -> DataFrame:
    """Two people who typed "lol" in the same second are two rows, and the same two in a second reading."""
    is_hashed = F.col("id").startswith(HASHED_ID)
    repeat = F.row_number().over(Window.partitionBy("source", "id").orderBy("id"))
    numbered = rows.where(is_hashed).withColumn("id", F.concat_ws("-", "id", repeat))
    return rows.where(~is_hashed).unionByName(numbered)


def all_are_new(staged: DataFrame, stored: DataFrame) -> bool:
    """The usual case, by hashes, which are quicker to compare. A collision only costs the full merge."""
    hashes = staged.select("id").union(stored.select("id")).select(F.xxhash64("id").alias("hash"))
    return hashes.repartition("hash").groupBy("hash").count().where(F.col("count") > 1).isEmpty()


def overlap_by_source(staged: DataFrame, stored: DataFrame) -> DataFrame:
    """For each source: the ids that it is the first to bring, and those that are used on other dates."""
    columns = [F.col("id"), F.col("created_at").cast("long").alias("time")]
    claims = staged.select(*columns, "source").union(stored.select(*columns, F.lit(_ALREADY_STORED)))
    same_id = Window.partitionBy("id").orderBy("source")
    every_copy = same_id.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    clashes = F.max("time").over(every_copy) - F.min("time").over(every_copy) > _SAME_DATE_SECONDS
    return (
        claims.withColumns({"is_first": F.row_number().over(same_id) == 1, "clashes": clashes})
        .where(F.col("source") != _ALREADY_STORED)
        .groupBy("source")
        .agg(
            F.count_if("is_first").alias("new"),
            F.count_if("clashes").alias("clashing"),
            F.min(F.when(F.col("clashes"), F.col("id"))).alias("example"),
        )
    )


def merged(copies: DataFrame) -> DataFrame:
    """One row an id. The author's deletion beats text, which beats a removal. The last edit wins."""
    # Before Spark 4, F.array_position cannot look for a column's value.
    precedence = F.call_function("array_position", F.array(*map(F.lit, BODY_STATES)), F.col("body_state"))
    winner = F.max(F.struct(precedence, "edited_at", "body", "body_state"))
    others = [name for name in FIELDS if name not in ("id", "edited_at", "body", "body_state")]
    return (
        copies.groupBy("id")
        .agg(winner.alias("winner"), *(F.min(name).alias(name) for name in others))
        .select("id", *others, "winner.edited_at", "winner.body", "winner.body_state")
    )


def with_digest(comments: DataFrame) -> DataFrame:
    # The hash skips nulls, so they are marked: a value must not pass for its neighbour's.
    nulls = [F.col(name).isNull() for name in FIELDS]
    return comments.select(*FIELDS, F.xxhash64(*FIELDS, *nulls).alias("digest"))


def activity_of(comments: DataFrame) -> DataFrame:
    """One row for each top-level comment of a known author, to be summed by `activity_totals`."""
    is_top_level = F.col("parent_id").startswith("t3_") & F.col("author_id").isNotNull()
    return comments.where(is_top_level).select(*AUTHOR_ACTIVITY.key, F.xxhash64("id").alias("id_hash"))


def activity_totals(activity: DataFrame) -> DataFrame:
    # Repartitioning first spares a partial aggregation that merges almost nothing.
    hashes: Column = F.sort_array(F.array_distinct(F.collect_list("id_hash")))
    totals = (
        activity.repartition(*AUTHOR_ACTIVITY.key)
        .groupBy(*AUTHOR_ACTIVITY.key)
        .agg(hashes.alias("id_hashes"))
    )
    return totals.withColumn("top_level_comments", F.size("id_hashes").cast("bigint"))
