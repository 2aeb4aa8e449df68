"""Train the study's word vectors if it has none, and sum them around each word in each community."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.common.by_community import comments_by_community, stored_vectors
from sociolect.stages.common.context_vectors import WordVectors
from sociolect.stages.contexts.settings import ContextSettings
from sociolect.stages.contexts.sums import add_up, sum_contexts
from sociolect.stages.contexts.tables import CONTEXT_MODELS, CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.contexts.training import comments_each, train
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.terms import as_terms, is_content_word, places
from sociolect.warehouse.batches import each_group, whole_groups

_FEWEST_USERS, _MOST_WORDS = 10, 50_000  # of the words whose contexts are summed, over all communities
_LONGEST_TRAINED = 2000  # characters of a comment
_BYTES_AT_ONCE = 8 << 20


def plan(workload: Workload, settings: ContextSettings) -> Estimate:
    words = (
        sum(min(size, settings.comments) for size in workload.community_samples) * workload.words_per_comment
    )
    trained = min(workload.sampled, settings.training_comments) * workload.words_per_comment
    return Estimate(f"{words:,.0f} words to sum", 10 + max(4, trained / 8e5) + words / 1.5e6 / workload.cores)


def run(job: Job, settings: ContextSettings) -> None:
    # Months share their vectors, so that their sums can be compared.
    recipe = [job.stage.version, job.seed, settings.training_comments, job.period.is_month or str(job.period)]
    model = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:12]
    job.rely_on(CONTEXT_MODELS, model=model)
    with job.step("learning word vectors"), ThreadPoolExecutor(1) as pool:
        choosing = pool.submit(_terms, job)  # training takes one core
        vectors = (job.period.is_month and stored_vectors(job, model)) or _train(job, model, settings)
        terms = choosing.result()
    job.count("words", len(terms))
    with job.step("summing the contexts of words"):
        sums = _sums(job, comments_by_community(job, settings.comments), terms, vectors)
        job.write(CONTEXT_SUMS, sums.withColumn("model", F.lit(model)))
    with job.step("adding them up"):
        job.write(CONTEXT_TOTALS, _totals(job, job.read(CONTEXT_SUMS)).withColumn("model", F.lit(model)))


def _terms(job: Job) -> pa.Array:
    common: pd.DataFrame = (
        job.read(WORD_COUNTS)
        .groupBy("word")
        .agg(F.sum("users").alias("users"))
        .where(F.col("users") >= _FEWEST_USERS)
        .orderBy(F.desc("users"), "word")
        .limit(_MOST_WORDS)
        .toPandas()
    )
    terms = {*filter(is_content_word, common.word), *as_terms(job.settings["watch"])}
    return pa.array(sorted(terms), pa.string())


def _train(job: Job, model: str, settings: ContextSettings) -> WordVectors:
    sizes = job.read_rows(COMMUNITIES, ["sampled"]).sampled.to_numpy(int)
    comments: pd.DataFrame = (
        job.read(SAMPLE)
        .where(F.col("position") <= comments_each(sizes, settings.training_comments))
        .select("id", F.xxhash64("id").alias("lot"), F.substring("text", 1, _LONGEST_TRAINED).alias("text"))
        .toPandas()
    )
    comments = comments.sort_values(["lot", "id"])  # or the last epoch would end on the large communities
    vectors = train(pa.array(comments.text, pa.string()), job.seed)
    row = {
        "trained_on": str(job.period),
        "words": vectors.words,
        "vectors": vectors.vectors.tobytes(),
        "source_ids": sorted(comments.id),
    }
    job.write_rows(CONTEXT_MODELS, [row], model=model)
    job.count("new_model", 1)
    job.count("training_comments", len(comments))
    return vectors


def _sums(job: Job, comments: DataFrame, terms: pa.Array, vectors: WordVectors) -> DataFrame:
    shared = job.share(
        (terms, places(terms, pa.array(as_terms(job.settings["watch"]), pa.string())) >= 0, vectors)
    )

    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for community in each_group(batches, ["community"]):
            sums = sum_contexts(community, *shared.value)
            yield sums.append_column("community", pa.repeat(community["community"][0], len(sums)))

    return comments.mapInArrow(add, CONTEXT_SUMS.schema("word", "users", "summed", "mean", "community"))


def _totals(job: Job, sums: DataFrame) -> DataFrame:
    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return map(add_up, whole_groups(batches, ["word"], _BYTES_AT_ONCE))

    by_word = sums.select("word", "users", "summed", "mean").repartition(job.cores, "word")
    return by_word.sortWithinPartitions("word").mapInArrow(
        add, CONTEXT_TOTALS.schema("word", "users", "summed", "total")
    )
