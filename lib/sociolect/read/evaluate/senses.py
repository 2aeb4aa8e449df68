"""How many planted meanings the stages find, in a warehouse that lasts only for the trial."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.errors import SociolectError
from sociolect.core.progress import Progress
from sociolect.read.evaluate.planting import PLANTED_USES, choose_meanings, plant
from sociolect.read.results import Results
from sociolect.stages.common.word_counts import word_counts
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.senses.tables import OWN_SENSES
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.study import ingesting, runner
from sociolect.study.opening import read_state
from sociolect.study.settings import Settings
from sociolect.warehouse.paths import remove
from sociolect.warehouse.store import Warehouse

COMMENTS_EACH = 4000
_TOPS = (10, 25)


def evaluate_inputs(inputs: Sequence[str], settings: Settings, progress: Progress) -> dict[str, Any]:
    with TemporaryDirectory(prefix="sociolect-trial-") as folder:
        return _trial(Warehouse(folder), inputs, settings, progress)


def evaluate_warehouse(
    warehouse: Warehouse, study: str | None, period: str | None, settings: Settings, progress: Progress
) -> dict[str, Any]:
    """On a study's sample, or on all the comments if nothing has been run. No table changes."""
    if not warehouse.exists(COMMENTS.name):
        raise SociolectError(
            f"{warehouse} has no comments. Name the files to plant meanings in, or give --warehouse."
        )
    if study or period or read_state(warehouse).runs:
        results = Results.open(warehouse, study, period)
        sample = warehouse.read(SAMPLE, study=results.study, period=results.period)
        comments = sample.where(F.col("position") <= COMMENTS_EACH).withColumnRenamed("text", "body")
    else:
        comments = warehouse.read(COMMENTS).where(F.col("body_state") == "text")
    source = comments.select("id", "community", "author_id", "link_id", "created_at", "body")
    with _beside(warehouse) as trial:
        return _trial(trial, [source], settings, progress)


@contextmanager
def _beside(warehouse: Warehouse) -> Iterator[Warehouse]:
    """In its scratch folder, which executors can reach, and which the next writer clears after a kill."""
    with warehouse.writing():
        try:
            yield Warehouse(str(folder := warehouse.files / "scratch" / uuid4().hex))
        finally:
            remove(folder)


def _trial(
    trial: Warehouse, inputs: Sequence[str | DataFrame], settings: Settings, progress: Progress
) -> dict[str, Any]:
    settings = settings.replaced("corpus", sample_size=min(settings.corpus.sample_size, COMMENTS_EACH))
    settings = settings.replaced("words", background=None, textrank=False)
    ingesting.ingest(trial, inputs, settings, progress, key=uuid4().hex)
    runner.run(trial, settings, only=["corpus"], progress=progress)
    with progress.step("planting meanings", trial.share_of_tasks):
        planted = choose_meanings(word_counts(trial.read(SAMPLE)), settings.seed)
        if planted.empty:
            raise SociolectError(
                "No meaning can be planted. That takes a word that one community uses "
                f"{PLANTED_USES[0]} to {PLANTED_USES[1]} times, and another that is common only in others."
            )
        trial.replace(SAMPLE, plant(trial.read(SAMPLE), planted), study=settings.study)
    runner.run(trial, settings, only=["words", "senses"], progress=progress)
    return _recall(Results.open(trial), planted, settings)


def _recall(results: Results, planted: pd.DataFrame, settings: Settings) -> dict[str, Any]:
    own = results.rows(
        OWN_SENSES, ["community", "word", "rank", "significant", "share", "share_elsewhere", "used_like"]
    )
    words = results.rows(WORD_SCORES, ["community", "word", "npmi"])
    words["npmi_rank"] = words.groupby("community").npmi.rank(ascending=False, method="first")
    found = planted.merge(own, how="left").merge(words.drop(columns="npmi"), how="left")
    found["significant"] = found.significant.eq(True)
    return {
        "method": settings.senses.method,
        "preset": settings.preset,
        "seed": settings.seed,
        "communities": int(planted.community.nunique()),
        "planted": len(planted),
        **{f"top_{top}": float((found["rank"] <= top).mean()) for top in _TOPS},
        "significant": float(found.significant.mean()),
        "word_npmi": {f"top_{top}": float((found.npmi_rank <= top).mean()) for top in _TOPS},
        "meanings": found,
    }
