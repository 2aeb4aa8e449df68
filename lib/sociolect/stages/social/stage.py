"""Profile each community, then test what goes with distinctive language."""

from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.common.background import community_sizes
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.stages.senses.tables import SENSE_SCORES
from sociolect.stages.social import findings, neighbours, network, tables, users
from sociolect.stages.social.distinctiveness import distinctiveness, scores_at_size, stored_scores
from sociolect.stages.social.metadata import read_metadata
from sociolect.stages.social.profiles import NOT_WHOLE_SITE, assemble, is_whole_site
from sociolect.stages.social.settings import SocialSettings, common_size
from sociolect.stages.words.tables import WORD_COUNTS


def plan(workload: Workload, settings: SocialSettings) -> Estimate:
    comments, words = sum(workload.community_comments), workload.sampled * workload.words_per_comment
    seconds = comments * (1 / 60_000 + settings.closeness_samples / 2e7) + words / 6e6
    return Estimate(f"{comments:,} comments to link into reply networks", 15 + seconds / workload.cores)


def run(job: Job, settings: SocialSettings) -> None:
    metadata = read_metadata(settings.metadata)
    communities = job.read_rows(COMMUNITIES, ["community", "sampled", "users"])
    communities = communities.set_index("community").sort_index()
    size = settings.common_size or common_size(communities.sampled)
    if settings.metadata and (unlisted := len(communities.index.difference(metadata.index))):
        job.note(f"{unlisted} of the {len(communities)} communities are not in {settings.metadata}.")

    with job.step("measuring distinctiveness"):
        scores = _distinctiveness(job, communities.sampled, size, settings)
    attributes, user_tests = pd.DataFrame(), pd.DataFrame(columns=users.COLUMNS)
    why_no_loyalty = None
    if with_authors := list(communities.index[communities.users > 0]):
        with job.step("linking users by their replies"):
            loyalty_months, why_no_loyalty = _months_for_loyalty(job, settings)
            members, edges, attributes = _network(job, with_authors, loyalty_months, settings)
        if len(tested := scores[scores.index.isin(with_authors)]):
            with job.step("comparing users"):
                edge_counts = attributes.edges[tested.index].dropna()
                central = network.closeness(edges, edge_counts, settings.closeness_samples, job.cores)
                user_tests = _user_tests(job, tested, members.join(central, ["member", "community"], "left"))
    else:
        job.note("The comments have no authors, so there are no attributes, tests or regressions.")

    with job.step("testing"):
        profiles = assemble(communities.sampled, size, [scores, attributes, metadata], why_no_loyalty)
        if pd.notna(correlation := findings.parts_correlation(profiles)):
            job.count("parts_spearman", correlation)
        results = {
            tables.COMMUNITY_PROFILES: profiles.reset_index(),
            tables.HYPOTHESIS_TESTS: findings.hypothesis_tests(profiles),
            tables.REGRESSIONS: findings.regressions(profiles, settings.flagged_topics),
            tables.TOPIC_MEANS: findings.topic_means(profiles),
            tables.USER_TESTS: users.complete_tests(user_tests, profiles, why_no_loyalty),
            tables.COMMUNITY_NEIGHBOURS: neighbours.nearest_neighbours(_word_rates(job)),
        }
        for table, rows in results.items():
            job.write_rows(table, rows)


def _distinctiveness(job: Job, sampled: pd.Series, size: int, settings: SocialSettings) -> pd.DataFrame:
    large_enough = list(sampled.index[sampled >= size])
    if len(large_enough) < 2:
        job.note(f"No distinctiveness: fewer than two communities have {size:,} sampled comments.")
        return pd.DataFrame()
    if left_out := len(sampled) - len(large_enough):
        job.note(f"{left_out} communities have no distinctiveness, being under the common {size:,} comments.")
    if not job.has(SENSE_SCORES):
        job.note("Distinctiveness counts words only: the senses stage has no results.")
    scored = stored_scores(job) if (sampled == size).all() else scores_at_size(job, large_enough, size)
    scores = distinctiveness(scored, settings)
    job.count("common_size", size)
    for name in ("word_cutoff", "sense_cutoff"):
        for cutoff in scores[name].dropna()[:1]:
            job.count(name, cutoff)
    return scores


