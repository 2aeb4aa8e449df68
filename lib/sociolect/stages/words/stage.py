"""Count each word's users, and score each community's frequent words against the rest."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.common import scores
from sociolect.stages.common.background import with_background, with_totals
from sociolect.stages.common.word_counts import word_counts
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.words.settings import WordSettings
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES


def plan(workload: Workload, settings: WordSettings) -> Estimate:
    words = workload.sampled * workload.words_per_comment
    return Estimate(
        f"{words:,.0f} words to count", 15 + words * (1 + settings.textrank) / 4e6 / workload.cores
    )


def run(job: Job, settings: WordSettings) -> None:
    with job.step("counting each word's users"):
        counts = job.materialise(word_counts(job.read(SAMPLE), with_textrank=settings.textrank))
        job.write(WORD_COUNTS, counts.sortWithinPartitions("word"))  # a look-up then skips most of it
    background = with_background(job, WORD_COUNTS)
    communities = background.where(F.col("rank") == 1).count()
    job.count("communities", communities)
    if communities < 2:
        job.note(
            "No word scores: one community has no background. Add more, or set words.background to a study."
        )
        job.write_rows(WORD_SCORES, [])
        return
    with job.step("scoring words"):
        frequent = counts.where(F.col("top_share") <= settings.scored_share)
        job.write(WORD_SCORES, _scored(with_totals(frequent, background, "word"), communities))


def _scored(words: DataFrame, communities: int) -> DataFrame:
    frequencies = [F.col(name) for name in scores.FREQUENCIES]
    return words.withColumns(
        {
            "pmi": scores.pmi(*frequencies),
            "npmi": scores.npmi(*frequencies),
            "tfidf": scores.tfidf(F.col("users"), F.col("using"), F.lit(communities)),
            "jsd": scores.jsd(*frequencies),
            "log_odds_z": scores.log_odds_z(*frequencies),
        }
    )
