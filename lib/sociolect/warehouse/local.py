"""Delta tables on this machine, without a JVM: delta-rs lists their files, and DuckDB reads them."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable

from sociolect.core.errors import SociolectError

# DuckDB's own reading of partitions would take the value of a like-named folder above the warehouse.
_PARTITION = r"url_decode(regexp_extract(filename, '.*[/\\]{}=([^/\\]*)', 1))"


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    connection.execute("CREATE MACRO try_element_at(items, place) AS items[place]")  # as Spark has it
    return connection


def add_view(
    connection: duckdb.DuckDBPyConnection, folder: Path, table: DeltaTable, wanted: Mapping[str, list]
) -> None:
    """The table under its folder's name, without the partitions whose values are not `wanted`.

    DuckDB scans Parquet several times faster than an Arrow dataset.
    """
    fields, partitions = table.schema().fields, table.metadata().partition_columns
    files = pa.table(table.get_add_actions(flatten=True))
    for name in set(partitions).intersection(wanted) if len(files) else ():
        files = files.filter(
            pc.is_in(files[f"partition.{name}"], pa.array(map(str, wanted[name]), pa.string()))
        )
    paths = sorted(map(unquote, files["path"].to_pylist()))
    if not _is_plain(table, paths):
        raise SociolectError(
            f"Only Spark can read {folder}: it has deletion vectors, column mapping or random file prefixes."
        )
    types = ", ".join(f'NULL::{_sql_type(field.type)} AS "{field.name}"' for field in fields)
    query = f"SELECT {types} WHERE false"
    if paths:
        listed = ", ".join(_literal(glob.escape(str(folder / path))) for path in paths)
        # By name, since files from before a column was added lack it.
        stored = f"read_parquet([{listed}], hive_partitioning = false, filename = true, union_by_name = true)"
        values = (
            f'{_PARTITION.format(f.name)} AS "{f.name}"' if f.name in partitions else f'"{f.name}"'
            for f in fields
        )
        query = f"SELECT {', '.join(values)} FROM ({query} UNION ALL BY NAME FROM {stored})"
    connection.execute(f"CREATE TEMP VIEW {folder.name} AS {query}")


def _is_plain(table: DeltaTable, paths: list[str]) -> bool:
    """Whether its files and their folders tell all. They do, unless a user has changed its properties."""
    metadata = table.metadata()
    return (
        "deletionVectors" not in (table.protocol().reader_features or [])
        and metadata.configuration.get("delta.columnMapping.mode", "none") == "none"
        and all(f"{name}=" in path for name in metadata.partition_columns for path in paths)
    )


def _sql_type(delta_type: Any) -> str:
    if delta_type.type == "array":
        return f"{_sql_type(delta_type.element_type)}[]"
    if delta_type.type == "struct":
        fields = ", ".join(f'"{field.name}" {_sql_type(field.type)}' for field in delta_type.fields)
        return f"STRUCT({fields})"
    return "timestamptz" if delta_type.type == "timestamp" else delta_type.type


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
