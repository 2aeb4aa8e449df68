"""Runs that are killed, or that meet another."""

import shutil
import sys
import threading
from pathlib import Path

import pytest

from platforms.servers import SETTINGS, environment, kill, started, wait_until
from running import assert_same_tables, sociolect, tables_of
from sociolect import Study
from sociolect.read.results import Results
from sociolect.stages.ingest import commit
from sociolect.study.stages import all_tables, choose_steps
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.store import Warehouse

MONTH = "2024-02"


def test_a_driver_killed_in_mid_write_leaves_whole_tables_and_a_rerun_finishes(site, local, tmp_path, capsys):
    warehouse, clean = Warehouse(tmp_path / "warehouse"), local("corpus", "words")
    arguments = ["run", site / "landing", "--only=corpus,words", f"--period={MONTH}", f"--config={SETTINGS}"]
    command = [sys.executable, "-m", "sociolect", *arguments, "--warehouse", warehouse.location]
    with started(command, tmp_path / "driver", environment()) as driver:
        wait_until(lambda: warehouse.exists("comments"), driver)
        sociolect(warehouse, *arguments, code=1)
        assert "Another run is writing" in capsys.readouterr().err
        wait_until(lambda: list(warehouse.root.glob("word_scores/*/*/*.parquet")), driver)
        kill(driver)

    def outdated():
        states = Results.open(warehouse).states()
        return {name: state for name, state in states.items() if state not in ("current", "not run")}

    assert outdated() == {"words": "unfinished"}
    assert_same_tables(
        clean, warehouse, [table for table in tables_of(["corpus", "words"]) if table.name != "word_scores"]
    )
    sociolect(warehouse, "show", "breadclub")
    assert "not all up to date: words (unfinished)" in capsys.readouterr().err

    sociolect(warehouse, *arguments)
    assert_same_tables(clean, warehouse, tables_of(["corpus", "words"]))
    assert list(Reader(warehouse).rows(RUNS, stage="corpus").status.sort_values()) == ["done", "started"]
    assert outdated() == {}

    sociolect(warehouse, *arguments, "--only=corpus", "--set=corpus.sample_size=200")
    assert outdated() == {"words": "stale"}


@pytest.mark.long
def test_a_rerun_after_each_commit_in_turn_gives_the_tables_of_a_clean_run(spark, site, tiny_bert, tmp_path):
    """A copy of the warehouse just after a commit is what a driver killed there would leave."""
    clean, copies, lock = Warehouse(tmp_path / "clean"), {}, threading.RLock()

    def study(warehouse):
        return Study(warehouse.location, config=SETTINGS, settings={"senses.model": tiny_bert})

    def copying(write):
        def write_and_copy(*arguments, **options):
            with lock:  # some stages write several tables at once
                write(*arguments, **options)
                commits = len(list(clean.root.glob("*/_delta_log/*.json")))
                if commits not in copies:
                    copies[commits] = step, shutil.copytree(clean.location, tmp_path / f"after{commits}")

        return write_and_copy

    steps = choose_steps()[:-1]
    with pytest.MonkeyPatch.context() as patch:
        for name in ("create", "append", "replace", "write_rows", "upsert", "delete"):
            patch.setattr(Warehouse, name, copying(getattr(Warehouse, name)))
        patch.setattr(commit, "adopt", copying(commit.adopt))
        for step in steps:
            study(clean).run(site / "landing", only=step, period=MONTH)
    assert len(copies) > 0.95 * max(copies)  # all but the run record's compactions
    assert len(copies) > 2 * len(all_tables())

    for step, copy in copies.values():
        so_far, warehouse = steps[: steps.index(step) + 1], Warehouse(copy)
        assert study(warehouse).run(site / "landing", only=so_far, period=MONTH) in ([], [step]), Path(
            copy
        ).name
        assert_same_tables(clean, warehouse, tables_of(so_far))
