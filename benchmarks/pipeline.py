"""Each stage's time, memory, Spark jobs and Delta commits, at one size and at ten times that.

    python benchmarks/pipeline.py whole NEW_FOLDER WAREHOUSE... [--preset quick] [--set KEY=VALUE]...
    python benchmarks/pipeline.py paper-scale NEW_FOLDER WAREHOUSE...

The text is recombined from the samples of the WAREHOUSEs. `whole` takes a dump through every stage.
`paper-scale` writes samples of 80,000 comments straight to the tables, then runs words and social.
"""

import argparse
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

import msgspec
import zstandard
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

import recombined
from measuring import peak_memory, timed
from sociolect.core.period import Period
from sociolect.read.report import refresh_report
from sociolect.stages.corpus.tables import BOILERPLATE, COMMUNITIES, SAMPLE
from sociolect.stages.ingest import merge
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.study import ingesting, runner
from sociolect.study.opening import read_state
from sociolect.study.settings import load_settings
from sociolect.study.stages import STAGES
from sociolect.warehouse.session import fit_shuffles
from sociolect.warehouse.store import Warehouse

PAPER_SAMPLE = 80_000


@contextmanager
def measured(warehouse, name):
    def counts():
        jobs = warehouse.spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs()
        return jobs, len(list(Path(warehouse.location).glob("*/_delta_log/*.json")))

    before, started = counts(), perf_counter()
    with peak_memory() as peaks:
        yield
    jobs, commits = (now - then for now, then in zip(counts(), before, strict=True))
    seconds, memory = perf_counter() - started, peaks["all"] / 1e9
    print(f"{name:8}{seconds:7.1f} s {memory:5.1f} GB {jobs:4} jobs {commits:3} commits", flush=True)


def fixed_costs(warehouse):
    spark, row = warehouse.spark, warehouse.frame(BOILERPLATE, [{"study": "a", "period": "all", "id": "a"}])
    for name, action in {
        "job": lambda: spark.range(1).collect(),
        "job with Python": lambda: spark.range(2).mapInArrow(lambda rows: rows, "id long").collect(),
        "commit": lambda: warehouse.replace(BOILERPLATE, row, F.col("study") == "a"),
    }.items():
        print(f"an empty {name}: {median(timed(action)[1] for _ in range(15)):.2f} s")


def whole(folder, pool, settings, communities, size):
    print(f"{communities} communities of {size:,} comments", flush=True)
    warehouse = Warehouse(folder / f"size{size}")
    with zstandard.open(dump := folder / f"size{size}.zst", "wb") as file:
        for number in range(communities):
            file.write(
                msgspec.json.Encoder().encode_lines(recombined.community(pool, number, size).to_pylist())
            )
    with measured(warehouse, "ingest"):
        ingesting.ingest(warehouse, [str(dump)], settings, key="a key for the benchmark")
    for stage in (stage.name for stage in STAGES if not stage.reads_earlier_months):
        with measured(warehouse, stage):
            runner.run(warehouse, settings, only=[stage])
    with measured(warehouse, "report"):
        refresh_report(read_state(warehouse), settings.study, Period())


def paper_scale(folder, pool, communities):
    print(f"{communities} communities of {PAPER_SAMPLE:,} comments", flush=True)
    warehouse, settings = Warehouse(folder / f"communities{communities}"), load_settings()
    plant_sample(warehouse, settings, pool, communities)
    for stage in ("words", "social"):
        with measured(warehouse, stage):
            runner.run(warehouse, settings, only=[stage])


def plant_sample(warehouse, settings, pool, communities):
    """The tables as ingest and corpus leave them, but for `comments.body`, which neither stage reads."""

    def generate(batches):
        for number in (number for batch in batches for number in batch["id"].to_pylist()):
            yield from recombined.community(pool, number, PAPER_SAMPLE).to_batches(10_000)

    warehouse.spark.sparkContext.addPyFile(recombined.__file__)
    schema = from_arrow_schema(recombined.community(pool, 0, 100).schema)
    rows = warehouse.spark.range(communities, numPartitions=communities // 12 + 1).mapInArrow(
        generate, schema
    )
    rows = rows.toDF("id", "community", "author_id", "at", "parent_id", "link_id", "text").withColumns(
        {
            "author_id": F.substring(F.md5("author_id"), 1, 16),  # shaped like a pseudonym
            "created_at": F.timestamp_seconds("at"),
            "month": F.lit("2019-05"),
            "position": F.substring("id", 2, 20).cast("long") % 10**7 + 1,
            "body_state": F.lit("text"),
            "digest": F.xxhash64("id"),
        }
    )
    fit_shuffles(warehouse.spark, communities * PAPER_SAMPLE)
    warehouse.append(COMMENTS, rows)
    activity = merge.activity_totals(merge.activity_of(warehouse.read(COMMENTS)))
    warehouse.append(AUTHOR_ACTIVITY, activity)

    def write_tables(job, settings):
        job.write(SAMPLE, rows)
        sizes = F.count("*").alias("comments"), F.approx_count_distinct("author_id").alias("users")
        census = job.read(COMMENTS).groupBy("community").agg(*sizes)
        job.write(COMMUNITIES, census.withColumns({"sampled": F.col("comments"), "included": F.lit(True)}))
        job.run.outputs["communities"] = dict.fromkeys(job.read_rows(COMMUNITIES).community, PAPER_SAMPLE)

    with patch("sociolect.stages.corpus.stage.run", write_tables):
        runner.run(warehouse, settings, only=["corpus"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["whole", "paper-scale"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("warehouses", nargs="+")
    parser.add_argument("--preset")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--sizes", type=int, nargs="+", help="comments each, or for paper-scale, communities")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if not (pool := given.folder / "pool.arrow").exists():
        recombined.write_pool(given.warehouses, pool)
    fixed_costs(Warehouse(given.folder / "fixed"))  # also warms the JVM
    if given.action == "whole":
        for size in given.sizes or (2_000, 20_000):
            whole(given.folder, pool, load_settings(None, given.set, preset=given.preset), 12, size)
    else:
        for communities in given.sizes or (47, 474):
            paper_scale(given.folder, pool, communities)
