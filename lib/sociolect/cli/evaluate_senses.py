"""`sociolect evaluate senses`."""

from typing import Annotated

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


def senses(
    inputs: Annotated[
        list[str] | None,
        Argument(help="Files, folders or globs. Default: the sample of the warehouse's study."),
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Plant meanings in a copy of a corpus, and tell how many are found. --set seed=N plants others."""
    from sociolect.study.settings import load_settings

    settings = load_settings(config, overrides or [], preset=preset)

    import pandas as pd

    from sociolect.cli.bars import Bars
    from sociolect.read.evaluate.senses import evaluate_inputs, evaluate_warehouse
    from sociolect.warehouse.store import Warehouse

    if inputs:
        found = evaluate_inputs(inputs, settings, Bars())
    else:
        found = evaluate_warehouse(Warehouse(warehouse, schema), study, period, settings, Bars())
    if as_json:
        return print_json(found)
    rankings = {f"own senses, by {found['method']}": found, "word NPMI alone": found["word_npmi"]}
    headings = {"top_10": "in the top 10", "top_25": "in the top 25", "significant": "significant"}
    shares = [
        {"ranking": name}
        | {heading: f"{of[key]:.0%}" if key in of else "" for key, heading in headings.items()}
        for name, of in rankings.items()
    ]
    title = "{planted:,} meanings planted in {communities:,} communities, with seed {seed}".format(**found)
    print_table(pd.DataFrame(shares), title)
    print_line(
        "\nA community's real senses compete for the same ranks. --json lists every planted meaning.", "dim"
    )
