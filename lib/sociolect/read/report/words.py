"""The data of the word look-up, as scripts: a page opened from a file may load those, and nothing else."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from sociolect.read.report.study import Row, Study, records
from sociolect.read.report.text import is_sensitive, page_of
from sociolect.read.results.marking import split_at
from sociolect.read.results.own_senses import favouring, for_reading, is_lead, is_untested, own_senses
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import SENSE_COUNTS, SENSES, UNKNOWN, UNKNOWN_DESCRIPTION
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.text.cleaning import PLACEHOLDERS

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
        texts = _passage(row["expansion"] or row["description"]), _passage(row["example"], row["term"])
        entries[row["term"]]["glossaries"].append([place[row["community"]], row["rank"], *texts])

    own = own_senses(study.results, study.rows, word=words, **scope)
    for row in records(own[~is_lead(own)].groupby("word").head(_COMMUNITIES)):
        entries[row["word"]]["ownSenses"].append(_own_sense(for_reading(row), place))
    for row in records(own[is_lead(own)].groupby("word").head(_COMMUNITIES)):
        entries[row["word"]]["leads"].append(place[row["community"]])
    if is_untested(study.results):
        for word in own.word:
            entries[word]["untested"] = True
    for word, sense in _senses(study, words, inventory, own, place):
        entries[word]["senses"].append(sense)
    return entries


def _own_sense(row: Row, place: dict[str, int]) -> list[Any]:
    """In the order of OWN_SENSE in words.js."""

    def share(name: str, seen: str) -> list[float | None] | None:
        return None if row[name] is None else [round(row[name], 3), row[seen]]

    return [
        place[row["community"]],
        row["q_value"],
        _passage(row["phrases"]),
        _passage(row["description"]),
        share("share", "sampled_users"),
        _passage(row["used_like"]),
        _passage(row["example"], row["word"]),
        share("share_elsewhere", "sampled_elsewhere"),
        _passage(row["used_like_elsewhere"]),
        _passage(row["example_elsewhere"], row["word"]),
        place.get(row["community_elsewhere"]),
    ]


def _senses(
    study: Study, words: list[str], inventory: Any, own: pd.DataFrame, place: dict[str, int]
) -> Iterator[tuple[str, Row]]:
    """The senses in use in the period, with each word's unknown one last."""
    columns = ["community", "word", "sense", "users", "share", "sampled_users"]
    uses = study.rows(SENSE_COUNTS, columns, inventory=inventory, word=words, community=study.communities)
    totals = uses.groupby(["word", "sense"]).users.sum().to_dict()
    favoured = defaultdict(list)
    for use in favouring(uses, own).groupby(["word", "sense"]).head(_COMMUNITIES).itertuples():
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
                "examples": [_passage(example["text"], row["word"]) for example in examples],
                "users": round(totals[key]),
                "favouredBy": favoured[key],
            }
            yield row["word"], sense


def _passage(text: str | None, term: str = "") -> str | list[str] | Row | None:
    """Text, or the three parts of one in which `term` is marked."""
    if not text:
        return None
    before, use, after = split_at(text, term)
    shown = [before, use, after] if use else before
    return {"folded": shown} if is_sensitive(text) else shown


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)
