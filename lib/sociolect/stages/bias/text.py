"""A community's text, tokenised once onto local disk and read from there one batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.text.sentences import split_sentences
from sociolect.text.word_classes import RunningText
from sociolect.text.words import tokenise
from sociolect.warehouse.batches import run_starts


@dataclass(frozen=True)
class Sentences:
    """All the sentences of some users, each user's together. Words are indices into `Text.words`."""

    table: pa.Table  # id, thread, text, words, and the user's and comment's numbers within the batch

    @cached_property
    def words(self) -> np.ndarray:
        return pc.list_flatten(self.table["words"]).to_numpy()

    @cached_property
    def lengths(self) -> np.ndarray:
        return pc.list_value_length(self.table["words"]).to_numpy()

    @cached_property
    def rows(self) -> np.ndarray:
        """For each word, its sentence."""
        return np.repeat(np.arange(len(self.table), dtype=np.int32), self.lengths)

    @cached_property
    def users(self) -> np.ndarray:
        return self.table["user"].to_numpy()

    @cached_property
    def comments(self) -> np.ndarray:
        return self.table["comment"].to_numpy()

    def hold(self, is_wanted: np.ndarray) -> np.ndarray:
        """Whether each sentence has a word for which `is_wanted`."""
        return np.bincount(self.rows[is_wanted[self.words]], minlength=len(self.table)) > 0


class Text:
    """Memory holds one batch and the vocabulary, however long the text is."""

    def __init__(self, batches: Iterable[pa.Table], folder: Path) -> None:
        """Each batch has the columns id, user, thread and text, sorted by user. No user is in two batches."""
        self.folder = folder
        self.index: dict[str, int] = {}
        self.counts = np.zeros(0, np.int64)
        self.users = np.zeros(0, np.int64)  # of each word
        self.user_count = 0
        self.running_text = RunningText()
        self._paths: list[Path] = []
        for batch in batches:
            self._add(batch)
        self.words = np.array(list(self.index), object)

    def __iter__(self) -> Iterator[Sentences]:
        for path in self._paths:
            with pa.OSFile(str(path)) as file:
                yield Sentences(pa.ipc.open_file(file).read_all())

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self.index[word] for word in words], np.intp)

    def mask(self, words: Iterable[str]) -> np.ndarray:
        """True at those of `words` that the text has."""
        mask = np.zeros(len(self.index), bool)
        mask[self.ids(self.index.keys() & set(words))] = True
        return mask

    def _add(self, comments: pa.Table) -> None:
        nested = split_sentences(comments["text"].combine_chunks())
        texts, comment = nested.flatten(), pc.list_parent_indices(nested).to_numpy()
        tokens = tokenise(texts)
        self.running_text.add(texts, tokens)
        known = [
            self.index.setdefault(word, len(self.index)) if word.isalnum() else -1
            for word in tokens.vocabulary.to_pylist()
        ]
        ids = np.array(known, np.int32)[tokens.ids]
        offsets = np.append(0, np.cumsum(ids >= 0, dtype=np.int32))[tokens.offsets]
        user = np.cumsum(run_starts(comments, ["user"])) - 1
        columns = {
            "id": comments["id"].take(comment),
            "thread": comments["thread"].take(comment),
            "text": texts,
            "words": pa.ListArray.from_arrays(offsets.astype(np.int32), ids[ids >= 0]),
            "user": user[comment],
            "comment": comment,
        }
        batch = Sentences(pa.table(columns).filter(np.diff(offsets) > 0))
        if not len(batch.table):
            return
        size = len(self.index)
        uses = np.sort(batch.users[batch.rows] * size + batch.words)
        distinct = uses[np.diff(uses, prepend=-1) > 0]
        self.counts = np.bincount(batch.words, minlength=size) + np.pad(
            self.counts, (0, size - len(self.counts))
        )
        self.users = np.bincount(distinct % size, minlength=size) + np.pad(
            self.users, (0, size - len(self.users))
        )
        self.user_count += len(np.unique(batch.users))
        self._paths.append(self.folder / f"{len(self._paths)}.arrow")
        with pa.ipc.new_file(str(self._paths[-1]), batch.table.schema) as file:
            file.write_table(batch.table)
