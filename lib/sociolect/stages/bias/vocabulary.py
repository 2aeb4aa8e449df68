"""The words of a model, and which of them a comparison uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from tokenizers.normalizers import BertNormalizer

from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.word_sets import Words
from sociolect.text.word_classes import ADJECTIVE, NOUN

_RANKED_CLASSES = {"adjectives": {ADJECTIVE}, "nouns": {NOUN}, "both": {ADJECTIVE, NOUN}}


def as_token(word: str) -> str:
    """A word as the tokeniser writes it: in lower case, without accents."""
    return BertNormalizer(lowercase=True).normalize_str(word)


@dataclass(frozen=True)
class Vocabulary:
    """Word i has row i of every model. A file of vectors may give no counts, and gives no users."""

    words: list[str]
    classes: dict[str, str]
    counts: np.ndarray | None = None
    users: np.ndarray | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def find(self, words: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """The rows of the words, as written or in another letter case, and the words that are missing."""
        rows, missing = [], []
        for word in words:
            spellings = (word, word.lower(), word.title(), as_token(word))
            if forms := [form for form in spellings if form in self.index]:
                rows.append(self.index[forms[0]])
            else:
                missing.append(word)
        return np.unique(np.array(rows, np.intp)), missing

    def candidates(self, targets: Iterable[str], settings: BiasSettings) -> np.ndarray:
        """The rows of the words to rank."""
        classes, excluded = (
            _RANKED_CLASSES[settings.word_class],
            {form for word in targets for form in (word.lower(), as_token(word))},
        )
        ranked = [
            w for w, word_class in self.classes.items() if word_class in classes and w.lower() not in excluded
        ]
        rows = np.sort(np.array([self.index[word] for word in ranked], np.intp))
        return rows if self.users is None else rows[self.users[rows] >= settings.min_users]


@dataclass(frozen=True)
class Targets:
    """A comparison's two sets of target words, as far as a vocabulary has them."""

    name: str
    given: dict[str, Words]
    rows: list[np.ndarray]
    missing: list[str]

    @classmethod
    def find(cls, name: str, sides: dict[str, Words], vocabulary: Vocabulary) -> "Targets":
        found = [vocabulary.find(words) for words in sides.values()]
        return cls(
            name, sides, [rows for rows, _ in found], [word for _, missing in found for word in missing]
        )

    @property
    def sides(self) -> list[str]:
        return list(self.given)

    @property
    def words(self) -> list[str]:
        return [word for words in self.given.values() for word in words]

    def summary(self) -> dict:
        first, second = self.sides
        return {"comparison": self.name, "side_1": first, "side_2": second, "missing_words": self.missing}

    def shortfall(self, settings: BiasSettings, counts: np.ndarray | None = None) -> str | None:
        """Why the comparison cannot be made, if it cannot."""
        for (side, words), rows in zip(self.given.items(), self.rows, strict=True):
            needed = min(settings.min_target_words, len({word.lower() for word in words}))
            if len(rows) < needed:
                return (
                    f"the model has {len(rows)} of the {len(words)} {side} words, "
                    f"and {needed} are needed (bias.min_target_words)"
                )
            if counts is not None and counts[rows].sum() < settings.min_mentions:
                return (
                    f"the {side} words occur {counts[rows].sum():,} times, "
                    f"and {settings.min_mentions:,} are needed (bias.min_mentions)"
                )
        return None
