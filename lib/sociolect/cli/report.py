"""`sociolect report`."""

from typing import Annotated

from typer import Option

from sociolect.cli.options import DEFAULT_WAREHOUSE, PeriodOption, SchemaOption, StudyOption, WarehouseOption
from sociolect.cli.output import console, plain, print_line


def report(
    out: Annotated[
        str | None, Option(help="A folder or URL. Default: files/reports/STUDY/PERIOD in the warehouse.")
    ] = None,
    no_text: Annotated[bool, Option("--no-text", help="Quote no comment: the form for publication.")] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
) -> None:
    """Write a study's results as web pages that work offline."""
    from sociolect.read.report import write_report
    from sociolect.read.results import Results
    from sociolect.warehouse.store import Warehouse

    results = Results.open(Warehouse(warehouse, schema), study, period)
    folder = write_report(results, out or None, with_text=not no_text)
    console().print(plain(f"The report of {results.study} is at {folder / 'index.html'}"), soft_wrap=True)
    if out and not no_text:
        print_line(
            "It quotes comments, and `sociolect forget` does not reach it there. --no-text quotes none."
        )
