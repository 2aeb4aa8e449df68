"""Running the stages that are due, and telling which those are."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from upath import UPath

from sociolect.corpus.tables import COMMUNITIES
from sociolect.errors import NothingToStudyError, SociolectError
from sociolect.period import Period
from sociolect.pipeline.contents import measure_workload
from sociolect.pipeline.fingerprints import Fingerprints
from sociolect.pipeline.stages import STAGES, all_tables, choose_stages
from sociolect.progress import Progress
from sociolect.results import Results
from sociolect.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import Run, latest_runs, new_run_id
from sociolect.warehouse.session import fit_shuffles
from sociolect.warehouse.store import Warehouse
from sociolect.workload import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame


def _open_study(warehouse: Warehouse, settings: Settings, period: Period) -> Fingerprints:
    fingerprints = Fingerprints(Reader(warehouse), settings.study, period)
    if not fingerprints.comments:
        raise SociolectError(
            f"{warehouse} has no comments for the period {period}. Run `sociolect ingest` first."
        )
    return fingerprints


def stage_states(reader: Reader, **scope: str) -> "pd.DataFrame":
    """The latest runs, with a `state`: current or stale under their own settings, failed, or unfinished."""
    runs = latest_runs(reader, **scope).assign(
        state=lambda runs: runs.status.replace("started", "unfinished")
    )
    for (study, period), entries in runs.groupby(["study", "period"]):
        fingerprints = Fingerprints(reader, study, Period.parse(period))
        settings = {
            entry.stage: Settings.model_validate_json(entry.settings) for entry in entries.itertuples()
        }
        for index, name in entries.stage[entries.status == "done"].items():
            runs.loc[index, "state"] = "current" if fingerprints.is_current(name, settings) else "stale"
    order = [stage.name for stage in STAGES]
    return runs.assign(order=runs.stage.map(order.index)).sort_values(["study", "period", "order"])


def ingest(
    warehouse: Warehouse,
    inputs: "Iterable[str | DataFrame]",
    settings: Settings,
    progress: Progress | None = None,
    key: str | None = None,
) -> None:
    """Merge files or DataFrames into `comments`. If any fails, this raises after the good ones are in."""
    from sociolect.ingest import start

    start.ingest(warehouse, inputs, settings, all_tables(), progress or Progress(), key)


def plan(warehouse: Warehouse, settings: Settings, period: Period) -> Iterator[tuple[str, Estimate | None]]:
    """Each stage's name with the work that a run would do, or None where it would be skipped."""
    fingerprints = _open_study(warehouse, settings, period)
    workload = measure_workload(fingerprints.reader, period, settings.corpus)
    for_all = {stage.name: settings for stage in STAGES}
    due: set[str] = set()
    for stage in (stage for stage in STAGES if period.is_month or not stage.is_monthly):
        if due.intersection(stage.uses) or not fingerprints.is_current(stage.name, for_all):
            due.add(stage.name)
        yield stage.name, stage.estimate(workload, settings) if stage.name in due else None


def run(
    warehouse: Warehouse,
    settings: Settings,
    period: Period = Period(),  # noqa: B008 - it is frozen
    only: Iterable[str] = (),
    progress: Progress | None = None,
) -> list[Run]:
    """Bring a study's tables for a period up to date. Returns the stages that had to run."""
    if not (chosen := choose_stages(only)):
        return []
    stages = [stage for stage in chosen if period.is_month or not stage.is_monthly]
    if not stages:
        raise SociolectError("Trends compare single months. Give one as --period, or use `sociolect update`.")
    progress = progress or Progress()
    run_id, workload, runs = new_run_id(), None, []
    with warehouse.writing():
        fingerprints = _open_study(warehouse, settings, period)
        for stage in stages:
            fingerprints.fingerprint(stage, settings, {})  # a missing file fails now, not hours in
        if stages[0].name != "corpus" and "corpus" in fingerprints.stored:
            _require_communities(fingerprints.reader, settings.study, period)
        for stage in stages:
            inputs = fingerprints.inputs(stage, settings)
            fingerprint = fingerprints.fingerprint(stage, settings, inputs)
            if fingerprints.stored.get(stage.name) == fingerprint:
                progress.say(f"{stage.name}: unchanged, skipped")
            else:
                from sociolect.job import Job

                workload = workload or measure_workload(fingerprints.reader, period, settings.corpus)
                given = settings.model_dump(mode="json")
                entry = Run(run_id, stage.name, settings.study, str(period), fingerprint, given, inputs)
                job = Job(warehouse, entry, settings, progress)
                with job.running(stage.estimate(workload, settings).seconds):
                    fit_shuffles(job.spark, workload.comments)
                    stage.module("stage").run(job, getattr(settings, stage.name))
                fingerprints.store(entry)
                runs.append(entry)
            if stage.name == "corpus":
                _require_communities(fingerprints.reader, settings.study, period)
    return runs


def refresh_report(warehouse: Warehouse, study: str, period: Period) -> UPath:
    """The first page of the warehouse's own report, written anew unless it shows the latest runs."""
    results = Results.open(warehouse, study, str(period))
    shown, latest = results.report_folder / ".runs", results.runs().sequence.to_json(orient="values")
    if not shown.exists() or shown.read_text() != latest:
        from sociolect.report import write_report

        write_report(results)
        shown.write_text(latest)  # last, so that a killed run's half of a report is written again
    return results.report_folder / "index.html"


def _require_communities(reader: Reader, study: str, period: Period) -> None:
    communities = reader.rows(COMMUNITIES, ["reason"], study=study, period=str(period))
    if communities.reason.notna().all():
        reasons = "; ".join(f"{count}: {why}" for why, count in communities.reason.value_counts().items())
        raise NothingToStudyError(f"Every community was left out in the period {period}. {reasons}.")
