"""The sentences from which each word's senses are induced."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sociolect.core.job import Job
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.hub import load_splitter
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences, sentences_of, uniform
from sociolect.stages.senses.vocabulary import Vocabulary
from sociolect.stages.senses.worker import load_grid
from sociolect.text.terms import places

_REPEATS = 10  # of a window of words, which mark it as boilerplate
_FEWEST = 30  # examples; below it, repeated ones are better than none
_SPARE = 3  # candidates drawn for each example, as some turn out to be repeats
_SHORT = 32  # words; under a budget, a longer sentence costs too much
_CANDIDATES = "window long, word string, draw double, id string, text string, position int, pieces int"


def draw_examples(
    job: Job, vocabulary: Vocabulary, words: list[str], recipe: Recipe, short: bool
) -> DataFrame:
    """word, id, text, position and pieces. Each word takes its sentences of lowest draw.

    A sentence has one draw for all of its words, so rare words' examples serve common words too.
    """
    communities, folder, wanted = vocabulary.communities, vocabulary.folder, tuple(words)

    def scan(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rates, names = load_grid(folder, "example_rate", communities, wanted), pa.array(wanted)
        for batch in batches:
            sentences, comment, place = sentences_of(batch["text"])
            found = Occurrences.find(sentences, names)
            community = places(batch["community"], pa.array(communities))[comment[found.sentence]]
            draws = (
                uniform(batch["hash"].to_numpy()[comment], place)[found.sentence]
                / rates[community, found.word]
            )
            drawn = draws < _SPARE * max(recipe.examples, _FEWEST)
            if short:
                drawn &= np.diff(found.tokens.offsets)[found.sentence] <= _SHORT
            # Every occurrence gives its window, to be counted. Only a candidate gives more.
            sentence = pa.array(found.sentence, mask=~drawn)
            distinct, number = np.unique(found.sentence[drawn], return_inverse=True)
            pieces = np.zeros(len(drawn), np.int32)
            pieces[drawn] = load_splitter(recipe.source).count(sentences.take(distinct))[number]
            yield pa.record_batch(
                {
                    "window": found.windows(comment),
                    "word": names.take(pa.array(found.word, mask=~drawn)),
                    "draw": pa.array(draws, mask=~drawn),
                    "id": batch["id"].take(pa.array(comment).take(sentence)),
                    "text": sentences.take(sentence),
                    "position": pa.array(found.targets.position.astype(np.int32), mask=~drawn),
                    "pieces": pieces,
                }
            )

    comments = job.read(SAMPLE).select(
        "community", "id", "text", F.xxhash64(F.lit(job.seed), "id").alias("hash")
    )
    occurrences = job.materialise(comments.mapInArrow(scan, _CANDIDATES))
    repeats = occurrences.groupBy("window").count().where(F.col("count") >= _REPEATS)
    repeated = F.col("count").isNotNull()
    order = (repeated, "draw", "id", "text", "position")
    return job.materialise(
        occurrences.where(F.col("word").isNotNull())
        .join(repeats, "window", "left")
        .repartition("word")
        .withColumn("copy", F.row_number().over(Window.partitionBy("word", "text").orderBy(*order)))
        .where(F.col("copy") == 1)
        .withColumn("rank", F.row_number().over(Window.partitionBy("word").orderBy(*order)))
        .where((F.col("rank") <= recipe.examples) & (~repeated | (F.col("rank") <= _FEWEST)))
        .select("word", "id", "text", "position", "pieces")
    )


def added_pieces(job: Job, examples: DataFrame, words: list[str], masked: bool) -> np.ndarray:
    """For each word, the pieces that its examples add to those of the words before it."""
    turns = job.spark.createDataFrame(pd.DataFrame({"word": words, "turn": range(len(words))}))
    costs: pd.DataFrame = (
        examples.join(F.broadcast(turns), "word")
        .groupBy("text", *(["position"] if masked else []))
        .agg(F.min("turn").alias("turn"), F.max("pieces").alias("pieces"))
        .groupBy("turn")
        .agg(F.sum("pieces").alias("pieces"))
        .toPandas()
    )
    return np.bincount(costs.turn.astype(int), costs.pieces.astype(float), len(words)).astype(int)
