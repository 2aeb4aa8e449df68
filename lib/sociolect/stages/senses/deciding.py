"""One word's senses, their shares in each community, and the verdict on its leads."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sociolect.stages.senses.describing import Description, context_words, describe, example_merit
from sociolect.stages.senses.examining import Gathered, Lead, Word
from sociolect.stages.senses.models import WordModel
from sociolect.stages.senses.phrases import fixed_phrases
from sociolect.stages.senses.separating import WordSenses, margins, prototype, separate
from sociolect.stages.senses.tables import LEAST_GAP

if TYPE_CHECKING:
    from sociolect.stages.senses.methods import Method

_ENCODER_WEIGHT = 0.35  # of its separation, beside the screen's shift
_OF_MEANING = 0.47  # their sum. Under it, most of the leads that were read differed in topic alone
_FEWEST_USES = 3  # on each side of a contrast
_EXAMPLES, _PHRASE_MERIT = 3, 0.2


class Contrast:
    """A lead, with the encoder's verdict on each of its uses."""

    def __init__(self, lead: Lead, gathered: Gathered, with_senses: list[str]) -> None:
        """`with_senses` are the communities that have a clearer own sense of the word."""
        here, elsewhere = margins(gathered.vectors(lead.here), gathered.vectors(lead.elsewhere))
        self.lead = lead
        self.sense: int | None = None
        # 0 if the encoder cannot tell the uses here from those elsewhere, and 1 if it orders them all.
        self.separation = float(np.sign(here[:, None] - elsewhere).mean())
        is_own, is_own_elsewhere = separate(here, elsewhere)
        # The usual sense also stands out, against the communities that have their own.
        self.is_of_meaning = bool(
            lead.screened["shift"] + _ENCODER_WEIGHT * self.separation >= _OF_MEANING
            and min(is_own.sum(), (~is_own_elsewhere).sum()) >= _FEWEST_USES
            and is_own_elsewhere.mean() <= min(0.5, is_own.mean() - LEAST_GAP)
            and gathered.stands_without(lead, with_senses)
        )
        self.is_own: np.ndarray = is_own if self.is_of_meaning else here > 0
        self.is_own_elsewhere: np.ndarray = is_own_elsewhere if self.is_of_meaning else elsewhere > 0

    @property
    def own(self) -> np.ndarray:
        return self.lead.here[self.is_own]

    @property
    def rest(self) -> np.ndarray:
        return self.lead.elsewhere[~self.is_own_elsewhere]


