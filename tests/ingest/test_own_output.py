"""No warehouse or report is ever an input."""

import pandas as pd
import pytest
from deltalake import DeltaTable, write_deltalake

from dumps import comment
from sociolect.stages.ingest.own_output import OwnOutput
from sociolect.stages.ingest.sources import find_sources
from sociolect.warehouse.store import FORMAT_PROPERTY, REPORT_MARK, Warehouse

THEIRS = ["delta", "dumps/RC_2019-05.zst", "files/reports/comments.csv", "other/dumps.json"]


@pytest.fixture
def find(tmp_path):
    """Beside the users' files: the warehouse in use, another, a table's copy and a published report."""
    rows = pd.DataFrame([comment()])
    write_deltalake(tmp_path / "delta", rows)
    for name in ("other/comments", "other/sample", "backup"):
        write_deltalake(tmp_path / name, rows)
        first = tmp_path / name / "_delta_log" / f"{0:020}.json"
        stamped = f'"configuration":{{"{FORMAT_PROPERTY}":"1"}}'
        first.write_text(first.read_text().replace('"configuration":{}', stamped))
    DeltaTable(tmp_path / "backup").create_checkpoint()
    first.unlink()
    ours = ["other/files/scratch/a.parquet", "other/files/b.json", f"site/{REPORT_MARK}", "site/c.json"]
    for name in (*THEIRS[1:], *ours, "warehouse/comments/d.parquet", "warehouse/files/scratch/e.parquet"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def find(given):
        own = OwnOutput(Warehouse(tmp_path / "warehouse"), ["comments"])
        sources, errors = find_sources([f"{tmp_path}/{given}"], own)
        return [source.path.removeprefix(f"{tmp_path}/") for source in sources], errors

    return find


@pytest.mark.parametrize("given", [".", "*"])
def test_a_folder_or_glob_passes_over_them(find, given):
    assert find(given) == (THEIRS, [])


@pytest.mark.parametrize(
    "given",
    ["other/comments", "backup", "other/*/*.parquet", "other/files", "other/files/scratch/a.parquet", "site"],
)
def test_naming_one_is_an_error(find, given):
    sources, (error,) = find(given)
    assert not sources
    assert "never an input" in error


def test_a_users_own_file_under_files_can_be_named(find):
    assert find("other/files/b.json") == (["other/files/b.json"], [])
