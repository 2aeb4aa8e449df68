"""The bias stage's two costs beside their baselines, and its memory.

python benchmarks/bias_speed.py analysis VECTORS
python benchmarks/bias_speed.py training DUMP.zst
python benchmarks/bias_speed.py memory DUMP.zst
"""

import argparse
import tempfile
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
from gensim.models import Word2Vec
from scipy.spatial.distance import cosine
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from bias_validity import FEMALE, MALE, batches, read_comments
from measuring import timed
from sociolect.stages.bias.clusters import cohesion
from sociolect.stages.bias.community import Community
from sociolect.stages.bias.comparison import Comparison
from sociolect.stages.bias.leaning import units
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.text import Text
from sociolect.stages.bias.training import Trainer
from sociolect.stages.bias.vectors import load_vectors
from sociolect.stages.bias.vocabulary import Targets, Vocabulary
from sociolect.text.word_classes import classes_alone
from sociolect.warehouse.machine import local_cores


def analysis(path):
    """Rank, cluster and tag both sides of one model. Both ways are given classes and lexicon."""
    model, settings, lexicon = load_vectors(path), BiasSettings(), Lexicon()
    vocabulary = Vocabulary(model.index_to_key, classes_alone(model.index_to_key))
    targets = Targets.find("gender", settings.target_sets["gender"], vocabulary)

    def ours():
        comparison = Comparison(vocabulary, targets, lexicon, settings, seed=0)
        reading = comparison.read(model.vectors, np.ones(len(model), bool))
        sides = zip(reading.listed, reading.partitions, strict=True)
        return [(comparison.rows[listed], partition.labels, partition.ranks) for listed, partition in sides]

    def similarity(vectors, labels):
        groups = [vectors[labels == label] for label in set(labels)]
        return np.mean(
            [((g @ g.T).sum() - len(g)) / (len(g) * (len(g) - 1)) if len(g) > 1 else 1 for g in groups]
        )

    def loop():
        female, male = (
            model[[word for word in side if word in model]].mean(axis=0) for side in (FEMALE, MALE)
        )
        words = [
            w for w, found in vocabulary.classes.items() if found == "adjective" and w not in FEMALE + MALE
        ]
        bias = {word: cosine(model[word], male) - cosine(model[word], female) for word in words}
        sides = []
        for sign in (1, -1):
            listed = sorted(words, key=lambda word, sign=sign: -sign * bias[word])[: settings.top_words]
            vectors, k = units(model[listed]), round(settings.reduction * len(listed))
            tries = [
                KMeans(k, n_init=1, random_state=n).fit_predict(vectors) for n in range(settings.restarts)
            ]
            labels = max(tries, key=lambda labels, vectors=vectors: similarity(vectors, labels))
            tags = [Counter() for _ in range(k)]
            for word, label in zip(listed, labels, strict=True):
                tags[label].update(filter(None, [lexicon.tag(word, "adjective")]))
            ranks = Counter(tag for seen in tags for tag, _ in seen.most_common(1))
            sides.append(([model.key_to_index[word] for word in listed], labels, ranks))
        return sides

    seconds = {}
    for name, way, threads in (
        ("loop, 1 thread", loop, 1),
        ("loop, all threads", loop, None),
        ("ours", ours, 1),
    ):
        with threadpool_limits(threads):
            sides, seconds[name] = min((timed(way) for _ in range(3)), key=lambda timing: timing[1])
        tight = np.mean([cohesion(units(model.vectors[rows]), labels).mean() for rows, labels, _ in sides])
        print(f"{name}: {seconds[name]:.3f} s, mean similarity within clusters {tight:.3f}")
    print(f"{min(list(seconds.values())[:2]) / seconds['ours']:.1f} times the faster loop")


def training(dump):
    """Words trained on per second, on all cores: gensim's own two ways, and one repeatable model a core."""
    cores, settings = local_cores(), BiasSettings(epochs=1, training_words=0, resamples=0)
    options = {"sg": 1, "vector_size": settings.dimensions, "window": settings.window, "workers": cores}
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        community = Community(Text(batches(read_comments(dump)), Path(folder)), settings, Lexicon(), seed=0)
        corpus, frequencies = community.main, community.frequencies()
        sentences = [line.split() for line in corpus.path.read_text().splitlines()]

        def gensim(**source):
            model = Word2Vec(min_count=1, **options)
            model.build_vocab_from_freq(dict(frequencies))
            model.train(**source, total_words=corpus.size, epochs=settings.epochs * cores)

        def ours():
            with Trainer(settings, cores) as trainer:
                for future in [trainer.submit(corpus, frequencies, len) for _ in range(cores)]:
                    future.result()

        ways = {
            "gensim from a file": lambda: gensim(corpus_file=str(corpus.path)),
            "gensim from memory": lambda: gensim(corpus_iterable=sentences),
            "ours": ours,
        }
        rates = {name: corpus.size * settings.epochs * cores / timed(way)[1] for name, way in ways.items()}
    print(*(f"{name}: {rate:,.0f} words/s" for name, rate in rates.items()), sep="\n")
    print(f"{rates['ours'] / max(list(rates.values())[:2]):.0%} of gensim's best on {cores} cores")


def memory(dump):
    """Everything that handles text, on one copy of a dump and on eight. gensim reads its own from disk."""
    parts, settings, lexicon = (
        list(batches(read_comments(dump))),
        BiasSettings(comparisons=["gender"]),
        Lexicon(),
    )
    for copies in (1, 1, 8):  # the first run loads the tagger
        tracemalloc.start()
        with tempfile.TemporaryDirectory() as folder:
            text = Text((part for _ in range(copies) for part in parts), Path(folder))
            Community(text, settings.model_copy(update={"min_count": 10 * copies}), lexicon, seed=0).weigh(
                None
            )
        peaks = tracemalloc.get_traced_memory()[1] / 1e6, pa.default_memory_pool().max_memory() / 1e6
        tracemalloc.stop()
        print(f"{text.counts.sum():,} words: peak {peaks[0]:.0f} MB in Python, {peaks[1]:.0f} MB in Arrow")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["analysis", "training", "memory"])
    parser.add_argument("path", type=Path)
    given = parser.parse_args()
    globals()[given.part](given.path)
