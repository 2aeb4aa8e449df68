"""Adding Parquet files that tasks wrote to a table of months, and changing some months of one."""

import json
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sociolect.core.table import Table
from sociolect.warehouse.store import Warehouse, literal

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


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


def upsert_within(warehouse: Warehouse, table: Table, rows: "DataFrame", months: Collection[str]) -> None:
    """`Warehouse.upsert` for rows whose keys can only be stored in these months. No other is opened."""
    view = f"changes_to_{table.name}"
    rows.select(table.column_names).createOrReplaceTempView(view)
    conditions = [f"stored.month IN ({', '.join(map(literal, sorted(months)))})"]
    conditions += [f"stored.{name} = given.{name}" for name in table.key]
    warehouse.spark.sql(
        f"MERGE INTO {warehouse.identifier(table.name)} stored USING {view} given "
        f"ON {' AND '.join(conditions)} WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    ).collect()
