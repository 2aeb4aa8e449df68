"""CPU matching through Spark, as `quick` does it, against plain transformers on the same cores.

python benchmarks/senses_matching.py WAREHOUSE

The warehouse must have been run through `senses` with `--preset quick --set senses.method=link`. Neither
side's time includes loading the model. Spark's includes the shuffle, the counting and the saved parts.
"""

import argparse
import time

import numpy as np
import pyarrow as pa
import torch
from pyspark.sql import functions as F

from senses_encoder import plain_transformers
from sociolect.core.job import Job
from sociolect.core.run import Run, new_run_id
from sociolect.read.results import Results
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.senses.declaration import SENSES
from sociolect.stages.senses.hub import load_splitter
from sociolect.stages.senses.matching import count_senses, draw_sentences
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import SENSE_MODELS
from sociolect.stages.senses.vocabulary import choose_vocabulary
from sociolect.stages.senses.worker import load_inventory
from sociolect.study.settings import load_settings
from sociolect.warehouse.paths import remove
from sociolect.warehouse.store import Warehouse


def open_job(location: str, *overrides: str) -> tuple[Job, SenseSettings]:
    """The senses stage's view of the study last run, with the settings of `quick` and `link`."""
    results, settings = (
        Results.open(Warehouse(location)),
        load_settings(None, ["senses.method=link", *overrides], preset="quick"),
    )
    run = Run(new_run_id(), "senses", results.study, results.period)
    communities = sorted(results.rows(COMMUNITIES, included=True).community)
    job = Job(
        results.reader,
        run,
        stage=SENSES,
        settings={"seed": settings.seed, "watch": ()},
        communities=communities,
    )
    return job, settings.senses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--pieces", type=int, default=500_000)
    parser.add_argument("--baseline-sentences", type=int, default=2000)
    options = parser.parse_args()
    job, settings = open_job(options.warehouse)
    recipe, known = (
        Recipe.of(settings, job.seed),
        job.read_rows(SENSE_MODELS, ["word", "senses"], inventory=1),
    )
    models = job.read(SENSE_MODELS).where(F.col("inventory") == 1)
    vocabulary, sense_counts = (
        choose_vocabulary(job, settings),
        dict(zip(known.word, map(len, known.senses), strict=True)),
    )
    drawn = draw_sentences(job, vocabulary, sense_counts, recipe, options.pieces)

    warm_up = drawn.sentences.limit(200).withColumn("part", F.abs(F.hash("user")) % (2 * job.cores))
    count_senses(
        job, type(drawn)(warm_up, 0, 2 * job.cores, False), models, recipe, settings, job.scratch / "warm"
    )
    start = time.perf_counter()
    count_senses(job, drawn, models, recipe, settings, job.scratch / "timed")
    rate = drawn.pieces / (time.perf_counter() - start)
    print(f"Spark: {drawn.pieces:,} pieces at {rate:,.0f} pieces/s", flush=True)

    sentences = (
        drawn.sentences.select("text").toPandas().text.sample(options.baseline_sentences, random_state=0)
    )
    job.materialise(models, folder := job.new_folder())
    inventory = load_inventory(folder, np.float16)
    torch.set_num_threads(job.cores)
    for dtype, texts in ((torch.bfloat16, list(sentences)), (torch.float32, list(sentences[::5]))):
        match = plain_transformers(recipe, inventory, "cpu", dtype, batch_size=32)
        match(texts[:32])
        start = time.perf_counter()
        match(texts)
        plain = load_splitter(recipe.source).count(pa.array(texts)).sum() / (time.perf_counter() - start)
        print(f"transformers {dtype}: {plain:,.0f} pieces/s; Spark is {rate / plain:.2f}x", flush=True)
    remove(job.scratch)


if __name__ == "__main__":
    main()