def _months_for_loyalty(job: Job, settings: SocialSettings) -> tuple[list[str], str]:
    """Those that show where else members post, and the reason for a community that has no loyalty in them."""
    inside = F.col("community").isin(list(job.communities or ()))
    counts = (F.count_distinct(F.when(where, F.col("community"))) for where in (inside, ~inside))
    seen = job.read(AUTHOR_ACTIVITY).groupBy("month").agg(*counts).collect()
    whole = sorted(month for month, own, others in seen if is_whole_site(own, others, settings.whole_site))
    if seen and not whole:
        job.note(f"No loyalty: {NOT_WHOLE_SITE}.")
        return [], NOT_WHOLE_SITE
    if len(whole) < len(seen):
        job.note(
            f"Loyalty is of the {len(whole)} months, out of {len(seen)}, for which the whole site was read."
        )
    return whole, f"needs users with {settings.min_top_level} top-level comments"


def _network(
    job: Job, communities: list[str], loyalty_months: list[str], settings: SocialSettings
) -> tuple[DataFrame, DataFrame, pd.DataFrame]:
    comments = job.read(COMMENTS).where(F.col("community").isin(communities))
    activity = job.read(AUTHOR_ACTIVITY).where(F.col("month").isin(loyalty_months))
    members = job.materialise(
        network.members(comments, activity, settings.core_share, settings.min_top_level, job.seed)
    )
    edges = job.materialise(network.reply_edges(comments, members))
    return members, edges, network.attributes(members, edges)


def _user_tests(job: Job, scores: pd.DataFrame, members: DataFrame) -> pd.DataFrame:
    distinctive = {
        name: {measure: list(row[f"{measure}_words"]) for measure in users.MEASURES}
        for name, row in scores.iterrows()
    }

    def count(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for name in batch["community"].unique():
                rows = batch.filter(pc.equal(batch["community"], name))
                counts = users.count_distinctive(rows["text"], distinctive[name.as_py()])
                yield pa.record_batch(
                    {"community": rows["community"], "author_id": rows["author_id"], **counts}
                )

    key = network.MEMBER
    sample = job.read(SAMPLE).where(
        F.col("community").isin(list(distinctive)) & F.col("author_id").isNotNull()
    )
    shares = (
        sample.select(*key, "text")
        .mapInArrow(count, "community string, author_id string, words long, word_part long, sense_part long")
        .where(F.col("words") > 0)
        .groupBy(key)
        .agg(*((F.sum(measure) / F.sum("words")).alias(measure) for measure in users.MEASURES))
    )
    attributes = members.select(
        *key,
        "member",
        F.col("loyal").cast("double").alias("loyalty"),
        F.col("comments").alias("activity"),
        "closeness",
    )
    by_community = shares.join(attributes, key).drop("author_id").groupBy("community")
    return by_community.applyInPandas(
        users.compare_users, tables.USER_TESTS.schema(*users.COLUMNS)
    ).toPandas()


def _word_rates(job: Job) -> pd.DataFrame:
    """Each community's rate of the words whose mean rate is highest."""
    counts = job.read(WORD_COUNTS)
    rates = counts.join(F.broadcast(community_sizes(counts)), "community").select(
        "community", "word", (F.col("users") / F.col("in_community")).alias("rate")
    )
    weight = F.sum(F.round(F.col("rate") * 2**40).cast("long"))  # integers add up alike in any order
    commonest = rates.groupBy("word").agg(weight.alias("weight")).orderBy(F.desc("weight"), "word")
    return rates.join(F.broadcast(commonest.limit(neighbours.WORDS).select("word")), "word").toPandas()
