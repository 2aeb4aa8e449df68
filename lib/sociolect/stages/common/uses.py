"""A community's independent uses of terms: no user, thread or copied wording counts twice."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from sociolect.stages.contexts.tables import MOST_USERS
from sociolect.text.terms import find_terms, term_lengths
from sociolect.text.words import Tokens, tokenise

REACH = 3  # tokens on each side that make a use's context
_COPIED = 4  # tokens on one side: a form that is filled in varies on the other
_SPARE = 4  # users looked at for each one wanted, as some share a thread or a wording
_FEWEST_THREADS = 30  # with fewer, they are a chat's channels, and a conversation is one day of one
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Uses:
    """Up to `MOST_USERS` of each term, by term and then in the order of the comments."""

    tokens: Tokens
    users: np.ndarray  # of each term, whether or not their uses are kept
    term: np.ndarray
    comment: np.ndarray
    token: np.ndarray  # the term's first
    neighbours: np.ndarray  # `REACH` words on each side, as places in the tokens' vocabulary or -1

    @property
    def turn(self) -> np.ndarray:
        """Each use's place among those of its term, from 0."""
        return _turns(self.term)


def find_uses(comments: pa.Table, terms: pa.Array, is_watched: np.ndarray) -> Uses:
    """`comments` has text, and numbers for user, thread and day. Their order must be a random one.

    Those that are not `is_read` count for the watched terms alone.
    """
    tokens = tokenise(comments["text"])
    token, term = find_terms(tokens, terms)
    by_term = np.sort(term.astype(np.int64) << 32 | token)
    term, token = by_term >> 32, by_term & 0xFFFFFFFF
    comment = tokens.rows[token]

    kept = np.flatnonzero(comments["is_read"].to_numpy()[comment] | is_watched[term])
    kept = kept[_is_first(term[kept], comments["user"].to_numpy()[comment[kept]])]
    users = np.bincount(term[kept], minlength=len(terms))
    kept = kept[_turns(term[kept]) < _SPARE * MOST_USERS]
    kept = kept[_is_first(term[kept], _conversations(comments)[comment[kept]])]
    term, token, comment = term[kept], token[kept], comment[kept]

    after = token + term_lengths(terms)[term]
    beside = np.hstack([token[:, None] + np.arange(-_COPIED, 0), after[:, None] + np.arange(_COPIED)])
    is_inside = (beside >= tokens.offsets[comment, None]) & (beside < tokens.offsets[comment + 1, None])
    words = np.where(is_inside, tokens.ids.take(beside, mode="clip"), -1)
    neighbours = words[:, _COPIED - REACH : _COPIED + REACH]
    is_original = _is_first(term, _hashed(neighbours))
    for side in (words[:, :_COPIED], words[:, _COPIED:]):
        is_original &= _is_first(term, _hashed(side)) | (side.min(axis=1) < 0)
    kept = np.flatnonzero(is_original)
    kept = kept[_turns(term[kept]) < MOST_USERS]
    return Uses(tokens, users, term[kept], comment[kept], token[kept], neighbours[kept])


def _conversations(comments: pa.Table) -> np.ndarray:
    threads = comments["thread"].to_numpy()
    if len(pd.unique(threads)) >= _FEWEST_THREADS:
        return threads
    return _hashed(np.column_stack([threads, comments["day"].to_numpy()]))


def _hashed(columns: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(columns), np.uint64)
    for column in columns.T:
        hashes = (hashes + column.astype(np.uint64)) * _MIX
    return hashes


def _is_first(term: np.ndarray, values: np.ndarray) -> np.ndarray:
    return ~pd.Index(values.astype(np.uint64) * _MIX + term.astype(np.uint64)).duplicated()


def _turns(term: np.ndarray) -> np.ndarray:
    counts = np.bincount(term)
    return np.arange(len(term)) - (np.cumsum(counts) - counts)[term]
