"""The commands that tell what a warehouse holds, and what a run would do."""

from typing import TYPE_CHECKING, Annotated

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
from sociolect.core.errors import SociolectError

if TYPE_CHECKING:
    import pandas as pd

    from sociolect.warehouse.store import Warehouse

_MAX_PRINTED_ROWS = 1000
_MONTHS_IN_FULL = 3


def sql(
    query: Annotated[str, Argument(help="SQL over the tables by their plain names, with all studies' rows.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    as_json: JsonOption = False,
) -> None:
    """Query the tables: by DuckDB in a local warehouse, and by Spark elsewhere."""
    from sociolect.study.stages import all_tables
    from sociolect.warehouse.reader import Reader

    rows = Reader(_open(warehouse, schema)).sql(query, all_tables())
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

    from sociolect.core.period import Period
    from sociolect.core.progress import duration
    from sociolect.study import runner
    from sociolect.study.settings import load_settings
    from sociolect.warehouse.store import Warehouse

    settings = load_settings(config, overrides or [], preset=preset, study=study)
    planned = runner.plan(Warehouse(warehouse, schema), settings, Period.parse(period or "all"))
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
    from sociolect.read import status
    from sociolect.study.opening import read_state

    planner, study = read_state(_open(warehouse, schema)), study and study.lower()
    sources, stages = status.sources(planner), status.stage_states(planner, study)
    unfinished, left_out = status.unfinished_work(planner), status.left_out(planner, study)
    stages["seconds"] = stages.seconds.round().astype("Int64")
    if as_json:
        return print_json(
            {"ingest": sources, "unfinished": unfinished, "stages": stages, "left_out": left_out}
        )
    months = sources["months"]
    span = f", from {months[0]} to {months[-1]}" if months else ""
    held = f"{sources['comments']:,} comments of {sources['sources']} sources{span}"
    print_line(f"{planner.reader.warehouse}: {held}", "bold")
    print_line(", ".join(f"{count:,} {name}" for name, count in sources["lines"].items()))
    for warning in (*unfinished, *(f"Failed: {f['path']}: {f['error']}" for f in sources["failed"])):
        print_line(warning, "red")
    if len(stages):
        _print_stages(stages, left_out)


def _print_stages(stages: "pd.DataFrame", left_out: "pd.DataFrame") -> None:
    """A study's last few months in full, and the earlier ones by state."""
    is_month = stages.period.str.fullmatch(r"\d{4}-\d\d")
    age = stages.period.where(is_month).groupby(stages.study).rank("dense", ascending=False)
    earlier, recent = stages[age > _MONTHS_IN_FULL], stages[~(age > _MONTHS_IN_FULL)]
    if len(earlier):
        by_state = earlier.groupby(["study", "stage", "state"], sort=False).period
        months = by_state.agg(months="size", first="min", last="max").reset_index()
        print_table(months, "Earlier months (--json has each)")
    print_table(recent.drop(columns=["notes", "counts"]), "Stages")
    for stage in recent.itertuples():
        where = f"{stage.study}, {stage.stage}" + ("" if stage.period == "all" else f" {stage.period}")
        dropped = {
            name: stage.counts.get(name) for name in ("without_text", "by_bots", "by_moderators", "templated")
        }
        if any(dropped.values()):
            listed = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in dropped.items())
            print_line(f"{where}: comments left out: {listed}.")
        for note in stage.notes:
            print_line(f"{where}: {note}")
    if (stages.state == "damaged").any():
        print_line("A damaged stage has lost tables or files. Run its study again to rebuild them.", "red")
    if len(left_out := left_out.merge(recent[["study", "period"]].drop_duplicates())):
        print_table(left_out, "Communities left out")


def _open(warehouse: str, schema: str | None) -> "Warehouse":
    from sociolect.warehouse.store import Warehouse

    store = Warehouse(warehouse, schema)
    if not store.exists("comments") and not store.exists("runs"):
        raise SociolectError(f"{store} is not a warehouse yet. Run `sociolect ingest`, or give --warehouse.")
    return store
