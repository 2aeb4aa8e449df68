"""Comments as one run of words, with what the tokeniser discards: capitals, joints and sentences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.text.cleaning import PLACEHOLDERS
from sociolect.text.words import tokenise

# How a word hangs on the one before. A hyphen counts as a space, so "one-shot" and "one shot" are one term.
BREAK, SPACE, AMPERSAND, APOSTROPHE = range(4)
JOINT_TEXT = ("", " ", "&", "'")
_JOINT_OF_MARK = {"-": SPACE, "&": AMPERSAND, "'": APOSTROPHE, "’": APOSTROPHE}

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
PASSAGE_WORDS = 8


@dataclass(frozen=True)
class RunningWords:
    """Each array but the last three has one item for each word, in order. Punctuation is only a `joint`."""

    ids: np.ndarray
    joint: np.ndarray
    comment: np.ndarray
    sentence: np.ndarray
    in_capitals: np.ndarray  # NTA and BoM, but not McCoy or a word of a shouted passage
    capitalised: np.ndarray
    is_original: np.ndarray  # false in passages that recur word for word: copypasta, signatures, bots' forms
    vocabulary: pa.Array
    vocabulary_hashes: np.ndarray  # of the words themselves, so they agree between blocks and machines
    sentences: pa.ListArray  # of the pieces between spaces

    def __len__(self) -> int:
        return len(self.ids)

    def flagged(self, of_vocabulary: pa.Array) -> np.ndarray:
        return of_vocabulary.to_numpy(zero_copy_only=False)[self.ids]

    def is_one_of(self, words: frozenset[str]) -> np.ndarray:
        return self.flagged(pc.is_in(self.vocabulary, pa.array(sorted(words))))

    @cached_property
    def hashes(self) -> np.ndarray:
        return self.vocabulary_hashes[self.ids]

    def extended(self, hashes: np.ndarray, last: np.ndarray) -> np.ndarray:
        """The hashes of word sequences, each with the word at `last` added."""
        return (hashes ^ (hashes >> np.uint64(29))) * _MULTIPLIER + self.hashes[last] + self.joint[last]

    def hashed(self, starts: np.ndarray, length: int) -> np.ndarray:
        """The hashes of the `length` words from each start."""
        hashes = self.hashes[starts]
        for step in range(1, length):
            hashes = self.extended(hashes, starts + step)
        return hashes

    def continues(self, places: np.ndarray) -> np.ndarray:
        """Whether each place holds a word that no punctuation parts from the one before."""
        return (places < len(self)) & (self.joint.take(places, mode="clip") != BREAK)

    def spelled(self, starts: np.ndarray, length: int) -> pa.Array:
        """The `length` words from each start, as a term."""
        parts = [self.vocabulary.take(self.ids[starts])]
        for step in range(1, length):
            joints = pa.array(JOINT_TEXT).take(self.joint[starts + step])
            parts += [joints, self.vocabulary.take(self.ids[starts + step])]
        return pc.binary_join_element_wise(*parts, "")

    def passages(self) -> tuple[np.ndarray, np.ndarray]:
        """The start and hash of every PASSAGE_WORDS words running in a comment, whatever parts them."""
        count = max(len(self) - PASSAGE_WORDS + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for step in range(PASSAGE_WORDS):
            hashes = hashes * _MULTIPLIER + self.hashes[step : step + count]
        starts = np.flatnonzero(self.comment[:count] == self.comment[PASSAGE_WORDS - 1 :])
        return starts, hashes[starts]


def read_words(texts: pa.Array | pa.ChunkedArray) -> RunningWords:
    """The words are those of `tokenise`, which sees each distinct piece between spaces once."""
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    lines = pc.split_pattern(whole.cast(pa.string()).fill_null(""), "\n")
    pieces_of_lines = pc.ascii_split_whitespace(lines.flatten())
    pieces = pieces_of_lines.flatten()
    encoded = pieces.dictionary_encode()
    distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
    line_starts = pieces_of_lines.offsets.to_numpy()

    def matches(pattern: str) -> np.ndarray:
        return pc.match_substring_regex(distinct, pattern).to_numpy(zero_copy_only=False)[codes]

    vocabulary, ids, joints, counts, ends_in_word = _words_of_pieces(distinct)
    sizes = counts[codes]
    piece = np.repeat(np.arange(len(codes)), sizes)
    source = np.arange(len(piece)) + ((np.cumsum(counts) - counts)[codes] - np.cumsum(sizes) + sizes)[piece]

    opens_sentence = np.append(True, matches(r"""[.!?]["')\]”’]*$"""))
    opens_sentence[line_starts] = True
    follows_word = np.append(False, ends_in_word[codes]) & ~opens_sentence
    joint = joints[source]
    joint[(np.diff(piece, prepend=-1) > 0) & ~follows_word[piece]] = BREAK

    capitals = matches(r"^[^a-z]*(?:[A-Z][A-Z0-9&]|[0-9][A-Z]|[A-Z][a-z][A-Z][a-z]?(?:[^a-z]|$))")
    shouted = np.append(False, capitals[:-1]) & ~opens_sentence[:-1]
    shouted |= np.append(capitals[1:], False) & ~opens_sentence[1:]
    sentence_starts = np.flatnonzero(opens_sentence).astype(np.int32)
    comment_sizes = np.diff(line_starts[lines.offsets.to_numpy()])
    return RunningWords(
        ids=ids[source],
        joint=joint,
        comment=np.repeat(np.arange(len(whole), dtype=np.int32), comment_sizes)[piece],
        sentence=(np.cumsum(opens_sentence, dtype=np.int32) - 1)[piece],
        in_capitals=(capitals & ~shouted)[piece],
        capitalised=(matches(r"^[^\pL\pN]*\p{Lu}") & ~capitals)[piece],
        is_original=np.ones(len(piece), bool),
        vocabulary=vocabulary,
        vocabulary_hashes=pd.util.hash_array(vocabulary.to_numpy(zero_copy_only=False), categorize=False),
        sentences=pa.ListArray.from_arrays(sentence_starts, pieces),
    )


def _words_of_pieces(pieces: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The vocabulary; each word's id and joint; each piece's number of words, and whether one ends it."""
    tokens = tokenise(pieces)
    vocabulary, rows = tokens.vocabulary, tokens.rows
    is_word = pc.and_not(
        pc.match_substring_regex(vocabulary, r"^[\pL\pN]+$"),
        pc.is_in(vocabulary, pa.array(list(PLACEHOLDERS))),
    ).to_numpy(zero_copy_only=False)[tokens.ids]
    marks = pc.index_in(vocabulary, pa.array(list(_JOINT_OF_MARK))).fill_null(-1).to_numpy()
    as_joint = np.array([*_JOINT_OF_MARK.values(), BREAK], np.uint8)[marks][tokens.ids]

    place = np.arange(len(rows)) - tokens.offsets[rows]
    joints = np.where((place >= 2) & np.roll(is_word, 2), np.roll(as_joint, 1), BREAK).astype(np.uint8)
    joints[place == 0] = SPACE
    ends_in_word = np.append(False, is_word)[tokens.offsets[1:]] & (np.diff(tokens.offsets) > 0)
    counts = np.bincount(rows[is_word], minlength=len(pieces))
    return vocabulary, tokens.ids[is_word], joints[is_word], counts, ends_in_word
