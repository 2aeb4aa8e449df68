"""Screen every shared word in every community, and examine the leads."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from upath import UPath

from sociolect.core.job import Job
from sociolect.stages.common.by_community import comments_by_community, stored_vectors
from sociolect.stages.contexts.tables import CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.senses.budget import part_size
from sociolect.stages.senses.contrast_tables import count_pairs, write_tables
from sociolect.stages.senses.examining import Brief, Gathered
from sociolect.stages.senses.gathering import USE, Wanted, gather
from sociolect.stages.senses.inventory import Version
from sociolect.stages.senses.models import WordModel
from sociolect.stages.senses.screen import LEAD, Totals, screen
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import (
    DESCRIBED,
    FEWEST_HERE,
    OWN_SENSES,
    SENSE_MODELS,
    SENSE_SCORES,
)
from sociolect.stages.senses.worker import load_inventory, load_method
from sociolect.text.terms import as_terms, places
from sociolect.warehouse.batches import each_group

_ADDED_LATER = ("inventory", "word", "rank", "users", "q_value", "significant")
_VERDICT = OWN_SENSES.schema(*(name for name in OWN_SENSES.own_columns if name not in _ADDED_LATER))
_SHARE = SENSE_SCORES.schema("community", "sense", "share", "sampled_users", "example", "example_id")
_DECIDED = (
    f"{SENSE_MODELS.schema('word', 'senses', 'prototypes', 'source_ids')}, "
    f"described array<struct<{DESCRIBED}>>, "
    f"shares array<struct<{_SHARE}>>, leads array<struct<{_VERDICT}, weight double>>, pieces long"
)
_PIECES_A_SENTENCE = 28
_CONTENT_SHARE = 0.4  # of all tokens
_LEAST_ENCODED, _ENOUGH_USES = 12_000, 32  # a small study can afford more uses of each lead


def uses_each(leads: int, settings: SenseSettings) -> int:
    return max(settings.uses, min(_ENOUGH_USES, _LEAST_ENCODED // max(2 * leads, 1)))


def pieces_each(settings: SenseSettings) -> float:
    """Of an encoded use, about."""
    return min(_PIECES_A_SENTENCE, 2.5 + 1.7 * settings.reach) if settings.reach else _PIECES_A_SENTENCE


def run(job: Job, settings: SenseSettings, version: Version) -> None:
    totals = job.read_rows(CONTEXT_TOTALS)
    watched = sorted(set(totals.word).intersection(as_terms(job.settings["watch"])))
    with job.step("screening every shared word"):
        leads = _leads(job, Totals(totals), settings, frozenset(watched))
    screened = leads.groupby("community")[["screened", "screened_weight"]].first().sum()
    job.count("screened", int(screened.screened))
    job.count("leads", len(leads))
    job.count("partial", 1)

    encoded = uses_each(len(leads), settings)
    with job.step(f"examining {len(leads):,} leads"), ThreadPoolExecutor(1) as pool:
        counting = pool.submit(count_pairs, job, sorted({*leads.word, *watched}), settings)
        decided = job.spark.createDataFrame([], _DECIDED)
        if len(leads) or watched:
            wanted = Wanted.of(leads, watched, totals.set_index("word").summed, encoded, settings.examples)
            brief = _brief(job, leads, wanted, totals, version)
            decided = job.materialise(_decided(job, wanted, brief, version, settings))
        pairs = counting.result()
    with job.step("scoring senses"):
        decided = decided.withColumn("inventory", F.lit(version.number))
        write_tables(job, decided, pairs, version, float(screened.screened_weight), settings.fdr)


def _leads(job: Job, totals: Totals, settings: SenseSettings, watched: frozenset[str]) -> pd.DataFrame:
    """No more than the budget allows, however much text there is."""
    shared, schema = job.share(totals), _arrow_schema(job, LEAD)

    def rank(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for sums in each_group(batches, ["community"]):
            if len(leads := screen(sums, shared.value, settings.leads, watched)):
                yield pa.RecordBatch.from_pandas(leads.assign(community=sums["community"][0].as_py()), schema)

    sums = job.read(CONTEXT_SUMS).where(F.col("summed") >= FEWEST_HERE).drop("model")
    by_community = sums.repartition(2 * job.cores, "community").sortWithinPartitions("community", "word")
    leads: pd.DataFrame = by_community.mapInArrow(rank, LEAD).toPandas()
    return leads.sort_values(["word", "promise", "community"], ascending=[True, False, True])


def _brief(job: Job, leads: pd.DataFrame, wanted: Wanted, totals: pd.DataFrame, version: Version) -> Brief:
    by_word: dict[str, list[dict]] = {}
    for lead in leads.to_dict("records"):
        alike = {name: list(lead[name]) for name in ("used_like", "used_like_elsewhere")}
        by_word.setdefault(lead["word"], []).append(lead | alike)
    vectors = stored_vectors(job, totals.model.iloc[0])
    assert vectors is not None, "the planner has checked that they are there"
    return Brief(
        by_word,
        frozenset(wanted.terms.filter(wanted.is_watched).to_pylist()),
        vectors,
        dict(zip(totals.word, _CONTENT_SHARE * totals.users / totals.users.sum(), strict=True)),
        version.senses.groupby("word").sense.max().to_dict(),
        wanted.encoded,
        wanted.examples,
    )


def _decided(job: Job, wanted: Wanted, brief: Brief, version: Version, settings: SenseSettings) -> DataFrame:
    """A row for each word that was encoded."""
    shared_wanted, shared_brief, recipe, seed = job.share(wanted), job.share(brief), version.recipe, job.seed
    known, schema = _known_models(job, version, wanted.terms.to_pylist()), _arrow_schema(job, _DECIDED)

    def gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (
            gather(comments, shared_wanted.value, seed) for comments in each_group(batches, ["community"])
        )

    def decide(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from sociolect.stages.senses.deciding import Decision

        rows = list(batches)
        part = Gathered(pa.Table.from_batches(rows), shared_brief.value) if rows else None
        if not (part and part.words):
            return
        part.encode(method := load_method(recipe, settings))
        models: list[WordModel | None] = [None] * len(part.words)
        if known:
            inventory = load_inventory(known, method.dtype)
            numbers = places(pa.array([word.term for word in part.words]), inventory.words)
            models = [inventory[number] if number >= 0 else None for number in numbers]
        decided = [
            Decision(word, part, method, model).row() for word, model in zip(part.words, models, strict=True)
        ]
        decided[0]["pieces"] = part.pieces
        yield pa.RecordBatch.from_pylist(decided, schema)

    # The parts follow from the data alone, so batches are the same on any cluster.
    uses = 2 * wanted.encoded * sum(map(len, brief.leads.values())) + wanted.examples * len(brief.watched)
    pieces = int(uses * pieces_each(settings))
    return (
        comments_by_community(job, job.settings["contexts.comments"])
        .mapInArrow(gathered, USE)
        .repartition(pieces // part_size(pieces) + 1, "word")
        .sortWithinPartitions("word", "draw", "community", "turn")
        .mapInArrow(decide, _DECIDED)
    )


def _known_models(job: Job, version: Version, terms: list[str]) -> UPath | None:
    """A folder with the terms' models, if the inventory has any."""
    modelled = job.read_rows(SENSE_MODELS, ["word"], inventory=version.number).word
    if not (words := sorted(set(terms).intersection(modelled))):
        return None
    models = job.read(SENSE_MODELS).where((F.col("inventory") == version.number) & F.col("word").isin(words))
    job.materialise(
        models.select("word", "prototypes", "prototype_senses", "floor"), folder := job.new_folder()
    )
    return folder


def _arrow_schema(job: Job, schema: str) -> pa.Schema:
    return to_arrow_schema(job.spark.createDataFrame([], schema).schema)
