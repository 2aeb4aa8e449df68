"""Erasing comments and authors from a table, by what its columns declare that they hold."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.table import Holds, Table
from sociolect.text.words import tokenise
from sociolect.warehouse.store import Warehouse

_PLACE = ["study", "period", "community"]


def erase_words(warehouse: Warehouse, table: Table, sampled: DataFrame) -> None:
    """Take out the words that nobody else wrote. `sampled` has study, period, community and text."""

    def split(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            tokens = tokenise(batch["text"])
            where = batch.select(_PLACE).take(tokens.rows)
            yield where.append_column(name, tokens.vocabulary.take(tokens.ids))

    (name,) = table.holding(Holds.WORD)
    theirs = sampled.mapInArrow(split, table.schema(*_PLACE, name))
    periods = [row.period for row in sampled.select("period").distinct().collect()]
    lone = warehouse.read(table, period=periods, users=1)
    _if_any(warehouse.delete, table, lone.join(theirs, [*_PLACE, name], "left_semi"))


def erase_text(warehouse: Warehouse, table: Table, comments: DataFrame) -> None:
    """Take out what the table quotes of the comments with these `id`s."""
    if texts := table.holding(Holds.TEXT):
        _erase_by_id(warehouse, table, comments, texts)
    for name in table.holding(Holds.QUOTES):
        citing = _rows_citing(warehouse.read(table), table, f"{name}.id", comments)
        others = F.filter(name, lambda quote: ~F.array_contains("cited", quote["id"]))
        _if_any(warehouse.upsert, table, citing.withColumn(name, others))


def erase_authors(warehouse: Warehouse, table: Table, authors: list[str], comments: DataFrame) -> None:
    """Take out the authors, every trace of their `comments`, and whatever was learnt from those."""
    erase_text(warehouse, table, comments)
    if table.holding(Holds.COMMENT_ID) and not table.holding(Holds.TEXT):
        _erase_by_id(warehouse, table, comments, [])
    for name in table.holding(Holds.AUTHOR):
        _if_any(warehouse.delete, table, warehouse.read(table, **{name: authors}))
    for name in table.holding(Holds.SOURCE_IDS):
        _if_any(warehouse.delete, table, _rows_citing(warehouse.read(table), table, name, comments))


def _erase_by_id(warehouse: Warehouse, table: Table, comments: DataFrame, texts: list[str]) -> None:
    (name,) = table.holding(Holds.COMMENT_ID)
    rows = warehouse.read(table).join(comments.select(F.col("id").alias(name)), name, "left_semi")
    if name in table.key or set(texts).intersection(table.key):
        _if_any(warehouse.delete, table, rows)
    else:
        _if_any(warehouse.upsert, table, rows.drop(name, *texts))


def _rows_citing(rows: DataFrame, table: Table, ids: str, comments: DataFrame) -> DataFrame:
    """The rows whose array `ids` names any of the comments, with those in the column `cited`."""
    key = [F.col(name).alias(f"key_{name}") for name in table.key]
    citations = rows.select(*key, F.explode(ids).alias("id")).join(comments, "id", "left_semi")
    cited = citations.groupBy(*citations.drop("id").columns).agg(F.collect_set("id").alias("cited"))
    return rows.join(cited.toDF(*table.key, "cited"), list(table.key))


def _if_any(change: Callable[[Table, DataFrame], None], table: Table, rows: DataFrame) -> None:
    """A merge of nothing takes longer than looking."""
    if not rows.isEmpty():
        change(table, rows)
