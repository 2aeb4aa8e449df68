"""From the gathered uses of some words to their tested leads, with the encoder's vectors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.common.context_vectors import WordVectors, contexts, squared_distance, unit
from sociolect.stages.common.uses import REACH
from sociolect.stages.senses import held_out
from sociolect.stages.senses.gathering import TESTED_ELSEWHERE
from sociolect.stages.senses.pieces import Targets
from sociolect.stages.senses.tables import FEWEST_ELSEWHERE
from sociolect.text.terms import term_lengths
from sociolect.text.words import tokenise
from sociolect.warehouse.batches import run_starts

if TYPE_CHECKING:
    from sociolect.stages.senses.methods import Method

_WORTH_ENCODING, _STANDS = 0.15, 0.05  # p-values
_ALIKE = 0.5  # of the distance from a lead's contexts to those elsewhere


@dataclass(frozen=True)
class Brief:
    """What the screen found, and what is asked of the examination."""

    leads: dict[str, list[dict[str, Any]]]  # by word, strongest first: the screen's rows
    watched: frozenset[str]
    vectors: WordVectors
    frequencies: dict[str, float]  # of content words, as shares of all tokens
    last_senses: dict[str, int]
    encoded: int
    examples: int


@dataclass
class Lead:
    """Uses are numbers of rows in the `Gathered`."""

    screened: dict[str, Any]
    p_value: float
    tested: tuple[np.ndarray, np.ndarray]  # here, and elsewhere
    here: np.ndarray  # those that are encoded
    elsewhere: np.ndarray


@dataclass
class Word:
    term: str
    leads: list[Lead] = field(default_factory=list)
    by_community: dict[str, np.ndarray] = field(default_factory=dict)  # the uses that give its shares
    examples: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # a watched term's, to cluster

    @property
    def encoded(self) -> np.ndarray:
        uses = [self.examples, *self.by_community.values(), *(lead.elsewhere for lead in self.leads)]
        return np.unique(np.concatenate(uses))


class Gathered:
    """Rows of `gathering.USE`, in order of word and draw."""

    def __init__(self, rows: pa.Table, brief: Brief) -> None:
        self.rows, self.brief = rows.combine_chunks(), brief
        self.turn, self.draw = rows["turn"].to_numpy(), rows["draw"].to_numpy()
        self._community, self._communities = pd.factorize(rows["community"].to_numpy(), sort=True)
        self.is_quoted = pc.is_valid(rows["text"]).to_numpy()
        words = pc.list_flatten(
            pc.split_pattern(rows["neighbours"].combine_chunks(), " ")
        ).dictionary_encode()
        self._neighbours = words.indices.to_numpy().reshape(-1, 2 * REACH)
        self._words, self._of_word = (
            words.dictionary.to_numpy(zero_copy_only=False),
            brief.vectors.of(words.dictionary),
        )
        self.words = list(self._tested())

    def encode(self, method: "Method") -> None:
        """All words at once, so that batches are full."""
        uses = np.concatenate([word.encoded for word in self.words])
        self._slot = np.full(len(self.rows), -1)
        self._slot[uses] = np.arange(len(uses))
        (rows,) = (
            self.rows.select(["word", "id", "text", "position"]).take(uses).combine_chunks().to_batches()
        )
        tokens, positions = tokenise(rows["text"]), rows["position"].to_numpy()
        self._sentences = tokens.to_lists()
        # A phrase with a full stop in it may run past the end of its sentence.
        lengths = np.minimum(term_lengths(rows["word"]), np.diff(tokens.offsets) - positions)
        pieces = method.rows(rows["text"], Targets(np.arange(len(uses)), positions, lengths))
        self._vectors = unit(method.features(pieces, rows["word"].to_numpy(zero_copy_only=False)))
        self.pieces = len(pieces.ids)

    def vectors(self, uses: np.ndarray) -> np.ndarray:
        return self._vectors[self._slot[uses]]

    def sentences(self, uses: np.ndarray) -> list[list[str]]:
        return self._sentences.take(self._slot[uses]).to_pylist()

    def neighbours(self, uses: np.ndarray) -> list[list[str]]:
        return self._words[self._neighbours[uses]].tolist()

    def quotes(self, uses: np.ndarray) -> list[dict[str, str]]:
        return [{name: self.rows[name][use].as_py() for name in ("id", "text", "community")} for use in uses]

    def outside(self, uses: np.ndarray, communities: Iterable[str]) -> np.ndarray:
        return uses[~np.isin(self._community[uses], np.searchsorted(self._communities, list(communities)))]

    def stands_without(self, lead: Lead, communities: list[str]) -> bool:
        """Whether it still differs from the others, if enough of them remain to tell."""
        here, elsewhere = lead.tested
        remaining = self.outside(elsewhere, communities)
        is_open = FEWEST_ELSEWHERE <= len(remaining) < len(elsewhere)
        return not is_open or self._p_value(here, remaining) <= _STANDS

    def is_like(self, lead: Lead, uses: np.ndarray) -> bool:
        """Whether its contexts are much nearer to those of these uses than to those elsewhere."""
        here, elsewhere = map(self._contexts, lead.tested)
        return squared_distance(here, self._contexts(uses)) <= _ALIKE * max(
            squared_distance(here, elsewhere), 0
        )

    def _tested(self) -> Iterator[Word]:
        starts = np.flatnonzero(run_starts(self.rows, ["word"]))
        for uses in np.split(np.arange(len(self.rows)), starts[1:]):
            word = Word(self.rows["word"][uses[0]].as_py())
            is_watched = word.term in self.brief.watched
            for screened in self.brief.leads.get(word.term, ()):
                lead = self._lead(screened, uses)
                if (is_watched or lead.p_value <= _WORTH_ENCODING) and len(lead.elsewhere) > 2:
                    word.leads.append(lead)
                    word.by_community[screened["community"]] = lead.here
            if is_watched:
                first = uses[self.turn[uses] < self.brief.encoded]
                word.by_community = {
                    name: self._in(name, first)
                    for name in self._communities[np.unique(self._community[first])]
                }
                word.examples = uses[self.is_quoted[uses] & (self.draw[uses] < self.brief.examples)]
                word.examples = word.examples[: self.brief.examples]
            if word.by_community:
                yield word

    def _lead(self, screened: dict[str, Any], uses: np.ndarray) -> Lead:
        here, others = self._in(screened["community"], uses), self.outside(uses, [screened["community"]])
        # Past that draw there are only the uses of communities where the word leads.
        elsewhere = others[self.draw[others] < TESTED_ELSEWHERE][:TESTED_ELSEWHERE]
        p_value = self._p_value(here, elsewhere)
        first = elsewhere[: self.brief.encoded]
        return Lead(
            screened, p_value, (here, elsewhere), here[: self.brief.encoded], first[self.is_quoted[first]]
        )

    def _p_value(self, here: np.ndarray, elsewhere: np.ndarray) -> float:
        return held_out.p_value(self._contexts(here), self._contexts(elsewhere))

    def _contexts(self, uses: np.ndarray) -> np.ndarray:
        return contexts(self._of_word, self._neighbours[uses])

    def _in(self, community: str, uses: np.ndarray) -> np.ndarray:
        here = uses[self._community[uses] == np.searchsorted(self._communities, community)]
        return here[np.argsort(self.turn[here])]
