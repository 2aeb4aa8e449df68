"""A warehouse that release 0.2.0 wrote. format1.py tells what it holds."""

import json
import tarfile

import pandas as pd
import pytest
from deltalake import DeltaTable

from running import files_holding, sociolect
from sociolect.study.stages import SOCIAL, all_tables
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse
from study import format1

MONTHS = ("2024-02", "2024-03")
KEPT = {"corpus": "current", "words": "current", "bias": "current"}
CHANGED = dict.fromkeys(
    ("senses", "jargon", "social", "trends"), "stale"
)  # their methods, or that of an input


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIOLECT_KEY", format1.KEY)
    with tarfile.open(format1.ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    format1.write_dumps(tmp_path / "dumps")
    (tmp_path / "study.toml").write_text(format1.SETTINGS)
    return Warehouse(tmp_path / "warehouse")


def states(warehouse):
    stages = pd.DataFrame(sociolect(warehouse, "status", "--json")["stages"])
    return [stages[stages.period == month].set_index("stage").state.to_dict() for month in MONTHS]


def stored(warehouse):
    """Every row of format 1's tables, as delta-rs alone reads it."""
    names = [path.parent.name for path in warehouse.root.glob("*/_delta_log")]
    return {
        name: DeltaTable(warehouse.path(name)).to_pyarrow_dataset().to_table().to_pandas() for name in names
    }


def as_text(rows):
    return sorted(map(str, rows.to_numpy().tolist()))


def test_it_opens_whole_and_reading_changes_nothing(released):
    files = sorted(released.root.rglob("*"))
    assert states(released) == [KEPT | CHANGED] * 2
    assert sociolect(released, "show", "breadclub", "--json")["jargon"]
    tables = {table.name: table for table in all_tables()}
    for name, rows in stored(released).items():
        assert set(rows) <= set(tables[name].column_names)
        assert len(Reader(released).rows(tables[name])) == len(rows), name
    assert sorted(released.root.rglob("*")) == files


def test_it_takes_further_runs_and_forget(spark, released, tmp_path):
    before, config = stored(released), f"--config={tmp_path / 'study.toml'}"
    assert files_holding(released, "zorblax", "Alice_B") == {"comments"}
    author = max(format1.RECORDS, key=lambda record: record["id"])["author"]
    theirs = [record["id"] for record in format1.RECORDS if record["author"] == author]
    assert any(theirs[-1] in log.read_text() for log in released.root.glob("*/_delta_log/*.json"))

    stages = "--only=corpus,words,senses,bias,social"
    sociolect(released, "run", config, "--period=2024-03", stages, "--set=senses.leads=2")
    after = stored(released)
    ran = after["runs"].query(f"sequence > {before['runs'].sequence.max()} and status == 'done'")
    assert sorted(ran.stage) == ["contexts", "erasure", "senses", "social"]
    renewed = dict.fromkeys(("contexts", "senses", "social"), "current")
    assert states(released) == [KEPT | CHANGED, KEPT | CHANGED | renewed]
    assert files_holding(released, "zorblax") == set()
    for name in before.keys() - {"runs", *(table.name for table in SOCIAL.writes)}:
        was, now = before[name], after[name][list(before[name])]
        if "inventory" in was:  # senses by contrast start the next one
            was, now = was[was.get("period", was.study) != "2024-03"], now[now.inventory == 1]
            now = now.astype(was.dtypes)  # the new rows' nulls made floats of whole numbers
        assert as_text(now) == as_text(was), name
    social = [
        runs.query("stage == 'social' and status == 'done'").sort_values("sequence")
        for runs in (before["runs"], ran)
    ]
    was, now = (json.loads(each.counts.iloc[-1]) for each in social)
    assert all(now[name] == was[name] for name in ("common_size", "word_cutoff"))

    sociolect(released, "forget", author)
    assert files_holding(released, *(f"{mark}{id_}" for id_ in theirs for mark in "'\"")) == {
        "forgotten_authors"
    }
    assert files_holding(released, "Alice_B") == set()

    comments = len(stored(released)["comments"])
    assert comments == len(before["comments"]) - len(theirs)
    sociolect(released, "update", tmp_path / "dumps", config, "--only=corpus")
    assert len(stored(released)["comments"]) == comments
    assert [each["corpus"] for each in states(released)] == ["current"] * 2
