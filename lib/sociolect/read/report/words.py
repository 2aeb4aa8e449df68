"""The data of the word look-up, as scripts: a page opened from a file may load those, and nothing else."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sociolect.read.report.study import Row, Study, records
from sociolect.read.report.text import is_sensitive, page_of
from sociolect.read.results.word import favours
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSES, UNKNOWN, UNKNOWN_DESCRIPTION
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.text.cleaning import PLACEHOLDERS, readable

COMMON_WORDS = 5000
_WORDS_IN_A_FILE = 250
_WORDS_BY_COMMUNITIES = 2_000_000  # read at once
_COMMUNITIES = 10  # in each of an entry's lists


def word_files(study: Study, linked: set[str]) -> Iterator[tuple[str, str]]:
    """Entries for the linked words, the commonest words and those with senses, and an index of them."""
    inventory = study.runs["senses"]["counts"].get("inventory", []) if study.has("senses") else []
    with_senses = study.rows(SENSES, ["word"], inventory=inventory).word
    words = sorted({*linked, *with_senses, *_common_words(study)})
    files_at_once = max(1, _WORDS_BY_COMMUNITIES // _WORDS_IN_A_FILE // max(len(study.communities), 1))
    entries: dict[str, Row] = {}
    for number, start in enumerate(range(0, len(words), _WORDS_IN_A_FILE)):
        if number % files_at_once == 0:
            entries = _entries(study, words[start : start + files_at_once * _WORDS_IN_A_FILE], inventory)
        part = [entries[word] for word in words[start : start + _WORDS_IN_A_FILE]]
        yield f"words/{number}.js", f"sociolect.parts[{number}] = {_json(part)};\n"
    index = {
        "words": words,
        "folded": [place for place, word in enumerate(words) if is_sensitive(word)],
        "partSize": _WORDS_IN_A_FILE,
        "parts": {},
        "communities": [[name, page_of(name)] for name in study.communities],
    }
    yield "words/index.js", f"const sociolect = {_json(index)};\n"


def _common_words(study: Study) -> list[str]:
    reader = study.results.reader
    if not study.has("words") or not reader.warehouse.exists(WORD_SCORES.name):
        return []
    query = """SELECT word FROM word_scores WHERE study = :study AND period = :period
               GROUP BY word ORDER BY sum(users) DESC, word LIMIT :most"""
    words = reader.sql(query, [WORD_SCORES], study=study.name, period=study.period, most=COMMON_WORDS).word
    return [word for word in words if word not in PLACEHOLDERS]


def _entries(study: Study, words: list[str], inventory: Any) -> dict[str, Row]:
    """A community is given by its place in the index."""
    entries: dict[str, Row] = {word: defaultdict(list) for word in words}
    place = {name: number for number, name in enumerate(study.communities)}
    scope = {"community": study.communities}

    scores = study.rows(WORD_SCORES, ["community", "word", "users", "npmi"], word=words, **scope)
    for word, count in scores.word.value_counts().items():
        entries[word]["scoredIn"] = count
    leading = (
        scores.dropna().sort_values("npmi", ascending=False, kind="stable").groupby("word").head(_COMMUNITIES)
    )
    for community, word, users, npmi in leading.itertuples(index=False):
        entries[word]["scores"].append([place[community], users, round(npmi, 3)])

    columns = ["community", "term", "rank", "expansion", "description", "example"]
    terms = study.rows(JARGON, columns, term=words, **scope).sort_values("rank", kind="stable")
    for row in records(terms.groupby("term").head(_COMMUNITIES)):
        texts = _passage(row["expansion"] or row["description"]), _passage(row["example"])
        entries[row["term"]]["glossaries"].append([place[row["community"]], row["rank"], *texts])

    for word, sense in _senses(study, words, inventory, place):
        entries[word]["senses"].append(sense)
    return entries


def _senses(
    study: Study, words: list[str], inventory: Any, place: dict[str, int]
) -> Iterator[tuple[str, Row]]:
    """The senses in use in the period, with each word's unknown one last."""
    columns = ["community", "word", "sense", "users", "share", "npmi", "sampled_users"]
    uses = study.rows(SENSE_COUNTS, columns, inventory=inventory, word=words, community=study.communities)
    totals = uses.groupby(["word", "sense"]).users.sum().to_dict()
    leading = uses[favours(uses)].sort_values("npmi", ascending=False, kind="stable")
    favoured = defaultdict(list)
    for use in leading.groupby(["word", "sense"]).head(_COMMUNITIES).itertuples():
        favoured[use.word, use.sense].append([place[use.community], round(use.share, 3), use.sampled_users])

    known = study.rows(SENSES, ["word", "sense", "description", "examples"], inventory=inventory, word=words)
    unknown = [
        {"word": word, "sense": sense, "description": UNKNOWN_DESCRIPTION, "examples": None}
        for word, sense in totals
        if sense == UNKNOWN
    ]
    for row in records(known) + unknown:
        if (key := (row["word"], row["sense"])) in totals:
            examples = [] if row["examples"] is None else row["examples"]
            sense = {
                "number": row["sense"],
                "description": _passage(row["description"]),
                "examples": [_passage(example["text"]) for example in examples],
                "users": round(totals[key]),
                "favouredBy": favoured[key],
            }
            yield row["word"], sense


def _passage(text: str | None) -> str | Row | None:
    if not text:
        return None
    return {"folded": readable(text)} if is_sensitive(text) else readable(text)


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)
