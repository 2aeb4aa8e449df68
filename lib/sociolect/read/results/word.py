"""All that a study knows of one word."""

from typing import Any

import pandas as pd
import pyarrow as pa

from sociolect.core.errors import SociolectError
from sociolect.read.results import Results
from sociolect.read.results.concordance import concordance
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_SCORES, SENSES, UNKNOWN, UNKNOWN_DESCRIPTION
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.text.cleaning import readable
from sociolect.text.words import tokenise

_QUOTED = 3  # communities
_FEWEST_USERS = 3  # whose sentences were encoded, for a community to be said to favour a sense


def look_up(results: Results, typed: str, community: str | None = None, lines: int = 12) -> dict[str, Any]:
    """The concordance is from `community`, or else from those where the word stands out most."""
    words = tokenise(pa.array([typed])).to_lists().to_pylist()[0]
    if len(words) != 1:
        raise SociolectError(f"Give one word. {typed!r} counts as {len(words)}: {' '.join(words)}")
    (word,) = words
    used = results.rows(WORD_COUNTS, ["community", "users"], word=word)
    if used.empty:
        nearest = _nearest_words(results, word)
        hint = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
        raise SociolectError(f"Nobody in the sample of the study {results.study} uses {word!r}.{hint}")
    scores = results.rows(WORD_SCORES, ["community", "npmi", "log_odds_z"], word=word)
    by_sense = results.rows(SENSE_SCORES, ["community", "sense", "npmi", "npmi_se", "partial"], word=word)
    renamed = by_sense.drop(columns="partial").rename(
        columns={"npmi": "sense_npmi", "npmi_se": "sense_npmi_se"}
    )
    communities = (
        used.merge(scores, how="left")
        .merge(renamed.astype({"sense": "Int64"}), how="left")
        .sort_values(["npmi", "users", "community"], ascending=[False, False, True])
    )
    counts = results.rows(SENSE_COUNTS, word=word)
    inventory = int(counts.inventory.iloc[0]) if len(counts) else None
    if inventory is None:
        note = (
            "It has no senses: it is too rare or too local, a budget left it out, or that stage has not run."
        )
    else:
        note = "Senses were counted in a sample of its uses." if by_sense.partial.any() else ""
    quoted = [results.community(community)] if community else list(communities.community[:_QUOTED])
    return {
        "word": word,
        "study": results.study,
        "period": results.period,
        "inventory": inventory,
        "note": note,
        "senses": _senses(results, word, inventory, counts) if inventory else [],
        "communities": communities,
        "concordance": concordance(results, word, quoted, lines),
    }


def favours(counts: pd.DataFrame) -> pd.Series:
    """For rows of sense_counts: whether the community favours the sense, on enough evidence to say so."""
    return (counts.npmi > 0) & (counts.share * counts.sampled_users >= _FEWEST_USERS - 0.5)


def _nearest_words(results: Results, word: str) -> list[str]:
    communities = results.rows(COMMUNITIES, ["community"], included=True)
    has_scores = len(communities) > 1 and results.reader.warehouse.exists(WORD_SCORES.name)
    table = WORD_SCORES if has_scores else WORD_COUNTS  # the scored words are a fifth as many to search
    query = f"""SELECT word FROM {table.name}
               WHERE study = :study AND period = :period AND users >= 5
                 AND abs(length(word) - length(:word)) <= 1
               GROUP BY word HAVING levenshtein(word, :word) <= 2
               ORDER BY levenshtein(word, :word), sum(users) DESC, word LIMIT 3"""
    return list(
        results.reader.sql(query, [table], study=results.study, period=results.period, word=word).word
    )


def _senses(results: Results, word: str, inventory: int, counts: pd.DataFrame) -> list[dict[str, Any]]:
    """The senses in use in the period, with the unknown one last."""
    columns = ["sense", "description", "substitutes", "context_words", "examples"]
    known = (
        results.rows(SENSES, columns, inventory=inventory, word=word).sort_values("sense").to_dict("records")
    )
    unknown: dict[str, Any] = dict(zip(columns, (UNKNOWN, UNKNOWN_DESCRIPTION, [], [], []), strict=True))
    senses = []
    for sense in (*known, unknown):
        uses = counts[counts.sense == sense["sense"]].sort_values(
            ["npmi", "community"], ascending=[False, True]
        )
        if uses.empty:
            continue
        senses.append(
            sense
            | {
                "examples": [{"id": e["id"], "text": readable(e["text"])} for e in sense["examples"]],
                "users": float(uses.users.sum()),
                "favoured_by": uses.loc[favours(uses), ["community", "users", "users_se", "share", "npmi"]],
            }
        )
    return senses
