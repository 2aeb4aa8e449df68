"""The stage on Spark: one run on the driver, and one on executors."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from gensim.models import KeyedVectors

from dumps import comment, write
from sociolect.cli.main import main
from sociolect.core.errors import SociolectError
from sociolect.read.results import Results
from sociolect.read.status import stage_states
from sociolect.stages.bias import worker
from sociolect.stages.bias.tables import BIAS_SUMMARIES, BIAS_WORDS, TABLES
from sociolect.study import ingesting, runner
from sociolect.study.opening import read_state
from sociolect.study.settings import Settings
from sociolect.warehouse.store import Warehouse

LONG_NAME = "я" * 54


def run(warehouse, forum, **changed):
    corpus = {"min_comments": 5, "min_english": 0, "drop_boilerplate": False}
    settings = Settings(corpus=corpus, bias=forum.settings | changed)
    assert runner.run(warehouse, settings, only=["corpus", "bias"])[-1].stage == "bias"
    results = Results.open(warehouse)
    return {
        table.name: sorted(results.rows(table).to_json(orient="records", lines=True).split("\n"))
        for table in TABLES
    }


@pytest.fixture(scope="module")
def studied(spark, forum, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bias")
    talk = {
        "biased": forum.comments(),
        LONG_NAME: forum.comments(80, seed=1, plant=0),
        "tiny": forum.comments(1),
    }
    rows = [(name, author, text) for name, comments in talk.items() for author, text in comments]
    records = [
        comment(n, subreddit=name, author=author, body=text, link_id=f"t3_{n}")
        for n, (name, author, text) in enumerate(rows)
    ]
    warehouse = Warehouse(folder / "warehouse")
    ingesting.ingest(warehouse, [write(folder / "dump.json", records)], Settings())
    return warehouse, run(warehouse, forum)


def test_findings_reasons_and_models_are_stored(studied, forum):
    results = Results.open(studied[0])
    words = results.rows(BIAS_WORDS, significant=True)
    assert set(words.community) == {"biased"}
    assert set(words.word) == forum.planted["female"] | forum.planted["male"]
    assert all(word in examples[0]["text"] for word, examples in zip(words.word, words.examples, strict=True))
    summaries = results.rows(BIAS_SUMMARIES, comparison="gender").set_index("community")
    assert "bias.min_words" in summaries.reason["tiny"]
    for name in ("biased", LONG_NAME):
        assert "quiet" in KeyedVectors.load(str(Path(studied[0].location, summaries.model[name])))


def test_the_command_shows_one_community_and_compares_two(studied, capsys):
    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["bias", *arguments, "-w", studied[0].location])
        return capsys.readouterr().out

    assert "lovely" in printed("r/Biased")
    assert "bias.min_words" in printed("tiny")
    assert "bias.min_words" in printed("tiny", LONG_NAME)
    assert "Words that differ most" in printed("biased", LONG_NAME)
    gender = json.loads(printed("biased", LONG_NAME, "--json"))["comparisons"]["gender"]
    assert all(row["difference"] == pytest.approx(row["bias_a"] - row["bias_b"]) for row in gender["words"])
    assert gender["words"]


@pytest.mark.parametrize("train_on", ["driver", "executors"])
def test_one_communitys_error_fails_the_stage(studied, forum, monkeypatch, train_on):
    class OnFullDisk(worker.Worker):
        def _save(self, community, model, number):
            if community == LONG_NAME:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(worker, "Worker", OnFullDisk)
    with pytest.raises(SociolectError, match=r"^The disk is full"):
        run(studied[0], forum, train_on=train_on, epochs=2)
    assert stage_states(read_state(studied[0]), "main").set_index("stage").state["bias"] == "failed"


def test_executors_and_other_partitions_give_the_same_tables(studied, forum, spark):
    shutil.rmtree(Path(studied[0].location, "files", "models"))  # or nothing would be due
    spark.conf.set("spark.sql.shuffle.partitions", "7")
    try:
        assert run(studied[0], forum, train_on="executors") == studied[1]
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", "1")
