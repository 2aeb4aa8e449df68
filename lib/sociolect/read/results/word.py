"""All that a study knows of one word or phrase."""

from typing import Any

import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.read.results import Results
from sociolect.read.results.concordance import concordance, phrase_users
from sociolect.read.results.no_senses import why_no_senses
from sociolect.read.results.own_senses import favouring, own_senses
from sociolect.read.results.rerun import watch_command
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSE_SCORES, SENSES, UNKNOWN, UNKNOWN_DESCRIPTION
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.text.cleaning import readable
from sociolect.text.terms import as_term

_QUOTED = 3  # communities


def look_up(results: Results, typed: str, community: str | None = None, lines: int = 12) -> dict[str, Any]:
    """The concordance is from `community`, or else from those where the word stands out most."""
    if not (word := as_term(typed)):
        raise SociolectError("Give a word or a phrase.")
    used = _users(results, word)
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
    own = own_senses(results, word=word)
    note, reason, command = "", None, None
    if inventory is None:
        reason = why_no_senses(results, word)
        note = f"It has no senses: {reason.text}."
        command = watch_command(results, word) if reason.can_be_helped else None
    elif by_sense.partial.any() or (counts.users_se > 0).any():
        note = "Senses were counted in a sample of its uses."
    quoted = [results.community(community)] if community else list(communities.community[:_QUOTED])
    return {
        "word": word,
        "study": results.study,
        "period": results.period,
        "inventory": inventory,
        "note": note,
        "reason": reason.name if reason else None,
        "command": command,
        "own_senses": own,
        "senses": _senses(results, word, inventory, counts, own) if inventory else [],
        "communities": communities,
        "concordance": concordance(results, word, quoted, lines),
    }


def _users(results: Results, term: str) -> pd.DataFrame:
    """community and users, or an error if nobody uses it."""
    if "words" not in results.runs():
        raise SociolectError(f"The study {results.study} has no word counts. Run `sociolect run`.")
    is_phrase = " " in term
    used = (
        phrase_users(results, term)
        if is_phrase
        else results.rows(WORD_COUNTS, ["community", "users"], word=term)
    )
    if used.empty:
        nearest = [] if is_phrase else _nearest_words(results, term)
        hint = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
        raise SociolectError(f"Nobody in the sample of the study {results.study} uses {term!r}.{hint}")
    return used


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


def _senses(
    results: Results, word: str, inventory: int, counts: pd.DataFrame, own: pd.DataFrame
) -> list[dict[str, Any]]:
    """The senses in use in the period, with the unknown one last."""
    columns = ["sense", "description", "substitutes", "context_words", "examples"]
    known = (
        results.rows(SENSES, columns, inventory=inventory, word=word).sort_values("sense").to_dict("records")
    )
    unknown: dict[str, Any] = dict(zip(columns, (UNKNOWN, UNKNOWN_DESCRIPTION, [], [], []), strict=True))
    favoured, senses = favouring(counts, own), []
    figures = ["community", "users", "users_se", "share", "share_elsewhere", "sampled_users", "npmi"]
    for sense in (*known, unknown):
        uses = counts[counts.sense == sense["sense"]]
        if uses.empty:
            continue
        senses.append(
            sense
            | {
                "examples": [{"id": e["id"], "text": readable(e["text"])} for e in sense["examples"]],
                "users": float(uses.users.sum()),
                "favoured_by": favoured.loc[favoured.sense == sense["sense"], figures],
            }
        )
    return senses
