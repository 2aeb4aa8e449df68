"""Telling a full disk or an unwritable folder from other failures, whichever library met it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

# The JVM, delta-rs, DuckDB, Arrow and Spark's workers hand on the system's words, and not its code.
_FULL = re.compile(r"No space left on device|Dis[kc] quota exceeded|No usable temporary directory")
_REFUSED = re.compile(r"Read-only file system|Permission denied")
_NOT_MADE = re.compile(r"Mkdirs failed to create|Failed to create (?:local dir|a temp directory)")  # by Java
_PATH = re.compile(r"""(['"])(/.+?)\1|(?:file:/*(?=/)|\s)(/[^\s'"]*[^\s'".,:;)])""")


def disk_trouble(error: BaseException, setting: str | None = None) -> str | None:
    """One line on what to change, if a disk is to blame. `setting` names what would move the folder."""
    for cause in _causes(error):
        is_missing = isinstance(cause, FileNotFoundError | NotADirectoryError)
        if is_missing and (path := _path_in(str(cause))) and _is_of_home(path) and not _home().is_dir():
            return f"There is no home folder {_home()}. Set HOME to a folder that you can write to."
        if trouble := trouble_in(str(cause), setting):
            return trouble
    return None


def trouble_in(text: str, setting: str | None = None) -> str | None:
    """The same from an error's text, or from a log."""
    lines = text.splitlines()
    for line in filter(_FULL.search, lines):
        where = f" at {path}" if (path := _path_in(line)) else ""
        moved = setting or "the warehouse (--warehouse) or the temporary files (TMPDIR)"
        return f"The disk is full{where}. Free some space, or move {moved} to a larger disk."
    for line in lines:
        refused = _REFUSED.search(line)
        if (refused or _NOT_MADE.search(line)) and (path := _path_in(line)):
            why = refused[0].lower() if refused else "its disk is full or read-only"
            setting = setting or ("HOME" if _is_of_home(path) else None)
            other = f"set {setting} to a folder that you can write to" if setting else "use another folder"
            return f"Cannot use {path}: {why}. Put that right, or {other}."
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _path_in(line: str) -> str | None:
    found = _PATH.search(line)
    return (found[2] or found[3]) if found else None


def _is_of_home(path: str) -> bool:
    """The home folder, one above it, or where programs keep their files in it."""
    inside = os.path.relpath(path, _home())
    return _home().is_relative_to(path) or bool(re.match(r"\.\w|Library", inside))


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # Path.home raises for a user without one
