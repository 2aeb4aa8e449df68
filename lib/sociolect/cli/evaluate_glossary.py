"""`sociolect evaluate glossary`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    JsonOption,
    PeriodOption,
    SchemaOption,
    StudyOption,
    WarehouseOption,
)
from sociolect.cli.output import print_json, print_line, print_table

_HEADINGS = {
    "mrr": "MRR",
    "precision_at_10": "P@10",
    "recall_at_10": "R@10",
    "precision_at_50": "P@50",
    "recall_at_50": "R@50",
    "terms_scored": "terms",
    "median_in_glossary": "median in",
    "median_others": "median out",
    "above_98th": "above 98th",
}


def glossary(
    file: Annotated[Path, Argument(help="A CSV with the columns community (or subreddit) and term.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell how high each score, and the jargon, ranks the terms of communities' own glossaries."""
    from sociolect.read.evaluate.glossary import read_glossaries
    from sociolect.read.evaluate.glossary_study import evaluate_study
    from sociolect.read.results import Results
    from sociolect.warehouse.store import Warehouse

    glossaries = read_glossaries(file)
    found = evaluate_study(Results.open(Warehouse(warehouse, schema), study, period), glossaries)
    if as_json:
        return print_json(found)
    title = f"Means over {len(found['communities'])} communities of {found['study']} ({found['period']})"
    print_table(found["scores"].rename(columns=_HEADINGS), title)
    if len(compared := found["jargon_against_best"]):
        print_table(compared, "Jargon against the best single score, with paired 95% bootstrap intervals")
    if absent := found["not_in_study"]:
        print_line(f"\n{len(absent)} more communities have a glossary but are not in the study.")
