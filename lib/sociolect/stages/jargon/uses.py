"""Where the candidate terms occur in a community's comments, and in what words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.jargon.phrases import MAX_WORDS
from sociolect.stages.jargon.running_words import AMPERSAND, APOSTROPHE, RunningWords, read_words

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


def describe_uses(found: pd.DataFrame, words: RunningWords) -> pd.DataFrame:
    """A row for a term's first use in each comment: the wording around it, its capitals and its sentence."""
    uses = found.assign(comment=words.comment[found.start]).sort_values(["term", "start"])
    uses = uses.drop_duplicates(["term", "comment"])
    start, length = uses.start.to_numpy(), uses.length.to_numpy()
    last = start + length - 1
    inside = (np.diff(words.sentence, prepend=-1) == 0)[last]  # a sentence's first capital says nothing
    return uses[["term", "comment"]].assign(
        before=_wording(words, start, -1, length),
        after=_wording(words, last, 1, length),
        in_capitals=words.in_capitals[start] & words.in_capitals[last],
        inside_sentence=inside,
        capitalised=inside & words.capitalised[last],
        sentence=words.sentence[start],
    )


def find_examples(uses: pd.DataFrame, words: RunningWords) -> pd.DataFrame:
    """For each term, the sentences that read best alone: of middling length, and mostly words."""
    word_count = np.bincount(words.sentence)[uses.sentence]
    piece_count = np.diff(words.sentences.offsets.to_numpy())[uses.sentence]
    flaws = np.abs(word_count - _BEST_EXAMPLE_WORDS) // 4 + 2 * np.abs(piece_count - word_count)
    best = best_examples(uses[["term", "comment", "sentence"]].assign(flaws=flaws))
    texts = pc.binary_join(words.sentences.take(best.pop("sentence").to_numpy()), " ")
    return best.assign(text=texts.to_numpy(zero_copy_only=False))


def best_examples(examples: pd.DataFrame) -> pd.DataFrame:
    """Of equally good ones, those drawn first."""
    return examples.sort_values(["flaws", "comment"]).groupby("term").head(_EXAMPLES).copy()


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
