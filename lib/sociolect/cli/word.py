"""`sociolect word`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    JsonOption,
    PeriodOption,
    SchemaOption,
    StudyOption,
    WarehouseOption,
)
from sociolect.cli.output import console, plain, print_json, print_line, print_table, warn_if_outdated
from sociolect.cli.own_senses import print_own_senses, quotation

if TYPE_CHECKING:
    import pandas as pd

_OWN_SENSES, _FAVOURING, _COMMUNITIES = 5, 5, 15


def word(
    word: Annotated[str, Argument(help="A word, or a phrase in quotes, in any letter case.")],
    community: Annotated[str | None, Option(help="Take the concordance from this community.")] = None,
    lines: Annotated[int, Option(min=0, help="How many lines of concordance to show.")] = 12,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a word's senses, the communities that favour each, its scores, and a concordance."""
    from sociolect.read.results import Results
    from sociolect.read.results.word import look_up
    from sociolect.warehouse.store import Warehouse

    results = Results.open(Warehouse(warehouse, schema), study, period)
    warn_if_outdated(results)
    entry = look_up(results, word, community, lines)
    if as_json:
        return print_json(entry)
    communities = entry["communities"]
    users, spread = _counted(communities.users.sum(), "user"), _counted(len(communities), "community")
    print_line(f"{entry['word']}: {users} in {spread}", "bold")
    print_line(f"Study {entry['study']}, period {entry['period']}.", "dim")
    if entry["reason"]:
        print_line(f"\n{entry['note']}")
    elif entry["note"]:
        print_line(entry["note"], "dim")
    if entry["command"]:
        print_line("To find its senses, watch it:")
        console().print(plain(f"  {entry['command']}"), soft_wrap=True)  # a line break would spoil pasting
    if entry["senses"] and len(entry["own_senses"]):
        print_line("\nCommunities with their own sense of it", "bold")
        print_own_senses(entry["own_senses"], "community", _OWN_SENSES)
    for sense in entry["senses"]:
        _print_sense(sense, entry["word"])
    title = "Where it stands out" + (
        f" (the first {_COMMUNITIES})" if len(communities) > _COMMUNITIES else ""
    )
    print_table(communities.head(_COMMUNITIES).dropna(axis="columns", how="all"), title)
    if len(entry["concordance"]):
        _print_concordance(entry["concordance"])


def _counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def _print_concordance(uses: "pd.DataFrame") -> None:
    print_line("\nConcordance", "bold")
    output, names = console(), uses.community.str.len().max()
    side = max(10, (output.width - names - uses.word.str.len().max()) // 2 - 3)
    for use in uses.itertuples():
        start = plain(f"{use.community:{names}}  ", "dim") + plain(f"{use.left[-side:]:>{side}} ")
        output.print(start + plain(use.word, "bold") + plain(f" {use.right[:side]}"), no_wrap=True)


def _print_sense(sense: dict[str, Any], word: str) -> None:
    print_line(f"\nSense {sense['sense']}: {sense['description']}", "bold")
    if len(sense["substitutes"]):
        print_line(f"  Used like: {', '.join(sense['substitutes'])}")
    favouring: pd.DataFrame = sense["favoured_by"].head(_FAVOURING)
    if len(favouring):
        listed = (
            f"{row.community} ({row.share:.0%} of {row.sampled_users:,})" for row in favouring.itertuples()
        )
        print_line(f"  Favoured by (share of the users examined there): {', '.join(listed)}")
    for example in sense["examples"]:
        console().print(plain("  ") + quotation(example["text"], word))
