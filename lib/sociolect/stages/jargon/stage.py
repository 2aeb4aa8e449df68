"""Gather candidates, count them in every community, and rank each community's own."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from upath import UPath

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.common import scores
from sociolect.stages.common.background import with_background, with_totals
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.jargon import survey
from sociolect.stages.jargon.blocks import each_community
from sociolect.stages.jargon.glossary import SENSE_COLUMNS, write_glossary
from sociolect.stages.jargon.phrases import find_phrases
from sociolect.stages.jargon.settings import JargonSettings
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import OWN_SENSES
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.tagger import tag_lexicon
from sociolect.text.terms import FUNCTION_WORDS
from sociolect.warehouse.batches import each_group

_COMMENTS_PER_TASK = 200_000
_WORDS, _PHRASES, _SENSES = 1500, 1000, 500  # candidates of each community
_TERM = ["community", "term"]


def plan(workload: Workload, settings: JargonSettings) -> Estimate:
    words = workload.sampled * workload.words_per_comment
    seconds = (words / 5e5 + 0.2 * len(workload.community_samples)) / workload.cores
    return Estimate(f"{words:,.0f} words to search for terms", 10 + seconds)


def run(job: Job, settings: JargonSettings) -> None:
    communities = job.read_rows(COMMUNITIES, ["community", "sampled"])
    if len(communities) < 2 and not job.settings["words.background"]:
        job.note("No jargon: one community has no background. Add more, or set words.background to a study.")
        job.write_rows(JARGON, [])
        return
    if not job.has(OWN_SENSES):
        job.note("The glossaries have words and phrases only: the senses stage has no results.")
    tasks = max(2 * job.cores, int(communities.sampled.sum()) // _COMMENTS_PER_TASK)
    names, sample, counts = list(communities.community), job.read(SAMPLE), job.read(WORD_COUNTS)
    folder = job.scratch / "candidates"

    with job.step("finding phrases"):
        background = with_background(job, WORD_COUNTS)
        found = _words(counts, background, settings).unionByName(
            _phrases(_by_community(sample, tasks)), allowMissingColumns=True
        )
        candidates = job.materialise(found.join(_senses(job), _TERM, "full"), folder)
    with job.step("counting terms in every community"):
        comments = _by_community(with_background(job, SAMPLE), tasks)
        surveyed = job.materialise(_survey(comments, folder))
    with job.step("ranking terms"):
        is_total = F.col("community").isNull()
        overall = surveyed.where(is_total).groupBy("term").agg(F.sum("users").alias("overall"))
        rows = surveyed.where(~is_total).join(overall, "term").join(candidates, _TERM, "left")
        job.write(JARGON, _glossaries(rows, tasks, settings))
    written = job.read_rows(JARGON, ["community"]).community
    job.count("entries", len(written))
    if without := sorted(set(names) - set(written)):
        job.note(f"No term stands out from the other communities in {', '.join(without)}.")


def _by_community(sample: DataFrame, tasks: int) -> DataFrame:
    day = F.floor(F.unix_seconds("created_at") / 86_400)  # in UTC, whatever the session's zone
    comments = sample.select(
        "community",
        "position",
        "id",
        F.xxhash64(F.coalesce("author_id", "id")).alias("user"),
        F.when(F.col("link_id").isNotNull(), F.xxhash64("link_id")).otherwise(0).alias("thread"),
        F.coalesce(day, F.lit(0)).alias("day"),
        "text",
    )
    return comments.repartition(2 * tasks, "community").sortWithinPartitions("community", "position")


def _best(rows: DataFrame, merit: Column, count: int) -> DataFrame:
    rank = F.row_number().over(Window.partitionBy("community").orderBy(merit.desc(), "term"))
    return rows.withColumn("rank", rank).where(F.col("rank") <= count).drop("rank")


def _is_word() -> Column:
    return F.col("word").rlike(r"^[\p{L}\p{N}]{2,40}$") & ~F.col("word").isin(
        *PLACEHOLDERS, *sorted(FUNCTION_WORDS)
    )


def _words(counts: DataFrame, background: DataFrame, settings: JargonSettings) -> DataFrame:
    """From all words, since a small community's jargon lies beyond the frequent ones that are scored."""
    words = counts.where((F.col("users") >= settings.min_support) & _is_word())
    words = with_totals(words, background, "word").withColumnRenamed("word", "term")
    npmi = scores.npmi(*map(F.col, scores.FREQUENCIES))
    return _best(words.where(npmi > 0), npmi, _WORDS).select(*_TERM)


def _phrases(comments: DataFrame) -> DataFrame:
    def find(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for community, blocks in each_community(batches):
            if len(found := find_phrases(blocks)):
                yield pa.record_batch(found.assign(community=community).to_dict("list"))

    phrases = comments.mapInArrow(find, "term string, comments long, cohesion double, community string")
    return _best(phrases, F.col("cohesion") ** 2 * F.log("comments"), _PHRASES).drop("comments")


def _senses(job: Job) -> DataFrame:
    own = job.read(OWN_SENSES) if job.has(OWN_SENSES) else job.spark.createDataFrame([], OWN_SENSES.schema())
    sampled, example = F.col("sampled_elsewhere"), F.try_element_at("examples", F.lit(1))
    facts = {
        "term": F.col("word"),
        # None of a few users elsewhere does not show that nobody there has the sense.
        "share_elsewhere": (F.col("share_elsewhere") * sampled + 0.5) / (sampled + 1),
        "example": example["text"],
        "example_id": example["id"],
    }
    senses = own.where(F.col("significant") & _is_word()).withColumns(facts)
    return _best(senses, F.col("score"), _SENSES).select(*_TERM, *SENSE_COLUMNS)


@lru_cache(maxsize=1)
def _load_survey(folder: UPath) -> survey.Survey:
    return survey.Survey(pq.read_table(folder.path, columns=_TERM, filesystem=folder.fs))


def _survey(comments: DataFrame, candidates: UPath) -> DataFrame:
    def count(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return _load_survey(candidates).run(each_community(batches))

    return comments.mapInArrow(count, from_arrow_schema(survey.SCHEMA))


def _glossaries(rows: DataFrame, tasks: int, settings: JargonSettings) -> DataFrame:
    dictionary = "\n".join(word for word in tag_lexicon() if word.islower())  # one string is quick to ship
    columns = JARGON.own_columns
    schema = rows.sparkSession.createDataFrame([], JARGON.schema(*columns)).schema
    arrow_schema = to_arrow_schema(schema)

    def rank(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        words = frozenset(dictionary.split("\n"))
        for surveyed in each_group(batches, ["community"]):
            if len(entries := write_glossary(surveyed, words, settings)):
                arrays = [
                    pa.array(entries.get(f.name, [None] * len(entries)), f.type, from_pandas=True)
                    for f in arrow_schema
                ]
                yield pa.record_batch(arrays, schema=arrow_schema)

    return rows.repartition(tasks, "community").sortWithinPartitions("community").mapInArrow(rank, schema)
