"""Cluster the senses of words that have none yet, match occurrences to them, and score each community's."""

import hashlib
import json

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.senses import scoring
from sociolect.stages.senses.examples import added_pieces, draw_examples
from sociolect.stages.senses.induction import add_senses, encode_examples
from sociolect.stages.senses.inventory import Version
from sociolect.stages.senses.matching import Drawn, count_senses, draw_sentences
from sociolect.stages.senses.own_senses import leads_among, ranked
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import (
    OWN_SENSES,
    SENSE_COUNTS,
    SENSE_MODELS,
    SENSE_SCORES,
    SENSES,
)
from sociolect.stages.senses.vocabulary import Vocabulary, choose_vocabulary
from sociolect.text.terms import as_terms
from sociolect.warehouse.paths import remove

_LONGEST_EXAMPLE = 600  # characters


def run(job: Job, settings: SenseSettings, inventory: Version) -> None:
    version, recipe = inventory.number, inventory.recipe
    with job.step("choosing words"):
        vocabulary = choose_vocabulary(job, settings)
    words = _induce_new(job, vocabulary, inventory.senses, version, recipe, settings)
    senses = {word: numbers for word, numbers in _modelled(job, version).items() if word in words}
    if not senses:
        job.note("No senses: no word is common and widespread enough. Add text, or lower senses.min_users.")
        for table in (SENSE_COUNTS, SENSE_SCORES, OWN_SENSES):
            job.write_rows(table, [])
        return
    job.count("words", len(senses))
    job.count("senses", sum(map(len, senses.values())))

    with job.step("drawing sentences to match"):
        sense_counts = {word: len(numbers) for word, numbers in senses.items()}
        drawn = draw_sentences(job, vocabulary, sense_counts, recipe, settings.matching_pieces)
    job.count("matching_pieces", drawn.pieces)
    key = hashlib.sha256(json.dumps([job.run.fingerprint, version, senses]).encode()).hexdigest()[:20]
    saved = job.models / key
    if finished := len(list(saved.glob("*.arrow"))):
        job.count("parts_resumed", finished)
    with job.step(f"matching {drawn.pieces:,} pieces"):
        models = job.read(SENSE_MODELS).where(F.col("inventory") == version)
        parts = count_senses(job, drawn, _only(job, models, list(senses)), recipe, settings, saved)

    partial = vocabulary.is_cut or len(words) < len(vocabulary.words) or not drawn.is_everything
    with job.step("scoring senses"):
        _write_scores(job, scoring.estimate(parts, vocabulary.pairs), drawn, version, partial, settings.fdr)
    remove(job.models)
    if partial:
        job.count("partial", 1)
        matched = "all" if drawn.is_everything else "a weighted sample"
        job.note(f"Partial: {len(senses):,} of {len(vocabulary.words):,} words, and {matched} of their uses.")


def _induce_new(
    job: Job,
    vocabulary: Vocabulary,
    known: pd.DataFrame,
    version: int,
    recipe: Recipe,
    settings: SenseSettings,
) -> set[str]:
    """Returns the words that the budget covers. What the inventory has already does not change them."""
    budget, modelled = settings.induction_pieces, _modelled(job, version)
    # Sharing sentences never brings an example under 4 pieces, for the uncommon words that come first.
    words = vocabulary.words
    if budget:
        words = words[: max(budget // (4 * recipe.examples) + 1, vocabulary.watched)]
    new = [word for word in words if word not in modelled]
    if not new:
        return set(words)
    with job.step("drawing examples"):
        asked = words if budget else new
        examples = draw_examples(job, vocabulary, asked, recipe, short=bool(budget))
        costs = dict(zip(asked, added_pieces(job, examples, asked, recipe.masked).tolist(), strict=True))
    if budget:
        words = words[
            : max(int(np.searchsorted(np.cumsum([*costs.values()]), budget, "right")), vocabulary.watched)
        ]
        new = [word for word in words if word not in modelled]
    if new:
        pieces = sum(costs[word] for word in new)
        job.count("words_induced", len(new))
        job.count("induction_pieces", pieces)
        with job.step(f"encoding {pieces:,} pieces of examples"):
            encoded = encode_examples(job, _only(job, examples, new), pieces, recipe, settings)
        with job.step(f"inducing the senses of {len(new):,} words"):
            last_senses = known[known.word.isin(new)].groupby("word").sense.max().to_dict()
            add_senses(job, encoded, version, recipe, settings, last_senses, vocabulary.frequencies)
    return set(words)


def _write_scores(
    job: Job, estimates: DataFrame, drawn: Drawn, version: int, partial: bool, fdr: float
) -> None:
    estimates = job.materialise(estimates.withColumn("inventory", F.lit(version)))
    texts = drawn.sentences.select("id", "place", F.substring("text", 1, _LONGEST_EXAMPLE).alias("example"))
    senses, watched = job.read(SENSES), as_terms(job.settings["watch"])
    # A watched term may be an own sense where it is too rare to be scored.
    compared = estimates.where(F.col("scored") | F.col("word").isin(watched))
    commonest = scoring.described(scoring.commonest(compared).join(texts, ["id", "place"]), senses)
    commonest = job.materialise(commonest.withColumns({"example_id": F.col("id"), "partial": F.lit(partial)}))
    job.write_together(
        {
            SENSE_COUNTS: estimates.sortWithinPartitions("word"),  # a look-up then skips most of it
            SENSE_SCORES: commonest.where("scored"),
            # Any sense of a word might have been its commonest.
            OWN_SENSES: ranked(leads_among(commonest, senses, watched), compared.count(), fdr),
        }
    )


def _modelled(job: Job, version: int) -> dict[str, list[int]]:
    """The words that can be matched, in order, with their senses."""
    models = job.read_rows(SENSE_MODELS, ["word", "senses"], inventory=version).sort_values("word")
    return {word: list(map(int, senses)) for word, senses in zip(models.word, models.senses, strict=True)}


def _only(job: Job, rows: DataFrame, words: list[str]) -> DataFrame:
    return rows.join(
        F.broadcast(job.spark.createDataFrame(pd.DataFrame({"word": words}))), "word", "left_semi"
    )
