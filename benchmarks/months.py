"""`status`, and an `update` with nothing new, on a monthly study of 2 months and of 200.

    python benchmarks/months.py NEW_FOLDER

The months go through the real planner, run record and reports. In place of ingest and of each
stage's work, a row for each community is written to each table, since neither command reads those rows.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median
from unittest.mock import patch

from measuring import timed
from sociolect.core.period import Period
from sociolect.core.workload import Estimate
from sociolect.read.report import refresh_report
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.study.settings import Settings
from sociolect.study.update import update
from sociolect.warehouse.store import Warehouse

COMMUNITIES = [f"community{number}" for number in range(20)]


class StandIn:
    @staticmethod
    def plan(workload, settings):
        return Estimate("", 0)

    @staticmethod
    def run(job, settings):
        job.run.outputs["communities"] = dict.fromkeys(COMMUNITIES if job.stage.name == "corpus" else (), 500)
        job.run.counts |= {"word_cutoff": 0.3, "sense_cutoff": 0.2, "new_inventory": 1}
        for table in job.stage.writes:
            job.write_rows(table, [{"community": name, "included": True} for name in COMMUNITIES])


def write_report(results):
    results.report_folder.mkdir(parents=True, exist_ok=True)
    (results.report_folder / "index.html").touch()


def add_months(warehouse, months):
    for month in months:
        rows = [{"month": month, "community": name, "digest": hash((month, name))} for name in COMMUNITIES]
        warehouse.write_rows(COMMENTS, rows * 501)
        warehouse.write_rows(AUTHOR_ACTIVITY, [row | {"top_level_comments": 1} for row in rows])
    with (
        patch("sociolect.core.stage.Stage.steps", StandIn),
        patch.object(Warehouse, "prepare"),
        patch("sociolect.read.report.folder.write_report", write_report),
    ):
        update(warehouse, [], Settings(), Period(), report=refresh_report)


def seconds(command, warehouse):
    arguments = [sys.executable, "-m", "sociolect", command, "--warehouse", warehouse.location]
    return timed(lambda: subprocess.run(arguments, check=True, capture_output=True))[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warehouses = {count: Warehouse(folder / f"months{count}") for count in (2, 200)}
    for count, warehouse in warehouses.items():
        if not warehouse.exists(COMMENTS.name):
            add_months(warehouse, Period.parse("2026-01").before(count))
    for command in ("status", "update"):
        rounds = [[seconds(command, warehouse) for warehouse in warehouses.values()] for _ in range(7)]
        few, many = map(median, zip(*rounds, strict=True))
        print(f"{command}: {few:.2f} s with 2 months, {many:.2f} s with 200: {many / few:.2f}x")
