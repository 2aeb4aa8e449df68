"""How many of a word's users had this month's own sense in earlier months, told from their contexts."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.common.context_vectors import agreement, dots, unpack_sums, unpack_totals
from sociolect.stages.contexts.tables import CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.senses.tables import OWN_SENSES

_PAIR = ["community", "word"]


def own_sense_counts(job: Job, earlier: list[str]) -> DataFrame:
    """community, word and sense, with its users `now` and `before`, of `size_now` and `size_before`."""
    own = job.read(OWN_SENSES).where("significant")
    own = own.select(*_PAIR, "sense", "share", "share_elsewhere", "sampled_users")
    sums, is_now = job.read(CONTEXT_SUMS, earlier), F.col("period") == str(job.period)
    totals = job.read(CONTEXT_TOTALS).select("word", "total", F.col("summed").alias("summed_overall"))
    then = sums.where(~is_now).select(
        *_PAIR, F.col("summed").alias("summed_then"), F.col("mean").alias("mean_then")
    )
    rows = (
        own.join(sums.where(is_now).select(*_PAIR, "summed", "mean"), _PAIR)
        .join(totals, "word")
        .join(then, _PAIR)
    )

    def place(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            summed, summed_then = batch["summed"].to_numpy(), batch["summed_then"].to_numpy()
            here = unpack_sums(batch["mean"], summed)
            elsewhere = unpack_totals(batch["total"]) - here, batch["summed_overall"].to_numpy() - summed
            means_then = unpack_sums(batch["mean_then"], summed_then) / summed_then[:, None]
            along = pa.array(way_to_here(means_then, (here, summed), elsewhere).round(4), pa.float64())
            yield batch.select([*own_columns, "summed_then"]).append_column("along", along)

    own_columns = own.columns
    placed = rows.mapInArrow(place, OWN_SENSES.schema(*own_columns) + ", summed_then int, along double")
    way = F.sum(F.col("along").cast("decimal(12,4)") * F.col("summed_then")) / F.sum("summed_then")
    months = placed.groupBy(own_columns).agg(
        way.cast("double").alias("way"), F.sum("summed_then").alias("then")
    )
    gap = F.col("share") - F.col("share_elsewhere")
    share_before = F.col("share_elsewhere") + gap * F.least(F.greatest("way", F.lit(0.0)), F.lit(1.0))
    size_before = F.least("then", "sampled_users")  # it can be no surer than the shares that it lies between
    return months.select(
        *_PAIR,
        "sense",
        F.round(F.col("share") * F.col("sampled_users")).cast("long").alias("now"),
        F.round(share_before * size_before).cast("long").alias("before"),
        F.col("sampled_users").alias("size_now"),
        size_before.alias("size_before"),
    )


def way_to_here(
    means: np.ndarray, here: tuple[np.ndarray, np.ndarray], elsewhere: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Where mean contexts lie on the line from the mean elsewhere, 0, to the mean here, 1.

    Those two are given as sums and counts. A mean context is linear in the shares of the senses.
    """
    mean_here, mean_elsewhere = (sums / counts[:, None] for sums, counts in (here, elsewhere))
    between, within_elsewhere = dots(mean_here, mean_elsewhere), agreement(*elsewhere)
    length = agreement(*here) + within_elsewhere - 2 * between
    along = dots(means, mean_here - mean_elsewhere) - between + within_elsewhere
    return np.where(length > 0, along / length.clip(1e-9), 1)
