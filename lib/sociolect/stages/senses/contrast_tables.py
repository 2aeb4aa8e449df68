"""Writing what the examination decided: the inventory, own senses, and counts and scores of senses."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.common.background import community_sizes
from sociolect.stages.senses import scoring
from sociolect.stages.senses.inventory import Version
from sociolect.stages.senses.own_senses import ranked
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_MODELS, SENSE_SCORES, SENSES
from sociolect.stages.senses.vocabulary import word_users
from sociolect.text.terms import as_terms

_PAIR = ["community", "word"]


def count_pairs(job: Job, examined: list[str], settings: SenseSettings) -> DataFrame:
    """The users of the words that are scored or examined, with their communities' totals."""
    marks = job.spark.createDataFrame(
        pd.DataFrame({"word": examined, "is_lead": True}), "word string, is_lead boolean"
    )
    pairs = word_users(job, settings).join(F.broadcast(marks), "word", "left")
    pairs = job.materialise(pairs.where(F.col("eligible") | F.col("is_lead")).drop("is_lead"))
    # Every user has one sense of a word here, so the senses' totals are the words'.
    users = F.when(F.col("eligible"), F.col("users")).otherwise(0).alias("users")
    return pairs.join(
        F.broadcast(job.materialise(community_sizes(pairs.select("community", users)))), "community"
    )


def write_tables(
    job: Job, decided: DataFrame, pairs: DataFrame, version: Version, all_weight: float, fdr: float
) -> None:
    """A word has senses only if it is watched, or if one of them is significant somewhere."""
    leads = job.materialise(ranked(decided.select("inventory", "word", F.inline("leads")), all_weight, fdr))
    found = leads.where("significant").select("word", F.lit(True).alias("is_found")).distinct()
    has_senses = F.col("is_found").isNotNull() | F.col("word").isin(as_terms(job.settings["watch"]))
    decided, leads = (rows.join(F.broadcast(found), "word", "left") for rows in (decided, leads))
    sizes = F.sum("pieces"), F.count_if(has_senses), F.sum(F.when(has_senses, F.size("described")))
    for name, count in zip(("pieces", "words", "new_senses"), decided.agg(*sizes).collect()[0], strict=True):
        job.count(name, count or 0)

    decided = decided.where(has_senses)
    with ThreadPoolExecutor(1) as pool:  # these small jobs mostly wait
        adding = pool.submit(_add_senses, job, decided, version) if job.run.counts["new_senses"] else None
        counts = job.materialise(_counts(decided.select("inventory", "word", F.inline("shares")), pairs))
        if adding:
            adding.result()
    own = leads.join(pairs.select(*_PAIR, "users"), _PAIR).withColumns(
        {"users": F.col("users") * F.col("share"), "sense": F.when(has_senses, F.col("sense"))}
    )
    job.write_together(
        {
            SENSE_COUNTS: counts.sortWithinPartitions("word"),
            SENSE_SCORES: _scores(counts, pairs, job.read(SENSES)).withColumn(
                "inventory", F.lit(version.number)
            ),
            OWN_SENSES: own,
        }
    )


def _add_senses(job: Job, decided: DataFrame, version: Version) -> None:
    """Descriptions first: should the run die between the two, their numbers are merely never used."""
    decided = decided.where(F.size("described") > 0)
    recipe = F.lit(version.recipe.to_json()).alias("recipe")
    job.append(SENSES, decided.select("inventory", "word", F.inline("described"), recipe).coalesce(job.cores))
    models = decided.withColumns({"prototype_senses": F.col("senses"), "floor": F.lit(-1.0)})
    if version.senses.empty:  # a merge takes twice as long
        return job.append(SENSE_MODELS, models.coalesce(job.cores))
    earlier = job.read(SENSE_MODELS).select("inventory", "word", F.col("source_ids").alias("earlier_ids"))
    sources = F.array_union(F.coalesce("earlier_ids", "source_ids"), "source_ids")
    models = models.join(earlier, ["inventory", "word"], "left").withColumn("source_ids", sources)
    job.upsert(SENSE_MODELS, job.materialise(models))


def _counts(shares: DataFrame, pairs: DataFrame) -> DataFrame:
    """Every community that uses a word with senses. One that was not examined takes the others' shares."""
    examined = shares.where(F.col("community").isNotNull())
    pooled = shares.where(F.col("community").isNull()).drop("community")
    others = pairs.join(examined, _PAIR, "left_anti").join(pooled, "word")
    share, sampled, word_users = F.col("share"), F.col("sampled_users"), F.col("users")
    # Half a user either way, so that a sample that agrees with itself does not pass for certainty.
    hedged = (share * sampled + 0.5) / (sampled + 1)
    unseen = F.when(F.col("is_examined"), F.greatest(word_users - sampled, F.lit(0))).otherwise(word_users)
    rows = (
        pairs.join(examined, _PAIR)
        .withColumn("is_examined", F.lit(True))
        .unionByName(others.withColumn("is_examined", F.lit(False)))
        .withColumns(
            {
                "word_users": word_users,
                "users": share * word_users,
                "variance": hedged * (1 - hedged) * word_users * unseen / sampled,
                "sampled_users": F.when(F.col("is_examined"), sampled).otherwise(0),
            }
        )
    )

    def of_others(value: Column) -> Column:
        exact = F.round(value, 6).cast("decimal(24,6)")  # a sum of doubles would depend on its order
        return (F.sum(exact).over(Window.partitionBy("word", "sense")) - exact).cast("double")

    # The pooled shares err together, so errors are added and not their squares.
    elsewhere = {
        "elsewhere": of_others(F.col("users")),
        "variance_elsewhere": of_others(F.sqrt("variance")) ** 2,
    }
    return scoring.with_scores(rows.withColumns(elsewhere))


def _scores(counts: DataFrame, pairs: DataFrame, senses: DataFrame) -> DataFrame:
    """A row for every scored pair. A word that has no senses is taken to have one."""
    plain = {
        "word_users": F.col("users"),
        "elsewhere": F.col("overall") - F.col("users"),
        "variance": F.lit(0.0),
        "variance_elsewhere": F.lit(0.0),
        "sampled_users": F.lit(0),
    }
    single = pairs.where("scored").join(F.broadcast(counts.select("word").distinct()), "word", "left_anti")
    single = scoring.with_scores(single.withColumns(plain)).where(F.col("npmi").isNotNull())
    return (
        scoring.described(scoring.commonest(counts.where("scored")), senses)
        .unionByName(single, allowMissingColumns=True)
        .withColumn("partial", F.lit(True))
    )
