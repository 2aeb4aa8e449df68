"""The commands that tell what a warehouse holds, and what a run would do."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    ConfigOption,
    JsonOption,
    PeriodOption,
    PresetOption,
    SchemaOption,
    SetOption,
    StudyOption,
    WarehouseOption,
)
from sociolect.cli.output import print_json, print_line, print_table
from sociolect.errors import SociolectError

if TYPE_CHECKING:
    import pandas as pd

    from sociolect.warehouse.reader import Reader

_MAX_PRINTED_ROWS = 1000


def sql(
    query: Annotated[str, Argument(help="SQL over the tables by their plain names, with all studies' rows.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    as_json: JsonOption = False,
) -> None:
    """Query the tables: by DuckDB in a local warehouse, and by Spark elsewhere."""
    from sociolect.pipeline.stages import all_tables

    rows = _open(warehouse, schema).sql(query, all_tables())
    if as_json:
        return print_json(rows)
    print_table(rows.head(_MAX_PRINTED_ROWS))
    if len(rows) > _MAX_PRINTED_ROWS:
        print_line(f"The first {_MAX_PRINTED_ROWS:,} of {len(rows):,} rows. --json prints all.")


def plan(
    period: PeriodOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell the work that a run would do, and about how long it would take here."""
    import pandas as pd

    from sociolect import pipeline
    from sociolect.period import Period
    from sociolect.progress import duration
    from sociolect.settings import load_settings
    from sociolect.warehouse.store import Warehouse

    settings = load_settings(config, overrides or [], preset=preset, study=study)
    planned = pipeline.plan(Warehouse(warehouse, schema), settings, Period.parse(period or "all"))
    stages = pd.DataFrame(
        [(name, e.work if e else "unchanged", round(e.seconds) if e else 0) for name, e in planned],
        columns=["stage", "work", "seconds"],
    )
    if as_json:
        return print_json(stages)
    print_table(stages.assign(about=stages.seconds.map(duration)).drop(columns="seconds"))
    print_line(f"\nAbout {duration(stages.seconds.sum())} in all, for the study {settings.study}.")
    if stages.seconds.sum() > 3600 and settings.preset != "quick":
        print_line("--preset quick bounds the work for a machine without a GPU.")


def status(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell what is there, what is stale, and what was dropped and why."""
    reader = _open(warehouse, schema)
    scope = {"study": study.lower()} if study else {}
    sources, stages, left_out = _sources(reader), _stages(reader, scope), _left_out(reader, scope)
    if as_json:
        return print_json({"ingest": sources, "stages": stages, "left_out": left_out})
    months = sources["months"]
    span = f", from {months[0]} to {months[-1]}" if months else ""
    print_line(
        f"{reader.warehouse}: {sources['comments']:,} comments of {sources['sources']} sources{span}", "bold"
    )
    print_line(", ".join(f"{count:,} {name}" for name, count in sources["lines"].items()))
    for failure in sources["failed"]:
        print_line(f"Failed: {failure['path']}: {failure['error']}", "red")
    if len(stages):
        print_table(stages.drop(columns=["notes", "counts"]), "Stages")
        for stage in stages.itertuples():
            dropped = {
                name: stage.counts.get(name)
                for name in ("without_text", "by_bots", "by_moderators", "templated")
            }
            if any(dropped.values()):
                listed = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in dropped.items())
                print_line(f"{stage.study}, {stage.stage}: comments left out: {listed}.")
            for note in stage.notes:
                print_line(f"{stage.study}, {stage.stage}: {note}")
    if len(left_out):
        print_table(left_out, "Communities left out")


def _open(warehouse: str, schema: str | None) -> "Reader":
    from sociolect.warehouse.reader import Reader
    from sociolect.warehouse.store import Warehouse

    store = Warehouse(warehouse, schema)
    if not store.exists("comments"):
        raise SociolectError(f"{store} is not a warehouse yet. Run `sociolect ingest`, or give --warehouse.")
    return Reader(store)


def _sources(reader: "Reader") -> dict[str, Any]:
    from sociolect.ingest.tables import INGESTED_FILES
    from sociolect.pipeline.contents import comments_by_month

    files = reader.rows(INGESTED_FILES)
    months = comments_by_month(reader)
    filtered = sum((Counter(json.loads(reasons)) for reasons in files.filtered_by_reason), Counter[str]())
    lines = {name: int(files[name].sum()) for name in ("lines", "stored", "duplicates", "rejected")}
    return {
        "comments": sum(months.values()),
        "months": list(months),
        "sources": int((files.status == "ingested").sum()),
        "lines": lines | {f"filtered ({reason})": count for reason, count in filtered.items()},
        "failed": files.loc[files.status == "failed", ["path", "error"]].to_dict("records"),
    }


def _stages(reader: "Reader", scope: dict[str, str]) -> "pd.DataFrame":
    from sociolect.pipeline import stage_states

    runs = stage_states(reader, **scope)
    runs["started"] = [f"{start:%Y-%m-%d %H:%M}" for start in runs.started_at]
    runs["notes"] = [
        [*notes, *filter(None, [error])] for notes, error in zip(runs.notes, runs.error, strict=True)
    ]
    runs["counts"] = runs.counts.map(json.loads)
    runs["seconds"] = runs.seconds.astype(float).round().astype("Int64")
    return runs[["study", "period", "stage", "state", "run_id", "started", "seconds", "counts", "notes"]]


def _left_out(reader: "Reader", scope: dict[str, str]) -> "pd.DataFrame":
    from sociolect.corpus.tables import COMMUNITIES

    rows = reader.rows(
        COMMUNITIES, ["study", "period", "reason", "community", "comments"], included=False, **scope
    )
    by_reason = rows.sort_values("comments", ascending=False).groupby(["study", "period", "reason"]).community
    return by_reason.agg(communities="size", largest=lambda names: ", ".join(names[:5])).reset_index()
