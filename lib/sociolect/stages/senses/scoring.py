"""Users and NPMI of each sense in each community, with the error that a budget adds."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.common.background import community_sizes
from sociolect.stages.common.scores import npmi
from sociolect.stages.senses.tables import ANY_SENSE, SUMS, UNKNOWN, UNKNOWN_DESCRIPTION

PRIOR_USERS = 2  # the weight of "as everywhere else", which keeps one odd use from making a finding


def estimate(parts: DataFrame, pairs: DataFrame) -> DataFrame:
    """A row for each community, word and sense that was seen, from the parts' counts and the word counts."""
    counts = parts.groupBy("community", "word", "sense").agg(
        *(F.sum(name).alias(name) for name in SUMS), F.max(F.struct("merit", "id", "place")).alias("best")
    )
    everywhere = {f"all_{name}": F.sum(name).over(Window.partitionBy("word", "sense")) for name in SUMS}
    counts = counts.withColumns(everywhere)
    is_word = F.col("sense") == ANY_SENSE
    of_word = {
        f"word_{name}": F.max(F.when(is_word, F.col(name))).over(Window.partitionBy("word", "community"))
        for name in (*SUMS, *everywhere)
    }
    word_users = pairs.select("community", "word", F.col("users").alias("word_users"), "overall", "scored")
    rows = counts.withColumns(of_word).where(~is_word).join(word_users, ["community", "word"])

    prior = F.col("all_weight") / F.col("word_all_weight")
    names = ("seen", "doubt", "weight", "word_seen", "word_weight", "word_square")
    totals = ("all_seen", "all_doubt", "all_weight", "word_all_seen", "word_all_weight", "word_all_square")
    word_elsewhere = F.col("overall") - F.col("word_users")
    users, variance = _users(F.col("word_users"), prior, *map(F.col, names))
    elsewhere, variance_elsewhere = _users(
        word_elsewhere,
        prior,
        *(F.col(total) - F.col(name) for name, total in zip(names, totals, strict=True)),
    )
    rows = rows.withColumns(
        {
            "users": users,
            "variance": variance,
            "elsewhere": elsewhere,
            "variance_elsewhere": variance_elsewhere,
        }
    ).join(F.broadcast(_totals(parts, pairs)), "community")
    sampled = {
        "sampled_users": F.col("word_seen"),
        "sampled_elsewhere": F.col("word_all_seen") - F.col("word_seen"),
    }
    return with_scores(rows).select(
        *(
            "community",
            "word",
            "sense",
            "users",
            "users_se",
            "npmi",
            "npmi_se",
            "share",
            "share_elsewhere",
            "scored",
        ),
        *(count.cast("long").alias(name) for name, count in sampled.items()),
        "best.id",
        "best.place",
    )


def with_scores(rows: DataFrame) -> DataFrame:
    """From a sense's `users` and those `elsewhere`, their variances, and the totals."""
    here, overall = F.col("users"), F.col("users") + F.col("elsewhere")
    has_background = (F.col("total") > F.col("in_community")) & (F.col("in_community") > 0)
    score = F.when(has_background, npmi(here, F.col("in_community"), overall, F.col("total")))
    # The delta method, with the totals taken as exact.
    by_here, by_elsewhere = (1 + score) / here - 1 / overall, 1 / overall
    error = F.sqrt(by_here**2 * F.col("variance") + by_elsewhere**2 * F.col("variance_elsewhere"))
    return rows.withColumns(
        {
            "users_se": F.sqrt("variance"),
            "npmi": score,
            "npmi_se": F.when(has_background, F.try_divide(error, -F.log(here / F.col("total")))),
            "share": here / F.col("word_users"),
            "share_elsewhere": F.try_divide("elsewhere", F.col("overall") - F.col("word_users")),
        }
    )


def described(scores: DataFrame, senses: DataFrame) -> DataFrame:
    descriptions = senses.select("inventory", "word", "sense", "description")
    description = F.when(F.col("sense") == UNKNOWN, UNKNOWN_DESCRIPTION).otherwise(F.col("description"))
    return scores.join(descriptions, ["inventory", "word", "sense"], "left").withColumn(
        "description", description
    )


def commonest(estimates: DataFrame) -> DataFrame:
    """A word's score in a community is that of its commonest sense there (Lucy & Bamman 2021)."""
    order = Window.partitionBy("community", "word").orderBy(F.desc("users"), F.col("sense") == 0, "sense")
    scored = estimates.where(F.col("npmi").isNotNull())
    # In a small sample, the commonest sense may well be one that was not seen.
    unseen = 1 - F.sum(F.round("share", 6).cast("decimal(7,6)")).over(Window.partitionBy("community", "word"))
    is_commonest = (F.row_number().over(order) == 1) & (F.col("share") > unseen)
    return scored.withColumn("is_commonest", is_commonest).where("is_commonest")


def _users(
    word_users: Column,
    prior: Column,
    seen: Column,
    doubt: Column,
    weight: Column,
    word_seen: Column,
    word_weight: Column,
    word_square: Column,
) -> tuple[Column, Column]:
    """A sense's users and their variance: those seen, and a share of the word's users who were not.

    The share is the weighted one, drawn towards `prior`. The variance is the beta-binomial's, with Kish's
    effective sample size. With every sentence seen, the count is exact and the variance 0.
    """
    unseen = word_users - word_seen
    effective = F.coalesce(F.try_divide(word_weight * word_weight, word_square), F.lit(0.0))
    hits = F.coalesce(F.try_divide(weight * word_weight, word_square), F.lit(0.0))
    evidence = effective + PRIOR_USERS
    share = F.least((hits + PRIOR_USERS * prior) / evidence, F.lit(1.0))
    # Half a user either way, so that a sample that agrees with itself does not pass for certainty.
    hedged = (share * evidence + 0.5) / (evidence + 1)
    variance = doubt + unseen * hedged * (1 - hedged) * (evidence + unseen) / (evidence + 1)
    return F.least(seen, word_seen) + unseen * share, variance


def _totals(parts: DataFrame, pairs: DataFrame) -> DataFrame:
    """N(s) and N over all senses. A word that was not matched counts as one sense."""
    further_senses = F.when(F.col("sense") == ANY_SENSE, -F.col("weight")).otherwise(F.col("weight"))
    words = pairs.where("eligible").select("community", F.col("users").cast("double"))
    return community_sizes(parts.select("community", further_senses.alias("users")).unionByName(words))
