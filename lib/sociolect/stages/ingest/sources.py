"""From what the user typed (files, folders, globs, URLs, DataFrames) to a list of sources."""

import glob
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote
from uuid import uuid4

from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.own_output import STORED_COLUMNS, OwnOutput
from sociolect.stages.ingest.settings import METHOD_VERSION, IngestSettings
from sociolect.warehouse.paths import locate

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_ENDINGS = "zst|bz2|xz|gz|json|jsonl|ndjson|csv|tsv|parquet|zip|tar|tgz|7z|xlsx"
_DATA_FILE = re.compile(rf"(?i)(\.({_ENDINGS})|^R[CS]_[\d-]+|^(Comments|Posts)\.xml)$")
_HIDDEN = (".", "_", "~$")  # the last starts the lock file of an open workbook
_PARTITION_FOLDERS = re.compile(r"((?:/[^/=]+=[^/]*)+)/[^/]+$")
_OWN_OUTPUT = "it is part of a warehouse or a report, which is never an input. Give the original dumps."


@dataclass(frozen=True)
class Source:
    path: str
    size: int
    version: str  # changes when the content does
    rows: "Callable[[SparkSession], DataFrame] | None" = None  # for a source that Spark reads itself

    @property
    def name(self) -> str:
        """With its folder, since many an export is called comments.csv."""
        return "/".join(self.path.split("/")[-2:])

    def signature(self, settings: IngestSettings) -> str:
        """Unchanged as long as reading the source again would give the same rows."""
        text = json.dumps([METHOD_VERSION, self.path, self.version, settings.model_dump(mode="json")])
        return hashlib.sha256(text.encode()).hexdigest()[:20]


def find_sources(inputs: "Iterable[str | DataFrame]", own: OwnOutput) -> tuple[list[Source], list[str]]:
    """The sources in order of path, and an error for each input that has none."""
    found: dict[str, Source] = {}
    errors = []
    for number, given in enumerate(inputs, 1):
        if not isinstance(given, str):
            found[f"DataFrame {number}"] = _of_frame(f"DataFrame {number}", given)
            continue
        path = locate(given)
        matches = _matches(path)
        readable = [match for match in matches if not own.holds(match, is_named=match == path)]
        sources = [source for match in readable for source in _sources_in(match, own)]
        found |= {source.path: source for source in sources}
        if matches and not readable:
            errors.append(f"{given}: {_OWN_OUTPUT}")
        elif not sources:
            cause = "the folder holds no dump or export" if path.is_dir() else "no file or folder matches"
            errors.append(f"{given}: {cause}.")
    return [found[path] for path in sorted(found)], errors


def is_data_file(name: str) -> bool:
    """Whether a file that was found in a folder or an archive, and not named, is to be read."""
    return bool(_DATA_FILE.search(name)) and not name.startswith(_HIDDEN)


def partition_of(path: str) -> dict[str, str]:
    """Spark and Hive leave a partition's columns out of its files, and name the folders for them."""
    folders = found[1].split("/")[1:] if (found := _PARTITION_FOLDERS.search(path)) else []
    pairs = (folder.removesuffix("__HIVE_DEFAULT_PARTITION__").split("=", 1) for folder in folders)
    return {unquote(name): unquote(value) for name, value in pairs}


def _of_frame(name: str, frame: "DataFrame") -> Source:
    """Nothing tells whether a DataFrame has changed, so it is always read. The merge doubles no row."""
    if not hasattr(frame, "mapInArrow"):
        raise SociolectError(f"An input is a path or a Spark DataFrame, not a {type(frame)}.")
    if STORED_COLUMNS.issubset(frame.columns):
        raise SociolectError(f"{name}: {_OWN_OUTPUT}")
    return Source(name, 0, uuid4().hex, lambda _: frame)


def _matches(path: UPath) -> list[UPath]:
    if path.exists():
        return [path]
    patterned = [glob.has_magic(part) for part in path.parts]
    if not any(patterned):
        return []
    fixed = patterned.index(True)
    return list(path.parents[len(path.parts) - fixed - 1].glob("/".join(path.parts[fixed:])))


def _sources_in(path: UPath, own: OwnOutput) -> Iterator[Source]:
    if not path.is_dir():
        stat = path.stat()
        yield Source(str(path), stat.st_size, f"{stat.st_size}:{stat.st_mtime}")
    elif commits := list(path.glob("_delta_log/*.json")):
        version = f"{max(commits).name}:{max(commits).stat().st_mtime}"
        yield Source(str(path), 0, version, lambda spark: spark.read.format("delta").load(str(path)))
    elif (path / "utterances.jsonl").exists():  # ConvoKit keeps other JSON files beside it
        yield from _sources_in(path / "utterances.jsonl", own)
    else:
        for child in path.iterdir():
            is_data = not own.is_folder(child) if child.is_dir() else is_data_file(child.name)
            if is_data and not child.name.startswith(_HIDDEN):
                yield from _sources_in(child, own)
