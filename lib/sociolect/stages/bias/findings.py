"""A comparison's rows for the tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from scipy import stats

from sociolect.stages.bias import tables
from sociolect.stages.bias.categories import Partition, rank_difference
from sociolect.stages.bias.clusters import cohesion
from sociolect.stages.bias.comparison import SIGNS, Comparison, Leans, Reading
from sociolect.stages.bias.leaning import units
from sociolect.stages.bias.lexicon import label, sentiment
from sociolect.stages.bias.weat import permutation_p
from sociolect.stages.bias.word_sets import THEMES

if TYPE_CHECKING:
    from sociolect.stages.bias.evidence import Evidence

Rows = dict[str, list[dict]]  # by the table's name; a column that a row lacks is null
_LEADING = 10


class Findings:
    def __init__(
        self,
        comparison: Comparison,
        vectors: np.ndarray,
        halves: Sequence[Reading] = (),
        evidence: "Evidence | None" = None,
        retrained: Mapping[int, Reading] | None = None,
    ) -> None:
        """`vectors` is the main model. `retrained` has a model's reading for some minimum counts."""
        self.comparison, self.vectors, self.halves, self.evidence = comparison, vectors, halves, evidence
        self.retrained, self.settings = retrained or {}, comparison.settings
        self._main = comparison.bias(vectors)
        q_values = evidence.word_q_values() if evidence else None
        biases = [half.bias for half in halves]
        self.words = Leans.estimate(self._main, biases, q_values, self.settings, comparison.counts)
        self._preferred = self.words.significant if self.settings.average_models else None
        self.listed = comparison.listed(self.words.bias, self._preferred)
        self.partitions = [comparison.partition(vectors, listed) for listed in self.listed]
        self._sentiments = [np.array([sentiment(word) for word in self.names(side)]) for side in (0, 1)]

    def names(self, side: int) -> list[str]:
        return [self.comparison.words[place] for place in self.listed[side]]

    def rows(self) -> Rows:
        makers = {
            tables.BIAS_WORDS: self._word_rows,
            tables.BIAS_CLUSTERS: self._cluster_rows,
            tables.BIAS_CATEGORIES: self._category_rows,
            tables.BIAS_THEMES: self._theme_rows,
            tables.BIAS_SWEEPS: self._sweep_rows,
        }
        targets = self.comparison.targets
        return {
            table.name: [
                {"comparison": targets.name, "side": name} | row
                for side, name in enumerate(targets.sides)
                for row in make(side)
            ]
            for table, make in makers.items()
        }

    def summary(self) -> dict:
        summary: dict = {"candidates": len(self.comparison.words), "resamples": len(self.halves)}
        summary |= {f"sentiment_{side + 1}": s.mean() for side, s in enumerate(self._sentiments) if len(s)}
        if all(map(len, self._sentiments)):
            first, second = self._sentiments
            summary["sentiment_p"] = permutation_p(first, second, self.comparison.seed, two_sided=True)
        if self.words.significant is not None:
            summary["significant_words"] = self.words.significant.sum()
        counts = self.comparison.counts
        if counts is not None and np.ptp(counts) and np.ptp(self._raw_bias):
            summary["frequency_correlation"] = stats.spearmanr(counts, self._raw_bias).statistic
        return summary

    @cached_property
    def _raw_bias(self) -> np.ndarray:
        return self.comparison.raw_bias(self.vectors)

    @cached_property
    def _categories(self) -> Leans:
        means, q_values = self.comparison.tag_means, self.evidence.tag_q_values() if self.evidence else None
        return Leans.estimate(
            means @ self._main, [means @ h.bias for h in self.halves], q_values, self.settings
        )

    def _word_rows(self, side: int) -> Iterator[dict]:
        comparison, listed, vocabulary = self.comparison, self.listed[side], self.comparison.vocabulary
        # A file without counts has its words in order of frequency.
        frequency = -comparison.rows if comparison.counts is None else comparison.counts
        salience = np.abs(self.words.bias[listed]) * stats.rankdata(frequency, "max")[listed] / len(frequency)
        columns = {
            "word": self.names(side),
            "word_class": [vocabulary.classes[word] for word in self.names(side)],
            "rank": np.arange(1, len(listed) + 1),
            "raw_bias": SIGNS[side] * self._raw_bias[listed],
            "salience": salience,
            "salience_rank": stats.rankdata(-salience, "ordinal").astype(int),
            "sentiment": self._sentiments[side],
            "cluster": self.partitions[side].labels + 1,
            "tag": [comparison.tag(place) for place in listed],
        }
        if comparison.counts is not None:
            columns["frequency"] = comparison.counts[listed]
        if vocabulary.users is not None:
            columns["users"] = vocabulary.users[comparison.rows[listed]]
        if self.halves:
            columns["stability"] = np.mean([np.isin(listed, h.listed[side]) for h in self.halves], axis=0)
        if self.evidence:
            near = self.evidence.users_near()[:, listed]
            columns |= {"users_near": near[side], "users_near_other": near[1 - side]}
        for place, values in zip(listed, zip(*columns.values(), strict=True), strict=True):
            yield dict(zip(columns, values, strict=True)) | self.words.columns(place, side)

    def _cluster_rows(self, side: int) -> Iterator[dict]:
        partition, listed, names = self.partitions[side], self.listed[side], self.names(side)
        if not len(listed):
            return
        similarity = cohesion(units(self.vectors[self.comparison.rows[listed]]), partition.labels)
        significant = self.words.significant
        for number, tags in enumerate(partition.tags):
            members = np.flatnonzero(partition.labels == number)
            yield {
                "cluster": number + 1,
                "words": [names[member] for member in members],
                "tags": list(tags),
                "labels": [label(tag) for tag in tags],
                "borrowed": partition.borrowed[number],
                "bias": np.abs(self.words.bias[listed[members]]).mean(),
                "sentiment": self._sentiments[side][members].mean(),
                "similarity": similarity[number],
                "significant_words": None if significant is None else significant[listed[members]].sum(),
            }

    def _category_rows(self, side: int) -> Iterator[dict]:
        partition, other, names = self.partitions[side], self.partitions[1 - side].ranks, self.names(side)
        leans = {tag: self._categories.columns(i, side) for i, tag in enumerate(self.comparison.tag_names)}
        sentiments = np.bincount(partition.labels, self._sentiments[side]) / partition.sizes
        unranked = [
            tag for tag, lean in leans.items() if lean.get("significant") and tag not in partition.ranks
        ]
        for tag in [*partition.ranks, *unranked]:
            clusters = partition.clusters_of.get(tag, [])
            members = np.flatnonzero(np.isin(partition.labels, clusters))
            is_higher = [
                rank_difference(tag, half.partitions[side].ranks, half.partitions[1 - side].ranks) > 0
                for half in self.halves
            ]
            yield leans[tag] | {
                "tag": tag,
                "label": label(tag),
                "rank": partition.ranks.get(tag),
                "other_rank": other.get(tag),
                "rank_difference": rank_difference(tag, partition.ranks, other),
                "clusters": len(clusters),
                "words": len(members),
                "top_words": [names[member] for member in members[:_LEADING]],
                "sentiment": sentiments[clusters].mean() if clusters else None,
                "stability": np.mean(is_higher) if is_higher else None,
            }

    def _theme_rows(self, side: int) -> Iterator[dict]:
        partition = self.partitions[side]
        for theme, pattern in THEMES.items():
            fits = np.array(
                [any(re.fullmatch(pattern, tag) for tag in tags) for tags in partition.tags], bool
            )
            yield {"theme": theme, "clusters": fits.sum(), "words": partition.sizes[fits].sum()}

    def _sweep_rows(self, side: int) -> Iterator[dict]:
        for parameter, value, partition in self._sweeps(side):
            for tag, rank in islice(partition.ranks.items(), _LEADING):
                clusters = len(partition.clusters_of[tag])
                yield {
                    "parameter": parameter,
                    "value": float(value),
                    "tag": tag,
                    "label": label(tag),
                    "rank": rank,
                    "clusters": clusters,
                    "share": clusters / len(partition.tags),
                    "categories": len(partition.ranks),
                }

    def _sweeps(self, side: int) -> Iterator[tuple[str, float, Partition]]:
        comparison = self.comparison
        for reduction in sorted(set(self.settings.sweep_reductions)):
            yield "reduction", reduction, comparison.partition(self.vectors, self.listed[side], reduction)
        if comparison.counts is None:
            return
        for count in sorted(set(self.settings.sweep_min_counts)):
            if count in self.retrained:
                yield "min_count", count, self.retrained[count].partitions[side]
            elif count >= self.settings.min_count:
                listed = comparison.listed(self.words.bias * (comparison.counts >= count), self._preferred)
                yield "min_count", count, comparison.partition(self.vectors, listed[side])


def no_rows() -> Rows:
    return {table.name: [] for table in tables.TABLES}


def extend(rows: Rows, more: Rows) -> None:
    for name, added in more.items():
        rows[name] += added
