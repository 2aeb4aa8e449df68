"""One community's sample, read a block at a time. Blocks bound memory, and no result depends on them."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from sociolect.stages.jargon.running_words import PASSAGE_WORDS, RunningWords, read_words
from sociolect.warehouse.batches import run_starts

_COPY_REPEATS = 3  # people do not write eight words alike three times by chance


class Blocks:
    """Yields each block's words, in which `comment` and `is_original` refer to the whole community.

    The words wait in `spill`, an empty file. One pass over them must end before the next begins.
    """

    def __init__(self, tables: Iterable[pa.Table], spill: IO[bytes]) -> None:
        self._spill, self.size = spill, 0  # in words
        comments, before = [], 0
        for table in tables:
            words = read_words(table["text"])
            pickle.dump(replace(words, comment=words.comment + before), spill)
            comments.append(table.drop_columns("text"))
            self.size, before = self.size + len(words), before + len(table)
        self.comments = pa.concat_tables(comments).combine_chunks()
        self._count = len(comments)
        copied = self.tally((words.passages()[1] for words in self._read()), _COPY_REPEATS).index
        self._is_original = [_outside(copied, words) for words in self._read()]

    def __iter__(self) -> Iterator[RunningWords]:
        for words, is_original in zip(self._read(), self._is_original, strict=True):
            yield replace(words, is_original=is_original)

    def tally(self, hashes: Iterable[np.ndarray], least: int = 1) -> pd.Series:
        """How often each hash occurs over all blocks, if `least` times or more. A word gives one at most."""
        ordered = sorted_together(hashes, self.size)
        ahead = ordered[least - 1 :]
        firsts = np.flatnonzero(is_first(ordered[: len(ahead)]) & (ordered[: len(ahead)] == ahead))
        values = ordered[firsts]
        return pd.Series(np.searchsorted(ordered, values, "right") - firsts, values)

    def _read(self) -> Iterator[RunningWords]:
        self._spill.seek(0)
        return (pickle.load(self._spill) for _ in range(self._count))


def each_community(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, Blocks]]:
    """The batches are sorted by community, then in the sample's order. Each becomes a block."""

    def pieces() -> Iterator[pa.Table]:
        for table in map(pa.table, batches):
            cuts = [*np.flatnonzero(run_starts(table, ["community"])), len(table)]
            yield from (table[start:end] for start, end in pairwise(cuts))

    for community, tables in groupby(pieces(), lambda table: table["community"][0].as_py()):
        with TemporaryFile() as spill:  # it has no name, so not even a killed worker leaves text behind
            yield community, Blocks((table.drop_columns("community") for table in tables), spill)


def sorted_together(parts: Iterable[np.ndarray], most: int) -> np.ndarray:
    """At 8 bytes an item: `concatenate` would take twice that, and a hash table five times."""
    items, end = np.empty(most, np.uint64), 0
    for part in parts:
        items[end : end + len(part)] = part
        end += len(part)
    items[:end].sort()
    return items[:end]


def is_first(ordered: np.ndarray) -> np.ndarray:
    return np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]


def _outside(copied: pd.Index, words: RunningWords) -> np.ndarray:
    starts, hashes = words.passages()
    starts, is_outside = starts[copied.get_indexer(hashes) >= 0], np.ones(len(words), bool)
    for step in range(PASSAGE_WORDS):
        is_outside[starts + step] = False
    return is_outside
