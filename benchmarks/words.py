"""Tokenising and counting users through Spark, three ways, on the same cores and the same sample.

    python benchmarks/words.py WAREHOUSE [--copies 4]

The warehouse holds one study, run through `corpus`. Each copy of its sample counts as new communities.
"""

import argparse
import tempfile

from pyspark.sql import functions as F

from measuring import timed
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.words.stage import word_counts
from sociolect.warehouse.store import Warehouse


def counted(sample, words):
    return (
        sample.select(
            "community", F.coalesce("author_id", "id").alias("user"), F.explode(words).alias("word")
        )
        .groupBy("community", "word")
        .agg(F.count_distinct("user").alias("users"), F.count("*").alias("occurrences"))
    )


def by_regex(sample):
    """Not exact: it neither strips accents nor splits CJK."""
    return counted(sample, F.regexp_extract_all(F.lower("text"), F.lit(r"[\p{L}\p{N}]+|\S"), 0))


def by_basic_tokenizer(sample):
    def tokenise(texts):
        from transformers.models.bert.tokenization_bert_legacy import BasicTokenizer

        return texts.map(BasicTokenizer(do_lower_case=True).tokenize)

    return counted(sample, F.pandas_udf(tokenise, "array<string>")("text"))


def rate(method, sample):
    def run(rows):
        method(rows).write.format("noop").mode("overwrite").save()

    run(sample.sample(min(1.0, 10_000 / sample.count()), seed=0))  # imports and compilation
    return sample.count() / timed(run, sample)[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("warehouse")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument(
        "--slow-share", type=float, default=1.0, help="the share of it that BasicTokenizer gets"
    )
    given = parser.parse_args()
    warehouse = Warehouse(given.warehouse)
    spark = warehouse.spark
    copies = warehouse.read(SAMPLE).crossJoin(spark.range(given.copies).select(F.col("id").alias("copy")))
    with tempfile.TemporaryDirectory() as folder:
        copies = copies.withColumn("community", F.concat("community", "copy"))
        copies.repartition(4 * given.copies).write.parquet(f"{folder}/sample")
        sample = spark.read.parquet(f"{folder}/sample")
        ours = rate(word_counts, sample)
        print(f"{sample.count():,} comments\nsociolect          {ours:9,.0f} comments/s")
        part = sample.sample(given.slow_share, seed=0)
        for name, method, rows in (
            ("regex and explode", by_regex, sample),
            ("BasicTokenizer", by_basic_tokenizer, part),
        ):
            theirs = rate(method, rows)
            print(f"{name:18} {theirs:9,.0f} comments/s: sociolect is {ours / theirs:.1f}x")
