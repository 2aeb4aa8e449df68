"""Induction against the paper's recipe: 500 whole comments a word, fp32, scikit-learn's k-means.

python benchmarks/senses_induction.py WAREHOUSE --share 0.02

Both sides' pieces are counted exactly, for the paper's vocabulary. Encoding is timed on `--share` of each
side's pieces and clustering on a few words, and scaled up. The warehouse must have been run through `words`.
"""

import argparse
import time
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import torch
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from sklearn.cluster import KMeans
from transformers import AutoModel, AutoTokenizer

from senses_matching import open_job
from sociolect.core.job import Job
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.describing import describe
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.examples import added_pieces, draw_examples
from sociolect.stages.senses.hub import load_splitter
from sociolect.stages.senses.methods import make_method
from sociolect.stages.senses.pieces import Targets
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences
from sociolect.stages.senses.vocabulary import Vocabulary, choose_vocabulary
from sociolect.warehouse.paths import remove


def papers_comments(job: Job, vocabulary: Vocabulary, recipe: Recipe) -> DataFrame:
    """word, id and pieces of each word's 500 random comments."""
    words, source = vocabulary.words, recipe.source
    # Four times as many candidates as needed, judging by the word's users.
    users = vocabulary.pairs.select("word", "overall").distinct().toPandas().set_index("word").overall
    rates = 2000 / users[words].to_numpy()

    def scan(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            found = Occurrences.find(batch["text"], pa.array(words))
            comment, word = np.divmod(np.unique(found.sentence * len(words) + found.word), len(words))
            draw = np.random.default_rng(abs(batch["hash"][0].as_py())).random(len(word))
            comment, word, draw = (column[draw < rates[word]] for column in (comment, word, draw))
            pieces = load_splitter(source).count(batch["text"]).clip(max=512)[comment]
            yield pa.record_batch(
                {"word": word, "id": batch["id"].take(comment), "draw": draw, "pieces": pieces}
            )

    comments = job.read(SAMPLE).select("id", "text", F.hash("id").alias("hash"))
    candidates = comments.mapInArrow(scan, "word long, id string, draw double, pieces long")
    rank = F.row_number().over(Window.partitionBy("word").orderBy("draw"))
    return job.materialise(candidates.withColumn("rank", rank).where(F.col("rank") <= 500))


@torch.inference_mode()
def plain_rate(recipe: Recipe, comments: list[str], dtype: torch.dtype) -> float:
    """Padding is not charged to the paper: this is the rate of positions computed."""
    tokenizer, model = recipe.source.load(AutoTokenizer), recipe.source.load(AutoModel, dtype=dtype)
    comments, positions, start = sorted(comments, key=len), 0, time.perf_counter()
    for first in range(0, len(comments), 8):
        batch = tokenizer(comments[first : first + 8], padding=True, truncation=True, return_tensors="pt")
        torch.cat(model(**batch, output_hidden_states=True).hidden_states[-4:], dim=-1)
        positions += batch.input_ids.numel()
    return positions / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--share", type=float, default=0.02)
    parser.add_argument("--our-share", type=float, help="if it should differ")
    parser.add_argument("--words", type=int, default=3, help="how many to time clustering on")
    options = parser.parse_args()
    paper = ("examples=500", "induction_pieces=none", "min_users=501", "min_community_share=0.74")
    job, settings = open_job(options.warehouse, *(f"senses.{setting}" for setting in paper))
    recipe, vocabulary = Recipe.of(settings, job.seed), choose_vocabulary(job, settings)
    words, start = vocabulary.words, time.perf_counter()
    examples = draw_examples(job, vocabulary, words, recipe, short=False)
    our_pieces = added_pieces(job, examples, words, masked=False).sum()
    drawing = (time.perf_counter() - start) * job.cores
    comments = papers_comments(job, vocabulary, recipe)
    paper_pieces = comments.agg(F.sum("pieces")).first()[0]
    print(f"{len(words):,} words; pieces: the paper's {paper_pieces:,}, ours {our_pieces:,}", flush=True)
    theirs = list(
        comments.sample(options.share, 0).join(job.read(SAMPLE), "id").select("text").toPandas().text
    )
    is_timed = F.pmod(F.xxhash64("text"), F.lit(10**6)) < (options.our_share or options.share) * 10**6
    ours = examples.where(is_timed).toPandas()
    clustered = examples.where(
        F.col("word").isin(words[:: len(words) // options.words][: options.words])
    ).toPandas()
    remove(job.scratch)
    job.spark.stop()

    # One core each: Spark runs one task a core, and words are independent in the paper's recipe too.
    torch.set_num_threads(1)
    method = make_method(recipe, Encoder(recipe.source))

    def encode(rows, layers):
        texts, targets = pa.array(rows.text), Targets(np.arange(len(rows)), rows.position.to_numpy())
        return method.encoder.vectors(method.rows(texts, targets), layers)

    start = time.perf_counter()
    encode(ours, recipe.layers)
    our_rate = method.encoder.pieces_encoded / (time.perf_counter() - start)
    print(f"Ours: {our_rate:,.0f} pieces/s over {method.encoder.pieces_encoded:,} pieces")
    _ = method.encoder.piece_words, method.encoder.resemblance("a")  # made once a worker
    our_clustering = their_clustering = 0.0
    for word, rows in clustered.groupby("word"):
        last_four = encode(rows, (9, 10, 11, 12))
        vectors, start = np.split(last_four, 4, axis=1)[1], time.perf_counter()
        senses = method.induce(vectors)[0]
        fits = method.typicality(vectors, senses)
        describe(method.encoder, word, pa.array(rows.text), rows.position.to_numpy(), senses, fits, {})
        middle = time.perf_counter()
        for k in range(2, 10):
            KMeans(k, random_state=0).fit(last_four)
        our_clustering += (middle - start) / options.words
        their_clustering += (time.perf_counter() - middle) / options.words
    our_seconds = drawing + our_pieces / our_rate + our_clustering * len(words)
    print(f"Ours: {our_seconds:,.0f} core-s; drawing {drawing:.0f}, {our_clustering:.2f} s a word")
    for dtype in (torch.float32, torch.bfloat16):
        rate = plain_rate(recipe, theirs, dtype)
        seconds = paper_pieces / rate + their_clustering * len(words)
        print(
            f"The paper's in {dtype}: {rate:,.0f} pieces/s over {len(theirs):,} comments, clustering "
            f"{their_clustering:.2f} s a word; {seconds:,.0f} core-seconds, {seconds / our_seconds:.1f}x ours"
        )


if __name__ == "__main__":
    main()
