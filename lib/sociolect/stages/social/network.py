"""Members, their loyalty and their replies, from all of the period's comments."""

from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.social.closeness import UNIT, distance_sums
from sociolect.warehouse.batches import each_group

_EDGE_VISITS_PER_TASK = 10_000_000  # a second or two
# Spark sorts for a join by the first key's first 8 bytes, and compares whole rows only where those tie.
MEMBER = ["author_id", "community"]


def members(
    comments: DataFrame, activity: DataFrame, core_share: float, min_top_level: int, seed: int
) -> DataFrame:
    """community, author_id, member (a random number), comments, is_core and loyal (null for rare posters).

    Ties and numbers follow a user's lowest comment id, since the pseudonyms change with the warehouse's key.
    Loyalty is that of Hamilton et al. (2017).
    """
    counted = (
        comments.where(F.col("author_id").isNotNull())
        .repartition(*MEMBER)  # min of a string is aggregated by sorting, which is better done once
        .groupBy(MEMBER)
        .agg(F.count("*").alias("comments"), F.min("id").alias("first"))
    )
    here = activity.repartition("author_id").groupBy(MEMBER).agg(F.sum("top_level_comments").alias("here"))
    anywhere = F.sum("here").over(Window.partitionBy("author_id"))
    loyalty = here.select(
        *MEMBER,
        F.when(anywhere >= min_top_level, 2 * F.col("here") >= anywhere).alias("loyal"),
    )
    community = Window.partitionBy("community")
    rank = F.row_number().over(community.orderBy(F.desc("comments"), "first"))
    return counted.join(loyalty, MEMBER, "left").select(
        "community",
        "author_id",
        F.xxhash64(F.lit(seed), "first").alias("member"),
        "comments",
        (rank / F.count("*").over(community) <= core_share).alias("is_core"),
        "loyal",
    )


def reply_edges(comments: DataFrame, members: DataFrame) -> DataFrame:
    """community, one, other, replies and in_core, once for each pair in which one answered the other."""
    posts = comments.select("community", "author_id", "id", "parent_id").join(members, MEMBER)
    # A post, where posts were ingested, has its t3_ id. Answering it is no reply to a comment.
    parents = posts.select(
        "community",
        F.concat(F.lit("t1_"), "id").alias("parent_id"),
        F.col("member").alias("parent"),
        F.col("is_core").alias("parent_is_core"),
    )
    return (
        posts.where(F.col("parent_id").startswith("t1_"))
        .withColumn("hash", F.xxhash64("parent_id"))
        .join(parents.withColumn("hash", F.xxhash64("parent_id")), ["hash", "parent_id", "community"])
        .where(F.col("member") != F.col("parent"))
        .groupBy(
            "community",
            F.least("member", "parent").alias("one"),
            F.greatest("member", "parent").alias("other"),
            (F.col("is_core") & F.col("parent_is_core")).alias("in_core"),
        )
        .agg(F.count("*").alias("replies"))
    )


def attributes(members: DataFrame, edges: DataFrame) -> pd.DataFrame:
    """By community with known authors: size, activity, loyalty, density, and its number of edges."""
    people = members.groupBy("community").agg(
        F.count("*").alias("size"),
        F.avg("comments").alias("activity"),
        F.avg(F.col("loyal").cast("int")).alias("loyalty"),
        F.count_if("is_core").alias("core"),
    )
    links = edges.groupBy("community").agg(
        F.count("*").alias("edges"), F.count_if("in_core").alias("core_edges")
    )
    density = F.try_divide(2 * F.col("core_edges"), F.col("core") * (F.col("core") - 1))
    found = people.join(links, "community", "left").withColumn("density", density).drop("core", "core_edges")
    rows: pd.DataFrame = found.toPandas()
    return rows.set_index("community").astype(float)


def closeness(edges: DataFrame, edge_counts: pd.Series, samples: int, cores: int) -> DataFrame:
    """community, member and closeness. Several tasks take a large graph whole, each a part of its sample."""
    parts = (
        (edge_counts * samples // _EDGE_VISITS_PER_TASK + 1).clip(upper=min(samples, 2 * cores)).astype(int)
    )
    firsts = parts.cumsum() - parts
    tasks = [
        (str(name), part, int(count), int(firsts[name]) + part)
        for name, count in parts.items()
        for part in range(count)
    ]

    def measure(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for graph in each_group(batches, ["task"]):
            one, other, replies = (graph[name].to_numpy() for name in ("one", "other", "replies"))
            users, sums, counts = distance_sums(
                one, other, replies, samples, graph["part"][0].as_py(), graph["parts"][0].as_py()
            )
            community = pa.repeat(graph["community"][0], len(users))
            yield pa.record_batch({"community": community, "member": users, "sum": sums, "count": counts})

    shares = edges.sparkSession.createDataFrame(tasks, "community string, part int, parts int, task int")
    return (
        edges.join(F.broadcast(shares), "community")
        .repartition(max(4 * cores, int((edge_counts * parts).sum()) // 2_000_000), "task")
        .sortWithinPartitions("task")
        .mapInArrow(measure, "community string, member long, sum long, count long")
        .groupBy("community", "member")
        .agg(F.try_divide(F.sum("count") * UNIT, F.sum("sum")).alias("closeness"))
    )
