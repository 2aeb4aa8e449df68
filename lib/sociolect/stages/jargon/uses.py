"""Where the candidate terms occur in a block of one community's comments."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.phrases import MAX_WORDS
from sociolect.stages.jargon.running_words import AMPERSAND, APOSTROPHE, RunningWords, read_words

# Each has one item for each comment that uses the term. A thread or day that is not known is 0.
SOURCES = ("user", "thread", "day", "before", "after")
_EXAMPLES = 5
_BEST_EXAMPLE_WORDS = 16
_WORDING_REACH = 3  # words on each side; one fewer for a phrase


class Terms:
    """Every community's candidates, to be found in any community's text."""

    def __init__(self, terms: pa.Array) -> None:
        words = read_words(terms)
        starts = np.flatnonzero(np.diff(words.comment, prepend=-1))
        lengths, hashes = np.diff(starts, append=len(words)), words.hashes[starts]
        for length in range(2, MAX_WORDS + 1):
            longer = lengths >= length
            hashes[longer] = words.extended(hashes[longer], starts[longer] + length - 1)
        distinct = ~pd.Index(hashes).duplicated()
        self.names = terms.take(words.comment[starts[distinct]])
        self._index = pd.Index(hashes[distinct])

    def find(self, words: RunningWords) -> pd.DataFrame:
        """term (an index into `names`), start and length of each occurrence outside copied passages."""
        inside_word = np.isin(words.joint, (AMPERSAND, APOSTROPHE))
        starts = np.flatnonzero(words.is_original & ~inside_word)
        hashes, found = words.hashes[starts], []
        for length in range(1, MAX_WORDS + 1):
            terms = self._index.get_indexer(hashes)
            hits = np.flatnonzero(terms >= 0)
            hits = hits[words.joint.take(starts[hits] + length, mode="wrap") != AMPERSAND]
            found.append(pd.DataFrame({"term": terms[hits], "start": starts[hits], "length": length}))
            grows = words.continues(starts + length)
            starts = starts[grows]
            hashes = words.extended(hashes[grows], starts + length)
        return pd.concat(found, ignore_index=True)


def count_users(found: pd.DataFrame, words: RunningWords, comments: pa.Table, terms: int) -> np.ndarray:
    """For each of the terms, its users in this block."""
    users, _ = pd.factorize(comments["user"].to_numpy())
    pairs = users[words.comment[found.start]].astype(np.int64) * terms + found.term.to_numpy()
    return np.bincount(pd.unique(pairs) % max(terms, 1), minlength=terms)


def describe_uses(found: pd.DataFrame, words: RunningWords, comments: pa.Table) -> pa.Table:
    """A row for each term of `found`, in order: who used it where and when, its capitals, and examples."""
    uses = found.assign(comment=words.comment[found.start]).sort_values(["term", "start"])
    uses = uses.drop_duplicates(["term", "comment"])
    start, comment = uses.start.to_numpy(), uses.comment.to_numpy()
    last = start + uses.length.to_numpy() - 1
    terms, group, sizes = np.unique(uses.term.to_numpy(), return_inverse=True, return_counts=True)
    offsets = np.append(0, np.cumsum(sizes)).astype(np.int32)

    def total(flags: np.ndarray) -> np.ndarray:
        return np.bincount(group[flags], minlength=len(terms))

    sources = {name: comments[name].to_numpy()[comment] for name in SOURCES[:3]}
    length = uses.length.to_numpy()
    sources |= {"before": _wording(words, start, -1, length), "after": _wording(words, last, 1, length)}
    inside = (np.diff(words.sentence, prepend=-1) == 0)[last]  # a sentence's first capital says nothing
    return pa.table(
        {
            "term": terms,
            **{name: pa.ListArray.from_arrays(offsets, values) for name, values in sources.items()},
            "in_capitals": total(words.in_capitals[start] & words.in_capitals[last]),
            "inside_sentence": total(inside),
            "capitalised": total(inside & words.capitalised[last]),
            "examples": _examples(words, comments, start, group, offsets),
        }
    )


def _wording(words: RunningWords, edge: np.ndarray, direction: int, length: np.ndarray) -> np.ndarray:
    """A hash of the words on one side of each use, or 0 where too few stand there to tell a formula."""
    hashes, seen = np.zeros(len(edge), np.uint64), np.zeros(len(edge), int)
    for step in range(1, _WORDING_REACH + 1):
        places = edge + direction * step
        within = (places >= 0) & (places < len(words))
        within &= words.comment.take(places, mode="clip") == words.comment[edge]
        within &= (step < _WORDING_REACH) | (length == 1)
        hashes = hashes * np.uint64(31) + words.hashes.take(places, mode="clip") * within
        seen += within
    return (hashes * (seen + length >= _WORDING_REACH) * (seen > 0)).view(np.int64)


def _examples(
    words: RunningWords, comments: pa.Table, start: np.ndarray, group: np.ndarray, offsets: np.ndarray
) -> pa.ListArray:
    """For each term, the sentences that read best alone: of middling length, and mostly words."""
    sentence = words.sentence[start]
    word_count = np.bincount(words.sentence)[sentence]
    piece_count = np.diff(words.sentences.offsets.to_numpy())[sentence]
    flaws = np.abs(word_count - _BEST_EXAMPLE_WORDS) // 4 + 2 * np.abs(piece_count - word_count)
    order = np.lexsort((flaws, group))
    best = order[np.arange(len(order)) - offsets[group] < _EXAMPLES]
    examples = pa.StructArray.from_arrays(
        [
            pa.array(flaws[best], pa.int64()),
            comments["id"].take(words.comment[start[best]]).combine_chunks(),
            pc.binary_join(words.sentences.take(sentence[best]), " "),
        ],
        ["flaws", "id", "text"],
    )
    ends = np.cumsum(np.minimum(np.diff(offsets), _EXAMPLES))
    return pa.ListArray.from_arrays(np.append(0, ends).astype(np.int32), examples)
