"""Collecting, from one community's comments, the uses by which the leads are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.common.uses import REACH, Uses, find_uses
from sociolect.stages.senses.scanning import sentences_of, uniform
from sociolect.text.words import tokenise

USE = (
    "word string, community string, turn int, draw double, neighbours string, id string, text string, "
    "position int"
)
TESTED_ELSEWHERE = 180  # uses: more add little to the test's power


@dataclass(frozen=True)
class Wanted:
    """Each term's uses are drawn over all communities, and all of them are kept where it leads.

    A use's `draw` is uniform up to the term's `pool`, so about k uses in the pool have a draw under k.
    """

    terms: pa.Array
    pool: np.ndarray  # a term's uses outside the community, among those it leads in, that has most of them
    is_watched: np.ndarray
    leads: dict[str, np.ndarray]  # by community, as places among the terms
    encoded: int  # uses of a lead here, and as many elsewhere
    examples: int  # uses of a watched term, over all communities

    @classmethod
    def of(
        cls, leads: pd.DataFrame, watched: Sequence[str], summed: pd.Series, encoded: int, examples: int
    ) -> "Wanted":
        """`summed` has each word's uses over all communities."""
        terms = pd.Index(sorted({*leads.word, *watched}), dtype=object)
        pool = leads.groupby("word").summed_elsewhere.min().reindex(terms).fillna(summed)
        by_community = {
            str(name): terms.get_indexer(words) for name, words in leads.groupby("community").word
        }
        return cls(
            pa.array(terms, pa.string()),
            pool.to_numpy(float),
            terms.isin(watched),
            by_community,
            encoded,
            examples,
        )


def gather(comments: pa.Table, wanted: Wanted, seed: int) -> pa.RecordBatch:
    """The rows of `USE`. Only those that may be encoded have an id, a sentence and a position in it."""
    community, uses = comments["community"][0], find_uses(comments, wanted.terms, wanted.is_watched)
    of_comment = pd.util.hash_array(comments["id"].to_numpy(), hash_key=f"{seed:016}", categorize=False)
    of_term = pd.util.hash_array(wanted.terms.to_numpy(zero_copy_only=False), categorize=False)
    draw = uniform(of_comment.view(np.int64)[uses.comment], of_term[uses.term]) * wanted.pool[uses.term]

    turn, is_watched = uses.turn, wanted.is_watched[uses.term]
    is_examined = is_watched | np.isin(uses.term, wanted.leads.get(community.as_py(), []))
    quoted = np.where(is_watched, max(wanted.examples, wanted.encoded), wanted.encoded)
    is_quoted = (is_examined & (turn < wanted.encoded)) | (draw < quoted + 3 * np.sqrt(quoted))
    kept = np.flatnonzero(is_examined | is_quoted | (draw < TESTED_ELSEWHERE))

    sentences, positions = _sentences(comments, uses, np.flatnonzero(is_quoted))
    quote = pa.array((np.cumsum(is_quoted) - 1)[kept], mask=~is_quoted[kept])
    beside = uses.neighbours[kept].ravel()
    words = uses.tokens.vocabulary.take(pa.array(beside, mask=beside < 0)).fill_null("")
    bounds = np.arange(0, len(beside) + 1, 2 * REACH, dtype=np.int32)
    return pa.record_batch(
        {
            "word": wanted.terms.take(uses.term[kept]),
            "community": pa.repeat(community, len(kept)),
            "turn": turn[kept].astype(np.int32),
            "draw": draw[kept],
            "neighbours": pc.binary_join(pa.ListArray.from_arrays(bounds, words), " "),
            "id": comments["id"].take(uses.comment[is_quoted]).take(quote).combine_chunks(),
            "text": sentences.take(quote),
            "position": pa.array(positions.astype(np.int32)).take(quote),
        }
    )


def _sentences(comments: pa.Table, uses: Uses, chosen: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Each chosen use's sentence, and its token's place there."""
    distinct, comment = np.unique(uses.comment[chosen], return_inverse=True)
    sentences, _, _ = sentences_of(comments["text"].take(distinct).combine_chunks())
    # Splitting changes no word, so tokens are counted alike through the comments and through their sentences.
    lengths = np.diff(uses.tokens.offsets)[distinct]
    token = (np.cumsum(lengths) - lengths - uses.tokens.offsets[distinct])[comment] + uses.token[chosen]
    starts = tokenise(sentences).offsets
    sentence = np.searchsorted(starts, token, "right") - 1
    return sentences.take(sentence), token - starts[sentence]
