"""Telling what sociolect wrote from what it may read.

A stored comment that was read again would get a second id and pseudonym, which `forget` could not find.
"""

import pyarrow.parquet as pq
from upath import UPath

from sociolect.warehouse.store import FORMAT_PROPERTY, REPORT_MARK, Warehouse

# Whatever has these was made from the comments table, wherever it lies now.
STORED_COLUMNS = {"author_id", "body_state", "digest"}
_MADE_BY_RUNS = ("models", "reports", "scratch")


class OwnOutput:
    def __init__(self, warehouse: Warehouse, table_names: list[str]) -> None:
        """The warehouse being written counts even where its tables are damaged, or in a catalog."""
        self._known = {
            str(path): True for path in (warehouse.files, *(warehouse.root / n for n in table_names))
        }

    def is_folder(self, folder: UPath) -> bool:
        """Whether it is a table, a report, or the `files` of any warehouse."""
        if str(folder) not in self._known:
            self._known[str(folder)] = (
                (folder / REPORT_MARK).exists()
                or _is_table(folder)
                or (folder.name == "files" and _is_table(folder.parent / "comments"))
            )
        return self._known[str(folder)]

    def holds(self, path: UPath, *, is_named: bool) -> bool:
        """What a user has put under `files`, and names outright, is theirs to read."""
        inner = path
        for folder in (path, *path.parents):
            is_users = is_named and folder.name == "files" and inner.name not in ("files", *_MADE_BY_RUNS)
            try:
                if not is_users and self.is_folder(folder):
                    return True
            except PermissionError:  # a bucket may be open below a prefix only
                return False
            inner = folder
        return False


def _is_table(folder: UPath) -> bool:
    """The properties stand in the first commit, or in a checkpoint once that has expired."""
    log = folder / "_delta_log"
    if not log.is_dir():
        return False
    if (first := log / f"{0:020}.json").exists():
        return FORMAT_PROPERTY.encode() in first.read_bytes()
    for checkpoint in log.glob("*.checkpoint*.parquet"):
        with checkpoint.open("rb") as file:
            metadata = pq.read_table(file, columns=["metaData"])["metaData"].drop_null().to_pylist()
        if any(FORMAT_PROPERTY in dict(entry["configuration"]) for entry in metadata):
            return True
    return False
