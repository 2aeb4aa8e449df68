"""Which comments are people's own talk, and their cleaned text."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.corpus.tables import BOILERPLATE
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.text.cleaning import clean


def comments_with_text(job: Job, communities: list[str]) -> DataFrame:
    return job.read(COMMENTS).where(F.col("community").isin(communities) & (F.col("body_state") == "text"))


def usable_comments(job: Job, communities: list[str]) -> DataFrame:
    """The communities' comments that have text and are no boilerplate, with the columns of `comments`."""
    return comments_with_text(job, communities).join(job.read(BOILERPLATE), "id", "left_anti")


def user_lot(seed: int) -> Column:
    """A random number for each user of a community. A comment without an author is its own user.

    It follows the user's lowest comment id. Pseudonyms change with the key, which cannot be published.
    """
    first_id = F.min("id").over(Window.partitionBy(F.coalesce("author_id", "id"), "community"))
    return F.xxhash64(first_id, F.lit(seed))


def with_clean_text(comments: DataFrame, *, drop_markup: bool) -> DataFrame:
    """Replace the column `body` by `text`. Select the columns you need first: all pass through Python."""
    renamed = comments.withColumnRenamed("body", "text")
    index = renamed.columns.index("text")

    def cleaned(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield batch.set_column(index, "text", clean(batch["text"], drop_markup=drop_markup))

    return renamed.mapInArrow(cleaned, renamed.schema)
