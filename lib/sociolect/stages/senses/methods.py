"""The four ways to induce senses and match occurrences to them, behind one interface."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from sociolect.stages.common.context_vectors import unit
from sociolect.stages.senses import clustering, substitutes
from sociolect.stages.senses.clustering import by_size
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.models import Inventory, WordModel
from sociolect.stages.senses.pieces import Rows, Targets
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.tables import UNKNOWN

# The sense of each occurrence, and how well it fits.
Matches = tuple[np.ndarray, np.ndarray]

_FAR = 3.0  # robust standard deviations under the examples' median similarity to their own sense
_PAPER_ENCODER = ("bert-base-uncased", (9, 10, 11, 12), 500)
_PAPER_COST = 10_000
_LOGITS_AT_ONCE = 1024


class Method(ABC):
    dtype: type = np.float16  # of features and prototypes

    def __init__(self, recipe: Recipe, encoder: Encoder) -> None:
        self.recipe, self.encoder = recipe, encoder

    def rows(self, sentences: pa.Array, targets: Targets) -> Rows:
        return self.encoder.splitter.rows(
            sentences, targets, masked=self.recipe.masked, reach=self.recipe.reach
        )

    def features(self, rows: Rows, words: np.ndarray) -> np.ndarray:
        """A row for each target, whose text is in `words`."""
        return self.encoder.gather(rows, self.recipe.layers, lambda _, vectors: vectors.half())

    @abstractmethod
    def induce(self, features: np.ndarray) -> tuple[np.ndarray, WordModel]:
        """The senses of one word's examples, from 1 for the commonest, and the word's model."""

    def typicality(self, features: np.ndarray, senses: np.ndarray) -> np.ndarray:
        """Each example's cosine with the others of its sense, as a new occurrence would have it."""
        directions = unit(features)
        return (unit(_sums(directions, senses)[senses - 1] - directions) * directions).sum(axis=1)

    def match_word(self, model: WordModel, features: np.ndarray) -> Matches:
        similarity = unit(features) @ model.prototypes.astype(np.float32).T
        best = similarity.max(axis=1)
        return np.where(best < model.floor, UNKNOWN, model.senses[similarity.argmax(axis=1)]), best

    def match(self, inventory: Inventory, rows: Rows, words: np.ndarray) -> Matches:
        """`words` numbers each target's word in the inventory."""
        features = self.features(rows, inventory.words.take(words).to_numpy(zero_copy_only=False))
        senses, fits = np.empty(len(words), int), np.empty(len(words), np.float32)
        order = np.argsort(words, kind="stable")
        for uses in np.split(order, np.flatnonzero(np.diff(words[order])) + 1):
            senses[uses], fits[uses] = self.match_word(inventory[words[uses[0]]], features[uses])
        return senses, fits


class _Centroids(Method):
    """With one prototype a sense, the whole inventory fits on the device, and no vector leaves it."""

    def match(self, inventory: Inventory, rows: Rows, words: np.ndarray) -> Matches:
        centroids = _on_device(inventory, self.encoder.device)

        def nearest(targets: np.ndarray, vectors: Tensor) -> Tensor:
            first, end = inventory.offsets[words[targets], None], inventory.offsets[words[targets] + 1, None]
            # A word with fewer senses than the batch's most repeats its last.
            candidates = self.encoder.on_device(np.minimum(first + np.arange((end - first).max()), end - 1))
            directions = torch.nn.functional.normalize(vectors).to(centroids.dtype)
            best, place = torch.bmm(centroids[candidates], directions[:, :, None]).max(dim=1)
            return torch.cat([candidates.gather(1, place).float(), best.float()], dim=1)

        chosen, fits = self.encoder.gather(rows, self.recipe.layers, nearest).T
        return np.where(fits < inventory.floors[words], UNKNOWN, inventory.senses[chosen.astype(int)]), fits


