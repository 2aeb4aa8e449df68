"""Figures as SVG that needs no style sheet, so that an exported one looks the same.

A filled, coloured mark is significant or needs no test. A hollow grey one is not significant.
"""

import math
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup, escape
from numpy import format_float_positional

from sociolect.read.report.study import Row
from sociolect.read.report.text import Links, masked

SIDES = ("#0b6672", "#a8480f")
_INK, _GREY, _RULE = "#1f2426", "#666d70", "#e2e0da"
_WIDTH, _LINE = 420, 18
_NAMED_POINTS = 3
_HALO = {"stroke": "#fff", "stroke_width": "3", "paint_order": "stroke"}


class Scale:
    """From values to places between `start` and `end`, with round ticks."""

    def __init__(self, values: Sequence[float], start: float, end: float, *, log: bool = False) -> None:
        self.start, self.end = start, end
        self.log = log and min(values) > 0 and max(values) > 30 * min(values)
        low, high = min(values), max(values)
        if self.log:
            self.low, self.high = math.log10(low) - 0.1, math.log10(high) + 0.1
            self.ticks = [10.0**power for power in range(math.ceil(self.low), math.floor(self.high) + 1)]
            return
        span = high - low or abs(high) or 1
        unit = 10.0 ** math.floor(math.log10(span / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= span / 5)
        self.low, self.high = low - span * 0.03, low + span * 1.03
        self.ticks = [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]

    def __call__(self, value: float) -> float:
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)


def intervals(
    rows: Sequence[Row],
    columns: str,
    axis: str,
    *,
    percent: bool = False,
    side: int = 0,
    links: Links | None = None,
    scale_of: Sequence[Row] = (),
) -> Markup:
    """A dot and an interval for each row. `columns` names the label, the value and the interval's ends."""
    label, value, low, high = columns.split()
    numbers = [row[name] for row in scale_of or rows for name in (value, low, high) if row[name] is not None]
    longest = max(len(row[label]) for row in scale_of or rows)
    left, bottom = min(160, 20 + 7 * longest), 6 + _LINE * len(rows)
    x = Scale([0, *numbers], left, _WIDTH - 16)
    parts = _x_axis(x, 0, bottom, axis, percent)
    for place, row in enumerate(rows):
        y, is_sure = 12 + _LINE * place, bool(row.get("significant", True))
        colour = SIDES[side] if is_sure else _GREY
        name = row[label] if links else masked(row[label])
        text = _text(left - 8, y + 4, _cut(name, 22), "end", _INK if is_sure else _GREY)
        address = links.address(row[label]) if links else None
        parts.append(_tag("a", text, href=address, tabindex=-1) if address else text)
        if row[low] is not None:
            parts.append(_line(x(row[low]), y, x(row[high]), y, colour, 2 if is_sure else 1))
        parts.append(_dot(x(row[value]), y, colour, is_sure))
    return _svg(parts, bottom + 40)


def scatter(
    rows: Sequence[Row], columns: str, x_axis: str, y_axis: str, links: Links, *, percent: bool = False
) -> Markup:
    """A dot for each community. The vertical axis is a share; with `percent`, so is the other."""
    across, up = columns.split()
    x = Scale([row[across] for row in rows], 50, _WIDTH - 16, log=not percent)
    y = Scale([0, *(row[up] for row in rows)], 250, 26)
    parts = _x_axis(x, 26, 250, x_axis + (" (log scale)" if x.log else ""), percent)
    parts += _y_axis(y, x, y_axis, percent=True)
    for row in rows:
        title = _tag("title", escape(row["community"]))
        dot = _tag("circle", title, cx=x(row[across]), cy=y(row[up]), r=3.5, fill=SIDES[0], opacity="0.65")
        parts.append(_tag("a", dot, href=links.address(row["community"]), tabindex=-1))
    last = -math.inf
    for row in sorted(rows, key=lambda row: -row[up])[:_NAMED_POINTS]:
        place, height = x(row[across]), y(row[up])
        if height - last >= 12:
            offset, anchor = (-7, "end") if place > _WIDTH / 2 else (7, "start")
            parts.append(_text(place + offset, height + 4, _cut(row["community"], 22), anchor, _INK, **_HALO))
            last = height
    return _svg(parts, 290)


