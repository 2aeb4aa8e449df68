"""Counting each word's users through Spark."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.stages.common.counting import count_community
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.warehouse.batches import each_group, whole_groups

_TEXT_AT_ONCE = 4 << 20  # bytes: enough to share the work on distinct words, and little memory


def word_counts(sample: DataFrame, *, with_textrank: bool = False) -> DataFrame:
    """The columns of `word_counts`, and textrank.

    One task takes a whole community, which the sample's size bounds. Spreading it over tasks would repeat
    most of its vocabulary in each, and adding those up takes longer than counting.
    """

    def count(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        blocks = (
            block
            for users in whole_groups(batches, ["community", "user"], _TEXT_AT_ONCE)
            for block in each_group(users.combine_chunks().to_batches(), ["community"])
        )
        for community, its_blocks in groupby(blocks, lambda block: block["community"][0]):
            words = count_community(its_blocks, with_textrank=with_textrank)
            yield from words.append_column("community", pa.repeat(community, len(words))).to_batches()

    counted = WORD_COUNTS.schema("word", "users", "occurrences", "rank", "top_share")
    return (
        sample.select("community", F.coalesce("author_id", "id").alias("user"), "position", "text")
        .repartition("community")
        .sortWithinPartitions("community", "user")
        .mapInArrow(count, f"{counted}, {WORD_SCORES.schema('textrank', 'community')}")
    )
