"""What is known of a word by itself: its USAS tag and its sentiment."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sociolect.core.errors import SociolectError
from sociolect.text.delimited import read_records
from sociolect.text.word_classes import ADJECTIVE, NOUN

_DATA = Path(__file__).parent / "data"
_CLASS_OF_POS = {"ADJ": ADJECTIVE, "NOUN": NOUN}
_TAG = re.compile(r"[A-Z]\d+(?:\.\d+)*")  # without the marks that follow it, as in "S2mf" and "A5.1++/E2"
_UNMATCHED = "Z99"
_ENDINGS = {
    NOUN: [("ies", "y"), ("s", ""), ("es", ""), ("men", "man"), ("ves", "f"), ("ves", "fe")],
    ADJECTIVE: [("ier", "y"), ("iest", "y"), ("er", "e"), ("est", "e"), ("er", ""), ("est", "")],
}


class Lexicon:
    """A file in UCREL's format: the columns lemma, pos and semantic_tags, the likeliest tag first."""

    def __init__(self, path: Path | None = None) -> None:
        path = path or _DATA / "lexicon.tsv"
        self._tags: dict[str, dict[str | None, str]] = {}
        entries = [row for _, row in read_records(path, ["lemma", "semantic_tags"])]
        for row in sorted(entries, key=lambda row: not row["lemma"].islower()):  # "bill" before "Bill"
            if (tag := _TAG.search(row["semantic_tags"])) and tag[0] != _UNMATCHED:
                word_class = _CLASS_OF_POS.get(row.get("pos", "").strip().upper())
                self._tags.setdefault(row["lemma"].strip().lower(), {}).setdefault(word_class, tag[0])
        if not self._tags:
            raise SociolectError(f"{path}: no row has a USAS tag, such as O4.2, under semantic_tags.")

    def tag(self, word: str, word_class: str) -> str | None:
        """The tag of the word or of its lemma in that class; failing that, in any class."""
        entries = [self._tags[form] for form in _lemmas(word.lower(), word_class) if form in self._tags]
        in_class = (entry[word_class] for entry in entries if word_class in entry)
        return next(in_class, next((tag for entry in entries for tag in entry.values()), None))


def _lemmas(word: str, word_class: str) -> Iterator[str]:
    yield word
    for ending, replacement in _ENDINGS[word_class]:
        if word.endswith(ending) and len(stem := word.removesuffix(ending) + replacement) > 2:
            yield stem
            if not replacement and stem[-1] == stem[-2]:  # "bigger"
                yield stem[:-1]


def label(tag: str) -> str:
    """A tag's name. One that the scheme lacks stands for itself."""
    return _labels().get(tag, tag)


@cache
def _labels() -> dict[str, str]:
    return {row["tag"]: row["label"] for _, row in read_records(_DATA / "tags.tsv", ["tag", "label"])}


def sentiment(word: str) -> float:
    """VADER's compound score of the word alone, from -1 to 1."""
    return _sentiments().get(word.lower(), 0.0)


@cache
def _sentiments() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentimentIntensityAnalyzer, normalize

    valences = SentimentIntensityAnalyzer().lexicon
    return {word: round(normalize(value), 4) for word, value in valences.items() if word not in BOOSTER_DICT}
