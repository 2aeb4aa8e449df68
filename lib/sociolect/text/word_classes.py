"""Which words of a corpus are adjectives, and which are nouns.

A word takes its commonest tag in running text. TextBlob's tagger looks at a token's spelling alone, so it
runs once for each distinct cased form. Its lexicon is old, so the frames that only adjectives fit ("is so
cringe", "very woke") overrule it.
"""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.core.errors import SociolectError
from sociolect.text import tagger
from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.words import Tokens

ADJECTIVE, NOUN = "adjective", "noun"
_CLASS_OF_TAG = {"JJ": ADJECTIVE, "JJR": ADJECTIVE, "JJS": ADJECTIVE, "NN": NOUN, "NNS": NOUN}

_DEGREE = ("very", "too", "pretty", "super", "extremely", "incredibly", "fairly", "insanely", "overly")
# These also come before nouns and clauses ("more money", "so people say"), so they need a copula first.
_WEAK_DEGREE = ("so", "more", "less", "kinda")
_COPULAS = (
    "is",
    "s",
    "was",
    "are",
    "re",
    "were",
    "am",
    "m",
    "be",
    "being",
    "been",
    "looks",
    "sounds",
    "seems",
)
_DEFINITE = ("the", "this", "that", "its", "their", "his", "her", "your", "my", "our")
_MAY_BE_ADJECTIVE = ("NN", "VB", "VBD", "VBG", "VBN", "VBP")
_MIN_FRAMED, _MIN_FRAMED_SHARE = 3, 0.015
# Contractions typed without their apostrophe, and chat's interjections, which would pass for nouns.
_CHAT = """im ive id youre youve youll hes shes theyre theyve thats theres whats dont doesnt didnt isnt arent
    wasnt werent hasnt havent cant couldnt wouldnt shouldnt aint gonna wanna gotta kinda sorta lol lmao lmfao
    haha hahaha omg idk imo imho tbh btw ngl tho yea yeah yep yup nah nope ok etc ur bc cuz"""
_NO_CLASS = frozenset([*_CHAT.split(), *PLACEHOLDERS])


class RunningText:
    """What the tagger needs to know of a corpus, gathered one batch of sentences at a time."""

    def __init__(self) -> None:
        self._opening: Counter[str] = Counter()
        self._inside: Counter[str] = Counter()
        self._framed: Counter[str] = Counter()

    def add(self, sentences: pa.Array, tokens: Tokens) -> None:
        """`tokens` is `tokenise(sentences)`."""
        chunks = pc.ascii_split_whitespace(sentences)
        forms = pc.ascii_trim(chunks.flatten(), string.punctuation)
        opens = np.zeros(len(forms) + 1, bool)
        opens[chunks.offsets.to_numpy()] = True
        self._opening.update(_counted(forms.filter(opens[:-1])))
        self._inside.update(_counted(forms.filter(~opens[:-1])))
        self._framed.update(_counted(tokens.vocabulary.take(tokens.ids[_in_adjective_frame(tokens)])))

    def classes(self, counts: Mapping[str, int]) -> dict[str, str]:
        """The class of each adjective and noun among `counts`, the words with their occurrences as tokens."""
        tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for forms, opens in ((self._opening, True), (self._inside, False)):
            for form, count in forms.items():
                if (word := form.lower()) in counts:
                    tags[word][tagger.tag(form, opens)] += count
        classes = {}
        for word, seen in tags.items():
            # "don" and "non" seldom stand alone: they are what the tokeniser leaves of longer words.
            if not _is_plain(word) or 3 * seen.total() < counts[word]:
                continue
            tag = max(sorted(seen), key=seen.__getitem__)
            is_framed = self._framed[word] >= max(_MIN_FRAMED, _MIN_FRAMED_SHARE * counts[word])
            if found := ADJECTIVE if is_framed and tag in _MAY_BE_ADJECTIVE else _CLASS_OF_TAG.get(tag):
                classes[word] = found
        return classes


def classes_alone(words: Iterable[str]) -> dict[str, str]:
    """The class of each adjective and noun among `words`, where there is no text to see them in."""
    tags = {word: tagger.tag(word) for word in words if _is_plain(word)}
    return {word: _CLASS_OF_TAG[tag] for word, tag in tags.items() if tag in _CLASS_OF_TAG}


def classes_by_nltk(words: Iterable[str]) -> dict[str, str]:
    """The same as Ferrer et al. have it: NLTK's perceptron tags each word alone, and names count as nouns."""
    perceptron, prefixes = nltk_tagger(), {"JJ": ADJECTIVE, "NN": NOUN}
    tags = {word: perceptron.tag([word])[0][1][:2] for word in words if word.lower() not in PLACEHOLDERS}
    return {word: prefixes[tag] for word, tag in tags.items() if tag in prefixes}


@cache
def nltk_tagger() -> Any:
    from nltk.tag import PerceptronTagger

    try:
        return PerceptronTagger()
    except LookupError:
        raise SociolectError(
            "NLTK's tagger is not installed. Run `python -m nltk.downloader averaged_perceptron_tagger_eng`, "
            "point NLTK_DATA at a copy, or pass --set bias.tagger=text."
        ) from None


def _is_plain(word: str) -> bool:
    return len(word) > 1 and word.isalpha() and word not in _NO_CLASS


def _counted(words: pa.Array) -> dict[str, int]:
    counts = pc.value_counts(words)
    counts = counts.filter(pc.utf8_is_alpha(counts.field("values")))
    return dict(zip(counts.field("values").to_pylist(), counts.field("counts").to_pylist(), strict=True))


def _in_adjective_frame(tokens: Tokens) -> np.ndarray:
    place = np.arange(len(tokens.ids)) - np.repeat(tokens.offsets[:-1], np.diff(tokens.offsets))

    def follows(words: tuple[str, ...], distance: int) -> np.ndarray:
        is_one = pc.is_in(tokens.vocabulary, pa.array(words)).to_numpy(zero_copy_only=False)
        return np.roll(is_one[tokens.ids], distance) & (place >= distance)

    after_degree = follows(_DEGREE, 1) & ~follows(_DEFINITE, 2)  # not "the very idea"
    after_weak = follows(_WEAK_DEGREE, 1) & follows(_COPULAS, 2)
    after_there = follows(("there",), 3) | follows(("there",), 4)  # "there is more competition", "there's"
    starts_compound = np.roll(follows(("-",), 0) & (place > 0), -1)  # "very eye-opening"
    return (after_degree | (after_weak & ~after_there)) & ~starts_compound
