"""What a table's folder holds."""

import os
from contextlib import suppress

from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.core.table import Table


def has_commits(folder: UPath) -> bool:
    log = folder / "_delta_log"
    if log.protocol not in ("", "file"):
        return any(log.glob("*.json"))
    try:
        with os.scandir(log.path) as entries:  # a glob would list years of commits first
            return any(entry.name.endswith(".json") for entry in entries)
    except (FileNotFoundError, NotADirectoryError):
        return False


def require_no_strangers(folder: UPath, table: Table, *, may_hold_rows: bool) -> None:
    """That the folder of a table with no log holds nothing but, perhaps, what is left of that table."""
    for entry in folder.iterdir() if folder.is_dir() else ():
        is_ours = may_hold_rows and _is_part_of(entry, table)
        if not is_ours and not entry.name.startswith((".", "_delta_log")):
            raise SociolectError(
                f"{folder} is where the table {table.name} belongs, and holds other files. "
                "Move it, or give another --warehouse."
            )


def _is_part_of(entry: UPath, table: Table) -> bool:
    if table.partitioned_by:
        return entry.name.startswith(f"{table.partitioned_by[0]}=")
    from pyarrow.parquet import read_schema

    with suppress(OSError, ValueError), entry.open("rb") as file:
        return set(table.key) <= set(read_schema(file).names) <= set(table.column_names)
    return False
