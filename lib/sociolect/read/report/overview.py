"""What the first page shows."""

from typing import Any

from sociolect.read.report.study import Row, Study, records
from sociolect.read.report.text import is_sensitive
from sociolect.stages.social.tables import HYPOTHESIS_TESTS, REGRESSIONS, TOPIC_MEANS

_TERMS = 5
_MOST_COMPARISONS = 200


def digest(page: dict[str, Any]) -> Row:
    """What the first page keeps of a community's."""
    leading = [row["term"] for row in page["glossary"]] or [row["word"] for row in page["words"]]
    comparisons = [
        {name: comparison[name] for name in ("community", "comparison", "significant_words")}
        | {"sides": {side: _significant(rows) for side, rows in comparison["listed"].items()}}
        for comparison in page["comparisons"]
    ]
    return page["profile"] | {
        "terms": leading[:_TERMS] or None,
        "comparisons": comparisons,
        "sense": next((row["word"] for row in page["senses"]), None),
    }


def _significant(rows: list[Row]) -> list[str]:
    return [row["word"] for row in rows if row["significant"]][:_TERMS]


def _regression_name(row: Row, terms: list[Row]) -> str:
    is_fitted = any(term["model"] == row["model"] and term["reason"] is None for term in terms)
    return (
        f"{row['term']} in the regression ({row['model']})" if is_fitted else f"regression ({row['model']})"
    )


def words_to_try(digests: list[Row]) -> list[str]:
    """For the look-up's empty page: words with a sense of some community's own, or else its leading term."""
    largest = sorted(digests, key=lambda row: -row["comments"])
    words = [row["sense"] for row in largest] + [row["terms"][0] for row in largest if row["terms"]]
    return [word for word in dict.fromkeys(words) if word and not is_sensitive(word)][:10]


def overview_page(study: Study, digests: list[Row]) -> dict[str, Any]:
    communities = sorted(
        digests,
        key=lambda row: (row["distinctiveness"] is None, -(row["distinctiveness"] or 0), -row["comments"]),
    )
    comparisons = [comparison for row in digests for comparison in row["comparisons"]]
    biased = sorted((c for c in comparisons if c["significant_words"]), key=lambda c: -c["significant_words"])
    tests, terms = records(study.rows(HYPOTHESIS_TESTS)), records(study.rows(REGRESSIONS))
    return {
        "communities": communities,
        "measured": [row for row in communities if row["distinctiveness"] is not None],
        "topics": sorted(records(study.rows(TOPIC_MEANS)), key=lambda row: -row["distinctiveness"]),
        "tests": [row for row in tests if row["reason"] is None],
        "coefficients": [
            row | {"significant": row["low"] > 0 or row["high"] < 0}
            for row in terms
            if row["reason"] is None and row["low"] is not None and row["term"] != "intercept"
        ],
        "untested": [
            row | {"name": row.get("attribute") or _regression_name(row, terms)}
            for row in tests + terms
            if row["reason"] and row.get("measure") in (None, "distinctiveness")
        ],
        "comparisons": comparisons,
        "biased_count": len(biased),
        "biased": [
            comparison | {"side": side, "words": words}
            for comparison in biased[:_MOST_COMPARISONS]
            for side, words in comparison["sides"].items()
            if words
        ],
    }
