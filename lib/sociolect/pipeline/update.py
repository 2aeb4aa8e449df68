"""A monthly study: take in what is new, and redo the months that it touches."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sociolect import pipeline
from sociolect.corpus.tables import COMMUNITIES
from sociolect.errors import NothingToStudyError, SociolectError
from sociolect.ingest.tables import TABLES as INGEST_TABLES
from sociolect.period import UNDATED, Period
from sociolect.pipeline.contents import comments_by_month
from sociolect.pipeline.stages import choose_stages, choose_steps
from sociolect.progress import Progress
from sociolect.settings import Settings
from sociolect.warehouse.paths import remove
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS, Run
from sociolect.warehouse.store import Warehouse

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_SOCIAL_PINS = ("common_size", "word_cutoff", "sense_cutoff")


def update(
    warehouse: Warehouse,
    inputs: "Sequence[str | DataFrame]",
    settings: Settings,
    period: Period,
    only: Iterable[str] = (),
    progress: Progress | None = None,
    key: str | None = None,
) -> list[Run]:
    """Bring each month of the period up to date. A bad file raises, after the good ones have been studied."""
    progress, failure = progress or Progress(), None
    steps = choose_steps(only)
    with warehouse.writing():
        try:
            if inputs:
                pipeline.ingest(warehouse, inputs, settings, progress, key)
        except SociolectError as error:
            failure = error
        sizes = comments_by_month(Reader(warehouse))
        months = [month for month in sizes if month in period and month != UNDATED]
        if not months:
            raise failure or SociolectError(f"{warehouse} has no dated comments for the period {period}.")

        fullest = Period.parse(max(months, key=sizes.__getitem__))
        settings = _with_fixed_communities(warehouse, settings, fullest, progress)
        settings = _with_fixed_cutoffs(warehouse, settings, fullest, steps, progress)
        runs = []
        for month in months:  # oldest first, so that a late file reaches the trends of the months after it
            progress.say(f"{month}:")
            try:
                runs += pipeline.run(warehouse, settings, Period.parse(month), steps, progress)
            except NothingToStudyError as error:
                progress.say(str(error))
                continue
            if "report" in steps:
                pipeline.refresh_report(warehouse, settings.study, Period.parse(month))
        if runs:
            _tidy(warehouse, {run.stage for run in runs})
    if failure:
        raise failure
    return runs


def _tidy(warehouse: Warehouse, stages: set[str]) -> None:
    """The tables that have changed. If `corpus` had to run, so have the comments."""
    tables = [table for stage in choose_stages(stages) for table in stage.module("tables").TABLES]
    for table in (*(INGEST_TABLES if "corpus" in stages else ()), *tables, RUNS):
        warehouse.tidy(table)
    remove(warehouse.files / "scratch")  # what killed runs left


def _with_fixed_communities(
    warehouse: Warehouse, given: Settings, month: Period, progress: Progress
) -> Settings:
    """Otherwise a change of background would pass for a change in every community."""
    if given.corpus.communities:
        return given
    for _, earlier in reversed(_monthly_runs(warehouse, given.study, "corpus")):
        if earlier.corpus.communities and _replaced(earlier, "corpus", communities=()).corpus == given.corpus:
            return _replaced(given, "corpus", communities=earlier.corpus.communities)
    pipeline.run(warehouse, given, month, ["corpus"], progress)
    chosen = (
        Reader(warehouse).rows(COMMUNITIES, study=given.study, period=str(month), included=True).community
    )
    progress.say(f"The study {given.study} keeps the {len(chosen)} communities of {month} from now on.")
    return _replaced(given, "corpus", communities=tuple(sorted(chosen)))


def _with_fixed_cutoffs(
    warehouse: Warehouse, given: Settings, month: Period, steps: list[str], progress: Progress
) -> Settings:
    """Each month's own 98th percentile would hold the mean F still, and its own sample size would move it."""

    unpinned = {name: None for name in _SOCIAL_PINS if getattr(given.social, name) is None}

    def first_counts() -> dict[str, float] | None:
        for counts, earlier in _monthly_runs(warehouse, given.study, "social"):
            earlier = _replaced(earlier, "social", **unpinned)
            if all(
                getattr(earlier, name) == getattr(given, name)
                for name in ("corpus", "words", "senses", "social")
            ):
                return counts
        return None

    if "social" in steps and first_counts() is None:
        with suppress(NothingToStudyError):
            pipeline.run(warehouse, given, month, ["corpus"], progress)
            first = _replaced(
                given,
                "social",
                common_size=given.social.common_size or _lasting_size(warehouse, given, month),
            )
            pipeline.run(warehouse, first, month, steps[: steps.index("social") + 1], progress)
    counts = first_counts() or {}
    return _replaced(given, "social", **{name: counts[name] for name in unpinned if name in counts})


def _lasting_size(warehouse: Warehouse, settings: Settings, month: Period) -> int:
    """A common size that leaner months reach too. A community under it would have no F there."""
    from sociolect.social.distinctiveness import common_size

    usable = (
        Reader(warehouse).rows(COMMUNITIES, study=settings.study, period=str(month), included=True).usable
    )
    return common_size((usable // 2).clip(1, settings.corpus.sample_size))


def _monthly_runs(warehouse: Warehouse, study: str, stage: str) -> list[tuple[dict[str, float], Settings]]:
    """The counts and settings of every finished run on a single month, oldest first."""
    runs = Reader(warehouse).rows(RUNS, study=study, stage=stage, status="done").sort_values("sequence")
    return [
        (json.loads(run.counts), Settings.model_validate_json(run.settings))
        for run in runs.itertuples()
        if Period.parse(run.period).is_month
    ]


def _replaced(settings: Settings, section: str, **values: Any) -> Settings:
    return settings.model_copy(update={section: getattr(settings, section).model_copy(update=values)})
