"""Running the steps that are due."""

from collections.abc import Iterable, Iterator

from sociolect.core.errors import NothingToStudyError, SociolectError
from sociolect.core.job import Job
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.core.stage import Stage
from sociolect.core.workload import Estimate
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.study.hashing import method_hash
from sociolect.study.opening import read_state, writing
from sociolect.study.planner import Plan, Planner
from sociolect.study.repair import mend_results, require_sound_comments
from sociolect.study.settings import Settings
from sociolect.study.stages import CORPUS, STAGES, choose_stages, uses
from sociolect.study.step import Step
from sociolect.study.workload import measure_workload
from sociolect.warehouse.runs import recorded
from sociolect.warehouse.store import Warehouse


class Runner:
    """Brings steps of one study up to date, under one `run_id`."""

    def __init__(self, planner: Planner, settings: Settings, stages: list[Stage], progress: Progress) -> None:
        self.planner, self.settings, self.progress = planner, settings, progress
        self.run_id, self.runs = new_run_id(), list[Run]()
        for stage in stages:
            method_hash(stage, settings)  # a missing file fails now, not hours in

    def bring(self, step: Step) -> bool:
        """Returns whether it had to run."""
        if step.stage is not CORPUS:
            self.require_communities(step)
        plan = self.planner.plan(step, self.settings)
        if is_due := self.planner.is_due(step, plan):
            mend_results(self.planner, [step.stage], self.progress)
            self._run(step, plan)
        return is_due

    def require_communities(self, step: Step) -> None:
        corpus = step.at(CORPUS)
        if self.planner.can_be_read(corpus) and not self.planner.runs[corpus].outputs["communities"]:
            rows = self.planner.reader.rows(
                COMMUNITIES, ["reason"], study=step.study, period=str(step.period)
            )
            reasons = "; ".join(f"{count}: {why}" for why, count in rows.reason.value_counts().items())
            raise NothingToStudyError(f"Every community was left out in the period {step.period}. {reasons}.")

    def _run(self, step: Step, plan: Plan) -> None:
        stage, planner, given = step.stage, self.planner, plan.settings.model_dump(mode="json")
        run = Run(self.run_id, stage.name, step.study, str(step.period), plan.fingerprint, given, plan.inputs)
        corpus = plan.upstream.get(CORPUS.name)
        job = Job(
            planner.reader,
            run,
            self.progress,
            stage=stage,
            settings={key: plan.settings.get(key) for key in stage.reads_settings},
            months=[month for month in planner.digests.months if month in step.period],
            communities=sorted(corpus.outputs["communities"]) if corpus else None,
            lacking=[
                table for other in uses(stage) if other.name not in plan.upstream for table in other.writes
            ],
            earlier=plan.earlier,
        )
        own = getattr(plan.settings, stage.name)
        workload = measure_workload(planner, step.period, plan.settings.corpus)
        try:
            with recorded(job, stage.estimate(workload, own).seconds, comments=workload.comments):
                for table in stage.writes:  # so that a query of one finds no rows, and not an error
                    planner.reader.warehouse.create(table)
                stage.steps.run(job, own)
                run.outputs = planner.outputs(step, plan, run)
        finally:
            planner.store(run)
        self.runs.append(run)


def run(
    warehouse: Warehouse,
    settings: Settings,
    period: Period = Period(),  # noqa: B008 - it is frozen
    only: Iterable[str] = (),
    progress: Progress | None = None,
) -> list[Run]:
    """Bring a study's tables for a period up to date. Returns the stages that had to run."""
    progress, chosen = progress or Progress(), choose_stages(only)
    stages = _for_period(chosen, period)
    if chosen and not stages:
        raise SociolectError("Trends compare single months. Give one as --period, or use `sociolect update`.")
    with writing(warehouse, progress) as planner:
        runner = Runner(planner, settings, stages, progress)
        if stages:
            _require_comments(planner, period)
        for step in (Step(settings.study, period, stage) for stage in stages):
            if not runner.bring(step):
                progress.say(f"{step.stage.name}: unchanged, skipped")
            runner.require_communities(step)
    return runner.runs


def plan(warehouse: Warehouse, settings: Settings, period: Period) -> Iterator[tuple[str, Estimate | None]]:
    """Each stage's name with the work that a run would do, or None where it would be skipped."""
    planner = read_state(warehouse)
    _require_comments(planner, period)
    for step in (Step(settings.study, period, stage) for stage in _for_period(STAGES, period)):
        planned, estimate = planner.plan(step, settings), None
        if planner.is_due(step, planned):
            workload = measure_workload(planner, period, planned.settings.corpus)
            estimate = step.stage.estimate(workload, getattr(planned.settings, step.stage.name))
            planner.suppose(step, planned)
        yield step.stage.name, estimate


def _for_period(stages: Iterable[Stage], period: Period) -> list[Stage]:
    return [stage for stage in stages if period.is_month or not stage.reads_earlier_months]


def _require_comments(planner: Planner, period: Period) -> None:
    require_sound_comments(planner, period)
    warehouse = planner.reader.warehouse
    if not any(
        month in period for month in (*planner.digests.comments_by_month(), *planner.digests.outdated)
    ):
        raise SociolectError(
            f"{warehouse} has no comments for the period {period}. Run `sociolect ingest` first."
        )
