"""Give every occurrence a sense, or those that a budget allows. Only counts leave the workers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from upath import UPath

from sociolect.core.job import Job
from sociolect.stages.common.usable import user_lot
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.budget import STEPS, Rates, part_size, rates_within
from sociolect.stages.senses.hub import load_splitter
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences, sentences_of
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.vocabulary import Vocabulary
from sociolect.stages.senses.worker import load_grid, load_inventory, load_method
from sociolect.text.terms import places
from sociolect.warehouse.batches import each_group

_SENTENCES = "community string, user long, id string, place int, text string, pieces long, appeal double"
_COUNTS = (
    "community string, word string, sense int, seen double, doubt double, weight double, square double, "
    "merit double, id string, place int"
)
_ONE_SENSE_APPEAL = 0.1  # all that matching can find in such a word is unknown senses


@dataclass(frozen=True)
class Drawn:
    """The sentences to encode, each with its `chance` of being drawn and its `part`."""

    sentences: DataFrame
    pieces: int
    parts: int
    is_everything: bool


def draw_sentences(
    job: Job, vocabulary: Vocabulary, sense_counts: Mapping[str, int], recipe: Recipe, budget: int | None
) -> Drawn:
    """`sense_counts` has the words to match, with the number of senses of each."""
    sentences = job.materialise(_sentences(job, vocabulary, sense_counts, recipe))
    draw, rates = _uniform(F.col("user")), Rates()
    if budget:
        bins = (F.ceil(STEPS * F.log2(value)) for value in (draw, draw / F.col("appeal")))
        histogram: pd.DataFrame = sentences.groupBy(*bins).agg(F.sum("pieces")).toPandas()
        rates = rates_within(budget, *histogram.to_numpy().T)
    chance = F.least(F.lit(1.0), F.greatest(F.lit(rates.base), rates.scale * F.col("appeal")))
    drawn = sentences.withColumn("chance", chance).where(draw <= F.col("chance"))

    # Communities lie end to end, so that a part holds few of them, and all of a user's sentences.
    sizes: pd.DataFrame = drawn.groupBy("community").agg(F.sum("pieces").alias("size")).toPandas()
    sizes = sizes.sort_values("community")
    pieces = int(sizes["size"].sum())
    parts = pieces // part_size(pieces) + 1
    starts = job.spark.createDataFrame(
        sizes.assign(start=sizes["size"].cumsum() - sizes["size"]), "community string, size long, start long"
    )
    along = (F.col("start") + _uniform(F.xxhash64("user")) * F.col("size")) / (pieces + 1)
    drawn = drawn.join(F.broadcast(starts), "community").withColumn("part", F.floor(along * parts))
    return Drawn(drawn.drop("pieces", "appeal", "start", "size"), pieces, parts, rates == Rates())


def count_senses(
    job: Job, drawn: Drawn, models: DataFrame, recipe: Recipe, settings: SenseSettings, saved: UPath
) -> DataFrame:
    """Each part's `count_users`. A part is kept in `saved`, where a run that starts again finds it."""
    inventory_folder = job.new_folder()
    job.materialise(models.select("word", "prototypes", "prototype_senses", "floor"), inventory_folder)
    schema = to_arrow_schema(job.spark.createDataFrame([], _COUNTS).schema)

    def count(part: pa.Table) -> pa.Table:
        from sociolect.stages.senses.counting import count_users, match_sentences

        method = load_method(recipe, settings)
        inventory = load_inventory(inventory_folder, method.dtype)
        matches = match_sentences(method, inventory, part["text"].combine_chunks())
        return count_users(part, matches, inventory.words).cast(schema)

    def count_or_resume(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in each_group(batches, ["part"]):
            path = saved / f"{part['part'][0]}.arrow"
            if not path.exists():
                _save(count(part), path)
            yield from pa.ipc.open_stream(path.read_bytes())

    parts = drawn.sentences.repartitionByRange(drawn.parts, "part").sortWithinPartitions(
        "part", "id", "place"
    )
    return job.materialise(parts.mapInArrow(count_or_resume, _COUNTS))


def _sentences(
    job: Job, vocabulary: Vocabulary, sense_counts: Mapping[str, int], recipe: Recipe
) -> DataFrame:
    """The sentences that hold a word to match. Each has the appeal of its most appealing word."""
    communities, folder, words = vocabulary.communities, vocabulary.folder, tuple(sense_counts)
    interest = np.where(np.array([*sense_counts.values()]) > 1, 1, _ONE_SENSE_APPEAL)

    def scan(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        appeals = load_grid(folder, "appeal", communities, words)
        for batch in batches:
            sentences, comment, place = sentences_of(batch["text"])
            found = Occurrences.find(sentences, pa.array(words))
            community = places(batch["community"], pa.array(communities))[comment[found.sentence]]
            kept, first, uses = np.unique(found.sentence, return_index=True, return_counts=True)
            texts = sentences.take(kept)
            yield pa.record_batch(
                {
                    **{name: batch[name].take(comment[kept]) for name in ("community", "user", "id")},
                    "place": place[kept].astype(np.int32),
                    "text": texts,
                    "pieces": load_splitter(recipe.source).count(texts) * (uses if recipe.masked else 1),
                    "appeal": np.maximum.reduceat(
                        appeals[community, found.word] * interest[found.word], first
                    ),
                }
            )

    user = user_lot(job.seed).alias("user")
    return job.read(SAMPLE).select("community", user, "id", "text").mapInArrow(scan, _SENTENCES)


def _uniform(hashed: Column) -> Column:
    """In (0, 1]."""
    return (F.shiftrightunsigned(hashed, 12) + 1) / 2.0**52


def _save(counts: pa.Table, path: UPath) -> None:
    """Under another name first, so that a worker that dies leaves no half of a part."""
    content = pa.BufferOutputStream()
    with pa.ipc.new_stream(content, counts.schema) as writer:
        writer.write_table(counts)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(uuid4().hex)
    unfinished.write_bytes(content.getvalue().to_pybytes())
    path.fs.mv(unfinished.path, path.path)
