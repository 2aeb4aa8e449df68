"""Compare a month with those before it. Words and senses need no background for that."""

from collections.abc import Callable
from functools import cache, partial

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.bias.tables import BIAS_CATEGORIES
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_MODELS, SENSES, UNKNOWN, UNKNOWN_DESCRIPTION
from sociolect.stages.social.tables import COMMUNITY_PROFILES
from sociolect.stages.trends import significance
from sociolect.stages.trends.own_senses import own_sense_counts
from sociolect.stages.trends.settings import TrendSettings
from sociolect.stages.trends.tables import TRENDS
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.text.cleaning import PLACEHOLDERS

_FEWEST_USERS = 8  # in all months together; fewer can never be significant, and would only dilute the rest
_COUNTS = ("now", "size_now", "before", "size_before")


def plan(workload: Workload, settings: TrendSettings) -> Estimate:
    seconds = 12 + (settings.months + 1) * workload.sampled / 400_000 / workload.cores
    return Estimate(f"up to {settings.months} earlier months to compare with", seconds)


def run(job: Job, settings: TrendSettings) -> None:
    rows = []
    comparisons = {WORD_COUNTS: _words, SENSE_COUNTS: _senses, COMMUNITY_PROFILES: _f, BIAS_CATEGORIES: _bias}
    seen = cache(partial(_comments_and_days, job))
    for table, compare in comparisons.items():
        if earlier := list(job.earlier.get(table, ())):
            with job.step(f"comparing {table.name.replace('_', ' ')} with {', '.join(earlier)}"):
                changes = compare(job, earlier, settings)
            changes = changes.merge(_coverage(seen(), str(job.period), earlier), on="community")
            rows += [row | {"compared_with": earlier} for row in changes.to_dict("records")]
    if not job.earlier.get(WORD_COUNTS):
        job.note("No trends: none of the months just before has up-to-date results with these settings.")
    job.write_rows(TRENDS, [row | {"significant": row["q_value"] <= settings.fdr} for row in rows])
    job.count("significant", sum(row["q_value"] <= settings.fdr for row in rows))


def _words(job: Job, earlier: list[str], settings: TrendSettings) -> pd.DataFrame:
    counts = job.read(WORD_COUNTS, earlier)
    sizes = _split(job, counts, ["community"], "users").toDF("community", "size_now", "size_before")
    words = counts.where(~F.col("word").isin(*PLACEHOLDERS)).withColumnRenamed("word", "term")
    words = _split(job, words, ["community", "term"], "users").join(F.broadcast(sizes), "community")
    now, before = F.col("now") / F.col("size_now"), F.col("before") / F.col("size_before")
    # A frequent word's share of user-word pairs moves with how much each user writes, though seldom twofold.
    is_large = F.greatest(now, before) >= settings.min_ratio * F.least(now, before)
    changes = _significant(job, words, significance.rate_p, is_large, settings.fdr)
    kinds = (changes.now > changes.before).map({True: "emerging", False: "fading"})
    return changes.assign(kind=kinds, now=changes.now * 1e6, before=changes.before * 1e6)


def _senses(job: Job, earlier: list[str], settings: TrendSettings) -> pd.DataFrame:
    """On the users whose sentences were encoded, so that a budget's estimates add no false certainty."""
    first = job.read(SENSE_COUNTS).select("inventory").first()
    inventory = first.inventory if first else 0
    counts = job.read(SENSE_COUNTS, earlier).where(F.col("inventory") == inventory)
    counts = counts.where(F.col("word").rlike(r"\p{L}"))  # a full stop's senses are no news
    word = ["community", "word"]
    # A word that was induced again after `forget` has new sense numbers, which would all look like gains.
    models = job.read(SENSE_MODELS).select("inventory", "word", "senses")
    is_retired = (F.col("sense") != UNKNOWN) & ~F.array_contains("senses", F.col("sense"))
    renumbered = counts.join(models, ["inventory", "word"]).where(is_retired).select("word")
    counts = counts.join(renumbered, "word", "left_anti")
    effective = F.floor(F.min(_effective_users()).over(Window.partitionBy(*word, "period")))
    counts = counts.withColumn("effective", effective)
    counts = counts.withColumn("seen", F.round(F.col("share") * F.col("effective")))
    users = counts.dropDuplicates([*word, "period"])
    sizes = _split(job, users, word, "effective").toDF(*word, "size_now", "size_before")
    senses = _split(job, counts, [*word, "sense"], "seen").join(sizes, word)
    if job.settings["senses.method"] == "contrast":
        # A sense that is new to the inventory has no earlier counts, whether or not it was in use.
        own = job.materialise(own_sense_counts(job, earlier))
        first_counted = counts.groupBy("word", "sense").agg(F.min("period").alias("since"))
        is_old = F.col("since") == min(earlier)
        senses = senses.join(first_counted.where(is_old), ["word", "sense"], "left_semi")
        senses = senses.join(own, [*word, "sense"], "left_anti").unionByName(own)
    senses = senses.withColumn("term", F.concat_ws("#", "word", "sense"))
    gain = F.col("now") / F.col("size_now") - F.col("before") / F.col("size_before")
    changes = _significant(job, senses, significance.share_p, gain >= settings.min_share_gain, settings.fdr)
    known = job.read_rows(SENSES, ["word", "sense", "description"], inventory=inventory)
    descriptions = dict(zip(known.word + "#" + known.sense.astype(str), known.description, strict=True))
    described = [descriptions.get(term, UNKNOWN_DESCRIPTION) for term in changes.term]
    return changes.assign(kind="sense", description=described)


