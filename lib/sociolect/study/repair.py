"""Clearing away damage, so that what was lost can be made again."""

from collections.abc import Iterable
from dataclasses import replace

from sociolect.core.errors import SociolectError
from sociolect.core.job import Work
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.core.stage import Stage
from sociolect.core.table import Table
from sociolect.stages.ingest.ledger import CHANGED_MONTHS, COMMENT_DIGESTS, announce
from sociolect.stages.ingest.tables import (
    AUTHOR_ACTIVITY,
    COMMENTS,
    ID_PREFIXES,
    INGESTED_FILES,
    REJECTED_LINES,
)
from sociolect.study.digests import refresh_digests
from sociolect.study.manifest import MANIFESTS
from sociolect.study.planner import Planner
from sociolect.warehouse import upkeep
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS, record
from sociolect.warehouse.stock import Stock

LOST_COMMENTS = "its comments were lost from the warehouse. Ingest it again."


def mend_results(planner: Planner, stages: Iterable[Stage], progress: Progress) -> None:
    """Leave the stages' tables fit to read and write. What this takes from them was already lost."""
    for stage in stages:
        _fail_where_lost(planner, stage)
        for table in stage.writes:
            _clear(planner.stock, table, progress)


def mend_records(reader: Reader, progress: Progress) -> None:
    """Without its records a warehouse only repeats work, so a damaged one starts again."""
    warehouse, stock = reader.warehouse, Stock(reader)
    tables = (RUNS, MANIFESTS, COMMENT_DIGESTS, CHANGED_MONTHS, ID_PREFIXES, INGESTED_FILES, REJECTED_LINES)
    for table in tables if warehouse.reads_without_spark else ():
        shelf = stock.of(table)
        if shelf.is_sound or not any((warehouse.root / table.name).glob("*")):
            continue
        upkeep.drop(warehouse, table)
        progress.say(f"The table {table.name} was damaged, and is started afresh.")
        if table is CHANGED_MONTHS:  # it may have told of an erasure that is still to be done
            months = [month for (month,) in stock.of(COMMENTS).rows]
            announce(Work(reader, Run(new_run_id(), "erasure")), months, with_deletions=months)


def require_sound_comments(planner: Planner, period: Period) -> None:
    if months := sorted(month for month in planner.digests.damaged if month in period):
        raise SociolectError(
            f"Comments of {', '.join(months)} are missing from {planner.reader.warehouse}, or damaged. "
            "Restore the files, or ingest the sources again."
        )


def mend_comments(planner: Planner, progress: Progress) -> None:
    """Keep the comments that are whole, and have the sources of the others read again."""
    reader, warehouse, months = planner.reader, planner.reader.warehouse, planner.digests.damaged
    for table in (COMMENTS, AUTHOR_ACTIVITY):
        has_files = warehouse.is_local and any((warehouse.root / table.name).glob("month=*"))
        if warehouse.reads_without_spark and has_files and planner.stock.rows(table, {}) is None:
            raise SociolectError(
                f"The log of {warehouse.path(table.name)} is missing or damaged. Restore it, or delete that "
                "folder and ingest the sources again."
            )
    if not months and warehouse.exists(COMMENTS.name):
        return
    sources = reader.rows(INGESTED_FILES)
    lost = sources.months.map(lambda held: not len(held) or not months or not months.isdisjoint(held)).astype(
        bool
    )
    if (lost := sources[lost & (sources.status == "ingested")]).size:
        failed = lost.assign(status="failed", error=LOST_COMMENTS)
        warehouse.write_rows(INGESTED_FILES, failed, replacing={"path": list(lost.path)})
        progress.say(
            f"Comments were lost from {warehouse}. `sociolect status` lists the sources to ingest again."
        )
    for table in (COMMENTS, AUTHOR_ACTIVITY) if warehouse.reads_without_spark else ():
        if paths := [path for paths in planner.stock.of(table).damaged.values() for path in paths]:
            upkeep.drop_files(warehouse, table, paths)
    if months:
        refresh_digests(reader, months)


def _fail_where_lost(planner: Planner, stage: Stage) -> None:
    """An inventory that is learnt again numbers its senses anew, so no period may count by the old."""
    steps = [step for step, run in planner.runs.items() if step.stage is stage and run.status == "done"]
    studies = {step.study for step in steps if step.has_lost_kept_rows(planner.runs[step], planner.stock)}
    why, run_id = "What it keeps across periods was lost, and is made afresh.", new_run_id()
    failed = [
        replace(planner.runs[step], run_id=run_id, status="failed", error=why)
        for step in steps
        if step.study in studies
    ]
    for study in studies:
        planner.manifest.drop(study, [f"{stage.name}.{fixed.name}" for fixed in stage.fixes])
    if failed:
        record(planner.reader, failed)
        for run in failed:
            planner.store(run)


def _clear(stock: Stock, table: Table, progress: Progress) -> None:
    warehouse, shelf = stock.reader.warehouse, stock.of(table)
    if not shelf.is_readable:
        progress.say(f"The table {table.name} was damaged, and is started afresh.")
    if not shelf.is_readable or not (shelf.exists or warehouse.schema):  # files may have outlived their log
        upkeep.drop(warehouse, table)
    for part in shelf.damaged:
        warehouse.write_rows(table, [], replacing=dict(zip(table.partitioned_by, part, strict=True)))
    if shelf.damaged or not shelf.is_readable:
        stock.forget([table])
