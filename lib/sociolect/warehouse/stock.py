"""Taking stock: how many rows each part of a table has, and whether its files are whole."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import unquote

from upath import UPath

from sociolect.core.table import Table
from sociolect.warehouse.reader import DamagedTableError, Reader

Part = tuple[str, ...]  # the values of a table's partition columns

_SPARK_ON_DAMAGE = re.compile(
    "FILE_NOT_EXIST|FileNotFoundException|CANNOT_READ_FILE_FOOTER|not a Parquet file"
    "|DELTA_STATE_RECOVER_ERROR|DELTA_VERSIONS_NOT_CONTIGUOUS|DELTA_TRUNCATED_TRANSACTION_LOG"
)


@dataclass
class Shelf:
    """One table's stock."""

    exists: bool = True
    is_readable: bool = True
    rows: Counter[Part] = field(default_factory=Counter)
    damaged: dict[Part, list[str]] = field(default_factory=dict)  # with the files at fault, where known

    @property
    def is_sound(self) -> bool:
        return self.exists and self.is_readable and not self.damaged


class Stock:
    """On this machine by Delta's log and the files' sizes, without reading rows. Elsewhere Spark counts."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._shelves: dict[str, Shelf] = {}

    def take(self, tables: Iterable[Table]) -> None:
        """Several at once, since each mostly waits."""
        if lacking := [table for table in tables if table.name not in self._shelves]:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(self.of, lacking))

    def of(self, table: Table) -> Shelf:
        if table.name not in self._shelves:
            self._shelves[table.name] = self._count(table)
        return self._shelves[table.name]

    def rows(self, table: Table, scope: Mapping[str, str]) -> int | None:
        """Those of one partition, or None if the table is gone or that part is damaged."""
        shelf, part = self.of(table), tuple(scope.values())
        return shelf.rows[part] if shelf.exists and shelf.is_readable and part not in shelf.damaged else None

    def forget(self, tables: Iterable[Table]) -> None:
        """After they have been written."""
        for table in tables:
            self._shelves.pop(table.name, None)

    def _count(self, table: Table) -> Shelf:
        warehouse = self.reader.warehouse
        if not warehouse.exists(table.name):
            return Shelf(exists=False)
        try:
            return self._by_log(table) if warehouse.reads_without_spark else self._by_spark(table)
        except DamagedTableError:
            return Shelf(is_readable=False)

    def _by_log(self, table: Table) -> Shelf:
        import pyarrow as pa

        shelf, folder = Shelf(), self.reader.warehouse.path(table.name)
        files = pa.table(self.reader.open(table.name).get_add_actions(flatten=True)).to_pydict()
        if not files.get("path"):
            return shelf
        values = [files[f"partition.{name}"] for name in table.partitioned_by]
        facts = (files[name] for name in ("path", "size_bytes", "modification_time", "num_records"))
        for name, size, milliseconds, rows, *part in zip(*facts, *values, strict=True):
            path = os.path.join(folder, unquote(name))
            if _is_whole(path, size, milliseconds / 1000):
                shelf.rows[tuple(part)] += _rows_in(path) if rows is None else rows
            else:
                shelf.damaged.setdefault(tuple(part), []).append(path)
        return shelf

    def _by_spark(self, table: Table) -> Shelf:
        """One query, unless it meets damage: then one for each partition, to find where."""
        warehouse, names = self.reader.warehouse, table.partitioned_by

        def count(**scope: str) -> Counter[Part] | None:
            try:
                counted = warehouse.read(table, **scope).groupBy(*names).count().collect()
            except Exception as error:
                if _SPARK_ON_DAMAGE.search(str(error)):
                    return None
                raise
            return Counter({tuple(part): rows for *part, rows in counted})

        if (rows := count()) is not None:
            return Shelf(rows=rows)
        try:
            paths = warehouse.read(table).inputFiles()
        except Exception as error:
            if _SPARK_ON_DAMAGE.search(str(error)):
                return Shelf(is_readable=False)
            raise
        shelf = Shelf()
        for part in {tuple(re.findall(f"/{name}=([^/]+)", path)[-1] for name in names) for path in paths}:
            if (rows := count(**dict(zip(names, part, strict=True)))) is None:
                shelf.damaged[part] = []
            shelf.rows.update(rows)
        return shelf


def folder_bytes(folder: UPath) -> int:
    """Of the files in a folder that may not be there."""
    if folder.protocol not in ("", "file"):
        return folder.fs.du(folder.path) if folder.exists() else 0
    try:
        with os.scandir(folder.path) as entries:  # five times as quick, over years of models
            return sum(entry.stat().st_size for entry in entries if entry.is_file())
    except FileNotFoundError:
        return 0


def _is_whole(path: str, size: int, committed_at: float) -> bool:
    """A file that was copied or written since its commit must also still end as Parquet does."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return False
    if found.st_size != size:
        return False
    if found.st_mtime <= committed_at + 0.01:
        return True
    with open(path, "rb") as file:
        opening = file.read(4)
        file.seek(-4, os.SEEK_END)
        return opening == file.read() == b"PAR1"


def _rows_in(path: str) -> int:
    from pyarrow.parquet import read_metadata

    return read_metadata(path).num_rows
