"""The Spark around merging: bringing copies together, and the digests and totals of rows that it made."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import pyarrow as pa
from msgspec.structs import astuple
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.ingest import ids
from sociolect.stages.ingest.copies import Copy, settle
from sociolect.stages.ingest.hashes import digests
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS, FIELDS, TIMES

_ROWS_AT_ONCE = 5_000
# Python is handed times as numbers, which no session's time zone can shift.
_PLAIN = {name: "bigint" if name in TIMES else "string" for name in FIELDS}
_SETTLED = _PLAIN | {
    "source": "int",
    "stored_month": "string",
    "is_changed": "boolean",
    "loses_text": "boolean",
}
_ARROW_TYPES = {"bigint": pa.int64(), "int": pa.int32(), "string": pa.string(), "boolean": pa.bool_()}


def as_read(id_: str = "id") -> Column:
    """`ids.as_read` of a column."""
    return F.regexp_replace(id_, ids.MARK.pattern, "")


def with_repeat_numbers(rows: DataFrame) -> DataFrame:
    """Two people who typed "lol" in the same second are two rows, and the same two in a second reading."""
    is_stand_in = F.col("id").startswith(ids.STAND_IN)
    repeat = F.row_number().over(Window.partitionBy("source", "id").orderBy("id"))
    numbered = rows.where(is_stand_in).withColumn(
        "id", F.concat_ws("-", F.substring_index("id", "-", 1), repeat)
    )
    return rows.where(~is_stand_in).unionByName(numbered)


def settled(copies: DataFrame, stored: DataFrame) -> DataFrame:
    """The distinct comments among the copies and the stored rows with their ids. See `copies.settle`.

    A new one has the `source` that first brought it. One that was stored has its `stored_month`,
    whether it `is_changed`, and whether it `loses_text` to its author's deletion.
    """
    # Most copies equal their stored row, and go no further. Stored digests may be of an older function.
    content = F.xxhash64(*FIELDS, *(F.col(name).isNull() for name in FIELDS)).alias("content")
    news = copies.select("*", content).join(stored.select("id", content), ["id", "content"], "left_anti")
    rivals = stored.join(news.select(as_read().alias("read_id")), as_read() == F.col("read_id"), "left_semi")
    together = (
        _plain(news, "source")
        .union(_plain(rivals, F.lit(None).cast("int")))
        .withColumn("read_id", as_read())
        .repartition("read_id")
        .sortWithinPartitions("read_id")
    )
    return _with_times(together.drop("read_id").mapInArrow(_settle_batches, _schema(_SETTLED)))


def following_parents(rows: DataFrame, comments: DataFrame) -> DataFrame:
    """Point replies at the comment of their own source and thread, where that was set apart."""
    thread = F.coalesce("link_id", F.lit("")).alias("thread")
    moved = (
        comments.groupBy("source", "community", thread, F.concat(F.lit("t1_"), as_read()).alias("parent_id"))
        .agg(F.concat(F.lit("t1_"), F.max("id")).alias("moved_to"))
        .where(F.col("moved_to") != F.col("parent_id"))
    )
    joined = rows.select("*", thread).join(moved, ["source", "community", "thread", "parent_id"], "left")
    return joined.withColumn("parent_id", F.coalesce("moved_to", "parent_id")).select(FIELDS)


def with_digest(comments: DataFrame) -> DataFrame:
    return _with_times(_plain(comments).mapInArrow(_digest_batches, _schema(_PLAIN | {"digest": "bigint"})))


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


def _settle_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    copies = (copy for batch in batches for copy in map(Copy, *batch.to_pydict().values()))
    rows = (
        (*astuple(comment), *_change(comment, stored))
        for _, same_id in groupby(copies, lambda copy: ids.as_read(copy.id))
        for comment, stored in settle(same_id)
    )
    schema = pa.schema((name, _ARROW_TYPES[kind]) for name, kind in _SETTLED.items())
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        yield pa.record_batch(list(zip(*some, strict=True)), schema=schema)


def _change(comment: Copy, stored: Copy | None) -> tuple[str | None, bool, bool]:
    if stored is None:
        return None, False, False
    return stored.month, comment != stored, stored.body is not None and comment.body_state == "deleted"


def _digest_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.append_column("digest", pa.array(digests(batch)))


def _plain(comments: DataFrame, *others: Column | str) -> DataFrame:
    typed = {column.name: F.col(column.name).cast(column.sql_type) for column in COMMENTS.columns}
    fields = [(F.unix_micros(typed[n]) if n in TIMES else typed[n]).alias(n) for n in FIELDS]
    return comments.select(*fields, *others)


def _with_times(rows: DataFrame) -> DataFrame:
    return rows.withColumns({name: F.timestamp_micros(name) for name in TIMES})


def _schema(types: dict[str, str]) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in types.items())
