"""Finding comments that are not people's own talk: bots, moderators' notices and templated repeats."""

from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job

_EDGE = 80  # characters: people do not write so many alike by chance
_MIN_REPEATS = 5
# Phrases, because many sources name no authors.
_BOT_PHRASES = ("m a bot,", "m a bot.", "m a bot*", "m a bot)", "^bot")
_MODERATOR_PHRASES = (
    "was performed automatically",
    "/message/compose",
    "submission has been removed",
    "post has been removed",
    "comment has been removed",
)


def find_boilerplate(job: Job, comments: DataFrame) -> DataFrame:
    """id, community and reason. Unknown bots fill in a form, so their openings or endings repeat."""
    by_wording = F.when(_says(_BOT_PHRASES), "bot").when(_says(_MODERATOR_PHRASES), "moderator")
    marks = comments.select(
        "id", "community", F.coalesce("posted_as", by_wording).alias("reason"), _edges().alias("edges")
    )
    marks = job.materialise(marks)  # the only pass over the text
    edges = marks.select("id", F.explode("edges").alias("edge")).where(F.col("edge").isNotNull())
    templates = edges.groupBy("edge").count().where(F.col("count") >= _MIN_REPEATS)
    templated = edges.join(templates, "edge", "left_semi").select("id", F.lit("template").alias("repeats"))
    return (
        marks.join(templated.distinct(), "id", "left")
        .select("id", "community", F.coalesce("reason", "repeats").alias("reason"))
        .where(F.col("reason").isNotNull())
    )


def _says(phrases: tuple[str, ...]) -> Column:
    return reduce(or_, map(F.col("body").contains, phrases))


def _edges() -> Column:
    """Hashes of a long comment's opening and ending, without digits. Quotations and links may repeat."""
    body = F.col("body")

    def hashed(direction: int) -> Column:
        def cut(text: Column, size: int) -> Column:
            return F.substring(text, 1 if direction > 0 else -size, size)

        # The digits go before the last cut, or a longer number would shift it.
        edge = cut(F.regexp_replace(cut(body, 3 * _EDGE // 2), "[0-9]+", ""), _EDGE)
        return F.when(F.size(F.split(edge, " ")) > 6, F.xxhash64("community", edge))

    edges = F.array_distinct(F.array(F.when(~body.startswith(">"), hashed(1)), hashed(-1)))
    return F.when(F.octet_length(body) >= _EDGE, edges)
