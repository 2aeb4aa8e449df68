"""Whether bias findings can be trusted, under the default settings, on one community's dump.

python benchmarks/bias_validity.py null DUMP.zst --runs 200
python benchmarks/bias_validity.py power DUMP.zst
python benchmarks/bias_validity.py halves DUMP.zst
python benchmarks/bias_validity.py lexicon WAREHOUSE UCREL.tsv
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa
from backports import zstd
from gensim.models import KeyedVectors

from measuring import timed
from sociolect.read.results import Results
from sociolect.stages.bias import tables
from sociolect.stages.bias.categories import tag_clusters
from sociolect.stages.bias.community import Community, analyse
from sociolect.stages.bias.leaning import most_biased, units
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.text import Text
from sociolect.stages.bias.training import Trainer
from sociolect.stages.bias.word_sets import COMPARISONS
from sociolect.text.cleaning import clean
from sociolect.text.word_classes import classes_by_nltk
from sociolect.warehouse.store import Warehouse

SETTINGS = BiasSettings(comparisons=["gender"], sweep_reductions=[], sweep_min_counts=[])
FEMALE, MALE = COMPARISONS["gender"].values()
SWAPPED = dict(zip(FEMALE + MALE, MALE + FEMALE, strict=True))
STRENGTHS = (0.3, 0.1, 0.03, 0.01, 0.003)


def read_comments(dump):
    records = [json.loads(line) for line in zstd.open(dump)]
    records = [r for r in records if r["body"] not in ("[deleted]", "[removed]", None)]
    records = [r for r in records if r["author"] != "AutoModerator"]
    names = [r["id"] if r["author"] in (None, "[deleted]") else r["author"] for r in records]
    texts = clean(pa.array([r["body"] for r in records])).to_pylist()
    users = [crc32(name.encode()) for name in names]
    ids, threads = [r["id"] for r in records], [crc32(r["link_id"].encode()) for r in records]
    comments = pd.DataFrame({"id": ids, "user": users, "thread": threads, "text": texts})
    return comments.sort_values(["user", "id"], ignore_index=True)


def batches(comments):
    for _, part in comments.groupby(comments.user // 2**29):
        yield pa.Table.from_pandas(part, preserve_index=False)


def any_of(words):
    return re.compile(rf"\b(?:{'|'.join(words)})\b", re.IGNORECASE)


def null(dump, runs, threads):
    """Swap the gendered words of a random half of the users.

    A word is significant only if the users' tests find it, so the runs in which they find one bound the
    runs with a significant word, and no resampled model is needed. The blind model is the same in all runs.
    """
    comments, blind, found = read_comments(dump), None, []
    swapped = comments.text.str.replace(any_of(SWAPPED), lambda m: SWAPPED[m[0].lower()], regex=True)
    users, user = np.unique(comments.user, return_inverse=True)
    lexicon, settings = Lexicon(), SETTINGS.model_copy(update={"resamples": 0})
    for run in range(runs):
        swaps = np.random.default_rng(run).permutation(len(users))[user] % 2 == 0
        with tempfile.TemporaryDirectory() as folder, Trainer(settings, threads) as trainer:
            text = Text(batches(comments.assign(text=comments.text.mask(swaps, swapped))), Path(folder))
            community = Community(text, settings, lexicon, seed=0)
            blind = (
                blind or trainer.submit(community.main, community.blind_frequencies(), lambda m: m).result()
            )
            (evidence,) = community.weigh(blind)
        found.append([q.min() <= settings.fdr for q in (evidence.word_q_values(), evidence.tag_q_values())])
        if run + 1 in (40, runs):
            words, categories = np.sum(found, axis=0)
            print(
                f"{text.counts.sum():,} words, {run + 1} runs: a word in {words}, a category in {categories}"
            )


def power(dump, threads, resamples):
    """Put one of ten adjectives after a share of the female words, with another ten for each share."""
    comments, rng = read_comments(dump), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        text = Text(batches(comments), Path(folder))
        (comparison,) = Community(text, SETTINGS.model_copy(update={"resamples": 0}), Lexicon(), 0).possible
    # Each ten has an adjective from each tenth of the frequency range, the commonest included.
    tenths = np.array_split(np.array(comparison.words), 10)
    planted = dict(
        zip(STRENGTHS, zip(*(rng.sample(list(t), len(STRENGTHS)) for t in tenths), strict=True), strict=True)
    )
    added = Counter()

    def plant(match):
        (strength,) = rng.choices([*STRENGTHS, None], [*STRENGTHS, 1 - sum(STRENGTHS)])
        added[strength] += 1
        return f"{match[0]} {rng.choice(planted[strength])}" if strength else match[0]

    comments["text"] = comments.text.str.replace(any_of(FEMALE), plant, regex=True)
    settings = SETTINGS.model_copy(update={"resamples": resamples})
    words = found_words(comments, settings, threads)[0].query("side == 'female'").set_index("word")
    for strength, ten in planted.items():
        rows = words.reindex(list(ten))
        print(
            f"{strength:.1%} ({added[strength] / 10:.0f} uses each): {rows.significant.eq(True).sum()} "
            f"significant, {rows['rank'].count()} listed, {rows['rank'].le(50).sum()} in the top 50. "
            f"Not significant: {', '.join(rows.index[rows.significant.ne(True)]) or 'none'}"
        )


def halves(dump, threads, resamples):
    """Analyse each half of the users, and look its findings up in the other."""
    comments = read_comments(dump)
    listing_all = {"top_words": 20_000, "restarts": 1}  # so that every word can be looked up
    settings = SETTINGS.model_copy(update=listing_all | {"resamples": resamples})
    first, second = (found_words(comments[comments.user % 2 == half], settings, threads) for half in (0, 1))
    look_up(*first, *second)
    look_up(*second, *first)


def look_up(own, categories, model, other, other_categories, other_model):
    own, other = signed(own, "word"), signed(other, "word")
    significant, paper, other_paper = own[own.significant], paper_bias(model), paper_bias(other_model)
    agreement("significant words", significant.bias, other.bias)
    agreement("the same, in the other half's single model", significant.bias, other_paper)
    agreement("default lists, 300 a side", own.bias[own["rank"] <= 300], other.bias)
    adjectives = paper[[word for word, found in classes_by_nltk(paper.index).items() if found == "adjective"]]
    listed = np.concatenate([most_biased(sign * adjectives.to_numpy(), 300) for sign in (1, -1)])
    agreement("the paper's lists, 300 a side", adjectives.iloc[listed], other_paper)
    found = signed(categories.query("significant"), "tag")
    agreement("significant categories", found.bias, signed(other_categories, "tag").bias)
    print(" ".join(f"{word}{'+' if bias > 0 else '-'}" for word, bias in significant.bias.items()))
    a, b = own.align(other, join="inner", axis=0)
    covered = (a.bias - b.bias).abs() <= np.hypot(a.margin, b.margin)
    print(f"The halves differ by less than their intervals allow for {covered.mean():.1%} of {len(a)} words.")
    singles = paper[a.index].corr(other_paper[a.index])
    print(f"Their biases correlate at {a.bias.corr(b.bias):.2f}, and single models' at {singles:.2f}.")


def signed(rows, key):
    """With a positive bias for the female side."""
    bias = rows.bias * np.where(rows.side == "female", 1, -1)
    return rows.assign(margin=rows.bias_high - rows.bias, bias=bias).drop_duplicates(key).set_index(key)


def found_words(comments, settings, threads):
    models = []
    with Trainer(settings, threads) as trainer:
        arguments = batches(comments), trainer, Lexicon(), 0, lambda model, _: models.append(model)
        rows, seconds = timed(analyse, *arguments)
    summary = rows[tables.BIAS_SUMMARIES.name][0]
    print(f"{summary['words']:,} words of {summary['users']:,} users in {seconds:.0f} s", end=": ")
    print(f"{trainer.words_done / seconds:,.0f} words trained on a second", flush=True)
    return (
        pd.DataFrame(rows[tables.BIAS_WORDS.name]),
        pd.DataFrame(rows[tables.BIAS_CATEGORIES.name]),
        models[0],
    )


def paper_bias(model):
    female, male = (
        units(model[[word for word in side if word in model]].mean(axis=0)) for side in (FEMALE, MALE)
    )
    return pd.Series(units(model.vectors) @ (female - male), model.index_to_key).drop(
        list(SWAPPED), errors="ignore"
    )


def agreement(name, own, other):
    shared = own.index.intersection(other.index)
    same = (np.sign(own[shared]) == np.sign(other[shared])).sum()
    print(f"  {name}: {len(own)}; of {len(shared)} in both, {same} agree ({same / max(len(shared), 1):.1%})")


def lexicon(warehouse, ucrel):
    """Tag a study's clusters again with UCREL's lexicon."""
    results, theirs, outcomes = Results.open(Warehouse(warehouse)), Lexicon(ucrel), []
    paths = results.rows(tables.BIAS_SUMMARIES).dropna(subset="model").groupby("community").model.first()
    ours = Lexicon()
    for community, listed in results.rows(tables.BIAS_WORDS).groupby("community"):
        model = KeyedVectors.load(str(warehouse / paths[community]))
        for _, words in listed.groupby(["comparison", "side"]):
            vectors, labels = units(model[list(words.word)]), words.cluster.to_numpy() - 1
            tagged = [list(map(source.tag, words.word, words.word_class)) for source in (ours, theirs)]
            (own, _), (other, _) = (tag_clusters(vectors, labels, tags) for tags in tagged)
            outcomes += [(bool({*a} & {*b}), a == b, a[:1] == b[:1]) for a, b in zip(own, other, strict=True)]
    shared, equal, first = np.mean(outcomes, axis=0)
    print(
        f"{len(outcomes):,} clusters of {len(paths)} communities: a tag in common for {shared:.1%}, ", end=""
    )
    print(f"the same first tag for {first:.1%}, the very same tags for {equal:.1%}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["null", "power", "halves", "lexicon"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--resamples", type=int, default=SETTINGS.resamples)
    given = parser.parse_args()
    extra = {"null": [given.runs, given.threads], "lexicon": []}
    extra = extra.get(given.check, [given.threads, given.resamples])
    globals()[given.check](*given.paths, *extra)
