"""A monthly study: take in what is new, and redo the months that it touches."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from sociolect.core.errors import NothingToStudyError, SociolectError
from sociolect.core.period import UNDATED, Period
from sociolect.core.progress import Progress
from sociolect.core.run import Run
from sociolect.stages.ingest.tables import TABLES as INGEST_TABLES
from sociolect.study.ingesting import ingest
from sociolect.study.opening import writing
from sociolect.study.planner import Planner
from sociolect.study.repair import require_sound_comments
from sociolect.study.runner import Runner
from sociolect.study.settings import Settings
from sociolect.study.stages import CORPUS, choose_stages
from sociolect.study.step import Step
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.upkeep import tidy

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def update(
    warehouse: Warehouse,
    inputs: "Sequence[str | DataFrame]",
    settings: Settings,
    period: Period,
    only: Iterable[str] = (),
    progress: Progress | None = None,
    key: str | None = None,
    report: Callable[[Planner, str, Period], object] | None = None,
) -> list[Run]:
    """Bring each month of the period up to date. A bad file raises, after the good ones have been studied.

    It goes stage by stage, so that it does just what a schedule with one task for each stage does.
    """
    progress, stages, failure = progress or Progress(), choose_stages(only), None
    with warehouse.writing():
        try:
            if inputs:
                ingest(warehouse, inputs, settings, progress, key)
        except SociolectError as error:
            failure = error
        with writing(warehouse, progress) as planner:
            require_sound_comments(planner, period)
            sizes = planner.digests.comments_by_month()
            months = [Period(month, month) for month in sizes if month in period and month != UNDATED]
            if not months:
                raise failure or SociolectError(f"{warehouse} has no dated comments for the period {period}.")
            runner = Runner(planner, settings, stages, progress)
            planner.take_stock(step for step in planner.runs if step.study == settings.study)
            for stage in stages:
                steps = [Step(settings.study, month, stage) for month in months]
                if stage is not CORPUS:
                    steps = [step for step in steps if _has_communities(planner, step)]
                _fill_manifest(runner, steps)
                for step in steps:  # oldest first, so that the newest month is the one last run
                    if runner.bring(step):
                        _tell_if_empty(runner, step)
            if not runner.runs and stages:
                progress.say(f"The study {settings.study} is up to date, from {months[0]} to {months[-1]}.")
            for month in months:
                if report and _has_communities(planner, Step(settings.study, month, CORPUS)):
                    report(planner, settings.study, month)
            _tidy(warehouse, {run.stage for run in runner.runs})
    if failure:
        raise failure
    return runner.runs


def _fill_manifest(runner: Runner, steps: list[Step]) -> None:
    """Find what the study keeps fixed and does not know yet, in the fullest month that tells."""
    planner = runner.planner

    def size(step: Step) -> tuple[float, int]:
        corpus = None if step.stage is CORPUS else planner.runs.get(step.at(CORPUS))
        sampled = corpus.counts.get("sampled", 0) if corpus else 0
        return sampled, planner.digests.months[step.period.first].comments

    for step in sorted((step for step in steps if step.stage.fixes), key=size, reverse=True):
        if _fix(runner, step):
            return
        runner.bring(step)
        if _fix(runner, step):
            return


def _fix(runner: Runner, step: Step) -> bool:
    """Put in the manifest what the step's month tells so far. Returns whether nothing is left to find."""
    planner = runner.planner
    while True:
        plan = planner.plan(step, runner.settings)
        runs = plan.upstream | ({} if planner.is_due(step, plan) else {step.stage.name: planner.runs[step]})
        found = [
            (fixed, basis, value) for fixed, basis in plan.unfixed if (value := fixed.find(runs)) is not None
        ]
        if not found:
            return not plan.unfixed
        values = {(f"{step.stage.name}.{fixed.name}", basis): value for fixed, basis, value in found}
        planner.fix(step, values, runner.run_id)
        kept = " and the ".join(fixed.meaning for fixed, _, _ in found)
        runner.progress.say(f"The study {step.study} keeps the {kept} of {step.period} from now on.")


def _has_communities(planner: Planner, step: Step) -> bool:
    """A month whose corpus is not ready counts as having some, so that the step says what it needs."""
    corpus = step.at(CORPUS)
    return not planner.can_be_read(corpus) or bool(planner.runs[corpus].outputs["communities"])


def _tell_if_empty(runner: Runner, step: Step) -> None:
    try:
        runner.require_communities(step)
    except NothingToStudyError as error:
        runner.progress.say(str(error))


def _tidy(warehouse: Warehouse, names: set[str]) -> None:
    """The tables that have changed. If `corpus` had to run, so have the comments."""
    if names:
        results = (table for stage in choose_stages(names) for table in stage.writes)
        for table in (*(INGEST_TABLES if CORPUS.name in names else ()), *results, RUNS):
            tidy(warehouse, table)
