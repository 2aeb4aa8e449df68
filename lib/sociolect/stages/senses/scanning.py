"""Finding the vocabulary's words in the sentences of a run of comments."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.senses.pieces import Targets
from sociolect.text.sentences import split_sentences
from sociolect.text.terms import find_terms, term_lengths
from sociolect.text.words import Tokens, tokenise

_WINDOW = 5  # words on each side


@dataclass(frozen=True)
class Occurrences:
    """Every use of a vocabulary's word in some sentences, in the order of the text."""

    tokens: Tokens
    token: np.ndarray
    sentence: np.ndarray
    word: np.ndarray  # its place in the vocabulary
    length: np.ndarray  # in tokens: a watched phrase has several

    @classmethod
    def find(cls, sentences: pa.Array, vocabulary: pa.Array) -> "Occurrences":
        tokens = tokenise(sentences)
        token, word = find_terms(tokens, vocabulary)
        return cls(tokens, token, tokens.rows[token], word, term_lengths(vocabulary)[word])

    @property
    def targets(self) -> Targets:
        return Targets(self.sentence, self.token - self.tokens.offsets[self.sentence], self.length)

    def windows(self, comment_of_sentence: np.ndarray) -> np.ndarray:
        """A hash of each occurrence with the five words on either side in its comment."""
        distinct = self.tokens.vocabulary.to_numpy(zero_copy_only=False)
        hashes = np.pad(pd.util.hash_array(distinct, categorize=False)[self.tokens.ids], _WINDOW)
        comments = np.pad(comment_of_sentence[self.tokens.rows], _WINDOW, constant_values=-1)
        own, windows = comments[self.token + _WINDOW], np.zeros(len(self.token), np.uint64)
        for shift in range(2 * _WINDOW + 1):
            beside = self.token + shift
            windows = windows * np.uint64(0x9E3779B97F4A7C15) + hashes[beside] * (comments[beside] == own)
        return windows.view(np.int64)


def sentences_of(texts: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The texts' sentences, with each one's text and its place there."""
    lists = split_sentences(texts)
    text = pc.list_parent_indices(lists).to_numpy()
    return lists.flatten(), text, np.arange(len(text)) - lists.offsets.to_numpy()[text]


def uniform(hashes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """A number in [0, 1) that each hash and small number decide together."""
    return (pd.util.hash_array(hashes ^ numbers.astype(np.int64)) >> np.uint64(11)) / 2.0**53
