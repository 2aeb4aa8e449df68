"""sense_counts and sense_scores, from the shares that the examination found."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.senses import scoring

_PAIR = ["community", "word"]


def counts(shares: DataFrame, pairs: DataFrame) -> DataFrame:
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


def scores(counts: DataFrame, pairs: DataFrame, senses: DataFrame) -> DataFrame:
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
