"""Words and sentences by which a reader knows a sense."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sociolect.stages.senses.pieces import Targets
from sociolect.text.terms import is_content_word
from sociolect.text.words import tokenise

if TYPE_CHECKING:
    from sociolect.stages.senses.encoder import Encoder

_EXAMPLES, _WORDS, _PREDICTIONS = 3, 5, 60
_RESEMBLANCE = 12  # nats that a cosine of 1 with the word is worth to a substitute
_GENERIC = 0.0003  # of all tokens
_READABLE_WORDS = (7, 30)
_CONTEXT_LIFT = 8  # how much commoner than in the corpus a context word must be


@dataclass(frozen=True)
class Description:
    examples: list[int]
    substitutes: list[str]
    context_words: list[str]
    phrases: Sequence[str] = ()

    def __str__(self) -> str:
        quoted = [f"“{phrase}”" for phrase in self.phrases[:2]]
        near = self.context_words[: _WORDS - len(quoted)]
        parts = (("as in", quoted), ("near", near), ("like", self.substitutes[:3]))
        return "; ".join(f"{label} {', '.join(words)}" for label, words in parts if words)


def example_merit(fits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Typical sentences of a readable length come first."""
    return fits - np.abs(lengths - np.clip(lengths, *_READABLE_WORDS)) / 20


def describe(
    encoder: "Encoder",
    word: str,
    sentences: pa.Array,
    positions: np.ndarray,
    senses: np.ndarray,
    fits: np.ndarray,
    frequencies: Mapping[str, float],
) -> list[Description]:
    """One word's senses, in order. `frequencies` are common words' shares of all tokens."""
    tokens = tokenise(sentences)
    words = tokens.to_lists().to_pylist()
    best_first = np.argsort(-example_merit(fits, np.diff(tokens.offsets)), kind="stable")
    members = [best_first[senses[best_first] == sense] for sense in np.unique(senses)]
    shown = [of_sense[:_EXAMPLES] for of_sense in members]
    # Common words suit most gaps, and say nothing of a rarer word.
    commonest = max(_GENERIC, 10 * frequencies.get(word, 0))
    substitutes = [
        [other for other in others if frequencies.get(other, 0) <= commonest][:_WORDS]
        for others in _substitutes(encoder, word, sentences, positions, shown)
    ]
    return [
        Description(best.tolist(), others, context_words(word, [words[i] for i in of_sense], frequencies))
        for of_sense, best, others in zip(members, shown, substitutes, strict=True)
    ]


def _substitutes(
    encoder: "Encoder", word: str, sentences: pa.Array, positions: np.ndarray, shown: list[np.ndarray]
) -> list[list[str]]:
    """For each group of examples, words that suit the gap in all of them, and resemble the word.

    The gap alone suggests any word that fits: "my [mother] swallowed a rabbit". With the word in sight, the
    head predicts the same look-alikes whatever it means.
    """
    if not encoder.has_head:
        return [[] for _ in shown]
    examples = np.concatenate(shown)
    rows = encoder.splitter.rows(
        sentences, Targets(examples, positions[examples], len(word.split())), masked=True
    )
    states = encoder.on_device(encoder.vectors(rows, (encoder.source.depth,)))
    suits = encoder.logits(states).split([len(of_sense) for of_sense in shown])
    resemblance, found = _RESEMBLANCE * encoder.resemblance(word), []
    for logits in suits:
        best = (logits.mean(dim=0) + resemblance).topk(min(_PREDICTIONS, len(resemblance))).indices.tolist()
        others = (other for other in encoder.piece_words[best] if other.isalpha() and len(other) > 1)
        found.append([other for other in dict.fromkeys(others) if not is_form_of(word, other)])
    return found


def is_form_of(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return longer.startswith(shorter if len(shorter) < 5 else shorter[:-1]) and len(longer) - len(shorter) < 4


def context_words(word: str, sentences: list[list[str]], frequencies: Mapping[str, float]) -> list[str]:
    """By count · ln(count / expected), over words that recur."""
    total, scores = sum(map(len, sentences)), {}
    for other, count in Counter(other for sentence in sentences for other in set(sentence)).items():
        lift = count / (total * frequencies.get(other, 1e-5))
        if count > 1 and lift > _CONTEXT_LIFT and is_content_word(other) and other not in word.split():
            scores[other] = count * log(lift / _CONTEXT_LIFT)
    return sorted(scores, key=lambda other: (-scores[other], other))[:_WORDS]
