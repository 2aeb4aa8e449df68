"""Small commits to Delta tables on this machine, by delta-rs: far quicker than Spark's, and with no JVM."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from deltalake import DeltaTable, Schema, write_deltalake

from sociolect.core.table import Table

# delta-rs otherwise commits by hard links, which external drives lack. The warehouse's lock makes it safe.
_STORAGE = {"allow_unsafe_rename": "true"}


def open_table(folder: str) -> DeltaTable:
    return DeltaTable(folder, storage_options=_STORAGE)


def arrow_schema(table: Table) -> pa.Schema:
    return pa.schema(
        pa.field(column.name, _arrow_type(column.sql_type), metadata={"comment": column.comment})
        for column in table.columns
    )


def create(folder: str, table: Table, properties: Mapping[str, str]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    DeltaTable.create(
        folder,
        arrow_schema(table),
        partition_by=list(table.partitioned_by) or None,
        description=table.comment,
        configuration=dict(properties),
        storage_options=_STORAGE,
        raise_if_key_not_exists=False,
    )


def write(folder: str, table: Table, rows: pd.DataFrame, replacing: str) -> None:
    """Append, or swap for the rows that meet the condition `replacing`. Absent columns and NaN are null."""
    schema = arrow_schema(table)
    columns = [
        pa.array(rows[field.name], field.type, from_pandas=True)
        if field.name in rows and len(rows)
        else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    typed = pa.table(columns, schema.names)  # without the comments, which an older table words otherwise
    if replacing:
        write_deltalake(open_table(folder), typed, mode="overwrite", predicate=replacing)
    else:
        write_deltalake(open_table(folder), typed, mode="append")


def conform(folder: str, table: Table, properties: Mapping[str, str]) -> None:
    stored = open_table(folder)
    names = {field.name for field in stored.schema().fields}
    if added := [field for field in Schema.from_arrow(arrow_schema(table)).fields if field.name not in names]:
        stored.alter.add_columns(added)
    stored.alter.set_table_properties(dict(properties), raise_if_not_exists=False)


def _arrow_type(sql_type: str) -> pa.DataType:
    if sql_type.startswith("array<"):
        return pa.list_(_arrow_type(sql_type[6:-1]))
    if sql_type.startswith("struct<"):
        fields = (field.split(":") for field in sql_type[7:-1].split(","))
        return pa.struct((name, _arrow_type(inner)) for name, inner in fields)
    others = {
        "int": pa.int32(),
        "bigint": pa.int64(),
        "boolean": pa.bool_(),
        "timestamp": pa.timestamp("us", "UTC"),
    }
    return others.get(sql_type) or pa.type_for_alias(sql_type)
