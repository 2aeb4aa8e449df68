"""Encode the examples, cluster each word's, and add its senses to the inventory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sociolect.core.job import Job
from sociolect.stages.senses.budget import part_size
from sociolect.stages.senses.pieces import Targets
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import DESCRIBED, SENSE_MODELS, SENSES
from sociolect.stages.senses.worker import load_method
from sociolect.text.terms import term_lengths
from sociolect.warehouse.batches import each_group

if TYPE_CHECKING:
    from sociolect.stages.senses.methods import Method

_FEATURES = "word string, id string, text string, position int, features binary"
_MODEL = SENSE_MODELS.schema("word", "senses", "prototypes", "prototype_senses", "floor", "source_ids")
_INDUCED = f"{_MODEL}, described array<struct<{DESCRIBED}>>"


def encode_examples(
    job: Job, examples: DataFrame, pieces: int, recipe: Recipe, settings: SenseSettings
) -> DataFrame:
    """The examples with their `features`. Those in one sentence meet in one part, and share its pass."""

    def encode(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in each_group(batches, ["part"]):
            method, (batch,) = load_method(recipe, settings), part.combine_chunks().to_batches()
            targets = Targets(
                np.arange(len(batch)), batch["position"].to_numpy(), term_lengths(batch["word"])
            )
            rows = method.rows(batch["text"], targets)
            features = method.features(rows, batch["word"].to_numpy(zero_copy_only=False))
            for first in range(0, len(batch), 10_000):
                packed = pa.array([row.tobytes() for row in features[first : first + 10_000]], pa.binary())
                yield batch.drop_columns("part").slice(first, 10_000).append_column("features", packed)

    parts = pieces // part_size(pieces) + 1
    return job.materialise(
        examples.select(
            "word", "id", "text", "position", F.pmod(F.xxhash64("text"), F.lit(parts)).alias("part")
        )
        .repartitionByRange(parts, "part")
        .sortWithinPartitions("part", "text", "position")
        .mapInArrow(encode, _FEATURES)
    )


def add_senses(
    job: Job,
    encoded: DataFrame,
    version: int,
    recipe: Recipe,
    settings: SenseSettings,
    last_senses: Mapping[str, int],
    frequencies: Mapping[str, float],
) -> None:
    """A word's senses are numbered on from its `last_senses`, which a forgotten model may have left."""
    schema = to_arrow_schema(job.spark.createDataFrame([], _INDUCED).schema)

    def induce(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for examples in each_group(batches, ["word"]):
            last = last_senses.get(examples["word"][0].as_py(), 0)
            row = _induced(load_method(recipe, settings), examples, last, frequencies)
            yield pa.RecordBatch.from_pylist([row], schema)

    by_word = encoded.repartition(4 * job.cores, "word").sortWithinPartitions(
        "word", "id", "text", "position"
    )
    induced = job.materialise(by_word.mapInArrow(induce, _INDUCED)).coalesce(job.cores)
    induced = induced.withColumn("inventory", F.lit(version))
    job.append(SENSE_MODELS, induced)  # first: should the run die here, `drop_unfinished` undoes it
    job.append(
        SENSES,
        induced.select("inventory", "word", F.inline("described"), F.lit(recipe.to_json()).alias("recipe")),
    )


def drop_unfinished(job: Job, known: pd.DataFrame) -> None:
    """Delete the models whose senses are not among the `known`. No count can refer to them yet."""
    models = job.read_rows(SENSE_MODELS, ["inventory", "word", "senses"])
    described = set(zip(known.inventory, known.word, known.sense, strict=True))
    unfinished = [
        {"inventory": inventory, "word": word}
        for inventory, word, senses in models.itertuples(index=False)
        if (inventory, word, senses[0]) not in described
    ]
    if unfinished:
        job.delete(SENSE_MODELS, unfinished)


def _induced(method: "Method", examples: pa.Table, last: int, frequencies: Mapping[str, float]) -> dict:
    from sociolect.stages.senses.describing import describe

    word, ids, texts = (
        examples["word"][0].as_py(),
        examples["id"].to_pylist(),
        examples["text"].combine_chunks(),
    )
    features: np.ndarray = np.frombuffer(b"".join(examples["features"].to_pylist()), method.dtype).reshape(
        len(ids), -1
    )
    senses, model = method.induce(features)
    fits = method.typicality(features, senses)
    descriptions = describe(
        method.encoder, word, texts, examples["position"].to_numpy(), senses, fits, frequencies
    )
    described = [
        {
            "sense": last + sense,
            "description": str(description),
            "substitutes": description.substitutes,
            "context_words": description.context_words,
            "examples": [{"id": ids[i], "text": texts[i].as_py()} for i in description.examples],
            "size": int((senses == sense).sum()),
        }
        for sense, description in enumerate(descriptions, 1)
    ]
    return {
        "word": word,
        "senses": [sense["sense"] for sense in described],
        "prototypes": model.prototypes.tobytes(),
        "prototype_senses": (last + model.senses).tolist(),
        "floor": model.floor,
        "source_ids": sorted(set(ids)),
        "described": described,
    }
