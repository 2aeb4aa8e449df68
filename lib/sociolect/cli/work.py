"""The commands that write to a warehouse."""

from typing import Annotated

from typer import Argument, Option

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    ConfigOption,
    PeriodOption,
    PresetOption,
    SchemaOption,
    SetOption,
    StudyOption,
    WarehouseOption,
)

INPUTS_HELP = "Files, folders, globs or object-store URLs."
OnlyOption = Annotated[str, Option(help="Run only these stages, with commas between.")]


def run(
    inputs: Annotated[list[str] | None, Argument(help=f"{INPUTS_HELP} They are ingested first.")] = None,
    only: OnlyOption = "",
    period: PeriodOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Bring a study up to date. A stage whose settings and inputs are unchanged is skipped."""
    from sociolect.cli.bars import Bars
    from sociolect.core.period import Period
    from sociolect.read.report import refresh_report
    from sociolect.study import ingesting, runner
    from sociolect.study.opening import read_state
    from sociolect.study.settings import load_settings
    from sociolect.study.stages import choose_steps
    from sociolect.warehouse.store import Warehouse

    settings = load_settings(config, overrides or [], preset=preset, study=study)
    store, months, progress = Warehouse(warehouse, schema), Period.parse(period or "all"), Bars()
    steps = choose_steps(only.split(","))
    if inputs:
        ingesting.ingest(store, inputs, settings, progress)
    runner.run(store, settings, months, steps, progress)
    if steps != ["ingest"]:
        page = refresh_report(read_state(store), settings.study, months)
        progress.say(
            f"The study {settings.study} is in {store}. Try `sociolect show COMMUNITY`, or open {page}"
        )


def update(
    inputs: Annotated[
        list[str] | None, Argument(help="Where new dumps land: folders, globs or URLs.")
    ] = None,
    only: OnlyOption = "",
    period: Annotated[str, Option(help="Limit it to this month or range of months.")] = "all",
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """For a schedule: take in what is new, and redo the months that it touches, with their trends."""
    from sociolect.cli.bars import Bars
    from sociolect.core.period import Period
    from sociolect.read.report import refresh_report
    from sociolect.study.settings import load_settings
    from sociolect.study.stages import choose_steps
    from sociolect.study.update import update
    from sociolect.warehouse.store import Warehouse

    settings = load_settings(config, overrides or [], preset=preset, study=study)
    store, steps = Warehouse(warehouse, schema), choose_steps(only.split(","))
    report = refresh_report if "report" in steps else None
    update(store, inputs or [], settings, Period.parse(period), steps, Bars(), report=report)


def forget(
    authors: Annotated[list[str], Argument(help="User names, or pseudonyms from the tables.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Erase authors' comments from every table and old file, and refuse them in later ingests."""
    from sociolect.cli.bars import Bars
    from sociolect.study.forget import forget
    from sociolect.study.settings import load_settings
    from sociolect.warehouse.store import Warehouse

    forget(Warehouse(warehouse, schema), authors, load_settings(config, overrides or []), Bars())
