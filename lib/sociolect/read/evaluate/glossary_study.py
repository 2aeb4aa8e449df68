"""A study's word scores, sense scores and jargon against glossaries."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.core.table import Table
from sociolect.read.evaluate.glossary import against_best, by_community, comparable, summarise
from sociolect.read.results import Results
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_SCORES
from sociolect.stages.words.tables import WORD_SCORES

_WORD_SCORES = ("pmi", "npmi", "tfidf", "jsd", "log_odds_z", "textrank")


def evaluate_study(results: Results, glossaries: pd.DataFrame) -> dict[str, Any]:
    included = results.rows(COMMUNITIES, ["community"], included=True).community
    absent = sorted(set(glossaries.community) - set(included))
    glossaries = glossaries[glossaries.community.isin(included)]
    if glossaries.empty:
        raise SociolectError(
            f"The study {results.study} has none of the glossaries' communities, such as {absent[0]}."
        )
    communities = sorted(set(glossaries.community))
    summaries, figures = [], {}
    for name, scores, cutoff in _rankings(results, communities):
        summaries.append({"score": name} | summarise(scores, glossaries, cutoff))
        figures[name] = by_community(scores, glossaries)
    if not figures:
        raise SociolectError(f"The study {results.study} has no scores. `sociolect status` tells why.")
    is_compared = "jargon" in figures and len(figures) > 1
    return {
        "study": results.study,
        "period": results.period,
        "communities": communities,
        "not_in_study": absent,
        "scores": pd.DataFrame(summaries),
        "jargon_against_best": against_best(figures, "jargon") if is_compared else pd.DataFrame(),
        "by_community": pd.concat(figures, names=["score"]).reset_index(),
    }


def _rankings(results: Results, communities: list[str]) -> Iterator[tuple[str, pd.DataFrame, float]]:
    """Each score that the study has: its name, its rows and its 98th percentile over all communities."""
    sources = (
        (WORD_SCORES, "word", {name: name for name in _WORD_SCORES}),
        (SENSE_SCORES, "word", {"sense_npmi": "npmi"}),
        (OWN_SENSES, "word", {"own_senses": "score"}),
        (JARGON, "term", {"jargon": "score"}),
    )
    for table, term, columns in sources:
        rows = results.rows(table, ["community", term, *columns.values()], community=communities)
        if rows.empty:
            continue
        cutoffs = _cutoffs(results, table, list(columns.values()))
        terms = rows[term].map(comparable) if table is JARGON else rows[term]
        for name, column in columns.items():
            if rows[column].notna().any():
                scores = pd.DataFrame({"community": rows.community, "term": terms, "score": rows[column]})
                yield name, scores, cutoffs[column]


def _cutoffs(results: Results, table: Table, columns: list[str]) -> pd.Series:
    listed = ", ".join(f"percentile_cont(0.98) WITHIN GROUP (ORDER BY {name}) AS {name}" for name in columns)
    query = f"SELECT {listed} FROM {table.name} WHERE study = :study AND period = :period"
    return results.reader.sql(query, [table], study=results.study, period=results.period).iloc[0]
