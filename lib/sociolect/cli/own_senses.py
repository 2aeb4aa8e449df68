"""Printing own senses, for `show` and `word`."""

from typing import TYPE_CHECKING, Any

from rich.table import Table
from rich.text import Text

from sociolect.cli.output import console, plain, print_line

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLE = 160  # characters


def print_own_senses(senses: "pd.DataFrame", named_by: str, most: int | None = None) -> None:
    """The findings in full, each under its value in the column `named_by`, and then the leads in a line."""
    from sociolect.read.results.own_senses import for_reading, is_lead

    prefix = "r/" if named_by == "community" else ""
    findings, leads = senses[~is_lead(senses)], senses[is_lead(senses)]
    if findings.empty:
        print_line("None is significant." if len(leads) else "None was found.")
    elif findings.significant.isna().any():
        print_line("Untested: an earlier release found these. Run the study again to test them.", "dim")
    else:
        print_line("A share is of the word's users whose sentences were examined, and so is rough.", "dim")
    shown = findings[:most]
    for row in shown.astype(object).where(shown.notna(), None).to_dict("records"):
        _print_finding(prefix + row[named_by], for_reading({str(name): row[name] for name in row}))
    if len(findings) > len(shown):
        print_line(f"\nAlso in {', '.join(prefix + name for name in findings[named_by][most:])}.")
    if len(leads):
        names = ", ".join(prefix + name for name in leads[named_by])
        print_line(
            "\n" * bool(len(shown)) + f"Leads that may be chance, or a mere matter of topic: {names}", "dim"
        )


def quotation(text: str, term: str) -> Text:
    """The term is between asterisks too, since a pipe loses the bold type."""
    from sociolect.read.results.marking import split_at

    before, use, after = split_at(text, term, _EXAMPLE)
    return Text.assemble(plain(f"“{before}"), plain(use and f"*{use}*", "bold"), plain(f"{after}”"))


def _print_finding(name: str, sense: dict[str, Any]) -> None:
    about = sense["phrases"] or sense["description"]
    output = console()
    output.print(Text.assemble(plain(f"\n{name}", "bold"), plain(about and f": {about}")))
    sides = Table.grid(padding=(0, 2))
    sides.add_column(style="dim", no_wrap=True)
    sides.add_column(overflow="fold")
    for label, side, seen in (
        ("here", "", "sampled_users"),
        ("elsewhere", "_elsewhere", "sampled_elsewhere"),
    ):
        share, like = sense[f"share{side}"], sense[f"used_like{side}"]
        facts = [] if share is None else [f"{share:.0%}{_of(sense[seen])} mean it so"]
        sides.add_row(f"  {label}", plain("; ".join(facts + ([f"used like {like}"] if like else []))))
        if example := sense[f"example{side}"]:
            source = plain(side and f" r/{sense['community_elsewhere']}", "dim")
            sides.add_row("", Text.assemble(quotation(example, sense["word"]), source))
    output.print(sides)


def _of(users: int | None) -> str:
    return "" if users is None else f" of {users:,.0f} users"
