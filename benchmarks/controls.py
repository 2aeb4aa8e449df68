"""Negative controls on real comments that have authors, threads and dates.

python benchmarks/controls.py WAREHOUSE NEW_FOLDER

WAREHOUSE holds one study, run through words with the default settings.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from pyspark.sql import functions as F

from rearranged import ingested, read_comments
from sociolect.read.results import Results
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.social.tables import COMMUNITY_PROFILES, HYPOTHESIS_TESTS
from sociolect.study import runner
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse

SETTINGS = load_settings(None, ["words.textrank=false"])
BURST = 300


def dealt_at_random(comments: pd.DataFrame, folder: Path) -> None:
    """Sixty communities that differ only in size must give no finding."""
    weights = np.geomspace(1, 10, 60)
    dealt = np.random.default_rng(0).choice(
        [f"dealt{n}" for n in range(60)], len(comments), p=weights / weights.sum()
    )
    warehouse = ingested(comments.assign(community=dealt), folder)
    runner.run(warehouse, SETTINGS, only=["corpus", "words", "jargon", "social"])
    results = Results.open(warehouse)
    tests = results.rows(HYPOTHESIS_TESTS, measure="distinctiveness").dropna(subset="p_value")
    print(tests[["attribute", "communities", "p_value", "p_holm", "significant"]].to_string(index=False))
    profiles = results.rows(COMMUNITY_PROFILES).dropna(subset="distinctiveness")
    covered = (profiles.distinctiveness_low <= (mean := profiles.distinctiveness.mean())) & (
        mean <= profiles.distinctiveness_high
    )
    print(f"Spearman of F and size: {profiles.distinctiveness.corr(profiles['size'], 'spearman'):.2f}")
    print(f"Intervals that hold the mean F: {covered.sum()} of {len(covered)}")
    print(f"Jargon entries in all: {len(results.rows(JARGON))}")


def planted_bursts(source: Path, folder: Path) -> None:
    """An invented word and phrase from one thread, user or day must make no entry; spread out, they must.

    They are planted in a copy of the sample, past the filter for boilerplate.
    """
    warehouse = Warehouse(shutil.copytree(source, folder))
    sample = warehouse.read(SAMPLE)
    community = Results.open(warehouse).rows(COMMUNITIES).nlargest(3, "comments").community.iloc[-1]
    sources = {
        "thread": {"link_id": F.lit("t3_long")},
        "user": {"author_id": F.lit("prolific")},
        "day": {"created_at": F.timestamp_seconds(F.lit(1_600_000_000))},
        "spread": {},
    }
    for number, (name, values) in enumerate(sources.items()):
        planted = (F.col("community") == community) & (F.floor(F.col("position") / BURST) == number + 1)
        # Apart, since a word that always stands beside the same words is a formula, and makes no entry.
        values |= {"text": F.concat(F.lit(f"Zorp{name}. "), "text", F.lit(f" Zorpa{name} zorpo{name}."))}
        sample = sample.withColumns({c: F.when(planted, v).otherwise(F.col(c)) for c, v in values.items()})
    warehouse.replace(SAMPLE, sample, **SAMPLE.scope(SETTINGS.study, "all"))
    runner.run(warehouse, SETTINGS, only=["words", "jargon"])
    entries = Results.open(warehouse).rows(JARGON, ["community", "term", "rank", "support"])
    print("Planted terms with an entry:\n", entries[entries.term.str.contains("zorp")])


if __name__ == "__main__":
    source, folder = map(Path, sys.argv[1:])
    dealt_at_random(read_comments(source), folder / "dealt")
    planted_bursts(source, folder / "bursts")