class Decision:
    """Shares follow from this period's uses alone. The inventory only gives the senses their numbers."""

    def __init__(self, word: Word, gathered: Gathered, method: "Method", known: WordModel | None) -> None:
        self.word, self.gathered, self.method = word, gathered, method
        self.contrasts: list[Contrast] = []
        self.with_senses: list[str] = []
        for lead in word.leads:
            contrast = Contrast(lead, gathered, self.with_senses)
            if len(contrast.own) and len(contrast.rest):
                self.contrasts.append(contrast)
            if contrast.is_of_meaning:
                self.with_senses.append(lead.screened["community"])
        self.senses = WordSenses([], [], gathered.brief.last_senses.get(word.term, 0))
        if known:
            self.senses.numbers += known.senses.tolist()
            self.senses.prototypes += list(known.prototypes.astype(np.float32))
        self.described: list[dict[str, Any]] = []  # the new senses
        self.sources: set[str] = set()  # the comments that those were learnt from

    def row(self) -> dict[str, Any]:
        own = [contrast for contrast in self.contrasts if contrast.is_of_meaning]
        has_senses = bool(own) or self.word.term in self.gathered.brief.watched
        if has_senses and not self.senses.numbers:
            self._add_usual(own)
        self._name(own)
        self._name(own)  # among all of the senses, as a run that finds them in the inventory will
        return {
            "word": self.word.term,
            "senses": self.senses.numbers,
            "prototypes": np.array(self.senses.prototypes, np.float16).tobytes(),
            "source_ids": sorted(self.sources),
            "described": self.described,
            "shares": self._shares(own) if has_senses else [],
            "leads": [self._verdict(contrast) for contrast in self.contrasts],
        }

    def _add_usual(self, own: list[Contrast]) -> None:
        """A watched term's are clustered. Any other word's uses elsewhere are too few to split."""
        if self.word.term not in self.gathered.brief.watched:
            rest = np.unique(np.concatenate([contrast.rest for contrast in own]))
            rest = self.gathered.outside(rest, self.with_senses)
            uses = rest if len(rest) >= _FEWEST_USES else own[0].rest
            like = own[0].lead.screened["used_like_elsewhere"]
            phrases = fixed_phrases(self.word.term, *map(self.gathered.neighbours, own[0].lead.tested[::-1]))
            self._add(uses, self._description(uses, own[0].own, like, phrases))
            return
        uses = self.word.examples if len(self.word.examples) else self.word.encoded
        vectors, rows = self.gathered.vectors(uses), self.gathered.rows.take(uses).combine_chunks()
        labels, _ = self.method.induce(vectors)
        descriptions = describe(
            self.method.encoder,
            self.word.term,
            rows["text"].chunk(0),
            rows["position"].to_numpy(),
            labels,
            self.method.typicality(vectors, labels),
            self.gathered.brief.frequencies,
        )
        for label, description in enumerate(descriptions, 1):
            shown = uses[description.examples].tolist()
            self._add(
                uses[labels == label], Description(shown, description.substitutes, description.context_words)
            )

    def _name(self, own: list[Contrast]) -> None:
        """The surest communities found the senses. Another joins one only if its many contexts agree too."""
        own, vectors = sorted(own, key=lambda contrast: contrast.lead.p_value), self.gathered.vectors
        sides = [(prototype(vectors(contrast.own)), prototype(vectors(contrast.rest))) for contrast in own]
        # The uses that each sense stands for. A run that finds the senses in the inventory has the same.
        holders = {
            number: contrast.lead.tested[0]
            for contrast, (vector, _) in zip(own, sides, strict=True)
            for number, known in zip(self.senses.numbers, self.senses.prototypes, strict=True)
            if np.array_equal(vector, known)
        }
        for contrast, side in zip(own, sides, strict=True):
            rival = next((other for other in own[:2] if other is not contrast), None)
            is_clustered = self.word.term in self.gathered.brief.watched
            usual = {self.senses.numbers[0]: rival.lead.tested[1]} if rival and not is_clustered else {}
            held = usual | holders
            same = (
                n
                for n in self.senses.same_as(*side)
                if n not in held or self.gathered.is_like(contrast.lead, held[n])
            )
            contrast.sense = next(same, None) or self._add(contrast.own, self._own_description(contrast))
            if contrast.sense not in usual:
                holders.setdefault(contrast.sense, contrast.lead.tested[0])

    def _add(self, uses: np.ndarray, description: Description) -> int:
        self.sources.update(self.gathered.rows["id"].take(uses).to_pylist())
        self.described.append(
            {
                "sense": self.senses.add(prototype(self.gathered.vectors(uses))),
                "description": str(description),
                "substitutes": description.substitutes,
                "context_words": description.context_words,
                "examples": self.gathered.quotes(np.array(description.examples)),
                "size": len(uses),
            }
        )
        return self.senses.last

    def _shares(self, own: list[Contrast]) -> list[dict[str, Any]]:
        """For each sense of each community that was examined, and with no community for all the others."""
        gathered, numbers, rows = self.gathered, np.array(self.senses.numbers), []
        contrasts = {contrast.lead.screened["community"]: contrast for contrast in own}
        for community, uses in self.word.by_community.items():
            is_barred = None
            if contrast := contrasts.get(community):
                is_barred = contrast.is_own[:, None] != (numbers == contrast.sense)
            senses = self.senses.nearest(gathered.vectors(uses), is_barred)
            for sense in np.unique(senses):
                (quote,) = gathered.quotes(self._typical(uses[senses == sense], uses[senses != sense])[:1])
                example = {"example_id": quote["id"], "example": quote["text"]}
                rows.append({"community": community, **_share(senses, sense), **example})
        if drawn := [lead.elsewhere for lead in self.word.leads]:
            uses = np.unique(np.concatenate(drawn))
            unexamined = gathered.outside(uses, self.word.by_community)
            senses = self.senses.nearest(gathered.vectors(unexamined if len(unexamined) else uses))
            rows += [{"community": None, **_share(senses, sense)} for sense in np.unique(senses)]
        return rows

    def _verdict(self, contrast: Contrast) -> dict[str, Any]:
        lead, description = contrast.lead, self._own_description(contrast)
        return {
            "community": lead.screened["community"],
            "sense": contrast.sense,
            "score": lead.screened["promise"] + _ENCODER_WEIGHT * contrast.separation,
            "share": contrast.is_own.mean(),
            "share_elsewhere": contrast.is_own_elsewhere.mean(),
            "sampled_users": len(lead.here),
            "sampled_elsewhere": len(lead.elsewhere),
            "p_value": lead.p_value if contrast.is_of_meaning else None,
            "weight": lead.screened["weight"],
            "description": str(description),
            "phrases": description.phrases,
            "used_like": description.substitutes,
            "used_like_elsewhere": lead.screened["used_like_elsewhere"],
            "examples": self.gathered.quotes(np.array(description.examples)),
            "examples_elsewhere": self.gathered.quotes(self._typical(contrast.rest, contrast.own)),
        }

    def _own_description(self, contrast: Contrast) -> Description:
        phrases = fixed_phrases(self.word.term, *map(self.gathered.neighbours, contrast.lead.tested))
        return self._description(contrast.own, contrast.rest, contrast.lead.screened["used_like"], phrases)

    def _description(
        self, uses: np.ndarray, others: np.ndarray, like: list[str], phrases: list[str]
    ) -> Description:
        near = context_words(self.word.term, self.gathered.sentences(uses), self.gathered.brief.frequencies)
        near = [word for word in near if word not in " ".join(phrases[:2]).split()]
        return Description(self._typical(uses, others, phrases).tolist(), like, near, phrases)

    def _typical(self, uses: np.ndarray, others: np.ndarray, phrases: Sequence[str] = ()) -> np.ndarray:
        """The best examples: like their own kind, unlike the others, and of a readable length.

        One with a fixed phrase shows the sense best. One with the word twice leaves a doubt which is meant.
        """
        vectors, sentences = self.gathered.vectors(uses), self.gathered.sentences(uses)
        away = self.gathered.vectors(others).mean(axis=0) if len(others) else 0
        merit = example_merit(vectors @ (vectors.mean(axis=0) - away), np.array([*map(len, sentences)]))
        for use, text in enumerate(f" {' '.join(words)} " for words in sentences):
            merit[use] += _PHRASE_MERIT * any(f" {phrase} " in text for phrase in phrases)
            merit[use] -= text.count(f" {self.word.term} ") > 1
        return uses[np.argsort(-merit, kind="stable")[:_EXAMPLES]]


def _share(senses: np.ndarray, sense: int) -> dict[str, Any]:
    return {"sense": int(sense), "share": (senses == sense).mean(), "sampled_users": len(senses)}
