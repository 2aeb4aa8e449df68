"""Does one community with 100 times the comments of the others leave cores idle?

    python benchmarks/skew.py WAREHOUSE NEW_FOLDER

The same comments of WAREHOUSE make two studies of 11 communities: one large and ten small, or all alike.
Busy is Spark's task time over the cores' time. It is under 100% in both, since the driver plans and commits.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rearranged import ingested, read_comments
from sociolect.study import runner
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse

SMALL = 800  # the large one then fills the default sample
SIZES = {"skewed": [100 * SMALL] + [SMALL] * 10, "even": [10 * SMALL] * 11}
STAGES = ("corpus", "words", "jargon", "social")


def prepare(source: Path, folder: Path) -> Warehouse:
    comments = read_comments(source).sort_values(["community", "link_id", "id"]).head(110 * SMALL)
    copies = [
        comments.assign(
            community=np.repeat([f"{layout}{n}" for n in range(len(sizes))], sizes),
            id=comments.id + layout,
            parent_id=comments.parent_id + layout,
            link_id=comments.link_id + layout,
        )
        for layout, sizes in SIZES.items()
    ]
    return ingested(pd.concat(copies), folder)


def measure(
    warehouse: Warehouse, stages: Sequence[str] = STAGES, layouts: Sequence[str] = tuple(SIZES)
) -> None:
    context = warehouse.spark.sparkContext

    def task_seconds() -> float:
        spark = context._jsc.sc()
        spark.listenerBus().waitUntilEmpty()
        return spark.statusStore().executorSummary("driver").totalDuration() / 1000

    for stage in stages:
        for layout in layouts:  # the skewed study pays for warming the JVM
            names = ",".join(f"{layout}{n}" for n in range(11))
            settings = load_settings(None, [f"corpus.communities={names}"], study=layout)
            worked, started = task_seconds(), time.perf_counter()
            runner.run(warehouse, settings, only=[stage])
            seconds = time.perf_counter() - started
            busy = (task_seconds() - worked) / seconds / context.defaultParallelism
            print(f"{stage:8}{layout:8}{seconds:6.1f} s  {busy:.0%} busy", flush=True)


if __name__ == "__main__":
    measure(prepare(*map(Path, sys.argv[1:])))
