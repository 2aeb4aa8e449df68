"""The reader of local tables, on tables that delta-rs writes."""

import shutil
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from sociolect.core.errors import SociolectError
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse

NOON = datetime(2024, 1, 1, 12, tzinfo=UTC)


def write(folder, study, ids, **options):
    rows = pa.Table.from_pylist([{"study": study, "id": id_, "created_at": NOON} for id_ in ids])
    write_deltalake(folder / "sample", rows, partition_by="study", mode="append", **options)
    return Reader(Warehouse(folder))


@pytest.mark.parametrize("name", ["a[1]", "it's 100% *", "study=other/id=5"])
def test_a_folders_name_does_not_change_what_is_read(tmp_path, name):
    write(tmp_path / "a1", "2024", ["a neighbour's"])
    write(tmp_path / "plain", "null", ["c"])
    write(tmp_path / "plain", "2024", ["a", "b"])
    reader = Reader(Warehouse(shutil.copytree(tmp_path / "plain", tmp_path / name)))
    rows = reader.rows(SAMPLE, ["study", "id", "created_at"], study="2024", id=["a", "c"])
    assert rows.to_dict("records") == [{"study": "2024", "id": "a", "created_at": NOON}]
    counts = reader.sql("SELECT study, count(*) FROM sample GROUP BY 1 ORDER BY 1", [SAMPLE])
    assert counts.to_numpy().tolist() == [["2024", 2], ["null", 1]]


def test_files_of_earlier_versions_are_not_read(tmp_path):
    reader = write(tmp_path, "main", ["a", "b"])
    DeltaTable(tmp_path / "sample").delete("id = 'a'")
    assert list(reader.rows(SAMPLE, ["id"]).id) == ["b"]
    DeltaTable(tmp_path / "sample").delete()
    assert reader.rows(SAMPLE, ["id"]).empty


def test_a_table_whose_files_may_hold_deleted_rows_is_refused(tmp_path):
    reader = write(tmp_path, "main", ["a"], configuration={"delta.enableDeletionVectors": "true"})
    with pytest.raises(SociolectError, match="deletion vectors"):
        reader.rows(SAMPLE, ["id"])
