"""From format 1 to format 2. Results that were current stay so, unless their method has changed."""

from typing import TYPE_CHECKING

from sociolect.core.errors import SociolectError
from sociolect.core.job import Work
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.ingest.ledger import announce
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.study.hashing import hashed
from sociolect.study.planner import Planner
from sociolect.study.repair import mend_results
from sociolect.study.stages import CORPUS, STAGES, all_tables, needs
from sociolect.study.step import Step
from sociolect.warehouse.reader import DamagedTableError, Reader
from sociolect.warehouse.runs import RUNS, as_rows, read_runs, recorded
from sociolect.warehouse.store import FORMAT_PROPERTY
from sociolect.warehouse.upkeep import conform

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    import pyarrow as pa

    from sociolect.stages.ingest.pseudonyms import Pseudonyms

_BARE_NAMES = "sociolect.bare_names"  # a property of `comments`, where it was once of format 1


def is_of_format_1(reader: Reader) -> bool:
    """`comments` is the last table to change, so an interrupted upgrade starts again."""
    try:
        return (reader.properties(COMMENTS) or reader.properties(RUNS)).get(FORMAT_PROPERTY) == "1"
    except DamagedTableError:
        return False


def was_of_format_1(reader: Reader) -> bool:
    return _BARE_NAMES in reader.properties(COMMENTS)


def upgrade(reader: Reader, progress: Progress) -> None:
    warehouse, planner = reader.warehouse, Planner(reader)
    progress.say(f"Upgrading {warehouse} to format 2. Earlier releases will no longer read it.")
    carried = {run.sequence: run for run in carry_over(planner)}
    planner.manifest.save()
    mend_results(planner, STAGES, progress)
    for table in all_tables():
        if table is not COMMENTS and warehouse.exists(table.name):
            conform(warehouse, table)
    if carried:
        rows = as_rows(carried.get(run.sequence, run) for run in read_runs(reader))
        warehouse.write_rows(RUNS, rows, replacing={"stage": sorted({row["stage"] for row in rows})})
    # Format 1 left deleted text in Delta's old files.
    months = list(planner.digests.comments_by_month())
    announce(Work(reader, Run(new_run_id(), "erasure")), months, with_deletions=months)
    if warehouse.exists(COMMENTS.name):
        conform(warehouse, COMMENTS, {_BARE_NAMES: "kept"})


def carry_over(planner: Planner) -> list[Run]:
    """Restate in the planner what format 1 only implied. Returns the runs that get a new fingerprint."""
    _infer_manifest(planner)
    done = {step: run for step, run in planner.runs.items() if run.status == "done" and not run.outputs}
    old, carried = {step: run.fingerprint for step, run in done.items()}, []
    # Each after those that it reads, in its own study and in its background.
    for step in sorted(done, key=lambda step: (STAGES.index(step.stage), "background" in done[step].inputs)):
        run, settings = done[step], planner.settings_of(done[step])
        try:
            plan = planner.plan(step, settings)
            if not _was_current(planner, step, old) or not step.is_whole(run, planner.stock):
                continue
        except SociolectError:
            continue
        if any(
            plan.settings.get(key) != settings.get(key) for key in (run.stage, *step.stage.reads_settings)
        ):
            continue  # it ran with other settings than its inputs had, or without the study's fixed values
        if step.stage is CORPUS:
            rows = planner.reader.rows(COMMUNITIES, study=run.study, period=run.period, included=True)
            run.outputs["communities"] = dict(zip(rows.community, map(int, rows.usable), strict=True))
        run.fingerprint, run.inputs = plan.fingerprint, plan.inputs
        run.outputs = planner.outputs(step, plan, run)
        planner.store(run)
        carried.append(run)
    return carried


def _was_current(planner: Planner, step: Step, old: dict[Step, str | None]) -> bool:
    """By the rule of format 1, with today's version of the method."""
    if step.stage.reads_if_current:
        return False  # its own method has changed, or that of a stage that it read
    run = planner.runs[step]
    settings = planner.settings_of(run)
    inputs = {stage.name: old.get(step.at(stage)) for stage in needs(step.stage)}
    if step.stage is CORPUS:
        inputs["comments"] = planner.digests.of_comments(step.period)
    if "background" in run.inputs:
        inputs["background"] = old.get(step._replace(study=str(settings.words.background)))
    section = getattr(settings, run.stage).model_dump(include=set(run.settings[run.stage]))
    return run.fingerprint == hashed(step.stage.version, settings.seed, section, inputs)


def _infer_manifest(planner: Planner) -> None:
    """Format 1 fixed a value by running once without it, and from then on with what that run had counted."""
    history = [run for run in read_runs(planner.reader, status="done") if run.study and not run.outputs]
    first_runs: dict[tuple[str | None, str], list[Run]] = {}
    for run in history:
        step = Step.of(run)
        if not step.period.is_month or not step.stage.fixes:
            continue
        settings = planner.settings_of(run)
        for fixed in (fixed for fixed in step.stage.fixes if fixed.name in step.stage.settings.model_fields):
            name = f"{run.stage}.{fixed.name}"
            firsts, value = first_runs.setdefault((run.study, name), []), settings.get(name)
            if value in (None, ()) or (fixed.name == "common_size" and settings.social.word_cutoff is None):
                firsts.append(run)
                continue
            counted = len(value) if isinstance(value, tuple) else value
            found = [first for first in firsts if first.counts.get(fixed.name) == counted]
            is_latest = planner.runs[step].sequence == run.sequence
            if (
                found
                and is_latest
                and all(step.at(s) in planner.runs for s in STAGES if s.name in run.inputs)
            ):
                unset = settings.replaced("corpus", communities=()) if step.stage is CORPUS else settings
                basis = planner.basis(step, fixed, unset)
                planner.manifest.fix(step.study, name, basis, value, str(found[0].period), found[0].run_id)


def mask_bare_names(reader: Reader, pseudonyms: "Pseudonyms", progress: Progress) -> None:
    """Format 1 kept a mentioned name where it also stood bare. Telling which word it is takes the key."""
    warehouse = reader.warehouse
    if reader.properties(COMMENTS).get(_BARE_NAMES) != "kept":
        return
    from pyspark.sql import functions as F

    from sociolect.stages.ingest.bodies import without_bare_names
    from sociolect.stages.ingest.merge import FIELDS, with_digest

    def masked(batches: "Iterable[pa.RecordBatch]") -> "Iterator[pa.RecordBatch]":
        import pyarrow.compute as pc

        for batch in batches:
            bodies = without_bare_names(batch["body"].cast("string"), pseudonyms).cast(batch["body"].type)
            rewritten = batch.set_column(FIELDS.index("body"), "body", bodies)
            yield rewritten.filter(pc.not_equal(bodies, batch["body"]))

    with recorded(work := Work(reader, Run(new_run_id(), "upgrade"), progress)):
        mentioning = warehouse.read(COMMENTS).where(F.col("body").rlike("[0-9a-f]{16}")).select(FIELDS)
        changed = work.materialise(mentioning.mapInArrow(masked, mentioning.schema))
        if months := [row.month for row in changed.select("month").distinct().collect()]:
            announce(work, months, with_deletions=months)  # which also removes the old files
            warehouse.upsert(COMMENTS, with_digest(changed), month=months)
            work.count("comments_masked", changed.count())
        conform(warehouse, COMMENTS, {_BARE_NAMES: "masked"})
