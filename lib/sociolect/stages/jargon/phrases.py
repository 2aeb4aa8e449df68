"""Candidates for multi-word terms: runs of words that keep together."""

import numpy as np
import pandas as pd

from sociolect.stages.jargon.blocks import Blocks
from sociolect.stages.jargon.running_words import AMPERSAND, APOSTROPHE, BREAK, RunningWords
from sociolect.text.terms import FUNCTION_WORDS

MAX_WORDS = 4
_MIN_COMMENTS = 3
_MIN_COHESION = 0.3

_MAY_OPEN = frozenset({"no"})  # no contact
_MAY_CLOSE = frozenset({"up", "off", "out", "down"})  # pull up
_MAY_JOIN = (
    _MAY_OPEN | _MAY_CLOSE | {"a", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to"}
)


def edges(words: RunningWords) -> tuple[np.ndarray, np.ndarray]:
    """Which words may open a term, and which may close one: no function word, no half of "don't" or "D&D"."""
    after_ampersand, clitic = words.joint == AMPERSAND, words.joint == APOSTROPHE
    before_ampersand = np.roll(after_ampersand, -1)
    negated = np.roll(clitic & words.is_one_of(frozenset({"t"})), -1)
    opens = (~words.is_one_of(FUNCTION_WORDS - _MAY_OPEN) | before_ampersand) & ~after_ampersand
    closes = (~words.is_one_of(FUNCTION_WORDS - _MAY_CLOSE) | after_ampersand) & ~before_ampersand
    whole = ~clitic & ~negated & words.is_original
    return opens & whole, closes & whole


def find_phrases(blocks: Blocks) -> pd.DataFrame:
    """term, comments and cohesion: the NPMI (Bouma 2009) of a phrase's two parts, at its weakest split."""
    counts = {1: blocks.tally((words.hashes for words in blocks), _MIN_COMMENTS)}  # by length, then by hash
    found = []
    for length in range(2, MAX_WORDS + 1):
        runs = (words.hashed(_runs(words, length), length) for words in blocks)
        counts[length] = blocks.tally(runs, _MIN_COMMENTS)
        uses = [_possible_phrases(words, length, counts[length].index) for words in blocks]
        comments = np.bincount(np.concatenate([numbers for numbers, _ in uses]))
        is_wanted = comments >= _MIN_COMMENTS
        for words, (numbers, starts) in zip(blocks, uses, strict=True):
            is_new = is_wanted[numbers] & ~pd.Index(numbers).duplicated()
            numbers, starts = numbers[is_new], starts[is_new]
            is_wanted[numbers] = False
            cohesion = _cohesion(words, starts, length, counts, blocks.size)
            kept = cohesion >= _MIN_COHESION
            phrases = {
                "term": words.spelled(starts[kept], length).to_numpy(zero_copy_only=False),
                "comments": comments[numbers[kept]],
                "cohesion": np.minimum(cohesion[kept], 1),
            }
            found.append(pd.DataFrame(phrases))
    return pd.concat(found, ignore_index=True)


def _runs(words: RunningWords, length: int) -> np.ndarray:
    """Where `length` words start that no punctuation parts."""
    is_start = words.is_original.copy()
    for step in range(1, length):
        is_start &= np.roll(words.joint != BREAK, -step)  # a block's first word follows a break
    return np.flatnonzero(is_start)


def _possible_phrases(words: RunningWords, length: int, frequent: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Of the `frequent` runs that have a term's form, once a comment: the place in `frequent`, and start."""
    opens, closes = edges(words)
    joins = ~words.is_one_of(FUNCTION_WORDS - _MAY_JOIN)  # "rule of thumb", but not "give you advice"
    starts = _runs(words, length)
    starts = starts[opens[starts] & closes[starts + length - 1]]
    for step in range(1, length - 1):
        starts = starts[joins[starts + step]]
    numbers = frequent.get_indexer(words.hashed(starts, length))
    numbers, starts = numbers[numbers >= 0], starts[numbers >= 0]
    is_repeat = pd.Index(numbers << 32 | words.comment[starts]).duplicated()
    return numbers[~is_repeat].astype(np.int32), starts[~is_repeat].astype(np.int32)


def _cohesion(
    words: RunningWords, starts: np.ndarray, length: int, counts: dict[int, pd.Series], size: int
) -> np.ndarray:
    def share(offset: int, span: int) -> np.ndarray:
        return counts[span].loc[words.hashed(starts + offset, span)].to_numpy() / size

    together = share(0, length)
    apart = np.max([share(0, cut) * share(cut, length - cut) for cut in range(1, length)], axis=0)
    return np.log(together / apart) / -np.log(together)
