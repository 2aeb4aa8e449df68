"""Handing a worker each community's sample whole, and the study's word vectors."""

import re

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.common.context_vectors import WordVectors
from sociolect.stages.contexts.tables import CONTEXT_MODELS
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.text.terms import as_terms


def comments_by_community(job: Job, most: int) -> DataFrame:
    """The first so many of each, and any later one that may hold a watched term, as `find_uses` takes them.

    An unknown author or thread is a new one.
    """
    is_read, comments = F.col("position") <= most, job.read(SAMPLE)
    longest = sorted({re.escape(max(term.split(), key=len)) for term in as_terms(job.settings["watch"])})
    comments = comments.where(is_read | F.lower("text").rlike("|".join(longest)) if longest else is_read)
    tasks = min(len(job.communities or "."), 4 * job.cores)
    return (
        comments.select(
            "community",
            "position",
            "id",
            F.xxhash64(F.coalesce("author_id", "id")).alias("user"),
            F.xxhash64(F.coalesce("link_id", "id")).alias("thread"),
            F.coalesce(F.floor(F.unix_seconds("created_at") / 86_400), F.lit(0)).alias("day"),
            is_read.alias("is_read"),
            "text",
        )
        .repartition(tasks, "community")
        .sortWithinPartitions("community", "position")
    )


def stored_vectors(job: Job, model: str) -> WordVectors | None:
    rows = job.read_rows(CONTEXT_MODELS, ["words", "vectors"], model=model)
    return WordVectors.stored(rows.words.iloc[0], rows.vectors.iloc[0]) if len(rows) else None
