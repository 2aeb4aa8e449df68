"""The stage on Spark: one run on the driver, and one on executors."""

import json
from pathlib import Path

import pytest
from gensim.models import KeyedVectors

from dumps import comment, write
from sociolect.cli.main import main
from sociolect.read.results import Results
from sociolect.stages.bias.tables import BIAS_SUMMARIES, BIAS_WORDS, TABLES
from sociolect.study import ingesting, runner
from sociolect.study.settings import Settings
from sociolect.warehouse.store import Warehouse


def run(warehouse, forum, **changed):
    corpus = {"min_comments": 5, "min_english": 0, "drop_boilerplate": False}
    runner.run(warehouse, Settings(corpus=corpus, bias=forum.settings | changed), only=["corpus", "bias"])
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
        "fair": forum.comments(80, seed=1, plant=0),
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
    assert "lovely" in KeyedVectors.load(str(Path(studied[0].location, summaries.model["biased"])))


def test_the_command_shows_one_community_and_compares_two(studied, capsys):
    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["bias", *arguments, "-w", studied[0].location])
        return capsys.readouterr().out

    assert "lovely" in printed("r/Biased")
    assert "bias.min_words" in printed("tiny")
    assert "bias.min_words" in printed("tiny", "fair")
    assert "Words that differ most" in printed("biased", "fair")
    gender = json.loads(printed("biased", "fair", "--json"))["comparisons"]["gender"]
    assert all(row["difference"] == pytest.approx(row["bias_a"] - row["bias_b"]) for row in gender["words"])
    assert gender["words"]


def test_executors_and_other_partitions_give_the_same_tables(studied, forum, spark):
    spark.conf.set("spark.sql.shuffle.partitions", "7")
    try:
        assert run(studied[0], forum, train_on="executors") == studied[1]
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", "1")
