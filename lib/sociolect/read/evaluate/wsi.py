"""How well a sense method agrees with labelled senses, by the very code that the senses stage runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from sociolect.core.errors import SociolectError
from sociolect.read.evaluate.wsi_data import Dataset, Instance
from sociolect.read.evaluate.wsi_scores import fuzzy_scores, hard_scores, memberships, one_hot
from sociolect.stages.senses.methods import Method
from sociolect.stages.senses.pieces import Targets
from sociolect.text.words import tokenise

# cluster groups the test set itself; match is the paper's: induce on training examples, match the test set.
Protocol = Literal["cluster", "match"]
Half = Literal["all", "tuning", "held-out"]
_POOL = 1.2  # training instances encoded for each example, so that seeds draw different ones


@dataclass(frozen=True)
class Lemma:
    """One lemma's test instances, and the features of those and of its training instances."""

    instances: list[Instance]
    test: np.ndarray
    train: np.ndarray


def select(dataset: Dataset, protocol: Protocol, half: Half) -> Dataset:
    """The lemmas to score. The tuning half is every other one, in order of part of speech and then name."""
    ordered = sorted({instance.lemma for instance in dataset.test}, key=lambda lemma: (lemma[-1], lemma))
    lemmas = set({"all": ordered, "tuning": ordered[::2], "held-out": ordered[1::2]}[half])
    if protocol == "match":
        lemmas &= {instance.lemma for instance in dataset.train}
    if not lemmas:
        raise SociolectError(
            f"{dataset.name} has no lemmas with training examples (in a CSV, rows with an empty sense). "
            "Use --protocol cluster."
            if protocol == "match"
            else f"{dataset.name} has too few lemmas to halve."
        )
    train = [instance for instance in dataset.train if instance.lemma in lemmas and protocol == "match"]
    return replace(dataset, test=[i for i in dataset.test if i.lemma in lemmas], train=train)


def encode(dataset: Dataset, method: Method) -> Iterable[Lemma]:
    for lemma in sorted({instance.lemma for instance in dataset.test}):
        test, train = ([i for i in side if i.lemma == lemma] for side in (dataset.test, dataset.train))
        pool = np.random.default_rng(0).permutation(len(train))[: int(_POOL * method.recipe.examples)]
        features = _features(test + [train[i] for i in pool], method)
        yield Lemma(test, features[: len(test)], features[len(test) :])


def evaluate(dataset: Dataset, lemmas: Sequence[Lemma], method: Method, seeds: int) -> dict[str, Any]:
    """The scores' means over seeds, their standard deviations, and the scores of one cluster for each lemma.

    A seed draws the training examples and starts the clustering.
    """
    runs = []
    for seed in range(method.recipe.seed, method.recipe.seed + seeds):
        seeded = type(method)(replace(method.recipe, seed=seed), method.encoder)
        runs.append(_scores(lemmas, [_labels(lemma, seeded) for lemma in lemmas], dataset.fuzzy))
    return {
        "dataset": dataset.name,
        "lemmas": len(lemmas),
        "instances": len(dataset.test),
        "seeds": seeds,
        **{name: float(np.mean([run[name] for run in runs])) for name in runs[0]},
        "spread": {name: float(np.std([run[name] for run in runs]).round(12)) for name in runs[0]},
        "one_cluster": _scores(lemmas, [np.ones(len(lemma.test), int) for lemma in lemmas], dataset.fuzzy),
    }


def _features(instances: list[Instance], method: Method) -> np.ndarray:
    def words_in(texts: list[str]) -> np.ndarray:
        return np.diff(tokenise(pa.array(texts, pa.string())).offsets)

    # A span may start with white space, or inside a word.
    ends = words_in([i.text[: i.end] for i in instances])
    sizes = np.clip(words_in([i.text[i.start : i.end] for i in instances]), 1, ends)
    texts = pa.array([instance.text for instance in instances])
    rows = method.rows(texts, Targets(np.arange(len(texts)), ends - sizes, sizes))
    return method.features(
        rows, np.array([i.text[i.start : i.end].strip().lower() for i in instances], object)
    )


def _labels(lemma: Lemma, method: Method) -> np.ndarray:
    if not len(lemma.train):
        return method.induce(lemma.test)[0]
    drawn = np.random.default_rng(method.recipe.seed).permutation(len(lemma.train))[: method.recipe.examples]
    return method.match_word(method.induce(lemma.train[drawn])[1], lemma.test)[0]


def _scores(lemmas: Sequence[Lemma], found: list[np.ndarray], fuzzy: bool) -> dict[str, float]:
    """`score` is the geometric mean of the task's two measures. ARI takes each instance's strongest sense."""
    pairs = [
        (memberships([i.senses for i in lemma.instances]), f) for lemma, f in zip(lemmas, found, strict=True)
    ]
    measures = hard_scores([(gold.argmax(axis=1), labels) for gold, labels in pairs])
    others = {"ari": measures.pop("ari"), "senses": float(np.mean([len(set(labels)) for labels in found]))}
    if fuzzy:
        measures = fuzzy_scores([(gold, one_hot(labels)) for gold, labels in pairs])
        # Lucy & Bamman score against the instances that have one sense only.
        single = fuzzy_scores([(_single_senses(gold), one_hot(labels)) for gold, labels in pairs])
        others["single_sense_score"] = _geometric_mean(single)
    return {"score": _geometric_mean(measures), **measures, **others}


def _single_senses(gold: np.ndarray) -> np.ndarray:
    return gold * ((gold > 0).sum(axis=1, keepdims=True) == 1)


def _geometric_mean(measures: dict[str, float]) -> float:
    return math.sqrt(max(0.0, round(math.prod(measures.values()), 12)))
