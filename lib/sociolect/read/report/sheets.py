"""Tables for a page. Each number keeps its full value, by which the page sorts and exports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from sociolect.core.table import Table
from sociolect.read.report.study import Row
from sociolect.read.report.text import Links, passage

NUMBERS: dict[str, Callable[[float], str]] = {
    "count": lambda value: f"{value:,.0f}",
    "tenths": lambda value: f"{value:z,.1f}".replace("-", "−"),
    "hundredths": lambda value: f"{value:z,.2f}".replace("-", "−"),
    "score": lambda value: f"{value:z.3f}".replace("-", "−"),
    "figure": lambda value: (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−"),
    "percent": lambda value: f"{value:.0%}",
    "share": lambda value: f"{value:z.1%}".replace("-", "−"),
    "points": lambda value: f"{value:z.2%}".replace("-", "−"),
    "p": lambda value: "<0.001" if value < 0.001 else f"{value:.3f}",
}
_LONG = ("quote", "passage", "words", "note", "like")


class Field(NamedTuple):
    """`names` is a column, or the two ends of an interval. `kind` is in NUMBERS, or one of `_text`'s.

    The kind `share_of` takes a share, and the users on whom it rests.
    """

    names: str
    label: str
    kind: str = "text"
    meaning: str = ""

    @property
    def style(self) -> str:
        style = "number" if self.kind in NUMBERS or self.kind == "share_of" else self.kind
        return style + " elsewhere" * self.names.split()[0].endswith("_elsewhere")


@dataclass(frozen=True)
class Sheet:
    fields: list[Field]
    body: Markup
    size: int
    has_weak_rows: bool

    @property
    def has_long_cells(self) -> bool:
        return any(field.kind in _LONG for field in self.fields)


def make_sheet(links: Links, rows: Sequence[Row], fields: Sequence[tuple], source: Table | None) -> Sheet:
    """Columns with no values are left out. A column's meaning is by default its comment in `source`."""
    comments = {column.name: column.comment for column in source.columns} if source else {}
    kept = []
    for field in (Field(*given) for given in fields):
        first = field.names.split()[0]
        if any(row.get(first) is not None for row in rows):
            kept.append(field._replace(meaning=field.meaning or comments.get(first, "")))
    labelled = any(field.kind in _LONG for field in kept)  # on a narrow screen these rows become cards
    writers = [_cell_writer(links, field, labelled, is_first=not place) for place, field in enumerate(kept)]
    lines = [
        ('<tr class="weak">' if _is_weak(row) else "<tr>")
        + "".join(write(row) for write in writers)
        + "</tr>"
        for row in rows
    ]
    return Sheet(kept, Markup("\n".join(lines)), len(rows), any(map(_is_weak, rows)))


def _is_weak(row: Row) -> bool:
    """Not significant, or never tested."""
    return not row.get("significant", True)


def _cell_writer(links: Links, field: Field, labelled: bool, is_first: bool) -> Callable[[Row], str]:
    tag, names = "th" if is_first else "td", field.names.split()
    start = f'<{tag} class="{field.style}"' + (' scope="row"' if is_first else "")
    start += f' data-label="{escape(field.label)}"' if labelled and not is_first else ""

    def write(row: Row) -> str:
        values: list[Any] = [row.get(name) for name in names]
        if any(value is None for value in values):
            return f"{start}></{tag}>"
        if field.kind not in NUMBERS and field.kind != "share_of":
            return f"{start}>{_text(links, field.kind, values[0], row)}</{tag}>"
        exact = " ".join(f"{value:.12g}" for value in values)
        if field.kind == "share_of":
            shown = "{:.0%} of {:,.0f} users".format(*values)
        else:
            shown = " to ".join(map(NUMBERS[field.kind], values))
        return f'{start} data-n="{exact}">{escape(shown)}</{tag}>'

    return write


def _text(links: Links, kind: str, value: Any, row: Row) -> Markup:
    match kind:
        case "word":
            return links.word(value)
        case "words":
            return links.words(value)
        case "community":
            return links.community(value)
        case "quote":
            return passage(value, row.get("term") or row["word"])
        case "passage" | "like":
            return passage(value)
        case "flag":
            return Markup("<b>yes</b>" if value else "no")
    return escape(value)
