"""One comparison on one vocabulary: what each model says, and the estimate from all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from sociolect.stages.bias.categories import Partition
from sociolect.stages.bias.leaning import margin, most_biased, raw_bias, usual_at_frequency
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.vocabulary import Targets, Vocabulary

SIGNS = (1, -1)  # of a bias to the first side, and to the second
_MIN_RESAMPLES = 4  # one pair of halves says too little about an interval to rest a claim on


class Comparison:
    """The ranked words, or candidates, go by their place in `rows`."""

    def __init__(
        self, vocabulary: Vocabulary, targets: Targets, lexicon: Lexicon, settings: BiasSettings, seed: int
    ) -> None:
        self.vocabulary, self.targets, self.settings, self.seed = vocabulary, targets, settings, seed
        self.lexicon = lexicon
        self.rows = vocabulary.candidates(targets.words, settings)
        self.words = [vocabulary.words[row] for row in self.rows]
        self.counts = None if vocabulary.counts is None else vocabulary.counts[self.rows]

    def shortfall(self, counts: np.ndarray | None = None) -> str | None:
        """Why the comparison cannot be made, if it cannot. `counts` are those of the training text."""
        nothing = None if self.words else "no word of the class to rank is in the model (bias.word_class)"
        return self.targets.shortfall(self.settings, counts) or nothing

    def tag(self, place: int) -> str | None:
        word = self.words[place]
        return self.lexicon.tag(word, self.vocabulary.classes[word])

    @cached_property
    def _tags(self) -> list[str | None]:
        return [self.tag(place) for place in range(len(self.words))]

    @cached_property
    def tag_names(self) -> list[str]:
        return sorted(set(filter(None, self._tags)))

    @cached_property
    def tag_means(self) -> sparse.csr_array:
        """Times a value for each candidate, this gives the mean for each of `tag_names`."""
        places = np.flatnonzero([tag is not None for tag in self._tags])
        number = {tag: row for row, tag in enumerate(self.tag_names)}
        rows = np.array([number[tag] for tag in self._tags if tag], np.intp)
        shape = (len(number), len(self.words))
        return sparse.csr_array((1 / np.bincount(rows)[rows], (rows, places)), shape=shape)

    def raw_bias(self, vectors: np.ndarray) -> np.ndarray:
        return raw_bias(vectors, *self.targets.rows)[self.rows]

    def bias(self, vectors: np.ndarray, is_trained: np.ndarray | None = None) -> np.ndarray:
        """Each candidate's bias to the first side in one model; 0 for one that the model never saw."""
        bias = raw_bias(vectors, *self.targets.rows)
        trained = np.ones(len(bias), bool) if is_trained is None else is_trained
        if self.settings.frequency_guard and self.vocabulary.counts is not None and trained.any():
            bias[trained] -= usual_at_frequency(bias[trained], self.vocabulary.counts[trained])
        return np.where(trained, bias, 0)[self.rows]

    def listed(self, bias: np.ndarray, preferred: np.ndarray | None = None) -> list[np.ndarray]:
        """Each side's most biased words."""
        k = self.settings.top_words
        return [most_biased(sign * bias, k, preferred) for sign in SIGNS]

    def partition(self, vectors: np.ndarray, listed: np.ndarray, reduction: float | None = None) -> Partition:
        tags, reduction = [self.tag(place) for place in listed], reduction or self.settings.reduction
        return Partition.of(vectors[self.rows[listed]], tags, reduction, self.settings.restarts, self.seed)

    def read(self, vectors: np.ndarray, is_trained: np.ndarray) -> "Reading":
        bias = self.bias(vectors, is_trained)
        listed = self.listed(bias)
        return Reading(bias, listed, [self.partition(vectors, words) for words in listed])


@dataclass(frozen=True)
class Reading:
    """All that is kept of a further model."""

    bias: np.ndarray
    listed: list[np.ndarray]
    partitions: list[Partition]


@dataclass(frozen=True)
class Leans:
    """Words' or categories' bias to the first side, with their uncertainty as far as it is known."""

    bias: np.ndarray
    margin: np.ndarray | None
    q_values: np.ndarray | None  # for each side
    significant: np.ndarray | None

    @classmethod
    def estimate(
        cls,
        main: np.ndarray,
        halves: list[np.ndarray],
        q_values: np.ndarray | None,
        settings: BiasSettings,
        counts: np.ndarray | None = None,
    ) -> "Leans":
        if not halves:
            return cls(main, None, q_values, None)
        bias = np.mean(halves, axis=0) if settings.average_models else main
        half_width = margin(np.array(halves), averaged=settings.average_models, counts=counts)
        if q_values is None or len(halves) < _MIN_RESAMPLES:
            return cls(bias, half_width, q_values, None)
        is_found = np.where(bias > 0, *q_values) <= settings.fdr
        return cls(bias, half_width, q_values, is_found & (np.abs(bias) > half_width))

    def columns(self, place: int, side: int) -> dict:
        bias = SIGNS[side] * self.bias[place]
        columns = {"bias": bias}
        if self.margin is not None:
            columns |= {"bias_low": bias - self.margin[place], "bias_high": bias + self.margin[place]}
        if self.q_values is not None:
            columns["q_value"] = self.q_values[side, place]
        if self.significant is not None:
            columns["significant"] = bool(self.significant[place] and bias > 0)
        return columns
