"""The whole pipeline, run once on the synthetic corpus, through the command line."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

import reference
from dumps import write
from running import assert_same_tables, sociolect, tables_of
from sociolect.demo import KEY, SETTINGS, corpus
from sociolect.demo.run import corpus_path
from sociolect.read.results import Results
from sociolect.stages.bias.tables import BIAS_WORDS
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.ingest.pseudonyms import load_pseudonyms
from sociolect.stages.ingest.tables import COMMENTS, INGESTED_FILES
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses.tables import OWN_SENSES
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.study import stages
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.store import FORMAT_PROPERTY, Warehouse

STAGES = [stage.name for stage in stages.STAGES if not stage.reads_earlier_months]
TABLES = [table for table in stages.all_tables() if table.name not in ("trends", "manifests")]


@pytest.fixture(scope="module")
def results(demo):
    return Results.open(demo)


def test_the_planted_words_come_out_on_top(results):
    for community, planted in corpus.PLANTED_WORDS.items():
        by_npmi = results.rows(WORD_SCORES, community=community).nlargest(5, "npmi")
        assert set(planted) <= set(by_npmi.word)
        assert set(planted) <= set(results.rows(JARGON, community=community).nsmallest(5, "rank").term)


def test_the_planted_sense_comes_out_on_top(results):
    (top,) = results.rows(OWN_SENSES, significant=True).itertuples()
    assert (top.community, top.word, top.rank) == (*corpus.PLANTED_SENSE, 1)
    assert top.share > 0.9
    assert top.share_elsewhere < 0.1


def test_the_planted_bias_comes_out_on_top_and_nowhere_else(results):
    words = results.rows(BIAS_WORDS)
    significant = words[words.significant.eq(True)]
    assert set(significant.community) == {corpus.BIASED_COMMUNITY}
    for side, planted in corpus.PLANTED_BIAS.items():
        assert set(significant.word[significant.side == side]) == set(planted)
        listed = words[(words.community == corpus.BIASED_COMMUNITY) & (words.side == side)]
        assert set(listed.nsmallest(len(planted), "rank").word) == set(planted)


def test_counts_and_scores_equal_plain_python(results):
    users, occurrences = reference.word_counts(results.rows(SAMPLE).itertuples())
    counts = results.rows(WORD_COUNTS).set_index(["community", "word"])
    assert (counts.users.to_dict(), counts.occurrences.to_dict()) == (users, occurrences)
    expected = pd.DataFrame(reference.word_scores(users)).T.sort_index()
    scores = results.rows(WORD_SCORES).set_index(["community", "word"]).sort_index()
    pd.testing.assert_frame_equal(scores[expected.columns], expected, rtol=0, atol=1e-9, check_names=False)


def test_every_table_is_plain_commented_delta_with_a_unique_key(demo):
    for table in TABLES:
        delta = DeltaTable(demo.path(table.name))
        assert delta.protocol().min_reader_version == 1
        assert delta.metadata().description == table.comment
        assert delta.metadata().configuration[FORMAT_PROPERTY] == "2"
        assert [field.metadata["comment"] for field in delta.schema().fields] == [
            c.comment for c in table.columns
        ]
        assert not delta.to_pyarrow_dataset().to_table().to_pandas().duplicated(list(table.key)).any(), (
            table.name
        )


def test_an_unchanged_rerun_writes_nothing_and_prints_the_findings(demo):
    before = DeltaTable(demo.path(RUNS.name)).version()
    printed = sociolect(demo, "demo")
    assert DeltaTable(demo.path(RUNS.name)).version() == before
    assert all(word in printed for word in ("synthetic", "crumbfall", "python", "bossy"))


def test_plan_lists_what_a_changed_setting_reaches(demo):
    def due(*overrides):
        planned = sociolect(demo, "plan", "--config", SETTINGS, *overrides, "--json")
        return [stage["stage"] for stage in planned if stage["seconds"]]

    assert due() == []
    assert due("--set", "senses.examples=41") == ["senses", "jargon", "social"]
    assert due("--set", "seed=1") == STAGES


def test_show_status_and_sql(demo, capsys):
    assert sociolect(demo, "show", "r/ScalyKeepers", "--json")["senses"][0]["word"] == "python"
    assert "female, significant:" in sociolect(demo, "show", "officechat")
    assert "crumbfall" in sociolect(demo, "show", "breadclub", "--against", "officechat")
    assert "scalykeepers" in sociolect(demo, "word", "Python")
    uses = sociolect(demo, "word", "rat", "--community", "ScalyKeepers", "--lines", 5, "--json")[
        "concordance"
    ]
    texts = Results.open(demo).rows(SAMPLE).set_index("id").text
    assert [(use["community"], use["word"]) for use in uses] == [("scalykeepers", "rat")] * 5
    assert all(re.search(r"\brat\b", texts[use["id"]]) for use in uses)  # not "rather"
    assert all(f"{use['left']} rat" in " ".join(texts[use["id"]].split()) for use in uses)
    assert [stage["state"] for stage in sociolect(demo, "status", "--json")["stages"]] == ["current"] * len(
        STAGES
    )
    assert "6,000 comments" in sociolect(demo, "status")
    assert sociolect(demo, "sql", "SELECT count(*) AS n FROM comments", "--json") == [{"n": 6000}]
    assert "[red]x\ufffd[2J" in sociolect(demo, "sql", "SELECT '[red]x\x1b[2J' AS text")

    sociolect(demo, "show", "bredclub", code=1)
    sociolect(demo, "sql", "SELECT nothing FROM comments", code=1)
    sociolect(demo, "word", "pyhton", code=1)
    sociolect(demo, "sql", "SELECT * FROM jargons", code=1)
    errors = capsys.readouterr().err
    assert "Did you mean python" in errors
    assert "Did you mean jargon?" in errors
    assert "Did you mean breadclub?" in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("only", [["corpus"], pytest.param(STAGES, marks=pytest.mark.long)])
def test_spark_submit_with_seven_partitions_and_shuffled_files_gives_the_same_tables(demo, tmp_path, only):
    records = list(map(json.loads, gzip.decompress(corpus_path(demo).read_bytes()).splitlines()))
    random.Random(0).shuffle(records)
    inputs = [write(tmp_path / f"part{n}.json", records[n::3]) for n in range(3)]
    other = Warehouse(tmp_path / "warehouse")
    conf = ["sql.shuffle.partitions=7", "sql.adaptive.enabled=false", "databricks.delta.snapshotPartitions=1"]
    programs = Path(sys.executable).parent
    submitted = subprocess.run(
        [
            *(programs / "spark-submit", "--master", "local[2]"),
            *(option for setting in conf for option in ("--conf", f"spark.{setting}")),
            Path(__file__).parents[1] / "jobs" / "run.py",
            *(*inputs, "--warehouse", other.location, "--config", SETTINGS, "--only", ",".join(only)),
        ],
        env=os.environ | {"SOCIOLECT_KEY": KEY, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert submitted.returncode == 0, submitted.stderr[-3000:] + submitted.stdout[-3000:]

    assert_same_tables(demo, other, set(tables_of(only)) - {INGESTED_FILES})


def test_forget_leaves_no_trace_and_holds(spark, demo, results, tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIOLECT_KEY", KEY)
    warehouse = Warehouse(shutil.copytree(demo.location, tmp_path / "warehouse"))
    source = shutil.move(corpus_path(warehouse), tmp_path)
    records = {r["id"]: r for r in map(json.loads, gzip.decompress(Path(source).read_bytes()).splitlines())}
    quoted = [
        results.rows(JARGON).example_id.dropna().iloc[0],
        results.rows(BIAS_WORDS).examples.explode().dropna().iloc[0]["id"],
    ]
    names = sorted({records[id_]["author"] for id_ in quoted})
    theirs = {id_ for id_, record in records.items() if record["author"] in names}
    traces = [*theirs, *map(load_pseudonyms(Reader(warehouse), None).of, names)]

    def tables_with_traces():
        """By the files themselves, those of old versions and Delta's log included."""
        folder = Path(warehouse.location)
        texts = {path: str(pq.ParquetFile(path).read().to_pydict()) for path in folder.rglob("*.parquet")}
        return {
            path.relative_to(folder).parts[0]
            for path, text in texts.items()
            if "_delta_log" not in path.parts and any(f"'{trace}'" in text for trace in traces)
        }

    assert tables_with_traces() >= {"comments", "author_activity", "sample", "jargon", "bias_words"}
    assert list(warehouse.files.glob("models/demo/all/*"))
    sociolect(warehouse, "forget", *(f"u/{name.upper()}" for name in names))
    assert tables_with_traces() == {"forgotten_authors"}
    logs = "".join(path.read_text() for path in Path(warehouse.location).rglob("_delta_log/*.json"))
    assert not any(word in logs for word in (*names, *traces[len(theirs) :], "python", "crumbfall"))
    assert not list(warehouse.files.glob("models/demo/all/*"))
    assert {stage["state"] for stage in sociolect(warehouse, "status", "--json")["stages"]} == {"stale"}

    anonymous = write(tmp_path / "anonymous.json", [records[quoted[0]] | {"author": None}])
    sociolect(warehouse, "ingest", source, anonymous)
    assert set(Reader(warehouse).rows(COMMENTS).id) == records.keys() - theirs
