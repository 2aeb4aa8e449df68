"""Handing a worker each community's sample whole, and the study's word vectors."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.common.context_vectors import WordVectors
from sociolect.stages.contexts.tables import CONTEXT_MODELS
from sociolect.stages.corpus.tables import SAMPLE


def comments_by_community(job: Job, most: int) -> DataFrame:
    """The first so many of each, as `find_uses` takes them. An unknown author or thread is a new one."""
    comments = job.read(SAMPLE).where(F.col("position") <= most)
    tasks = min(len(job.communities or "."), 4 * job.cores)
    return (
        comments.select(
            "community",
            "position",
            "id",
            F.xxhash64(F.coalesce("author_id", "id")).alias("user"),
            F.xxhash64(F.coalesce("link_id", "id")).alias("thread"),
            F.coalesce(F.floor(F.unix_seconds("created_at") / 86_400), F.lit(0)).alias("day"),
            "text",
        )
        .repartition(tasks, "community")
        .sortWithinPartitions("community", "position")
    )


def stored_vectors(job: Job, model: str) -> WordVectors | None:
    rows = job.read_rows(CONTEXT_MODELS, ["words", "vectors"], model=model)
    return WordVectors.stored(rows.words.iloc[0], rows.vectors.iloc[0]) if len(rows) else None