class Link(_Centroids):
    def induce(self, features: np.ndarray) -> tuple[np.ndarray, WordModel]:
        labels = by_size(clustering.link(features))
        sums, fits = _sums(unit(features), labels), self.typicality(features, labels)
        spread = 1.4826 * np.median(np.abs(fits - np.median(fits)))
        # Far is unusually far, and also further than two examples picked at random are from each other.
        between_examples = np.sum((sums.sum(axis=0) / len(labels)) ** 2)
        floor = min(np.median(fits) - _FAR * max(spread, 0.05), between_examples)
        return labels, replace(_centroid_model(sums), floor=float(floor))


class KMeans(_Centroids):
    def induce(self, features: np.ndarray) -> tuple[np.ndarray, WordModel]:
        recipe = self.recipe
        as_in_paper = (
            recipe.source.name.rpartition("/")[2],
            recipe.layers,
            recipe.examples,
        ) == _PAPER_ENCODER
        labels = by_size(clustering.kmeans(features, recipe.seed, _PAPER_COST if as_in_paper else None))
        return labels, _centroid_model(_sums(features.astype(np.float32), labels))


class Spectral(Method):
    def induce(self, features: np.ndarray) -> tuple[np.ndarray, WordModel]:
        labels = by_size(clustering.spectral(features, self.recipe.seed))
        return labels, WordModel(unit(features).astype(np.float16), labels)


class Substitutes(Method):
    dtype = np.int32

    def features(self, rows: Rows, words: np.ndarray) -> np.ndarray:
        pieces, logits = _predictions(
            self.encoder, rows, substitutes.PREDICTIONS + 4
        )  # spares for the word itself
        others = self.encoder.piece_words[pieces] != words[:, None]
        found = zip(pieces, logits, others, strict=True)
        return np.stack(
            [substitutes.sample(p[keep], scores[keep], self.recipe.seed) for p, scores, keep in found]
        )

    def induce(self, features: np.ndarray) -> tuple[np.ndarray, WordModel]:
        return substitutes.induce(features)

    def typicality(self, features: np.ndarray, senses: np.ndarray) -> np.ndarray:
        _, pieces = np.unique(features, return_inverse=True)
        counts = [np.bincount(row, minlength=pieces.max() + 1) for row in pieces.reshape(features.shape)]
        return super().typicality(np.sqrt(counts), senses)

    def match_word(self, model: WordModel, features: np.ndarray) -> Matches:
        return substitutes.match(model, features)


def make_method(recipe: Recipe, encoder: Encoder) -> Method:
    # By contrast, only a watched term's senses are found by clustering.
    methods = {
        "contrast": Link,
        "link": Link,
        "kmeans": KMeans,
        "spectral": Spectral,
        "substitutes": Substitutes,
    }
    return methods[recipe.method](recipe, encoder)  # type: ignore[abstract]


def _predictions(encoder: Encoder, rows: Rows, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The head's best pieces at each target's first piece, best first, and their logits."""

    def best(_: np.ndarray, states: Tensor) -> Tensor:
        tops = [encoder.logits(some).topk(count) for some in states.split(_LOGITS_AT_ONCE)]
        return torch.cat([torch.stack([top.indices.float(), top.values], dim=1) for top in tops])

    count = min(count, len(encoder.piece_words))
    found = encoder.gather(replace(rows, size=np.ones_like(rows.size)), (encoder.source.depth,), best)
    return found[:, 0].astype(int), found[:, 1]


def _sums(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.stack([vectors[labels == sense].sum(axis=0) for sense in range(1, labels.max() + 1)])


def _centroid_model(sums: np.ndarray) -> WordModel:
    return WordModel(unit(sums).astype(np.float16), np.arange(1, len(sums) + 1))


@lru_cache(maxsize=1)
def _on_device(inventory: Inventory, device: torch.device) -> Tensor:
    return torch.tensor(inventory.prototypes).to(
        device, torch.float16 if device.type == "cuda" else torch.float32
    )
