"""What a community's page shows."""

from typing import Any

from sociolect.core.table import Table
from sociolect.read.report.study import Row, records
from sociolect.read.results import Results
from sociolect.read.results.community import find
from sociolect.read.results.own_senses import for_reading
from sociolect.stages.bias.tables import BIAS_CATEGORIES, BIAS_CLUSTERS, BIAS_WORDS, WEAT
from sociolect.stages.social.tables import USER_TESTS

GLOSSARY, LISTED, GROUPS = 200, 50, 15  # the most terms; words or senses; clusters or categories a side
_CLUSTER_WORDS = 10
_ALPHA = 0.05


def community_page(results: Results, name: str) -> dict[str, Any]:
    found = find(results, name, GLOSSARY, sense_scores=False)

    def rows(table: Table) -> list[Row]:
        return records(results.rows(table, community=name))

    senses = records(found.senses)
    summaries, leaning = records(found.bias_summaries), records(found.bias_words)
    made = [summary for summary in summaries if summary["reason"] is None]
    details = {t: rows(t) for t in (BIAS_WORDS, BIAS_CLUSTERS, BIAS_CATEGORIES) if made}
    return {
        "name": name,
        "profile": found.profile,
        "neighbours": list(found.neighbours.neighbour),
        "glossary": [
            row | {"meaning": row["expansion"] or row["description"]} for row in records(found.jargon)
        ],
        "words": records(found.words.head(LISTED)),
        "senses": [for_reading(row) for row in senses if row["significant"] is not False][:LISTED],
        "sense_leads": [_lead(row) for row in senses if row["significant"] is False][:LISTED],
        "trends": _trends(records(found.trends)),
        "user_tests": [
            row | {"significant": row["p_holm"] < _ALPHA}
            for row in rows(USER_TESTS)
            if row["p_holm"] is not None
        ],
        "comparisons": [_comparison(summary, leaning, details) for summary in made],
        "not_compared": [summary for summary in summaries if summary["reason"]],
        "weat": [row | {"significant": _holds(row)} for row in rows(WEAT) if row["reason"] is None],
    }


def _lead(row: Row) -> Row:
    """Too slight a difference leaves nothing to have a share of, and a q-value that is only a filler."""
    if row["p_value"] is not None:
        return for_reading(row) | {"doubt": "Could be chance"}
    blank = dict.fromkeys(("share", "share_elsewhere", "q_value"))
    return for_reading(row) | blank | {"doubt": "Topic, or too slight"}


def _trends(changes: list[Row]) -> Row | None:
    if not changes:
        return None
    changes = [row | {"word": row["term"].rpartition("#")[0]} for row in changes]  # a sense is word#number
    kinds = ("emerging", "fading", "sense", "distinctiveness", "bias")
    return {
        "first": changes[0],
        "months": sorted({month for row in changes for month in row["compared_with"]}),
        "by_kind": {kind: [row for row in changes if row["kind"] == kind][:LISTED] for kind in kinds},
    }


def _comparison(summary: Row, leaning: list[Row], details: dict[Table, list[Row]]) -> Row:
    def by_side(rows: list[Row], most: int | None = None) -> dict[str, list[Row]]:
        own = [row for row in rows if row["comparison"] == summary["comparison"]]
        return {
            s: [row for row in own if row["side"] == s][:most] for s in (summary["side_1"], summary["side_2"])
        }

    categories = sorted(details[BIAS_CATEGORIES], key=lambda row: row["rank"] or float("inf"))
    clusters = [
        row
        | {
            "size": len(row["words"]),
            "words": row["words"][:_CLUSTER_WORDS],
            "labels": "; ".join(row["labels"]) + (" (borrowed)" if row["borrowed"] else ""),
            "significant": bool(row["significant_words"]),
        }
        for row in details[BIAS_CLUSTERS]
    ]
    return summary | {
        "listed": {
            side: [row | {"example": _first_example(row)} for row in rows]
            for side, rows in by_side(leaning, LISTED).items()
        },
        "significant_categories": sum(
            bool(row["significant"]) for rows in by_side(categories).values() for row in rows
        ),
        "by_rank": by_side(sorted(details[BIAS_WORDS], key=lambda row: row["rank"])),
        "ranked_categories": by_side([row for row in categories if row["rank"]], 10),
        "categories": _alternating(by_side(_significant_first(categories), GROUPS)),
        "clusters": _alternating(by_side(_significant_first(clusters), GROUPS)),
    }


def _first_example(row: Row) -> str | None:
    return row["examples"][0]["text"] if row["examples"] is not None and len(row["examples"]) else None


def _significant_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: not row["significant"])


def _alternating(sides: dict[str, list[Row]]) -> list[Row]:
    """Both sides in one list, so that the first screenful of a table has the best of each."""
    placed = [(place, row) for rows in sides.values() for place, row in enumerate(rows)]
    return _significant_first([row for _, row in sorted(placed, key=lambda pair: pair[0])])


def _holds(test: Row) -> bool:
    """The permutation test takes the model as given, so the interval over resampled users must agree."""
    return test["p_value"] is not None and test["p_value"] < _ALPHA and (test["effect_low"] or 0) > 0
