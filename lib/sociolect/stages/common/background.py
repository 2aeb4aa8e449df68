"""What a community's counts are compared with."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.table import Table


def with_background(job: Job, table: Table) -> DataFrame:
    """This study's rows, and those of further communities in the study that words.background names."""
    if not job.settings["words.background"]:
        return job.read(table)
    others = job.read_background(table).where(~F.col("community").isin(job.communities))
    return job.read(table).unionByName(others)


def with_totals(counts: DataFrame, background: DataFrame, *item: str) -> DataFrame:
    """Add what the scores need: `in_community`, `total`, and the item's `overall` and communities `using`."""
    items = background.groupBy(*item).agg(F.sum("users").alias("overall"), F.count("*").alias("using"))
    return counts.join(items, list(item)).join(F.broadcast(community_sizes(background)), "community")


def community_sizes(counts: DataFrame) -> DataFrame:
    """community, with N(s) as `in_community` and N as `total`."""
    sizes = counts.groupBy("community").agg(F.sum("users").alias("in_community"))
    return sizes.withColumn("total", F.sum("in_community").over(Window.partitionBy(F.lit(0))))
