"""Which words can carry a meaning of their own, and how a typed term is stored."""

import pyarrow as pa

from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.words import tokenise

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
