"""Skip-gram models of a community's text, and of random halves of its users."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.text import Sentences, Text
from sociolect.stages.bias.vocabulary import as_token

T = TypeVar("T")
_USUAL_USER = 10  # times the mean user's words: nobody who writes less than this is prolific


@dataclass(frozen=True)
class Corpus:
    """A file with a sentence on each line, and how often each of `Text.words` occurs in it."""

    path: Path
    counts: np.ndarray
    seed: int
    epochs: int

    @property
    def size(self) -> int:
        return int(self.counts.sum())


def write_corpora(text: Text, settings: BiasSettings, seed: int, max_words: float = np.inf) -> list[Corpus]:
    """The text to train on, then each resample: users are dealt into two halves, again and again."""
    total = text.counts.sum()
    epochs = settings.epochs_for(min(total, max_words))
    corpora = [
        Corpus(text.folder / f"corpus-{number}.txt", np.zeros_like(text.counts), seed + number, epochs)
        for number in range(1 + settings.resamples)
    ]
    vocabulary, rng = pa.array(text.words, pa.string()), np.random.default_rng([seed, 0])
    dealers = [np.random.default_rng([seed, 1 + pair]) for pair in range(settings.resamples // 2)]
    per_user = max(settings.max_user_share * total, _USUAL_USER * total / text.user_count)
    is_target = text.mask(map(as_token, settings.target_words))
    target_rate, other_rate = _rates(text, is_target, max_words)
    with ExitStack() as stack:
        files = [stack.enter_context(corpus.path.open("wb")) for corpus in corpora]
        for batch in text:
            rate = np.where(_near_target(batch, is_target), target_rate, other_rate)
            rate = rate * np.minimum(1, per_user / np.bincount(batch.users, batch.lengths)[batch.users])
            kept = rng.random(len(rate)) < rate
            choices = [kept]
            for dealer in dealers:
                in_first = (dealer.permutation(batch.users[-1] + 1) % 2 == 0)[batch.users]
                choices += [kept & in_first, kept & ~in_first]
            lines = _lines(batch, vocabulary)
            for corpus, file, chosen in zip(corpora, files, choices, strict=True):
                corpus.counts[:] += np.bincount(batch.words[chosen[batch.rows]], minlength=len(vocabulary))
                if chosen.any():
                    file.write(_bytes(lines.filter(chosen)))
    return corpora


class Trainer:
    """Trains a model on each of `threads` at once, in the order in which they were asked for.

    A model has one worker, which makes gensim repeatable. From a file it trains without the GIL.
    """

    def __init__(self, settings: BiasSettings, threads: int) -> None:
        self.settings = settings
        self.words_done = 0  # over all epochs
        self._pool, self._stopped = ThreadPoolExecutor(threads), False
        self._models: defaultdict[Path, list[Future]] = defaultdict(list)  # by the folder of their corpus
        self._given_up: set[Path] = set()

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """For one community's corpora. It outlasts their models: gensim reads a missing file for ever."""
        with TemporaryDirectory(prefix="sociolect-bias-") as name:
            try:
                yield Path(name)
            finally:
                self._given_up.add(Path(name))
                for begun in [model for model in self._models.pop(Path(name), []) if not model.cancel()]:
                    begun.exception()  # waits for the end of its epoch

    def submit(
        self, corpus: Corpus, frequencies: dict[str, int], use: Callable[[KeyedVectors], T]
    ) -> Future[T]:
        """Train on the words of `frequencies`, and keep only what `use` makes of the model."""
        model = self._pool.submit(lambda: use(self._train(corpus, frequencies)))
        self._models[corpus.path.parent].append(model)
        return model

    def __enter__(self) -> "Trainer":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True  # after an error or Ctrl-C, no thread goes on past its epoch
        self._pool.shutdown(cancel_futures=True)

    def _after_epoch(self, corpus: Corpus) -> None:
        self.words_done += corpus.size
        if self._stopped or corpus.path.parent in self._given_up:
            raise CancelledError

    def _train(self, corpus: Corpus, frequencies: dict[str, int]) -> KeyedVectors:
        settings = self.settings
        model = Word2Vec(
            sg=1,
            vector_size=settings.dimensions,
            window=settings.window,
            alpha=settings.learning_rate,
            min_count=1,
            workers=1,
            seed=corpus.seed,
        )
        model.build_vocab_from_freq(dict(frequencies))
        if corpus.size:
            model.train(
                corpus_file=str(corpus.path),
                total_words=corpus.size,
                epochs=corpus.epochs,
                callbacks=[_AfterEpoch(lambda: self._after_epoch(corpus))],
            )
        return model.wv


@dataclass
class _AfterEpoch(CallbackAny2Vec):
    call: Callable[[], None]

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.call()


def _rates(text: Text, is_target: np.ndarray, max_words: float) -> tuple[float, float]:
    """The shares to keep of comments with a target word and of the others.

    Target words are rare and every result rests on them, so their comments get up to half of a tight budget.
    """
    total = text.counts.sum()
    if total <= max_words:
        return 1.0, 1.0
    near = sum(batch.lengths[_near_target(batch, is_target)].sum() for batch in text)
    kept = min(near, max(max_words / 2, max_words * near / total))
    return kept / max(near, 1), (max_words - kept) / max(total - near, 1)


def _near_target(batch: Sentences, is_target: np.ndarray) -> np.ndarray:
    return np.bincount(batch.comments, batch.hold(is_target))[batch.comments] > 0


def _lines(batch: Sentences, vocabulary: pa.Array) -> pa.Array:
    offsets = np.append(0, np.cumsum(batch.lengths)).astype(np.int32)
    joined = pc.binary_join(pa.ListArray.from_arrays(offsets, vocabulary.take(batch.words)), " ")
    return pc.binary_join_element_wise(joined, "", "\n")


def _bytes(lines: pa.Array) -> pa.Buffer:
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()
