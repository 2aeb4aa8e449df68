"""Real files that are deleted or damaged."""

import shutil
from pathlib import Path

import pytest

from dumps import comment, write
from report import made_up
from sociolect.core.errors import SociolectError
from sociolect.core.progress import Progress
from sociolect.read.report import write_report
from sociolect.read.results import Results
from sociolect.read.status import sources, unfinished_work
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.jargon.tables import JARGON
from sociolect.study import runner
from sociolect.study.ingesting import ingest
from sociolect.study.opening import read_state, writing
from sociolect.study.repair import mend_results
from sociolect.study.settings import Settings
from sociolect.study.stages import STAGES, all_tables
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.stock import Stock
from sociolect.warehouse.store import Warehouse


def first(folder, pattern="*=*/**/*.parquet"):
    return min(Path(folder).glob(pattern))


HARMS = {
    "deleted": shutil.rmtree,
    "without its log": lambda folder: shutil.rmtree(folder / "_delta_log"),
    "with a broken log": lambda folder: first(folder, "_delta_log/*.json").write_text("{"),
    "without a file": lambda folder: first(folder).unlink(),
    "with a file cut off": lambda folder: first(folder).write_bytes(first(folder).read_bytes()[:-9]),
    "with a file zeroed": lambda folder: first(folder).write_bytes(bytes(first(folder).stat().st_size)),
    "emptied": lambda folder: Warehouse(folder.parent).write_rows(JARGON, [], replacing={"study": "main"}),
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return made_up.make(tmp_path_factory.mktemp("whole"), ran=["corpus", "words", "jargon"]).reader.warehouse


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_table_shows_and_can_be_written_again(whole, tmp_path, harm):
    warehouse = Warehouse(shutil.copytree(whole.location, tmp_path / "warehouse"))
    HARMS[harm](tmp_path / "warehouse" / "jargon")
    results = Results.open(warehouse)
    assert [results.states()[name] for name in ("corpus", "words", "jargon")] == [
        "current",
        "current",
        "damaged",
    ]
    assert "Damaged: jargon." in (write_report(results) / "index.html").read_text()

    with writing(warehouse, Progress()) as planner:
        mend_results(planner, STAGES, Progress())
    warehouse.write_rows(JARGON, Reader(whole).rows(JARGON), replacing={"study": "main", "period": "all"})
    assert Results.open(warehouse).states()["jargon"] == "current"


def test_spark_finds_the_same_damage_in_a_warehouse_that_only_it_reads(spark, whole, tmp_path):
    shutil.copytree(whole.location, tmp_path / "warehouse")
    HARMS["without a file"](tmp_path / "warehouse" / "jargon")
    stock = Stock(Reader(Warehouse(f"file://{tmp_path}/warehouse")))
    assert [stock.rows(table, {"study": "main", "period": "all"}) for table in (COMMUNITIES, JARGON)] == [
        4,
        None,
    ]


@pytest.mark.parametrize("harm", ["deleted", "with a file cut off"])
def test_lost_comments_stop_a_run_and_are_ingested_again(warehouse, tmp_path, harm):
    dump = write(tmp_path / "dump.json", [comment(1), comment(2)])
    ingest(warehouse, [dump], Settings())
    HARMS[harm](Path(warehouse.path("comments")))
    assert "Comments of 2019-05 are missing or damaged" in unfinished_work(read_state(warehouse))[0]
    with pytest.raises(SociolectError, match="ingest the sources again"):
        runner.run(warehouse, Settings())

    ingest(warehouse, [dump], Settings())
    planner = read_state(warehouse)
    assert sorted(Reader(warehouse).rows(COMMENTS).id) == ["c1", "c2"]
    assert (unfinished_work(planner), sources(planner)["comments"], sources(planner)["failed"]) == ([], 2, [])


@pytest.mark.parametrize("name", ["runs", "jargon", "changed_months"])
def test_a_users_folder_with_a_tables_name_is_left_alone(tmp_path, name):
    (own := tmp_path / name / "notes.txt").parent.mkdir()
    own.write_text("mine")
    with (
        pytest.raises(SociolectError, match="holds other files"),
        writing(Warehouse(tmp_path), Progress()) as planner,
    ):
        mend_results(planner, STAGES, Progress())
    with pytest.raises(SociolectError, match="holds other files"):
        Warehouse(tmp_path).create(next(table for table in all_tables() if table.name == name))
    assert own.read_text() == "mine"


def test_a_damaged_run_record_is_started_afresh(whole, tmp_path):
    warehouse = Warehouse(shutil.copytree(whole.location, tmp_path / "warehouse"))
    first(warehouse.path("runs"), "*.parquet").unlink()
    with pytest.raises(SociolectError, match="The table runs is damaged"):
        read_state(warehouse)
    with writing(warehouse, Progress()) as planner:
        assert planner.runs == {}
