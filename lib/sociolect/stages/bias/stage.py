"""Hand each community's text to the models, and write what they find."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from threadpoolctl import threadpool_limits

from sociolect.core.job import Job
from sociolect.core.table import Table
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.bias.budget import Allowance, allot, words_to_train
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.tables import TABLES
from sociolect.stages.common.usable import usable_comments, user_lot, with_clean_text
from sociolect.text.word_classes import nltk_tagger
from sociolect.warehouse.machine import local_cores
from sociolect.warehouse.paths import remove

if TYPE_CHECKING:
    from sociolect.stages.bias.worker import Worker

_WORDS_PER_BUCKET = 500_000  # a worker holds one bucket of users at a time
_WORDS_PER_SECOND = 400_000  # on one core


def plan(workload: Workload, settings: BiasSettings) -> Estimate:
    sizes = {str(i): size * workload.words_per_comment for i, size in enumerate(workload.community_comments)}
    allowances = allot(sizes, settings)
    words, read = words_to_train(allowances, settings), sum(allowance.read for allowance in allowances)
    cores = local_cores() if settings.train_on == "driver" else min(workload.cores, max(len(sizes), 1))
    seconds = words / _WORDS_PER_SECOND + read / 400_000
    return Estimate(f"{words:,.0f} words to train on, over all models and epochs", 20 + seconds / cores)


def run(job: Job, settings: BiasSettings) -> None:
    from sociolect.stages.bias.worker import Worker

    lexicon = Lexicon(settings.lexicon)
    if settings.tagger == "nltk":
        nltk_tagger()  # if it is missing, say so before any work
    communities = list(job.communities or ())
    comments = usable_comments(job, communities)
    with job.step("gathering each community's text"):
        allowances = allot(dict.fromkeys(communities, 0) | _sizes(comments), settings)
        _text(job, comments, allowances).write.partitionBy("slot", "bucket").parquet(
            str(job.scratch / "text")
        )
    models = job.models
    relative = models.path[models.path.rindex("files/models/") :]
    worker = Worker(job.scratch, relative, allowances, settings, lexicon, job.seed)
    analysed = (_on_driver if settings.train_on == "driver" else _on_executors)(job, worker)
    with job.step("writing the findings"):
        job.write_together({t: _found(job, t).coalesce(1 + len(allowances) // 100) for t in TABLES})
        remove(models)
        for model in list(job.scratch.glob("models/*.kv")):  # one by one: a store has no folder to move
            models.mkdir(parents=True, exist_ok=True)
            models.fs.mv(model.path, (models / model.name).path)
    job.count("communities", analysed)
    if left_out := len(allowances) - analysed:
        job.note(f"No comparison could be made in {left_out} of the communities: bias_summaries says why.")
    if capped := sum(0 < allowance.trained < allowance.words for allowance in allowances):
        job.note(f"In {capped} of the communities, models trained on a sample (bias.max_words, total_words).")


def _found(job: Job, table: Table) -> DataFrame:
    return job.load(table.schema(*table.own_columns), [str(job.scratch / table.name)], "json")


def _sizes(comments: DataFrame) -> dict[str, int]:
    """About how many words each community has: one more than its comments' spaces."""
    spaces = F.octet_length("body") - F.octet_length(F.replace("body", F.lit(" ")))
    return {row[0]: row[1] for row in comments.groupBy("community").agg(F.sum(spaces + 1)).collect()}


def _text(job: Job, comments: DataFrame, allowances: list[Allowance]) -> DataFrame:
    """slot, bucket, user, thread, id and text of the comments to read. A user's are in one bucket."""
    shares = [
        (a.community, slot, a.read / a.words, math.ceil(a.read / _WORDS_PER_BUCKET))
        for slot, a in enumerate(allowances)
        if a.read
    ]
    shares_frame = job.spark.createDataFrame(shares, "community string, slot int, share double, buckets int")
    drawn = (
        comments.join(F.broadcast(shares_frame), "community")
        .where(F.xxhash64(F.lit(job.seed), "id") / 2.0**64 + 0.5 <= F.col("share"))
        .withColumn("user", user_lot(job.seed))
        .withColumn("thread", F.xxhash64(F.coalesce("link_id", "id")))
        .select("slot", F.pmod("user", "buckets").alias("bucket"), "user", "thread", "id", "body")
    )
    return with_clean_text(
        drawn.repartition("slot", "bucket"), drop_markup=job.settings["corpus.drop_markup"]
    )


def _on_driver(job: Job, worker: "Worker") -> int:
    """Every core trains. Two more communities than can train are made ready, so that none runs dry."""
    from sociolect.stages.bias.training import Trainer

    cores, total = local_cores(), max(words_to_train(worker.allowances, worker.settings), 1)
    models = 1 + worker.settings.resamples
    readers = ThreadPoolExecutor(2 + cores // models)
    try:
        with (
            threadpool_limits(1),
            Trainer(worker.settings, cores) as trainer,
            job.step("training models", lambda: min(trainer.words_done / total, 1)),
        ):
            futures = [readers.submit(worker.work, slot, trainer) for slot in range(len(worker.allowances))]
            return sum(future.result() for future in as_completed(futures))
    finally:
        readers.shutdown(cancel_futures=True)


def _on_executors(job: Job, worker: "Worker") -> int:
    """A task for each community, with as many threads as `spark.task.cpus` gives it."""

    def work(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from pyspark import TaskContext

        from sociolect.stages.bias.training import Trainer

        context = TaskContext.get()
        with threadpool_limits(1), Trainer(worker.settings, context.cpus() if context else 1) as trainer:
            for batch in batches:
                yield pa.record_batch(
                    {"analysed": [worker.work(s, trainer) for s in batch["id"].to_pylist()]}
                )

    slots = job.spark.range(len(worker.allowances), numPartitions=len(worker.allowances))
    with job.step("training models"):
        return sum(row.analysed for row in slots.mapInArrow(work, "analysed boolean").collect())
