"""Real sentences that show a word at work."""

import re

import numpy as np
import pandas as pd

from sociolect.stages.bias.text import Text
from sociolect.text.cleaning import readable
from sociolect.text.excerpts import excerpt

_PER_WORD = 2
_BEST_LENGTH = 14  # words
_MAX_CHARACTERS = 280


def find_examples(text: Text, words: list[str], targets: list[str]) -> dict[str, list[dict[str, str]]]:
    """For each word, sentences by different users: first those with a target word, then of a handy length."""
    is_listed, is_target = text.mask(words), text.mask(targets)
    best = pd.DataFrame()
    for number, batch in enumerate(text):
        found = np.flatnonzero(is_listed[batch.words])
        rows = batch.rows[found]
        awkward = np.minimum(np.abs(batch.lengths[rows] - _BEST_LENGTH), 999)
        uses = pd.DataFrame(
            {
                "word": batch.words[found],
                "penalty": awkward + 1000 * ~batch.hold(is_target)[rows],
                "user": batch.users[rows] + (number << 32),
                "row": rows,
            }
        )
        uses = _best(uses)
        quoted = batch.table.select(["id", "text"]).take(uses.row.to_numpy()).to_pandas()
        uses = uses.assign(id=quoted.id.to_numpy(), text=quoted.text.to_numpy())
        best = _best(pd.concat([best, uses])) if len(best) else uses
    examples: dict[str, list[dict[str, str]]] = {word: [] for word in words}
    for word, id_, sentence in zip(text.words[best.word.to_numpy()], best.id, best.text, strict=True):
        shown = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
        examples[word].append({"id": id_, "text": excerpt(readable(sentence), shown, _MAX_CHARACTERS)})
    return examples


def _best(uses: pd.DataFrame) -> pd.DataFrame:
    ordered = uses.sort_values("penalty", kind="stable").drop_duplicates(["word", "user"])
    return ordered.groupby("word").head(_PER_WORD)
