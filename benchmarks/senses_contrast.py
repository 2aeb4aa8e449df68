"""Checks of senses by contrast that take too long for a test. Each writes only in NEW_FOLDER.

python benchmarks/senses_contrast.py null WAREHOUSE NEW_FOLDER
    Ten times, the comments are dealt into communities at random, and the significant senses counted.
python benchmarks/senses_contrast.py many WAREHOUSE NEW_FOLDER
    Recall of planted meanings in the real communities, beside 400 small ones of recombined text.
python benchmarks/senses_contrast.py exhaustive WAREHOUSE NEW_FOLDER
    Distinctiveness under the defaults, against that from clustering every word and matching every use.
python benchmarks/senses_contrast.py released DUMPS NEW_FOLDER --lib CHECKOUT/lib --glossaries CSV
    Time under `quick` beside another release, and how each ranks the ordinary words of glossaries.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from deltalake import DeltaTable

import recombined
from rearranged import ingested, read_comments
from sociolect.core.progress import Progress
from sociolect.read.evaluate.glossary import by_community, read_glossaries
from sociolect.read.evaluate.senses import COMMENTS_EACH, evaluate_inputs
from sociolect.read.results import Results
from sociolect.stages.senses.tables import OWN_SENSES
from sociolect.stages.social.tables import COMMUNITY_PROFILES
from sociolect.study import runner
from sociolect.study.settings import load_settings
from sociolect.text.tagger import tag_lexicon


def some_of_each(warehouse, size):
    comments = read_comments(warehouse).dropna(subset="body")
    return comments.sample(frac=1, random_state=0).groupby("community").head(size)


def null(given):
    comments, sizes = some_of_each(given.source, COMMENTS_EACH), np.geomspace(1000, 12_000, 20).astype(int)
    for seed in range(10):
        dealt = comments.sample(sizes.sum(), random_state=seed)
        dealt["community"] = np.repeat([f"dealt{number}" for number in range(len(sizes))], sizes)
        warehouse = ingested(dealt, given.folder / str(seed))
        settings = load_settings(None, [f"seed={seed}", "words.textrank=false"], preset="quick")
        counts = runner.run(warehouse, settings, only=["corpus", "words", "senses"])[-1].counts
        least = Results.open(warehouse).rows(OWN_SENSES).q_value.min()
        print(
            f"{counts['own_senses']} significant of {counts['screened']:,}; least q {least:.2f}", flush=True
        )


def many(given):
    recombined.write_pool([given.source], pool := given.folder / "pool.arrow")
    (dumps := given.folder / "dumps").mkdir()
    for number in range(400):
        pq.write_table(recombined.community(pool, number, 600), dumps / f"{number}.parquet")
    real = some_of_each(given.source, 2 * COMMENTS_EACH)
    real[["id", "community", "author_id", "link_id", "body"]].to_parquet(dumps / "real.parquet", index=False)
    found = evaluate_inputs([str(dumps)], load_settings(None, ["seed=20"], preset="quick"), Progress())[
        "meanings"
    ]
    found["top_25"], is_real = found["rank"] <= 25, found.community.isin(real.community).rename("real")
    print(found.groupby(is_real)[["top_25", "significant"]].agg(["mean", "size"]))


def exhaustive(given):
    comments = some_of_each(given.source, 1200)
    warehouse = ingested(
        comments[comments.community.isin(sorted(set(comments.community))[::3])], given.folder
    )
    profiles = {}
    for method in ("contrast", "link"):
        settings = load_settings(None, [f"senses.method={method}", "corpus.sample_size=1000"], study=method)
        senses = runner.run(warehouse, settings, only=["corpus", "words", "senses", "social"])[-2]
        print(method, f"{senses.seconds:.0f} s", senses.counts, flush=True)
        profiles[method] = Results.open(warehouse, method).rows(COMMUNITY_PROFILES).set_index("community")
    for name in ("distinctiveness", "sense_part"):
        both = pd.DataFrame({method: rows[name] for method, rows in profiles.items()}).dropna()
        pearson, spearman = (both.corr(kind).iloc[0, 1] for kind in ("pearson", "spearman"))
        print(f"{name}, {len(both)} communities: Pearson {pearson:.3f}, Spearman {spearman:.3f}")
        print(both.mean().round(4).to_dict())


def released(given):
    def rows(name, table):
        return DeltaTable(given.folder / name / table).to_pyarrow_dataset().to_table().to_pandas()

    for name, variables in {"released": {"PYTHONPATH": given.lib}, "current": {}}.items():
        command = [sys.executable, "-m", "sociolect", "run", given.source, "--preset=quick"]
        command += [f"--warehouse={given.folder / name}", "--only=corpus,words,senses"]
        subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
        print(name, rows(name, "runs").query("status == 'done'").set_index("stage").seconds.round().to_dict())

    glossaries, ordinary = read_glossaries(given.glossaries), [w for w in tag_lexicon() if w.islower()]
    is_studied = glossaries.community.isin(rows("current", "communities").query("included").community)
    glossaries = glossaries[is_studied & glossaries.term.isin(ordinary)]
    print(f"{len(glossaries):,} ordinary words in {glossaries.community.nunique()} glossaries")
    for name, scores in {
        "released sense NPMI": rows("released", "sense_scores").rename(columns={"npmi": "score"}),
        "current sense NPMI": rows("current", "sense_scores").rename(columns={"npmi": "score"}),
        "own senses": rows("current", "own_senses").assign(score=lambda own: -own["rank"]),
    }.items():
        ranked = scores.rename(columns={"word": "term"})[["community", "term", "score"]]
        print(name, by_community(ranked[ranked.term.isin(ordinary)], glossaries).mean().round(3).to_dict())


if __name__ == "__main__":
    checks = {check.__name__: check for check in (null, many, exhaustive, released)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("source")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lib")
    parser.add_argument("--glossaries", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    checks[options.check](options)
