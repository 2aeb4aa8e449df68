"""`sociolect show`: one community's findings."""

from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    JsonOption,
    PeriodOption,
    SchemaOption,
    StudyOption,
    WarehouseOption,
)
from sociolect.cli.output import plain, print_json, print_line, print_table, warn_if_outdated
from sociolect.cli.own_senses import print_own_senses

if TYPE_CHECKING:
    import pandas as pd

    from sociolect.read.results.community import Findings


def show(
    community: Annotated[str, Argument(help="A community of the study, in any letter case.")],
    against: Annotated[str | None, Option(help="Show what separates it from this community.")] = None,
    top: Annotated[int, Option(min=1, help="How many entries of each list to show.")] = 12,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a community's glossary, own words, own senses and biases."""
    from sociolect.cli.contrast import print_contrast
    from sociolect.read.results import Results
    from sociolect.read.results.community import find
    from sociolect.warehouse.store import Warehouse

    results = Results.open(Warehouse(warehouse, schema), study, period)
    warn_if_outdated(results)
    if against:
        return print_contrast(results, community, against, as_json)
    findings = find(results, community, top)
    if as_json:
        return print_json(vars(findings))
    run = results.runs().get("senses")
    print_findings(findings, has_senses=bool(run and run.status == "done"))
    if findings.words.empty and (words := results.runs().get("words")):
        for note in words.notes:
            print_line(f"\n{note}")


def print_findings(found: "Findings", has_senses: bool = True) -> None:
    _print_profile(found)
    if len(found.jargon):
        meaning = found.jargon.expansion.where(found.jargon.expansion.notna(), found.jargon.description)
        entries = found.jargon[["term", "kind", "users"]].assign(meaning=_short(meaning, 36))
        print_table(entries.assign(example=_short(found.jargon.example, 80)), "Glossary")
    if len(found.words):
        print_line("\nOwn words, by NPMI", "bold")
        print_line(", ".join(f"{row.word} {row.npmi:.2f}" for row in found.words.itertuples()))
    if len(found.senses) or has_senses:
        print_line("\nOwn senses: shared words that mean something else here", "bold")
        print_own_senses(found.senses, "word")
    _print_bias(found)
    if len(found.trends):
        columns = ["kind", "term", "description", "before", "now", "q_value", "coverage", "coverage_before"]
        print_table(found.trends.sort_values("kind", kind="stable")[columns], "Changes from earlier months")


def _print_profile(found: "Findings") -> None:
    profile = found.profile
    print_line(f"r/{found.community} (study {found.study}, period {found.period})", "bold")
    authors = f" by {profile['users']:,} users" if profile["users"] else ""
    print_line(f"{profile['comments']:,} comments{authors}; {profile['sampled']:,} in the sample.")
    if profile["distinctiveness"] is not None:
        interval = f"{profile['distinctiveness_low']:.3f} to {profile['distinctiveness_high']:.3f}"
        print_line(f"Distinctiveness {profile['distinctiveness']:.3f} (95% interval {interval}).")
    if known := [name for name in ("activity", "loyalty", "density") if profile[name] is not None]:
        print_line(", ".join(f"{name} {plain(profile[name])}" for name in known).capitalize() + ".")
    if profile["reason"]:
        print_line(f"Not measured: {profile['reason']}", "dim")
    if len(found.neighbours):
        print_line(f"Nearest in language: {', '.join(found.neighbours.neighbour)}.")


def _print_bias(found: "Findings") -> None:
    summaries = found.bias_summaries
    for summary in summaries[summaries.reason.isna()].itertuples():
        print_line(f"\nBias: {summary.comparison}", "bold")
        for side in (summary.side_1, summary.side_2):
            words = found.bias_words[found.bias_words.comparison == summary.comparison]
            words = words[words.side == side]
            is_sure = words.significant.eq(True)
            if is_sure.any():
                print_line(f"{side}, significant: {', '.join(words.word[is_sure])}")
            if not is_sure.all():
                print_line(f"{side}, leads that may be noise: {', '.join(words.word[~is_sure])}", "dim")
    if summaries.reason.notna().any():
        print_line("\nBias: comparisons not made", "bold")
        for reason, comparisons in summaries.groupby("reason", sort=False).comparison:
            print_line(f"{', '.join(comparisons)}: {reason}", "dim")


def _short(texts: "pd.Series", width: int) -> list[str]:
    from sociolect.text.cleaning import readable

    return [
        shorten(readable(text), width, placeholder=" …") if isinstance(text, str) else "" for text in texts
    ]
