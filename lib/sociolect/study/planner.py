"""What is current, and what a run would have to do. All of it follows from the stages' declarations.

A run's fingerprint covers its method, its settings and its inputs. Each run leaves a token, which is the
input of the stages that read it. That of corpus covers only the communities that it included, so a change to
any other stops there.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.core.run import Run
from sociolect.core.stage import Fixed, Stage
from sociolect.core.table import Table
from sociolect.stages.corpus.declaration import CHOOSING
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.study.digests import UNKNOWN, Digests
from sociolect.study.hashing import hashed, method_hash
from sociolect.study.manifest import Manifest
from sociolect.study.settings import Settings
from sociolect.study.stages import BY_NAME, CORPUS, STAGES, WORDS, needs, uses
from sociolect.study.step import Step
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import read_runs
from sociolect.warehouse.stock import Stock


@dataclass
class Plan:
    """How a step would run now."""

    settings: Settings  # its own with the manifest's values, and those that the stages it reads ran with
    inputs: dict[str, str]
    fingerprint: str
    upstream: dict[str, Run]
    unfixed: list[tuple[Fixed, str]]  # what the manifest lacks, each with its basis
    earlier: dict[Table, list[str]] = field(default_factory=dict)


class Planner:
    """Reads the run record, the digests and the manifest once. Whoever writes tells it what has changed."""

    def __init__(self, reader: Reader, stock: Stock | None = None) -> None:
        self.reader, self.stock = reader, stock or Stock(reader)
        self.digests, self.manifest = Digests(reader, self.stock), Manifest(reader)
        self.runs = {Step.of(run): run for run in read_runs(reader, latest=True)}
        self._parsed: dict[int, tuple[Run, Settings]] = {}
        self._methods: dict[tuple, str] = {}
        self._states: dict[Step, tuple[str, bool]] = {}
        self._lineages: dict[Step, str] = {}

    def state(self, step: Step) -> str:
        """current or stale under the settings that it ran with; or damaged, failed, unfinished or not run."""
        return self._judged(step)[0]

    def can_be_read(self, step: Step) -> bool:
        """Whether later stages would find in it just what a new run would give them."""
        return self._judged(step)[1]

    def plan(self, step: Step, given: Settings) -> Plan:
        """Raises if the step cannot run yet."""
        stage = step.stage
        for needed in needs(stage):
            if not self.can_be_read(step.at(needed)):
                raise SociolectError(
                    f"{stage.name} needs up-to-date results of {needed.name} for {step.period}. "
                    f"Add {needed.name} to --only."
                )
        read = [*needs(stage), *(other for other in uses(stage) if self.can_be_read(step.at(other)))]
        upstream = {other.name: self.runs[step.at(other)] for other in read}
        theirs = {name: getattr(self.settings_of(run), name) for name, run in upstream.items()}
        settings, unfixed = self._with_manifest(step, given.model_copy(update=theirs), upstream)

        inputs = {name: run.outputs["token"] for name, run in upstream.items()}
        if stage is CORPUS:
            inputs["comments"] = self.digests.of_comments(step.period)
        if AUTHOR_ACTIVITY in stage.reads:
            inputs["author_activity"] = self.digests.of_activity(step.period)
        if stage.reads_of_background and settings.words.background:
            inputs["background"] = self._background(step._replace(study=settings.words.background))
        earlier = self._earlier(step, settings, read, inputs) if stage.reads_earlier_months else {}
        return Plan(
            settings, inputs, hashed(self._method(stage, settings), inputs), upstream, unfixed, earlier
        )

    def is_due(self, step: Step, plan: Plan) -> bool:
        return self.state(step) != "current" or self.runs[step].fingerprint != plan.fingerprint

    def outputs(self, step: Step, plan: Plan, run: Run) -> dict[str, Any]:
        """What the run record must keep of a step that has just written its tables."""
        self.stock.forget(step.stage.writes)
        # What a stage keeps across periods has a history, which no fingerprint covers.
        token = hashed(plan.fingerprint, run.run_id) if step.stage.keeps else plan.fingerprint
        outputs = run.outputs | step.holdings(run, self.stock) | {"token": token}
        if step.stage is CORPUS:
            candidates = self.digests.of_candidates(step.period, plan.settings.corpus)
            included = candidates[candidates.index.isin(outputs["communities"])]
            shaping = plan.settings.corpus.model_dump(exclude=set(CHOOSING))
            outputs["token"] = hashed(CORPUS.version, shaping, plan.settings.seed, included.to_json())
            outputs["candidates"] = hashed(candidates.to_json())
        return outputs

    def store(self, run: Run) -> None:
        """Take in a new row of the run record."""
        self.runs[Step.of(run)] = run
        self._states.clear()
        self._lineages.clear()

    def fix(self, step: Step, values: dict[tuple[str, str], Any], run_id: str) -> None:
        """Add values, by name and basis, that were found in the step's month to its study's manifest."""
        for (name, basis), value in values.items():
            self.manifest.fix(step.study, name, basis, value, str(step.period), run_id)
        self.manifest.save()
        self._states.clear()

    def take_stock(self, steps: Iterable[Step]) -> None:
        """Before asking about many steps: quicker than one table after another."""
        stages = {step.stage for step in steps if step in self.runs}
        self.stock.take(table for stage in stages for table in stage.writes)

    def suppose(self, step: Step, plan: Plan) -> None:
        """Plan on as if the step had run. For a dry run alone."""
        outputs = {"token": "new" if step.stage.keeps else plan.fingerprint}
        if step.stage is CORPUS and self.can_be_read(step):
            run = self.runs[step]
            is_same = self._method(CORPUS, self.settings_of(run)) == self._method(CORPUS, plan.settings)
            outputs = run.outputs if is_same else outputs
        given = plan.settings.model_dump(mode="json")
        run = Run(
            "", step.stage.name, step.study, str(step.period), plan.fingerprint, given, plan.inputs, outputs
        )
        self.runs[step], self._states[step] = run, ("current", True)
        self._lineages.clear()
        for later in STAGES[STAGES.index(step.stage) + 1 :]:
            self._states.pop(step.at(later), None)

    def settings_of(self, run: Run) -> Settings:
        if id(run.settings) not in self._parsed:  # rows with the same settings share them
            self._parsed[id(run.settings)] = run, Settings.model_validate(run.settings)
        return self._parsed[id(run.settings)][1]

    def basis(self, step: Step, fixed: Fixed, settings: Settings) -> str:
        return hashed(
            *(
                self._lineage(step.at(BY_NAME[key])) if key in BY_NAME else settings.get(key)
                for key in fixed.follows
            )
        )

    def _judged(self, step: Step) -> tuple[str, bool]:
        if step not in self._states:
            self._states[step] = self._judge(step)
        return self._states[step]

    def _judge(self, step: Step) -> tuple[str, bool]:
        if (run := self.runs.get(step)) is None:
            return "not run", False
        if run.status != "done":
            return "failed" if run.status == "failed" else "unfinished", False
        try:
            plan = self.plan(step, self.settings_of(run))
        except SociolectError:
            plan = None
        if not step.is_whole(run, self.stock):
            # Erasure takes rows and models from results that it has made stale.
            is_explained = step.is_readable(run, self.stock) and not self._is_same(run, plan)
            return "stale" if is_explained else "damaged", False
        if self._is_same(run, plan):
            return "current", True
        return "stale", step.stage is CORPUS and plan is not None and self._has_same_candidates(step, plan)

    def _is_same(self, run: Run, plan: Plan | None) -> bool:
        return (
            plan is not None and plan.fingerprint == run.fingerprint and UNKNOWN not in plan.inputs.values()
        )

    def _has_same_candidates(self, step: Step, plan: Plan) -> bool:
        """Whether corpus would differ only in its count of the communities that it leaves out."""
        run = self.runs[step]
        return (
            plan.inputs["comments"] != UNKNOWN
            and run.fingerprint == hashed(self._method(CORPUS, plan.settings), run.inputs)
            and run.outputs["candidates"]
            == hashed(self.digests.of_candidates(step.period, plan.settings.corpus).to_json())
        )

    def _with_manifest(
        self, step: Step, settings: Settings, upstream: dict[str, Run]
    ) -> tuple[Settings, list[tuple[Fixed, str]]]:
        name, unfixed = step.stage.name, []
        for fixed in step.stage.fixes if step.period.is_month else ():
            is_setting = fixed.name in step.stage.settings.model_fields
            is_given = is_setting and settings.get(f"{name}.{fixed.name}") not in (None, ())
            if is_given or any(key in BY_NAME and key not in upstream for key in fixed.follows):
                continue
            basis = self.basis(step, fixed, settings)
            if (value := self.manifest.get(step.study, f"{name}.{fixed.name}", basis)) is None:
                unfixed.append((fixed, basis))
            elif is_setting:
                settings = settings.replaced(name, **{fixed.name: value})
        return settings, unfixed

    def _background(self, other: Step) -> str:
        """Its word counts follow from its sample alone, so two studies may be each other's background."""
        corpus, words = other.at(CORPUS), self.runs.get(other.at(WORDS))
        if (
            words
            and words.status == "done"
            and self.can_be_read(corpus)
            and other.at(WORDS).is_whole(words, self.stock)
        ):
            token = self.runs[corpus].outputs["token"]
            if words.inputs[CORPUS.name] == token:
                return token
        raise SociolectError(
            f"words.background: the study {other.study!r} has no up-to-date word counts for {other.period}."
        )

    def _earlier(
        self, step: Step, settings: Settings, read: list[Stage], inputs: dict[str, str]
    ) -> dict[Table, list[str]]:
        """Adds to `inputs` the earlier months' results that are current, and were made the same way."""
        earlier: dict[Table, list[str]] = {}
        for month in step.period.before(settings.get(f"{step.stage.name}.months")):
            then = step._replace(period=Period(month, month))
            for other in read:
                if self.can_be_read(then.at(other)) and self._lineage(then.at(other)) == self._lineage(
                    step.at(other)
                ):
                    inputs[f"{other.name} {month}"] = self.runs[then.at(other)].outputs["token"]
                    for table in (*other.writes, *([COMMENTS] if other is CORPUS else [])):
                        earlier.setdefault(table, []).append(month)
            if month in earlier.get(
                COMMENTS, ()
            ):  # the study's communities now, which may be others than then
                inputs[f"comments {month}"] = self.digests.of_comments(then.period)
        return earlier

    def _lineage(self, step: Step) -> str:
        """The methods and settings of a run and of those that it read, whatever the data."""
        if step not in self._lineages:
            read = [step.at(stage) for stage in STAGES if stage.name in self.runs[step].inputs]
            methods = [self._method(each.stage, self.settings_of(self.runs[each])) for each in (*read, step)]
            self._lineages[step] = hashed(methods)
        return self._lineages[step]

    def _method(self, stage: Stage, settings: Settings) -> str:
        key = stage.name, getattr(settings, stage.name).model_dump_json(), settings.seed, settings.watch
        if key not in self._methods:
            self._methods[key] = method_hash(stage, settings)
        return self._methods[key]
