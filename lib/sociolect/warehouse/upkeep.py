"""Looking after a table's files and log: by delta-rs on this machine, and by Spark elsewhere."""

import re
from collections.abc import Mapping
from pathlib import Path

from sociolect.core.errors import SociolectError
from sociolect.core.table import Table
from sociolect.warehouse.folders import require_no_strangers
from sociolect.warehouse.paths import remove
from sociolect.warehouse.sql import column_definition, property_list
from sociolect.warehouse.store import Warehouse, table_properties

_MANY_FILES = 30


def compact(warehouse: Warehouse, table: Table) -> None:
    """Merge the files of a small table that gains one with every commit, once they slow its readers."""
    if warehouse.writes_without_spark and warehouse.exists(table.name):
        from sociolect.warehouse.local_writes import open_table

        stored = open_table(warehouse.path(table.name))
        if len(stored.file_uris()) > _MANY_FILES:
            stored.optimize.compact()
            stored.vacuum(dry_run=False)


def tidy(warehouse: Warehouse, table: Table) -> None:
    """Remove the files that no version of the last week needs. Spark also merges small ones."""
    if not warehouse.exists(table.name):
        return
    if warehouse.writes_without_spark:
        from sociolect.warehouse.local_writes import open_table

        open_table(warehouse.path(table.name)).vacuum(dry_run=False, full=True)
    else:
        for command in ("OPTIMIZE", "VACUUM"):
            warehouse.spark.sql(f"{command} {warehouse.identifier(table.name)}").collect()


def purge(warehouse: Warehouse, table: Table) -> None:
    """Remove the files of all earlier versions, and with them every deleted row."""
    if not warehouse.writes_without_spark:
        warehouse.spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
        warehouse.spark.sql(f"VACUUM {warehouse.identifier(table.name)} RETAIN 0 HOURS").collect()
        return
    from sociolect.warehouse.local_writes import open_table

    stored = open_table(warehouse.path(table.name))
    stored.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    # Format 1 put comment ids in the log. A commit that names no file is the only entry left.
    stored.alter.set_table_properties(table_properties(table), raise_if_not_exists=False)
    stored.create_checkpoint()
    for entry in sorted(Path(warehouse.path(table.name), "_delta_log").iterdir()):
        if (version := re.match(r"\.?(\d{20})\.", entry.name)) and int(version[1]) < stored.version():
            entry.unlink()


def conform(warehouse: Warehouse, table: Table, more: Mapping[str, str] | None = None) -> None:
    """Give a stored table the columns and properties that are declared now, and `more` properties."""
    properties = {**table_properties(table), **(more or {})}
    if warehouse.writes_without_spark:
        from sociolect.warehouse import local_writes

        return local_writes.conform(warehouse.path(table.name), table, properties)
    name, stored = warehouse.identifier(table.name), warehouse.read(table).columns
    if added := [column_definition(column) for column in table.columns if column.name not in stored]:
        warehouse.spark.sql(f"ALTER TABLE {name} ADD COLUMNS ({', '.join(added)})")
    warehouse.spark.sql(f"ALTER TABLE {name} SET TBLPROPERTIES ({property_list(properties)})")


def drop_files(warehouse: Warehouse, table: Table, paths: list[str]) -> None:
    """Take damaged files out of a table on this machine, and keep its other rows."""
    if not warehouse.writes_without_spark:
        raise SociolectError(f"The table {table.name} has damaged files. Restore it, or delete it.")
    from sociolect.warehouse.local_writes import open_table

    for path in paths:
        Path(path).unlink(missing_ok=True)
    open_table(warehouse.path(table.name)).repair()


def drop(warehouse: Warehouse, table: Table) -> None:
    """Whatever is left of it."""
    if warehouse.schema:
        warehouse.spark.sql(f"DROP TABLE IF EXISTS {warehouse.identifier(table.name)}")
        return
    if not warehouse.exists(table.name):
        require_no_strangers(warehouse.root / table.name, table, may_hold_rows=True)
    remove(warehouse.root / table.name)
