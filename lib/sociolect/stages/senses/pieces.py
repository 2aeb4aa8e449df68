"""From sentences and the positions of words in them to the rows of pieces that an encoder reads."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from sociolect.text.cleaning import COMMUNITY, NUMBER, USER
from sociolect.text.words import Tokens, tokenise

# No encoder has seen the placeholders, so each becomes one word that it has.
_STAND_INS = {NUMBER: "10", USER: "someone", COMMUNITY: "reddit"}


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges start..start+length, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True)
class Targets:
    """Target i is `words[i]` words from word `position[i]` of `sentence[i]`, as `tokenise` counts them."""

    sentence: np.ndarray
    position: np.ndarray
    words: np.ndarray | int = 1


@dataclass(frozen=True)
class Rows:
    """Row r is ids[offsets[r]:offsets[r + 1]]. Target i is `size[i]` pieces from `start[i]` of `row[i]`."""

    ids: np.ndarray
    offsets: np.ndarray
    row: np.ndarray
    start: np.ndarray
    size: np.ndarray


@dataclass(frozen=True)
class _Split:
    """The pieces of many sentences, end to end, and each word's range among them."""

    ids: np.ndarray
    offsets: np.ndarray
    word_offsets: np.ndarray
    word_starts: np.ndarray
    word_ends: np.ndarray


class Splitter:
    """A model's tokeniser, over whole columns."""

    def __init__(self, tokenizer: Tokenizer, max_length: int, mask_id: int | None) -> None:
        self.tokenizer, self.mask_id = Tokenizer.from_str(tokenizer.to_str()), mask_id
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a comment that says [MASK] is only text
        probe = self.tokenizer.encode("a")
        plain = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        self.before, self.after = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self.room = max_length - len(self.before) - len(self.after)

    @cached_property
    def splits_like_bert(self) -> bool:
        """Whether the model's words are those of `tokenise`, so that each distinct one is split once."""
        normaliser = self.tokenizer.normalizer
        return (
            isinstance(normaliser, normalizers.BertNormalizer)
            and normaliser.lowercase
            and normaliser.handle_chinese_chars
            and normaliser.strip_accents is not False
            and isinstance(self.tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        )

    def count(self, sentences: pa.Array) -> np.ndarray:
        """Each sentence's pieces, the special ones included."""
        return np.diff(self._split(sentences).offsets) + len(self.before) + len(self.after)

    def rows(
        self, sentences: pa.Array, targets: Targets, *, masked: bool = False, reach: int | None = None
    ) -> Rows:
        """One row for each distinct sentence that holds a target; several for one that is too long.

        If `masked`, one row for each distinct target, with a mask in its place. With a `reach`, too,
        cut to so many pieces on each side.
        """
        distinct = sentences.dictionary_encode()
        split = self._split(distinct.dictionary)
        first_word = split.word_offsets[distinct.indices.to_numpy()[targets.sentence]] + targets.position
        starts, ends = split.word_starts[first_word], split.word_ends[first_word + targets.words - 1]
        cuts = self._cuts(split)
        window = np.searchsorted(cuts, starts, "right") - 1
        sizes = np.clip(ends, starts + 1, cuts[window + 1]) - starts
        # A word and a phrase may start at the same piece.
        keys = starts * (self.room + 1) + sizes if masked or reach else window
        _, first, row = np.unique(keys, return_index=True, return_inverse=True)
        begin, end = cuts[window[first]], cuts[window[first] + 1]
        if reach:
            begin, end = (
                np.maximum(begin, starts[first] - reach),
                np.minimum(end, (starts + sizes)[first] + reach),
            )

        # A row is made of spans of `source`, which has the special pieces after the text's.
        source = np.concatenate([split.ids, self.before, self.after, [self.mask_id or 0]]).astype(np.int32)
        before, after = len(split.ids), len(split.ids) + len(self.before)
        spans: list[tuple] = [(begin, end)]
        if masked:
            spans = [(begin, starts[first]), (len(source) - 1, len(source)), ((starts + sizes)[first], end)]
            sizes = np.ones_like(sizes)
        spans = [(before, after), *spans, (after, after + len(self.after))]
        lows, highs = (np.stack(np.broadcast_arrays(*side), axis=1) for side in zip(*spans, strict=True))
        ids = source[ranges(lows.ravel(), (highs - lows).ravel())]
        offsets = offsets_of((highs - lows).sum(axis=1))
        return Rows(ids, offsets, row, starts - begin[row] + len(self.before), sizes)

    def _cuts(self, split: _Split) -> np.ndarray:
        """Where windows start. A long sentence is cut between words, into windows of about equal size."""
        cuts = []
        for sentence in np.flatnonzero(np.diff(split.offsets) > self.room):
            at, end = split.offsets[sentence : sentence + 2]
            while end - at > self.room:
                goal = at + (end - at) // -(-(end - at) // self.room)
                between_words = split.word_starts[np.searchsorted(split.word_starts, goal, "right") - 1]
                cuts.append(at := between_words if between_words > at else goal)
        return np.union1d(split.offsets, np.array(cuts, np.int64))

    def _split(self, sentences: pa.Array) -> _Split:
        if self.splits_like_bert:
            return self._split_words(tokenise(sentences))
        for placeholder, word in _STAND_INS.items():
            sentences = pc.replace_substring(sentences, placeholder, word)
        return self._split_text(sentences.to_pylist())

    def _split_words(self, tokens: Tokens) -> _Split:
        words = [_STAND_INS.get(word, word) for word in tokens.vocabulary.to_pylist()]
        pieces = [word.ids for word in self.tokenizer.encode_batch_fast(words, add_special_tokens=False)]
        of_words = pa.array(pieces, pa.large_list(pa.int32())).take(tokens.ids)
        bounds = of_words.offsets.to_numpy()
        ids = of_words.values.to_numpy()
        return _Split(ids, bounds[tokens.offsets], tokens.offsets, bounds[:-1], bounds[1:])

    def _split_text(self, sentences: list[str]) -> _Split:
        """The model reads the text as it was written; its pieces meet the words by their characters."""
        pieces = self.tokenizer.encode_batch(sentences, add_special_tokens=False)
        words = _word_finder().encode_batch(sentences)
        origins = offsets_of(np.array([len(sentence) + 1 for sentence in sentences], np.int64))[:-1]

        def located(encodings: list) -> tuple[np.ndarray, np.ndarray]:
            lengths = np.array([len(encoding) for encoding in encodings], np.int64)
            spans = np.array([*chain.from_iterable(e.offsets for e in encodings)], np.int64).reshape(-1, 2)
            return offsets_of(lengths), spans + np.repeat(origins, lengths)[:, None]

        (offsets, piece_spans), (word_offsets, word_spans) = located(pieces), located(words)
        starts = np.searchsorted(piece_spans[:, 1], word_spans[:, 0], "right")
        ends = np.searchsorted(piece_spans[:, 0], word_spans[:, 1], "left")
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in pieces), np.int32)
        # A word that the model's tokeniser drops takes a neighbour's piece.
        last_of_sentence = np.repeat(offsets[1:] - 1, np.diff(word_offsets))
        return _Split(ids, offsets, word_offsets, np.clip(starts, 0, last_of_sentence.clip(0)), ends)


def _word_finder() -> Tokenizer:
    """Gives the character spans of the words that `tokenise` finds."""
    finder = Tokenizer(models.WordLevel({"": 0}, unk_token=""))
    finder.normalizer = normalizers.BertNormalizer(lowercase=True)
    finder.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return finder
