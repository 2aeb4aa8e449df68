"""Which words can carry a meaning of their own, how a typed term is stored, and where terms occur."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.words import Tokens, tokenise

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and another any are as at be because been before being between both
    but by can could did do does doing each either even ever every for from get gets getting got had has have
    having he her here him his how i if in into is it its just like many may me might more most much must my
    not of on only or other our over really same shall she should since so some still such than that the their
    them then there these they this those though through to too until us very was we were what when where
    which while who whom whose why will with without would yes yet you your im ive dont thats youre
    up off out down no""".split()  # noqa: SIM905
)
# What the tokeniser leaves of contractions.
_FRAGMENTS = frozenset(
    "ll re ve ain aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn".split()  # noqa: SIM905
)
_LONGEST_WORD = 30


def is_content_word(word: str) -> bool:
    """Not grammar, punctuation, a placeholder or a lone letter, such as the w of S&W."""
    is_grammar = word in FUNCTION_WORDS or word in _FRAGMENTS
    return 1 < len(word) <= _LONGEST_WORD and word.isalpha() and not is_grammar and word not in PLACEHOLDERS


def as_term(typed: str) -> str:
    """Its tokens, with a space between them: "Red-pill" is `red - pill`."""
    return " ".join(tokenise(pa.array([typed])).to_lists()[0].as_py())


def as_terms(typed: Sequence[str]) -> list[str]:
    return sorted({term for each in typed if (term := as_term(each))})


def term_lengths(terms: pa.Array) -> np.ndarray:
    """In tokens."""
    return pc.count_substring(terms, " ").to_numpy() + 1


def find_terms(tokens: Tokens, terms: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The first token and the term of every occurrence, in the order of the text."""
    of_token = places(tokens.vocabulary, terms)[tokens.ids]
    first = np.flatnonzero(of_token >= 0)
    found = [(first, of_token[first])]
    if not len(phrases := np.flatnonzero(term_lengths(terms) > 1)):
        return found[0]
    split = pc.split_pattern(terms.take(phrases), " ")
    words = np.split(places(split.values, tokens.vocabulary), split.offsets.to_numpy()[1:-1])
    openings = np.flatnonzero(np.isin(tokens.ids, [phrase[0] for phrase in words]))
    opening_words = tokens.ids[openings]
    room = tokens.offsets[np.searchsorted(tokens.offsets, openings, "right")] - openings
    for number, phrase in zip(phrases, words, strict=True):
        first = openings[(opening_words == phrase[0]) & (room >= len(phrase))]
        first = first[(tokens.ids[first[:, None] + np.arange(len(phrase))] == phrase).all(axis=1)]
        found.append((first, np.full(len(first), number, np.int32)))
    first, term = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(first, kind="stable")
    return first[order], term[order]


def places(values: pa.Array | pa.ChunkedArray, among: pa.Array) -> np.ndarray:
    """Each value's index, or -1."""
    return pc.index_in(values, among).fill_null(-1).to_numpy()
