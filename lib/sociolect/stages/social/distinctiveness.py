"""F, the share of a community's scored words that stand out, on samples of one size."""

import zlib

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.common import scores
from sociolect.stages.common.background import with_totals
from sociolect.stages.common.word_counts import word_counts
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_SCORES
from sociolect.stages.social.settings import SocialSettings
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES

_SCORES = {"word": "npmi", "sense": "sense_npmi"}
_WORD = ["community", "word"]


def stored_scores(job: Job) -> DataFrame:
    """community, word, npmi and sense_npmi, as the earlier stages have them."""
    words = job.read(WORD_SCORES).select(*_WORD, "npmi")
    return with_senses(words, job.read(SENSE_SCORES) if job.has(SENSE_SCORES) else None)


def scores_at_size(job: Job, communities: list[str], size: int) -> DataFrame:
    """The same from each community's first `size` comments: a smaller sample makes words look specific."""
    sample = job.read(SAMPLE).where(F.col("community").isin(communities) & (F.col("position") <= size))
    counts = job.materialise(word_counts(sample))
    words = _with_npmi(counts, ["word"]).where(F.col("top_share") <= job.settings["words.scored_share"])
    return with_senses(
        words.select(*_WORD, "npmi"), _senses_at_size(job, counts) if job.has(SENSE_SCORES) else None
    )


def distinctiveness(scored: DataFrame, settings: SocialSettings) -> pd.DataFrame:
    """By community: F and its parts, their denominator, the two cut-offs, and the words above each."""
    share, pinned = settings.percentile / 100, {"word": settings.word_cutoff, "sense": settings.sense_cutoff}
    rows = _highest_scores(scored, share, pinned)
    found = rows[rows.has_word].groupby("community")["count"].sum().to_frame("scored_words")
    for name, score in _SCORES.items():
        scores = rows["count"][rows[f"has_{name}"]].sum()
        cutoff = pinned[name] if pinned[name] is not None else _quantile(rows[score].dropna(), scores, share)
        rows[name + "_part"] = (rows[score] > cutoff) & rows.has_word
        above = rows[rows[name + "_part"]].groupby("community").word.agg(list)
        found[name + "_cutoff"] = cutoff if scores else np.nan
        found[name + "_part_words"] = [above.get(community, []) for community in found.index]
        found[name + "_part"] = (
            found[name + "_part_words"].map(len) / found.scored_words if scores else np.nan
        )
    either = (rows.word_part | rows.sense_part).groupby(rows.community).sum()
    return found.assign(distinctiveness=either / found.scored_words)


def _highest_scores(scored: DataFrame, share: float, pinned: dict[str, float | None]) -> pd.DataFrame:
    """The words that may be above a cut-off, and counted rows for the rest.

    Spark's exact percentile sorts every score in one task, so a sketch finds a floor safely under it.
    """

    def floor(name: str) -> Column:
        if pinned[name] is not None:
            return F.min(F.lit(pinned[name]))
        sketched = F.percentile_approx(_SCORES[name], max(share - 0.01, 0), 1000)
        return F.when(F.count(_SCORES[name]) >= 1000, sketched).otherwise(-np.inf)

    scored = scored.withColumns({score: F.col(score).cast("double") for score in _SCORES.values()})
    floors = scored.agg(*(floor(name).alias(f"{score}_floor") for name, score in _SCORES.items()))
    high = {
        score: F.when(F.col(score) >= F.col(f"{score}_floor"), F.col(score)) for score in _SCORES.values()
    }
    kept = scored.crossJoin(F.broadcast(floors)).select(
        "community",
        F.when(F.coalesce(*high.values()).isNotNull(), F.col("word")).alias("word"),
        *(F.col(score).isNotNull().alias(f"has_{name}") for name, score in _SCORES.items()),
        *(value.alias(score) for score, value in high.items()),
    )
    return kept.groupBy(*kept.columns).count().toPandas().astype(dict.fromkeys(high, float))


def _quantile(highest: pd.Series, count: int, share: float) -> float:
    """NumPy's quantile of `count` values, from the highest of them."""
    if highest.empty:
        return np.nan
    return float(np.interp(share * (count - 1), np.arange(count - len(highest), count), np.sort(highest)))


def with_senses(words: DataFrame, senses: DataFrame | None) -> DataFrame:
    if senses is None:
        return words.withColumn("sense_npmi", F.lit(None).cast("double"))
    return words.join(senses.select(*_WORD, F.col("npmi").alias("sense_npmi")), _WORD, "full")


def _with_npmi(counts: DataFrame, item: list[str]) -> DataFrame:
    npmi = F.when(F.col("users") < F.col("total"), scores.npmi(*map(F.col, scores.FREQUENCIES)))
    return with_totals(counts, counts, *item).withColumn("npmi", npmi)


def _senses_at_size(job: Job, counts: DataFrame) -> DataFrame:
    """Senses are stored as counts, so a word's users in the cut sample are drawn from those in the whole."""
    seed = job.seed

    def draw(senses: pd.DataFrame) -> pd.DataFrame:
        senses = senses.sort_values(["word", "sense"])
        random = np.random.default_rng([seed, zlib.crc32(senses.community.iloc[0].encode())])
        with_sense = np.minimum(senses.users.round().astype(int), senses.whole)
        senses["users"] = random.hypergeometric(with_sense, senses.whole - with_sense, senses.cut).astype(
            float
        )
        return senses[[*_WORD, "sense", "users", "top_share"]]

    cut = counts.select(*_WORD, F.col("users").alias("cut"), "top_share")
    whole = job.read(WORD_COUNTS).select(*_WORD, F.col("users").alias("whole"))
    stored = job.read(SENSE_COUNTS).select(*_WORD, "sense", "users")
    drawn = (
        stored.join(cut, _WORD)
        .join(whole, _WORD)
        .groupBy("community")
        .applyInPandas(draw, "community string, word string, sense int, users double, top_share double")
    )
    # As in the senses stage, a word that was not matched counts in the totals as one sense.
    unmatched = counts.join(stored, _WORD, "left_anti").select(*_WORD, "users", "top_share")
    single = (
        job.read(SENSE_SCORES)
        .where(F.col("sense").isNull())
        .select("word", F.lit(1).alias("sense"))
        .distinct()
    )
    unmatched = unmatched.join(F.broadcast(single), "word", "left")  # and is scored so, if it was there
    senses = job.materialise(drawn.where(F.col("users") > 0).unionByName(unmatched))
    order = Window.partitionBy(*_WORD).orderBy(F.desc("users"), F.col("sense") == 0, "sense")
    return (
        _with_npmi(senses, ["word", "sense"])
        .where(F.col("sense").isNotNull() & (F.col("top_share") <= job.settings["senses.top_share"]))
        .withColumn("rank", F.row_number().over(order))
        .where(F.col("rank") == 1)
    )
