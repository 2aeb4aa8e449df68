"""Count each word's users, and score each community's frequent words against the rest."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.corpus.tables import SAMPLE
from sociolect.job import Job
from sociolect.warehouse.batches import each_group, whole_groups
from sociolect.words import scores
from sociolect.words.background import with_background, with_totals
from sociolect.words.counting import count_community
from sociolect.words.settings import WordSettings
from sociolect.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.workload import Estimate, Workload

_TEXT_AT_ONCE = 4 << 20  # bytes: enough to share the work on distinct words, and little memory


def plan(workload: Workload, settings: WordSettings) -> Estimate:
    words = workload.sampled * workload.words_per_comment
    return Estimate(
        f"{words:,.0f} words to count", 15 + words * (1 + settings.textrank) / 4e6 / workload.cores
    )


def run(job: Job, settings: WordSettings) -> None:
    with job.step("counting each word's users"):
        counts = job.materialise(word_counts(job.read(SAMPLE), with_textrank=settings.textrank))
        job.write(WORD_COUNTS, counts.sortWithinPartitions("word"))  # a look-up then skips most of it
    background = with_background(job, WORD_COUNTS)
    communities = background.where(F.col("rank") == 1).count()
    job.count("communities", communities)
    if communities < 2:
        job.note(
            "No word scores: one community has no background. Add more, or set words.background to a study."
        )
        job.write_rows(WORD_SCORES, [])
        return
    with job.step("scoring words"):
        frequent = counts.where(F.col("top_share") <= settings.scored_share)
        job.write(WORD_SCORES, _scored(with_totals(frequent, background, "word"), communities))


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


def _scored(words: DataFrame, communities: int) -> DataFrame:
    frequencies = [F.col(name) for name in scores.FREQUENCIES]
    return words.withColumns(
        {
            "pmi": scores.pmi(*frequencies),
            "npmi": scores.npmi(*frequencies),
            "tfidf": scores.tfidf(F.col("users"), F.col("using"), F.lit(communities)),
            "jsd": scores.jsd(*frequencies),
            "log_odds_z": scores.log_odds_z(*frequencies),
        }
    )
