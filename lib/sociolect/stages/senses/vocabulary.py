"""Which words get senses, and where a community's own sense is likeliest."""

from dataclasses import dataclass
from math import ceil

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from upath import UPath

from sociolect.core.job import Job
from sociolect.stages.common.scores import npmi
from sociolect.stages.contexts.tables import CONTEXT_SUMS
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.terms import as_terms

_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}]"
_PROMISING_SHARE = 0.35  # of a word's examples under a budget


@dataclass(frozen=True)
class Vocabulary:
    """`pairs` has a row for each community and word, and is also in `folder`. `words` go likeliest first,
    after the `watched` ones."""

    communities: tuple[str, ...]
    pairs: DataFrame
    folder: UPath
    words: list[str]
    frequencies: dict[str, float]
    is_cut: bool
    watched: int


def choose_vocabulary(job: Job, settings: SenseSettings) -> Vocabulary:
    communities, folder = tuple(job.communities or ()), job.new_folder()
    watched = as_terms(job.settings["watch"])
    is_watched = F.col("word").isin(watched)
    pairs = _with_rates(word_users(job, settings).where(F.col("eligible") | is_watched), settings, is_watched)
    pairs = job.materialise(pairs, folder)
    words: pd.DataFrame = (
        pairs.groupBy("word")
        .agg(F.min("turn").alias("turn"), F.max("npmi").alias("npmi"), F.sum("occurrences").alias("uses"))
        .orderBy(~is_watched, F.asc_nulls_last("turn"), F.desc("npmi"), "word")
        .limit(settings.max_words + len(watched) + 1)
        .toPandas()
    )
    frequencies = dict(zip(words.word, words.uses / words.uses.sum(), strict=True))
    first = int(words.word.isin(watched).sum())
    chosen = list(words.word[: first + settings.max_words])
    return Vocabulary(communities, pairs, folder, chosen, frequencies, len(chosen) < len(words), first)


def word_users(job: Job, settings: SenseSettings) -> DataFrame:
    """The counts of every word and watched phrase, by community.

    A word is `eligible` if it is frequent somewhere and used widely, and `scored` where it is frequent too
    (Lucy & Bamman 2021).
    """
    counts = job.read(WORD_COUNTS).select("community", "word", "users", "occurrences", "top_share")
    if phrases := [term for term in as_terms(job.settings["watch"]) if " " in term]:
        sums = job.read(CONTEXT_SUMS).where(F.col("word").isin(phrases))
        counts = counts.unionByName(
            sums.select(
                "community",
                "word",
                "users",
                F.col("users").alias("occurrences"),
                F.lit(2.0).alias("top_share"),
            )
        )
    word, communities = Window.partitionBy("word"), len(job.communities or ())
    widely = max(min(2, communities), ceil(settings.min_community_share * communities))
    is_frequent, overall = F.col("top_share") <= settings.top_share, F.sum("users").over(word)
    is_eligible = (
        F.max(is_frequent).over(word)
        & (overall >= settings.min_users)
        & (F.count("*").over(word) >= widely)
        & ~F.col("word").rlike(_EMOJI)
        & ~F.col("word").isin(*PLACEHOLDERS)
    )
    return counts.withColumns({"overall": overall, "eligible": is_eligible}).select(
        "community",
        "word",
        "users",
        "occurrences",
        "overall",
        "eligible",
        (F.col("eligible") & is_frequent).alias("scored"),
    )


def _with_rates(pairs: DataFrame, settings: SenseSettings, is_watched: Column) -> DataFrame:
    """A sense that a community has to itself also makes it use the word more, so word NPMI is the guide.

    `turn` lets communities take turns in naming words. `example_rate` is an occurrence's share of its word's
    examples. `appeal` is in proportion to the share of a pair's users to match.
    """
    word, community = Window.partitionBy("word"), Window.partitionBy("community")
    users, overall, occurrences = F.col("users"), F.col("overall"), F.col("occurrences")
    pairs = pairs.crossJoin(pairs.agg((F.sum("users") + 1).alias("total")))
    pairs = pairs.withColumn("npmi", npmi(users, F.sum("users").over(community), overall, F.col("total")))
    # Rounded, as a sum's last digits depend on its order.
    spread = pairs.where("scored").agg(
        F.round(F.avg("npmi"), 6).alias("mean"), (F.round(F.stddev_pop("npmi"), 6) + 1e-6).alias("deviation")
    )
    z = (F.col("npmi") - F.col("mean")) / F.col("deviation")
    promise = F.when(
        F.col("scored"), F.ceil(1024 * F.exp(F.least(1.5 * (z - 2), F.lit(0.0)))) / 1024
    ).otherwise(0)
    promise = F.when(is_watched, 1.0).otherwise(promise)
    # A word that is hardly used elsewhere is the community's own, and has no other sense to differ from.
    most_at_home = (1 + F.sum("users").over(community) / F.col("total")) / 2
    is_shared = F.col("scored") & (users <= most_at_home * overall) & F.col("word").rlike(r"\p{L}")
    turn = F.row_number().over(community.orderBy(F.desc("shared"), F.desc("npmi"), "word"))

    example_rate = 1 / F.sum("occurrences").over(word)
    if settings.induction_pieces:  # few examples would otherwise miss a small community's sense
        pull = F.col("promise") * users
        promising = pull / F.sum(pull).over(word) / occurrences
        example_rate = (1 - _PROMISING_SHARE) * example_rate + _PROMISING_SHARE * promising
    # A score needs the word's use elsewhere too.
    appeal = F.greatest(F.col("promise") / users, F.max("promise").over(word) / overall)
    return (
        pairs.crossJoin(spread)
        .withColumns({"promise": promise, "shared": is_shared})
        .withColumn("turn", F.when(F.col("shared"), turn))
        .withColumns({"example_rate": example_rate, "appeal": appeal})
        .drop("total", "mean", "deviation", "promise", "shared")
    )