def lean_curves(sides: dict[str, list[Row]]) -> Markup:
    """Each side's listed words by rank: the first side upwards, the second downwards, with intervals."""
    signed = [(sign, rows) for sign, rows in zip((1, -1), sides.values(), strict=True)]
    ends = ("bias", "bias_low", "bias_high")
    values = [sign * row[name] for sign, rows in signed for row in rows for name in ends if row[name]]
    x = Scale([0, 5, *(row["rank"] for _, rows in signed for row in rows)], 50, _WIDTH - 16)
    y = Scale([0, *values], 250, 26)
    parts = _x_axis(x, 26, 250, "Rank of the word on its side", False) + _y_axis(y, x, "Bias", False)
    for name, colour, (sign, rows) in zip(sides, SIDES, signed, strict=True):
        bars = "".join(
            f"M{x(row['rank']):.1f} {y(sign * row['bias_low']):.1f}V{y(sign * row['bias_high']):.1f}"
            for row in rows
            if row["bias_low"] is not None
        )
        curve = " ".join(f"{x(row['rank']):.1f},{y(sign * row['bias']):.1f}" for row in rows)
        parts.append(_tag("path", d=bars, stroke=colour, opacity="0.25"))
        parts.append(_tag("polyline", points=curve, stroke=colour, fill="none", stroke_width=1.5))
        parts += [
            _dot(x(r["rank"]), y(sign * r["bias"]), colour, True, 2.5) for r in rows if r["significant"]
        ]
        parts.append(_text(_WIDTH - 20, 40 if sign > 0 else 243, f"towards {name}", "end", colour))
    return _svg(parts, 290)


def ranks_side_by_side(sides: dict[str, list[Row]]) -> Markup:
    """Each side's leading categories, with a line between the two places of one that both have."""
    edges, anchors = (186, _WIDTH - 186), ("end", "start")
    places = [{row["tag"]: 42 + 24 * place for place, row in enumerate(rows)} for rows in sides.values()]
    parts = [
        _line(edges[0], y, edges[1], places[1][tag], "#b5b8b6", 1)
        for tag, y in places[0].items()
        if tag in places[1]
    ]
    for side, (name, rows) in enumerate(sides.items()):
        x = edges[side] + (-9, 9)[side]
        parts.append(_text(x, 18, name, anchors[side], SIDES[side], font_weight="bold"))
        for row in rows:
            y, is_sure = places[side][row["tag"]], bool(row["significant"])
            label = f"{row['rank']:.0f}. {_cut(row['label'] or row['tag'], 26)}"
            parts.append(_text(x, y + 4, label, anchors[side], _INK if is_sure else _GREY))
            parts.append(_dot(edges[side], y, SIDES[side] if is_sure else _GREY, is_sure))
    return _svg(parts, 42 + 24 * max(map(len, places)))


def _x_axis(x: Scale, top: float, bottom: float, label: str, percent: bool) -> list[str]:
    parts = [_text((x.start + x.end) / 2, bottom + 34, label, "middle", _INK)]
    for tick in x.ticks:
        parts.append(_line(x(tick), top, x(tick), bottom, _RULE if tick else _GREY, 1))
        parts.append(_text(x(tick), bottom + 15, _tick(tick, percent), "middle", _GREY))
    return parts


def _y_axis(y: Scale, x: Scale, label: str, percent: bool) -> list[str]:
    parts = [_text(4, 14, label, "start", _INK)]
    for tick in y.ticks:
        parts.append(_line(x.start, y(tick), x.end, y(tick), _RULE if tick else _GREY, 1))
        parts.append(
            _text(x.start - 6, y(tick) + 4, _tick(tick if percent else abs(tick), percent), "end", _GREY)
        )
    return parts


def _tick(value: float, percent: bool) -> str:
    if percent:
        return f"{value * 100:.6g}%".replace("-", "−")
    size, unit = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{format_float_positional(value / size, 6, fractional=False, trim='-')}{unit}".replace("-", "−")


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _svg(parts: list[str], height: int) -> Markup:
    return Markup(
        f'<svg aria-hidden="true" viewBox="0 0 {_WIDTH} {height}" font-size="12" '
        'font-family="Helvetica, Arial, sans-serif">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _tag(name: str, content: str = "", **attributes: Any) -> str:
    """`content` is markup. Attributes are numbers, or text that users cannot choose."""
    pairs = "".join(
        f' {key.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{name}{pairs}>{content}</{name}>" if content else f"<{name}{pairs}/>"


def _text(x: float, y: float, text: str, anchor: str, colour: str, **attributes: str) -> str:
    printable = "".join(character if character.isprintable() else "\ufffd" for character in text)
    return _tag("text", escape(printable), x=x, y=y, text_anchor=anchor, fill=colour, **attributes)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int) -> str:
    return _tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)


def _dot(x: float, y: float, colour: str, filled: bool, radius: float = 3.5) -> str:
    return _tag("circle", cx=x, cy=y, r=radius, stroke=colour, fill=colour if filled else "#fff")
