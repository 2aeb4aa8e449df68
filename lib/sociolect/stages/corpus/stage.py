"""Choose the communities, and draw the sample."""

import math

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.common.usable import (
    comments_with_text,
    usable_comments,
    with_clean_text,
)
from sociolect.stages.corpus.boilerplate import find_boilerplate
from sociolect.stages.corpus.english import is_english
from sociolect.stages.corpus.settings import CorpusSettings
from sociolect.stages.corpus.tables import BOILERPLATE, COMMUNITIES, SAMPLE
from sociolect.stages.ingest.tables import COMMENTS

_BOILERPLATE_COLUMNS = {"bot": "by_bots", "moderator": "by_moderators", "template": "templated"}
_LANGUAGE_SAMPLE = 600  # comments a community: a standard error of about 0.02 at the cut-off


def plan(workload: Workload, settings: CorpusSettings) -> Estimate:
    work = f"{workload.sampled:,} of {workload.comments:,} comments to sample"
    return Estimate(work, 15 + (workload.comments / 40_000 + workload.sampled / 40_000) / workload.cores)


def run(job: Job, settings: CorpusSettings) -> None:
    with job.step("counting comments"):
        communities = _census(job, settings)
        _leave_out_unchosen(job, communities, settings)
    with job.step("finding boilerplate"):
        _count_usable(job, communities, settings)
        usable = usable_comments(job, _kept(communities))
        too_small = f"fewer than {settings.min_comments:,} usable comments (corpus.min_comments)"
        _leave_out(communities, communities.usable < settings.min_comments, too_small)
    with job.step("identifying languages"):
        probe = _draw(job, usable, communities, _LANGUAGE_SAMPLE).select("community", "body")
        probe = with_clean_text(probe, drop_markup=settings.drop_markup)
        english = F.pandas_udf(lambda texts: texts.map(is_english).astype(float), "double")  # type: ignore[call-overload]
        communities["english_share"] = _by_community(probe, F.avg(english("text")))
        not_english = f"under {settings.min_english:.0%} English (corpus.min_english)"
        _leave_out(communities, communities.english_share < settings.min_english, not_english)
    with job.step("drawing and cleaning the sample"):
        drawn = _draw(job, usable, communities, settings.sample_size)
        drawn = drawn.select(*("body" if name == "text" else name for name in SAMPLE.own_columns))
        job.write(SAMPLE, with_clean_text(drawn, drop_markup=settings.drop_markup))

    communities["included"] = communities.reason.isna()
    communities["sampled"] = communities.usable.clip(upper=settings.sample_size).where(
        communities.included, 0
    )
    job.write_rows(COMMUNITIES, communities.reset_index())
    included = communities[communities.included]
    job.run.outputs["communities"] = included.usable.astype(int).to_dict()
    job.count("communities", len(included))
    job.count("communities_left_out", len(communities) - len(included))
    for name in ("sampled", "without_text", *_BOILERPLATE_COLUMNS.values()):
        job.count(name, int(included[name].sum()))
    if anonymous := int((included.users == 0).sum()):
        job.note(
            f"{anonymous} of the communities have no authors, so each comment there counts as its own user."
        )


def _census(job: Job, settings: CorpusSettings) -> pd.DataFrame:
    """One row for each community of the period, largest first."""
    census = (
        job.read(COMMENTS)
        .groupBy("community")
        .agg(
            F.count("*").alias("comments"),
            F.count_distinct("author_id").alias("users"),
            F.count_if(F.col("body_state") != "text").alias("without_text"),
        )
        .toPandas()
        .set_index("community")
    )
    census = census.reindex(census.index.union(settings.communities), fill_value=0).rename_axis("community")
    return census.sort_index().sort_values("comments", ascending=False, kind="stable").assign(reason=None)


def _leave_out_unchosen(job: Job, communities: pd.DataFrame, settings: CorpusSettings) -> None:
    names = communities.index
    _leave_out(communities, names.isin(settings.exclude), "listed in corpus.exclude")
    if settings.communities:
        _leave_out(communities, ~names.isin(settings.communities), "not listed in corpus.communities")
        _leave_out(communities, communities.comments == 0, "no comments in the period")
        if absent := list(names[communities.comments == 0]):
            job.note(f"No comments in the period for {', '.join(absent)}.")
    else:
        _leave_out(communities, names.str.startswith("u_"), "a user's profile page")
        beyond_top = communities.reason.isna().cumsum() > settings.top
        _leave_out(communities, beyond_top, f"not among the {settings.top:,} largest (corpus.top)")


def _count_usable(job: Job, communities: pd.DataFrame, settings: CorpusSettings) -> None:
    kept = _kept(communities)
    job.write(
        BOILERPLATE, find_boilerplate(job, comments_with_text(job, kept if settings.drop_boilerplate else []))
    )
    found = job.read(BOILERPLATE).groupBy("community", "reason").count().toPandas()
    for reason, column in _BOILERPLATE_COLUMNS.items():
        counts = found[found.reason == reason].set_index("community")["count"]
        communities[column] = counts.reindex(kept, fill_value=0).astype(float)
    dropped = communities[["without_text", *_BOILERPLATE_COLUMNS.values()]].sum(axis=1, skipna=False)
    communities["usable"] = communities.comments - dropped


def _leave_out(communities: pd.DataFrame, where: pd.Series, reason: str) -> None:
    communities.loc[where & communities.reason.isna(), "reason"] = reason


def _kept(communities: pd.DataFrame) -> list[str]:
    return list(communities.index[communities.reason.isna()])


def _by_community(rows: DataFrame, aggregate: Column) -> pd.Series:
    return rows.groupBy("community").agg(aggregate.alias("value")).toPandas().set_index("community").value


def _draw(job: Job, usable: DataFrame, communities: pd.DataFrame, size: int) -> DataFrame:
    """Each kept community's `size` comments of lowest seeded hash, whatever the order of rows."""
    # Only a little more than the sample is shuffled. The margin is over ten standard deviations.
    shares = (size + 10 * math.sqrt(size) + 100) / communities.usable[_kept(communities)]
    cuts = job.spark.createDataFrame(list(shares.items()), "community string, share double")
    lot = F.xxhash64(F.lit(job.seed), "id")
    return (
        usable.join(F.broadcast(cuts), "community")
        .where(lot / 2.0**64 + 0.5 <= F.col("share"))
        .withColumn("position", F.row_number().over(Window.partitionBy("community").orderBy(lot, "id")))
        .where(F.col("position") <= size)
    )
