"""The run record: one row when a stage starts, and one when it ends."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from sociolect.core.errors import SociolectError, explained
from sociolect.core.job import Work
from sociolect.core.run import Run
from sociolect.core.table import PERIOD, RUN_ID, STUDY, Column, Table
from sociolect.warehouse.paths import remove
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.upkeep import compact

RUNS = Table(
    "runs",
    "What was run, on what, and how it ended. A stage's latest row tells the state of its tables",
    key=("run_id", "stage", "status"),
    columns=(
        RUN_ID,
        STUDY,
        PERIOD,
        Column("stage", "string", "The stage, or ingest, forget, erasure or upgrade"),
        Column("status", "string", "started, done or failed. A run that was killed has only its started row"),
        Column("sequence", "bigint", "Orders the rows, whatever the machines' clocks say"),
        Column("fingerprint", "string", "A hash of the settings, the method's version and the inputs"),
        Column("settings", "string", "The settings that it and the stages before it ran with, as JSON"),
        Column("inputs", "string", "A token for each stage that it read, and digests of comments, as JSON"),
        Column("outputs", "string", "What it left, as JSON: each table's rows, and what later stages go by"),
        Column("model_revision", "string", "The encoder and its revision, where one was used"),
        Column("counts", "string", "What was read, written and dropped, as JSON"),
        Column("notes", "array<string>", "What a reader of the results should know"),
        Column("error", "string", "Why it failed"),
        Column("sociolect_version", "string", "The release that ran"),
        Column("started_at", "timestamp", "When the stage started"),
        Column("seconds", "double", "How long it took"),
    ),
)


_AS_JSON = ("settings", "inputs", "outputs", "counts")


@contextmanager
def recorded(work: Work, expected_seconds: float | None = None, *, comments: int = 0) -> Iterator[None]:
    """Show progress, record the block and clear up after it. `comments` is about how many it works on.

    A stage's started row keeps its half-written tables from passing for its last good run.
    """
    run, warehouse = work.run, work.warehouse
    warehouse.prepare(comments)  # the JVM starts before a bar is drawn, and outside the stage's time
    run.started_at = started_at = datetime.now(UTC)

    def end(status: str, error: str | None = None) -> None:
        run.status, run.error, run.seconds = status, error, (datetime.now(UTC) - started_at).total_seconds()
        record(work.reader, [run])

    with work.progress.stage(run, expected_seconds):
        if run.study:
            record(work.reader, [run])
        try:
            try:
                with explained():
                    yield
            finally:
                remove(work.scratch)  # first, so that a full disk has room for the last row
                with suppress(OSError):
                    work.scratch.parent.rmdir(recursive=False)
        except Exception as error:
            with suppress(Exception):  # the first failure is the one to tell
                # Spark's own messages can quote rows, and nothing could then forget them.
                end("failed", str(error) if isinstance(error, SociolectError) else type(error).__name__)
            raise
        end("done")


def record(reader: Reader, runs: list[Run]) -> None:
    """Add rows after all the others."""
    last = reader.ask("SELECT coalesce(max(sequence), -1) FROM runs", [RUNS]).iloc[0, 0]
    for sequence, run in enumerate(runs, int(last) + 1):
        run.sequence, run.sociolect_version = sequence, version("sociolect")
    reader.warehouse.write_rows(RUNS, as_rows(runs))
    compact(reader.warehouse, RUNS)


def as_rows(runs: Iterable[Run]) -> list[dict[str, Any]]:
    return [vars(run) | {name: json.dumps(getattr(run, name)) for name in _AS_JSON} for run in runs]


def read_runs(reader: Reader, *, latest: bool = False, **equal_to: Any) -> list[Run]:
    """Oldest first: all rows, or the last of each study, period and stage."""
    rows = reader.rows(RUNS, **equal_to).sort_values("sequence")
    if latest:
        rows = rows.dropna(subset="study").drop_duplicates(["study", "period", "stage"], keep="last")
    shared_settings = cache(json.loads)  # years of months have the same few
    runs = []
    for values in rows.to_numpy(dtype=object, na_value=None, copy=True).tolist():
        row = dict(zip(RUNS.column_names, values, strict=True))
        row |= {name: json.loads(row[name] or "{}") for name in _AS_JSON if name != "settings"}
        row |= {"settings": shared_settings(row["settings"]), "notes": list(row["notes"])}
        runs.append(Run(**row))
    return runs
