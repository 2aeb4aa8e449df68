"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

import json
import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from sociolect.read.results import Results

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def console(*, stderr: bool = False) -> Console:
    output = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not output.is_terminal:
        output.width = max(output.width, 140)
    return output


def plain(value: Any, style: str = "") -> Text:
    """Any value as text for a cell or a line."""
    if value is None or (isinstance(value, float) and value != value):
        text = ""
    elif isinstance(value, bool):
        text = "yes" if value else "no"
    elif isinstance(value, int):
        text = f"{value:,}"
    elif isinstance(value, float):
        text = (
            f"{value:,.0f}"
            if abs(value) >= 1000
            else f"{value:.3g}"
            if 0 < abs(value) < 0.001
            else f"{value:.3f}"
        )
    else:
        text = ", ".join(map(str, value.tolist())) if hasattr(value, "shape") and value.shape else str(value)
    return Text(_CONTROL.sub("\ufffd", text), style)


def print_line(text: str = "", style: str = "") -> None:
    console().print(plain(text, style))


def warn_if_outdated(results: "Results") -> None:
    """On stderr, so that those who read JSON are told too."""
    states = results.states()
    if outdated := [
        f"{name} ({state})" for name, state in states.items() if state not in ("current", "not run")
    ]:
        message = f"These results are not all up to date: {', '.join(outdated)}. Run the study again."
        console(stderr=True).print(plain(message, "red"), soft_wrap=True)


def print_table(rows: "pd.DataFrame", title: str | None = None) -> None:
    if title:
        print_line(f"\n{title}", "bold")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in rows.dtypes.items():
        table.add_column(plain(name), justify="right" if dtype.kind in "iuf" else "left", overflow="fold")
    for row in rows.astype(object).where(rows.notna(), None).itertuples(index=False):
        table.add_row(*map(plain, row))
    console().print(table)


def print_json(value: Any) -> None:
    """A DataFrame anywhere inside becomes a list of objects. NaN and infinity are not JSON, but null."""

    def convert(other: Any) -> Any:
        if hasattr(other, "columns"):
            return other.astype(object).where(other.notna(), None).to_dict("records")
        if isinstance(other, Decimal):
            return int(other) if other == other.to_integral_value() else float(other)
        return other.tolist() if hasattr(other, "tolist") else str(other)

    finite = json.loads(json.dumps(value, default=convert), parse_constant=lambda _: None)
    print(json.dumps(finite, indent=2))
