"""Communities' own senses, and which communities favour a sense."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sociolect.read.results import Results
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_SCORES
from sociolect.text.cleaning import readable

if TYPE_CHECKING:
    import pandas as pd

_PAIR = ["community", "word", "sense"]
_LISTS = ("phrases", "used_like", "used_like_elsewhere", "examples", "examples_elsewhere")
_FEWEST_USERS = 5  # whose sentences were encoded, for anything to be said of a community
_FAVOURED_MARGIN = 0.1  # with many users, even 96% against 95% would be beyond chance
# Sense NPMI is also high for a word that is merely frequent here, so an untested sense needs this much more
# of the word's users than elsewhere.
_UNTESTED_MARGIN = 0.25


def own_senses(
    results: Results, read: "Callable[..., pd.DataFrame] | None" = None, **equal_to: Any
) -> "pd.DataFrame":
    """Rows of own_senses, the best first. `significant` is null for those of an earlier release.

    `read` stands in for `results.rows`.
    """
    read = read or results.rows
    if is_untested(results):
        rows = _untested(read(SENSE_SCORES, **equal_to), is_ranked="word" not in equal_to)
    else:
        rows = read(OWN_SENSES, **equal_to).sort_values(["rank", "community", "word"])
    lists = {name: [[] if given is None else list(given) for given in rows[name]] for name in _LISTS}
    return rows.assign(**lists).astype({"sense": "Int64", "significant": "boolean"}).reset_index(drop=True)


def is_untested(results: Results) -> bool:
    """Whether the senses are from a release that had no table of own senses."""
    run = results.runs().get("senses")
    return bool(run and run.status == "done" and run.outputs.get("rows", {}).get(OWN_SENSES.name) is None)


def is_lead(senses: "pd.DataFrame") -> "pd.Series":
    """Tested, and not significant."""
    return ~senses.significant.fillna(True).astype(bool)


def with_scores(results: Results, senses: "pd.DataFrame") -> "pd.DataFrame":
    """Adds each sense's NPMI and first example. Only a word's commonest sense has a standard error."""
    pairs = {name: sorted(set(senses[name])) for name in ("community", "word")}
    counts = results.rows(SENSE_COUNTS, [*_PAIR, "npmi"], **pairs).astype({"sense": "Int64"})
    scores = results.rows(SENSE_SCORES, [*_PAIR, "npmi_se", "partial"], **pairs).astype({"sense": "Int64"})
    run = results.runs().get("senses")
    first = list(map(_first, senses.examples))
    return (
        senses.merge(counts, "left", on=_PAIR)
        .merge(scores.dropna(subset="sense").drop(columns="partial"), "left", on=_PAIR)
        .assign(
            partial=bool(scores.partial.any() or (run and run.counts.get("partial"))),
            example=[example.get("text") for example in first],
            example_id=[example.get("id") for example in first],
        )
    )


def favouring(counts: "pd.DataFrame", own: "pd.DataFrame") -> "pd.DataFrame":
    """The rows of sense_counts whose community prefers the sense, with share_elsewhere, the keenest first.

    Most of the word's users there have the sense, and more do than elsewhere by a margin that the encoded
    users make sure of: two standard errors, 2 √(p (1 - p) / n) at the share p elsewhere. A row of `own`
    goes by its test instead, since the sense may have been fitted to those very users. `counts` must hold
    all communities' rows of its words.
    """
    counts = counts.astype({"users": float, "share": float, "sampled_users": float})
    word_users = (counts.users / counts.share).groupby([counts.word, counts.community]).transform("max")
    everywhere = word_users.where(~counts.duplicated(["word", "community"]), 0).groupby(counts.word)
    others = everywhere.transform("sum") - word_users
    others_with_sense = counts.groupby(["word", "sense"]).users.transform("sum") - counts.users
    elsewhere = (others_with_sense / others.where(others > 0)).clip(0, 1)

    margin, error = counts.share - elsewhere, (elsewhere * (1 - elsewhere) / counts.sampled_users) ** 0.5
    is_preferred = (counts.share > 0.5) & (margin >= _FAVOURED_MARGIN) & (margin > 2 * error)
    pairs = counts.set_index(_PAIR).index
    is_own, has_failed = (
        pairs.isin(list(map(tuple, own.loc[is_chosen, _PAIR].dropna().itertuples(index=False))))
        for is_chosen in (own.significant.fillna(False).astype(bool), is_lead(own))
    )
    is_favoured = (
        ((is_preferred & ~has_failed) | is_own) & (margin > 0) & (counts.sampled_users >= _FEWEST_USERS)
    )
    favoured = counts.assign(share_elsewhere=elsewhere)[is_favoured].astype({"sampled_users": int})
    return favoured.sort_values(["share", "community"], ascending=[False, True])


def _first(examples: list[dict[str, str]]) -> dict[str, str]:
    """Erasure may have left none."""
    return examples[0] if examples else {}


def _untested(scores: "pd.DataFrame", is_ranked: bool) -> "pd.DataFrame":
    """Own senses by the rule of those releases, in today's columns."""
    is_own = (scores.share - scores.share_elsewhere >= _UNTESTED_MARGIN) & (scores.npmi > 0)
    is_word = scores.word.map(lambda word: any(map(str.isalpha, word))).astype(bool)  # not punctuation
    rows = scores[is_own & is_word & (scores.sampled_users >= _FEWEST_USERS)]
    rows = rows.sort_values(["npmi", "word", "community"], ascending=[False, True, True])
    quoted = zip(rows.example_id, rows.example, strict=True)
    return rows.assign(
        **{name: None for name in OWN_SENSES.own_columns if name not in rows}
        | {
            "rank": range(1, len(rows) + 1) if is_ranked else None,
            "examples": [
                [{"id": id_, "text": text}] if isinstance(text, str) else [] for id_, text in quoted
            ],
        }
    )[OWN_SENSES.own_columns]


def for_reading(row: dict[str, Any]) -> dict[str, Any]:
    """An own sense as it is shown: lists in a line, one example a side, and None for what it lacks."""
    here, elsewhere = _first(row["examples"]), _first(row["examples_elsewhere"])
    # A description repeats the lists where the method makes them all, and holds more where it does not.
    has_lists = bool(row["phrases"] or row["used_like_elsewhere"]) or not row["description"]
    return row | {
        "description": None if has_lists else row["description"],
        "phrases": readable(", ".join(f"“{phrase}”" for phrase in row["phrases"])) or None,
        "used_like": (has_lists and readable(", ".join(row["used_like"]))) or None,
        "used_like_elsewhere": readable(", ".join(row["used_like_elsewhere"])) or None,
        "example": here.get("text"),
        "example_elsewhere": elsewhere.get("text"),
        "community_elsewhere": elsewhere.get("community"),
    }
