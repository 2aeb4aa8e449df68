"""Ranking own senses, with the false discovery rate held over the whole study."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sociolect.stages.senses.tables import LEAST_GAP, UNKNOWN
from sociolect.text.terms import is_content_word

_FEWEST_USERS = 5  # whose sentences were encoded, here and elsewhere


def ranked(leads: DataFrame, all_weight: float, fdr: float) -> DataFrame:
    """Adds q_value (Benjamini & Hochberg 1995, weighted as by Genovese et al. 2006), significant and rank.

    `all_weight` is the `weight` of all hypotheses. Those that did not become leads count with a p-value of 1,
    which is why the screen may look at the same users as the test. So do leads that have none.
    """
    p_value = F.coalesce(F.col("p_value") / F.col("weight"), F.lit(1.0))
    whole = Window.partitionBy(F.lit(0))
    q_values = (
        leads.select("community", "word", p_value.alias("p"))
        .withColumn("bound", F.col("p") * all_weight / F.count("*").over(whole.orderBy("p")))
        .withColumn("q_value", F.least(F.min("bound").over(whole.orderBy(F.desc("p"))), F.lit(1.0)))
    )
    order = Window.partitionBy("community").orderBy(F.desc("significant"), F.desc("score"), "word")
    return (
        leads.join(q_values, ["community", "word"])
        .withColumn("significant", F.col("q_value") <= fdr)
        .withColumn("rank", F.row_number().over(order))
    )


def leads_among(scores: DataFrame, senses: DataFrame, watched: list[str]) -> DataFrame:
    """For the clustering methods: the commonest senses that are much commoner here than elsewhere.

    Clustering never sees the communities, so Fisher's exact test needs no users held out.
    """

    def p_value(share: pd.Series, sampled: pd.Series, elsewhere: pd.Series, others: pd.Series) -> pd.Series:
        from scipy.stats import hypergeom

        hits, other_hits = np.round(share * sampled), np.round(elsewhere * others)
        return pd.Series(hypergeom.sf(hits - 1, sampled + others, hits + other_hits, sampled))

    def is_content(words: pd.Series) -> pd.Series:
        return words.map(lambda word: is_content_word(word) or word in watched).astype(bool)

    gap = F.col("share") - F.col("share_elsewhere")
    is_sampled = F.least("sampled_users", "sampled_elsewhere") >= _FEWEST_USERS
    substitutes = senses.select("inventory", "word", "sense", F.col("substitutes").alias("used_like"))
    nothing = F.array().cast("array<string>")
    return (
        scores.where((gap >= LEAST_GAP) & (F.col("npmi") > 0) & is_sampled)
        .where(F.pandas_udf(is_content, "boolean")("word"))  # type: ignore[call-overload]
        .join(substitutes, ["inventory", "word", "sense"], "left")
        .withColumns(
            {
                "score": F.col("npmi"),
                "weight": F.lit(1.0),
                "p_value": F.pandas_udf(p_value, "double")(  # type: ignore[call-overload]
                    "share", "sampled_users", "share_elsewhere", "sampled_elsewhere"
                ),
                "phrases": nothing,
                "used_like": F.when(F.col("sense") != UNKNOWN, F.col("used_like")).otherwise(nothing),
                "used_like_elsewhere": nothing,
                "examples": F.array(
                    F.struct(F.col("example_id").alias("id"), F.col("example").alias("text"))
                ),
                "examples_elsewhere": F.array().cast("array<struct<id:string,text:string,community:string>>"),
            }
        )
    )
