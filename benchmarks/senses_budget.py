"""How much of an exhaustive run's top 2% of (community, word) pairs a fifth of its pieces recovers.

python benchmarks/senses_budget.py WAREHOUSE --set senses.model=sentence-transformers/all-MiniLM-L6-v2

Both runs use one inventory. It replaces the senses of the warehouse's study, so give it a copy.
"""

import argparse

import numpy as np

from sociolect.read.results import Results
from sociolect.stages.senses.tables import SENSE_SCORES
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.study import runner
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    warehouse = Warehouse(options.warehouse)

    def scores_within(budget):
        settings = load_settings(
            None, ["senses.method=link", *options.set, f"senses.matching_pieces={budget}"]
        )
        runs = runner.run(warehouse, settings, only=["corpus", "words", "senses"])
        print(runs[-1].counts, flush=True)
        scores = Results.open(warehouse).rows(SENSE_SCORES).set_index(["community", "word"])
        return scores, runs[-1].counts["matching_pieces"]

    exact, pieces = scores_within("none")
    sampled, _ = scores_within(pieces // 5)
    by_word = Results.open(warehouse).rows(WORD_SCORES).set_index(["community", "word"]).reindex(exact.index)
    top = exact.npmi.nlargest(round(0.02 * len(exact))).index
    for name, scores in (("a fifth of the pieces", sampled), ("word NPMI alone, with no encoder", by_word)):
        print(f"{name}: {top.isin(scores.npmi.nlargest(len(top)).index).mean():.1%} of the top {len(top):,}")
    for name, pairs in (("all", sampled), ("the top", sampled[sampled.index.isin(top)])):
        errors = np.abs(pairs.npmi - exact.npmi.reindex(pairs.index))
        covered = np.mean(errors <= 2 * pairs.npmi_se + 1e-9)
        print(f"{name} {len(pairs):,} pairs: {covered:.1%} within 2 SE, median error {errors.median():.4f}")


if __name__ == "__main__":
    main()
