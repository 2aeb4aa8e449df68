"""Adding Parquet files that tasks wrote to a table of months."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from sociolect.core.table import Table
from sociolect.warehouse.store import Warehouse


class StagedFile(msgspec.Struct, frozen=True):
    """It has all of a table's columns."""

    path: str
    rows: int
    month: str | None  # None if it holds several
    first_community: str
    last_community: str

    @property
    def name(self) -> str:
        return Path(self.path).name


def adopt(warehouse: Warehouse, table: Table, files: Sequence[StagedFile]) -> None:
    """Move files of one month each into a table that delta-rs may write, in one commit, without reading them.

    After a kill in between they lie there unlisted, until a vacuum.
    """
    from deltalake.transaction import AddAction

    from sociolect.warehouse.local_writes import open_table

    folder, actions = warehouse.path(table.name), []
    for file in files:
        name = f"month={file.month}/{file.name}"
        Path(folder, name).parent.mkdir(exist_ok=True)
        stat = Path(shutil.move(file.path, Path(folder, name))).stat()
        statistics = {
            "numRecords": file.rows,
            "minValues": {"community": file.first_community},
            "maxValues": {"community": file.last_community},
            "nullCount": {"community": 0},
        }
        written_at = stat.st_mtime_ns // 1_000_000
        actions.append(
            AddAction(name, stat.st_size, {"month": file.month}, written_at, True, json.dumps(statistics))
        )
    stored = open_table(folder)
    stored.create_write_transaction([*actions], "append", stored.schema(), list(table.partitioned_by))
