"""From one community's comments to all of its rows. The driver and the executors both run this."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pyarrow as pa
from gensim.models import KeyedVectors

from sociolect.stages.bias.comparison import Comparison, Reading
from sociolect.stages.bias.evidence import Contexts, Evidence
from sociolect.stages.bias.examples import find_examples
from sociolect.stages.bias.findings import Findings, Rows, extend, no_rows
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.tables import BIAS_SUMMARIES, BIAS_WORDS, WEAT
from sociolect.stages.bias.text import Text
from sociolect.stages.bias.training import Corpus, Trainer, write_corpora
from sociolect.stages.bias.vocabulary import Targets, Vocabulary, as_token
from sociolect.stages.bias.weat import Weats
from sociolect.text.word_classes import classes_by_nltk

# Takes a model and its number, 0 for the main one. Returns where it is kept.
Save = Callable[[KeyedVectors, int], str | None]


def analyse(
    batches: Iterable[pa.Table],
    trainer: Trainer,
    lexicon: Lexicon,
    seed: int,
    save: Save = lambda model, number: None,
    max_words: float = np.inf,
) -> Rows:
    """`batches` are as `Text` takes them. Training takes about `max_words` at most; the tests take all."""
    settings = trainer.settings
    with trainer.folder() as folder:
        text = Text(batches, folder)
        read = {"words": text.counts.sum(), "users": text.user_count}
        if read["words"] < settings.min_words:
            reason = (
                f"{read['words']:,} words of text, and {settings.min_words:,} are needed (bias.min_words)"
            )
            return without_model(reason, settings, read)
        community = Community(text, settings, lexicon, seed, max_words)
        rows = community.rows(trainer, save)
    rows[BIAS_SUMMARIES.name] = [summary | read for summary in rows[BIAS_SUMMARIES.name]]
    return rows


def without_model(reason: str, settings: BiasSettings, known: dict | None = None) -> Rows:
    summaries = [
        {"comparison": name, "side_1": first, "side_2": second, "reason": reason} | (known or {})
        for name, (first, second) in settings.target_sets.items()
    ]
    return no_rows() | {BIAS_SUMMARIES.name: summaries}


class Community:
    """A text made ready for training. Every model has the main one's vocabulary, or a part of it."""

    def __init__(
        self, text: Text, settings: BiasSettings, lexicon: Lexicon, seed: int, max_words: float = np.inf
    ) -> None:
        self.text, self.settings, self.seed = text, settings, seed
        self.main, *self.halves = write_corpora(text, settings, seed, max_words)
        counts = self.main.counts
        kept = sorted(np.flatnonzero(counts >= settings.min_count), key=lambda i: (-counts[i], text.words[i]))
        self.ids = np.array(kept, np.intp)  # of each row of the models, in the text
        self.trained_counts = counts[self.ids]
        words, frequencies = text.words[self.ids].tolist(), text.counts[self.ids]
        if settings.tagger == "nltk":
            classes = classes_by_nltk(words)
        else:
            classes = text.running_text.classes(dict(zip(words, frequencies.tolist(), strict=True)))
        self.vocabulary = Vocabulary(words, classes, frequencies, text.users[self.ids])
        self.comparisons = [
            Comparison(self.vocabulary, Targets.find(name, sides, self.vocabulary), lexicon, settings, seed)
            for name, sides in settings.target_sets.items()
        ]
        self.possible = [c for c in self.comparisons if not c.shortfall(self.trained_counts)]
        self.weats = Weats(self.vocabulary)

    def rows(self, trainer: Trainer, save: Save) -> Rows:
        rows, summaries = no_rows(), {c.targets.name: self._summary(c) for c in self.comparisons}
        rows[BIAS_SUMMARIES.name] = list(summaries.values())
        if not self.possible:
            return rows
        # The largest models first, so that no core is left waiting for one at the end.
        main = trainer.submit(
            self.main, self.frequencies(), lambda model: (self.aligned(model), save(model, 0))
        )
        blind = self.blind_frequencies() if self.settings.context_test else {}
        blind_model = trainer.submit(self.main, blind, lambda model: model) if blind else None
        retraining = {
            count: trainer.submit(self.main, self.frequencies(count), partial(self._read_retrained, count))
            for count in self.settings.sweep_min_counts
            if self.settings.sweep_retrains and self.settings.min_count < count <= self.trained_counts[0]
        }
        resampling = [
            trainer.submit(half, self.frequencies(), partial(self._read_half, half, number, save))
            for number, half in enumerate(self.halves, 1)
        ]
        evidence = self.weigh(blind_model.result() if blind_model else None)
        (vectors, path), halves = main.result(), [future.result() for future in resampling]
        for number, comparison in enumerate(self.possible):
            retrained = {count: future.result()[number] for count, future in retraining.items()}
            findings = Findings(
                comparison, vectors, [h[number] for h, _ in halves], evidence[number], retrained
            )
            summaries[comparison.targets.name] |= findings.summary() | {"model": path}
            extend(rows, self._with_examples(findings))
        rows[WEAT.name] = list(self.weats.rows(vectors, [effects for _, effects in halves], self.seed))
        return rows

    def frequencies(self, min_count: int = 1) -> dict[str, int]:
        pairs = zip(self.vocabulary.words, self.trained_counts.tolist(), strict=True)
        return {word: count for word, count in pairs if count >= min_count}

    def blind_frequencies(self) -> dict[str, int]:
        """gensim skips the words that it is not given, so this model cannot tell one side from another."""
        targets = {as_token(word) for word in self.settings.target_words}
        return {word: count for word, count in self.frequencies().items() if word not in targets}

    def aligned(self, model: KeyedVectors) -> np.ndarray:
        """The model's vectors in the vocabulary's order, with zeros for the words that it lacks."""
        vectors = np.zeros((len(self.ids), model.vector_size), np.float32)
        vectors[[self.vocabulary.index[word] for word in model.index_to_key]] = model.vectors
        return vectors

    def weigh(self, blind: KeyedVectors | None) -> list[Evidence]:
        """The users' tests for each possible comparison, in one pass over the text."""
        rows = np.full(len(self.text.words), -1)
        if blind is not None:
            rows[self.text.ids(blind.index_to_key)] = np.arange(len(blind))
        evidence = [
            Evidence(
                self.text,
                [[as_token(word) for word in words] for words in comparison.targets.given.values()],
                comparison.words,
                comparison.tag_means,
                None if blind is None else Contexts(blind.vectors, rows, self.text.counts),
            )
            for comparison in self.possible
        ]
        for batch in self.text:
            for each in evidence:
                each.add(batch, self.settings.window)
        return evidence

    def _read_half(
        self, half: Corpus, number: int, save: Save, model: KeyedVectors
    ) -> tuple[list[Reading], dict[str, float]]:
        half.path.unlink()
        if self.settings.save_resamples:
            save(model, number)
        vectors, is_trained = self.aligned(model), half.counts[self.ids] > 0
        return [c.read(vectors, is_trained) for c in self.possible], self.weats.effects(vectors)

    def _read_retrained(self, min_count: int, model: KeyedVectors) -> list[Reading]:
        vectors, is_trained = self.aligned(model), self.trained_counts >= min_count
        # Without one side's targets every word would lean to the other: then nothing is listed.
        return [
            c.read(vectors, is_trained & all(is_trained[rows].any() for rows in c.targets.rows))
            for c in self.possible
        ]

    def _summary(self, comparison: Comparison) -> dict:
        first, second = (self.trained_counts[rows].sum() for rows in comparison.targets.rows)
        return comparison.targets.summary() | {
            "reason": comparison.shortfall(self.trained_counts),
            "mentions_1": first,
            "mentions_2": second,
            "trained_words": self.main.size if self.possible else None,
        }

    def _with_examples(self, findings: Findings) -> Rows:
        rows, targets = findings.rows(), findings.comparison.targets
        examples = {
            name: find_examples(self.text, findings.names(side), [as_token(word) for word in words])
            for side, (name, words) in enumerate(targets.given.items())
        }
        for row in rows[BIAS_WORDS.name]:
            row["examples"] = examples[row["side"]][row["word"]]
        return rows
