"""What is kept of a word's senses, to match new occurrences to them."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sociolect.stages.senses.pieces import offsets_of


@dataclass(frozen=True)
class WordModel:
    """An occurrence takes the sense of its nearest prototype, unless their similarity is under `floor`."""

    prototypes: np.ndarray
    senses: np.ndarray
    floor: float = -1.0


class Inventory:
    """Many words' models. Prototypes stay in a mapped file, as those of examples can outgrow memory."""

    def __init__(self, models: Iterable[tuple[str, WordModel]]) -> None:
        words, senses, floors = [], [], []
        with tempfile.TemporaryFile() as file:
            for word, model in models:
                file.write(model.prototypes.tobytes())
                words.append(word)
                senses.append(model.senses)
                floors.append(model.floor)
            file.flush()
            self.senses = np.concatenate(senses)
            self.prototypes = np.memmap(file, model.prototypes.dtype, "r").reshape(len(self.senses), -1)
        self.words = pa.array(words, pa.string())
        self.offsets = offsets_of(np.array([len(of_word) for of_word in senses]))
        self.floors = np.array(floors, np.float32)

    def __getitem__(self, word: int) -> WordModel:
        rows = slice(*self.offsets[word : word + 2])
        return WordModel(self.prototypes[rows], self.senses[rows], float(self.floors[word]))