def _effective_users() -> Column:
    """The size of a simple sample that is as exact as a budget's weighted one (Kish 1965)."""
    share, users = F.col("share"), F.col("users") / F.col("share")
    spread = share * (1 - share)
    size = F.round(F.try_divide(spread, spread / users + (F.col("users_se") / users) ** 2), 6)
    # Near 0 and 1 the error is mostly the prior's, and tells nothing of the weights.
    return F.least("sampled_users", F.when(share.between(0.1, 0.9), size))


def _f(job: Job, earlier: list[str], settings: TrendSettings) -> pd.DataFrame:
    names = {"distinctiveness": "value", "distinctiveness_low": "low", "distinctiveness_high": "high"}
    profiles = job.read_rows(COMMUNITY_PROFILES, ["period", "community", *names], earlier).rename(
        columns=names
    )
    return _drifts(job, profiles.assign(term="F")).assign(kind="distinctiveness")


def _bias(job: Job, earlier: list[str], settings: TrendSettings) -> pd.DataFrame:
    names = {"bias": "value", "bias_low": "low", "bias_high": "high"}
    columns = ["period", "community", "comparison", "side", "tag", "label", *names]
    rows = job.read_rows(BIAS_CATEGORIES, columns, earlier)
    rows = rows.rename(columns=names).assign(term=rows.comparison + ", " + rows.side + ", " + rows.tag)
    changes = _drifts(job, rows)
    return changes.assign(
        kind="bias", description=changes.term.map(dict(zip(rows.term, rows.label, strict=True)))
    )


def _drifts(job: Job, estimates: pd.DataFrame) -> pd.DataFrame:
    changes = significance.drifts(estimates, str(job.period))
    return changes.assign(q_value=significance.q_values(changes.p_value, len(changes)))


def _significant(job: Job, counts: DataFrame, test: Callable, is_large: Column, fdr: float) -> pd.DataFrame:
    """The changes that are both large and significant, with `now` and `before` as rates."""
    is_testable = (F.least("size_now", "size_before") > 0) & (F.col("now") + F.col("before") >= _FEWEST_USERS)
    tested = job.materialise(counts.where(is_testable))
    with_p = tested.where(is_large).withColumn("p_value", F.pandas_udf(test, "double")(*_COUNTS))  # type: ignore[call-overload]
    changes = (
        with_p.where(F.col("p_value") <= fdr).select("community", "term", *_COUNTS, "p_value").toPandas()
    )
    changes["q_value"] = significance.q_values(changes.p_value, tested.count())
    changes = changes.assign(now=changes.now / changes.size_now, before=changes.before / changes.size_before)
    return changes[changes.q_value <= fdr]


def _split(job: Job, rows: DataFrame, key: list[str], column: str) -> DataFrame:
    """The column's sums in this month and in the earlier ones."""
    is_now = F.col("period") == str(job.period)
    now, before = (F.sum(F.when(when, F.col(column)).otherwise(0)).cast("long") for when in (is_now, ~is_now))
    return rows.groupBy(*key).agg(now.alias("now"), before.alias("before"))


def _comments_and_days(job: Job) -> pd.DataFrame:
    day = F.floor(F.unix_seconds("created_at") / 86_400)  # in UTC, whatever the session's zone
    months = job.read(COMMENTS, job.earlier[COMMENTS]).groupBy("community", "month")
    return months.agg(F.count("*").alias("comments"), F.count_distinct(day).alias("days")).toPandas()


def _coverage(seen: pd.DataFrame, month: str, earlier: list[str]) -> pd.DataFrame:
    """Collection has gaps and communities go dark, and either can pass for a change in language."""
    now = seen[seen.month == month].set_index("community")
    before = seen[seen.month.isin(earlier)].groupby("community")[["comments", "days"]].sum()
    days_now, *days_before = (pd.Period(name).days_in_month for name in (month, *earlier))
    return pd.DataFrame(
        {
            "comments": now.comments,
            "coverage": now.days / days_now,
            "comments_before": before.comments / len(earlier),
            "coverage_before": before.days / sum(days_before),
        }
    ).reset_index(names="community")
