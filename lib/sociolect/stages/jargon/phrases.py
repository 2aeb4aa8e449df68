"""Candidates for multi-word terms: runs of words that keep together."""

import numpy as np
import pandas as pd

from sociolect.stages.jargon.running_words import AMPERSAND, APOSTROPHE, RunningWords

MAX_WORDS = 4
_MIN_COMMENTS = 3
_MIN_COHESION = 0.3

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and another any are as at be because been before being between both
    but by can could did do does doing each either even ever every for from get gets getting got had has have
    having he her here him his how i if in into is it its just like many may me might more most much must my
    not of on only or other our over really same shall she should since so some still such than that the their
    them then there these they this those though through to too until us very was we were what when where
    which while who whom whose why will with without would yes yet you your im ive dont thats youre
    up off out down no""".split()  # noqa: SIM905
)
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


def find_phrases(words: RunningWords) -> pd.DataFrame:
    """term, comments and cohesion: the NPMI (Bouma 2009) of a phrase's two parts, at its weakest split."""
    opens, closes = edges(words)
    counts = {1: np.bincount(words.ids)[words.ids]}  # by length, of the run that starts at each word
    starts = np.flatnonzero((counts[1] >= _MIN_COMMENTS) & words.is_original)
    hashes, found = words.hashes[starts], []
    joins = ~words.is_one_of(FUNCTION_WORDS - _MAY_JOIN)  # "rule of thumb", but not "give you advice"
    for length in range(2, MAX_WORDS + 1):
        grows = words.continues(starts + length - 1)
        starts, last = starts[grows], starts[grows] + length - 1
        hashes = words.extended(hashes[grows], last)
        codes, _ = pd.factorize(hashes)
        counts[length] = np.zeros(len(words), np.int64)
        counts[length][starts] = np.bincount(codes)[codes]
        frequent = counts[length][starts] >= _MIN_COMMENTS

        whole = frequent & opens[starts] & closes[last]
        for step in range(1, length - 1):
            whole &= joins[starts + step]
        uses = pd.DataFrame({"code": codes[whole], "start": starts[whole]})
        uses["comment"] = words.comment[uses.start]
        phrases = uses.drop_duplicates(["code", "comment"]).groupby("code").start.agg(["first", "size"])
        phrases = phrases[phrases["size"] >= _MIN_COMMENTS]
        first = phrases["first"].to_numpy()
        together = counts[length][first] / len(words)
        apart = np.max(
            [counts[cut][first] * counts[length - cut][first + cut] for cut in range(1, length)], 0
        )
        cohesion = np.log(together * len(words) ** 2 / np.maximum(apart, 1)) / -np.log(together)
        kept = cohesion >= _MIN_COHESION
        found.append(
            pd.DataFrame(
                {
                    "term": words.spelled(first[kept], length).to_numpy(zero_copy_only=False),
                    "comments": phrases["size"].to_numpy()[kept],
                    "cohesion": np.minimum(cohesion[kept], 1),
                }
            )
        )
        starts, hashes = starts[frequent], hashes[frequent]
    return pd.concat(found, ignore_index=True)
