"""A use's context as a vector, and what sums of those tell (after Khodak et al. 2018).

Contexts have unit length, so a sum and its count give squared lengths that leave out each use's product with
itself. Those have no bias however few the uses, which lets small slices be compared with large ones.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

DIMENSIONS = 64  # of a word; 100 found no more planted meanings
WIDTH = 3 * DIMENSIONS  # of a context
_FURTHER = 0.7  # the weight of a word that is not next to the use
_STEPS = 256  # a stored mean's unit. Whole numbers add up exactly, in whatever order


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vectors: np.ndarray

    @classmethod
    def stored(cls, words: Iterable[str], vectors: bytes) -> "WordVectors":
        return cls(list(words), np.frombuffer(vectors, np.float16).reshape(-1, DIMENSIONS))

    def of(self, words: pa.Array) -> np.ndarray:
        """A row for each, and a last one for no word. That and an unknown word's are zeros."""
        rows = np.append(self._index.get_indexer(words.to_numpy(zero_copy_only=False)), -1)
        return np.where(rows[:, None] >= 0, self._padded[rows], 0)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.words, dtype=object)

    @cached_property
    def _padded(self) -> np.ndarray:
        return np.vstack([self.vectors, np.zeros(DIMENSIONS)]).astype(np.float32)


def contexts(vectors: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The left neighbour, the right one and the lighter sum of the next two on each side, end to end."""
    parts = np.empty((len(neighbours), 3, DIMENSIONS), np.float32)
    parts[:, :2] = vectors[neighbours[:, 2:4]]
    parts[:, 2] = _FURTHER * sum(vectors[neighbours[:, place]] for place in (0, 1, 4, 5))
    return unit(parts.reshape(-1, WIDTH))


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.sqrt(dots(vectors, vectors)).clip(1e-12)[..., None]


def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", first, second)


def agreement(sums: np.ndarray, counts: np.ndarray | int) -> np.ndarray:
    """The mean product of two different ones of the unit vectors that were summed."""
    return (dots(sums, sums) - counts) / np.maximum(counts * (counts - 1.0), 1)


def squared_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between the true means of two sets of unit vectors."""
    within = sum(agreement(each.sum(axis=0), len(each)) for each in (first, second))
    return float(within - 2 * first.mean(axis=0) @ second.mean(axis=0))


def pack_means(means: np.ndarray) -> pa.Array:
    return as_binary(np.round(means * _STEPS).clip(-127, 127).astype(np.int8))


def whole_sums(means: pa.Array | pa.ChunkedArray, counts: np.ndarray) -> np.ndarray:
    """In the stored unit, as context_totals has them."""
    return from_binary(means, np.int8) * counts[:, None].astype(np.int32)


def unpack_sums(means: pa.Array | pa.ChunkedArray, counts: np.ndarray) -> np.ndarray:
    return whole_sums(means, counts).astype(np.float32) / _STEPS


def unpack_totals(totals: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return from_binary(totals, np.int32).astype(np.float32) / _STEPS


def as_binary(rows: np.ndarray) -> pa.Array:
    size = rows.itemsize * rows.shape[1]
    buffers = [None, pa.py_buffer(np.ascontiguousarray(rows))]
    return pa.FixedSizeBinaryArray.from_buffers(pa.binary(size), len(rows), buffers).cast(pa.binary())


def from_binary(rows: pa.Array | pa.ChunkedArray, dtype: type) -> np.ndarray:
    return np.frombuffer(b"".join(rows.to_pylist()), dtype).reshape(-1, WIDTH)
