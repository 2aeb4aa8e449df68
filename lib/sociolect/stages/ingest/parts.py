"""The Parquet files that tasks leave in scratch."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from upath import UPath

from sociolect.stages.ingest.retries import retried
from sociolect.warehouse.paths import locate
from sociolect.warehouse.staged import StagedFile

SMALL_FILE_ROWS = 20_000
_FILE_ROWS = 100_000
_FEW_MONTHS = 12
_RANGE_ROWS = 32_768
_REPETITIVE = ["month", "community", "body_state", "posted_as", "source", "reason"]


class Buffer:
    """Holds tables until they reach a size, so that memory is flat and files are not tiny."""

    def __init__(self, limit_bytes: int, write: Callable[[pa.Table], None]) -> None:
        self._limit_bytes, self._write = limit_bytes, write
        self._held: list[pa.Table] = []
        self._held_bytes = 0

    def add(self, table: pa.Table | None) -> None:
        if table:
            self._held.append(table)
            self._held_bytes += table.get_total_buffer_size()
        if self._held_bytes >= self._limit_bytes:
            self.flush()

    def flush(self) -> None:
        if self._held:
            whole = pa.concat_tables(self._held).combine_chunks()
            self._held, self._held_bytes = [], 0
            self._write(whole)


def write_part(rows: pa.Table, folder: UPath, prefix: str, **options: Any) -> str:
    path = folder / f"{prefix}-{uuid4().hex}.parquet"  # a retried task must not share a name

    def write() -> None:
        with path.open("wb") as file:
            pq.write_table(rows, file, use_dictionary=_REPETITIVE, store_schema=False, **options)

    retried(write, path)
    return str(path)


def write_for_table(rows: pa.Table, folder: UPath, prefix: str) -> list[StagedFile]:
    """Files that a table can take as they are: one month and a range of communities each.

    The thin months of a long history share one file instead, which Spark will deal out.
    """
    month_ranks, months = ranks(rows["month"])
    community_ranks, communities = ranks(rows["community"])
    order = pc.sort_indices(pa.array(month_ranks * len(communities) + community_ranks)).to_numpy()
    by_month = np.split(order, np.cumsum(np.bincount(month_ranks))[:-1])
    pieces: list[tuple[str | None, np.ndarray]] = []
    thin = []
    for month, places in zip(months.to_pylist(), by_month, strict=True):
        if len(places) < SMALL_FILE_ROWS and len(months) > _FEW_MONTHS:
            thin.append(places)
        else:
            pieces += [(month, some) for some in np.array_split(places, -(-len(places) // _FILE_ROWS))]
    if thin:
        pieces.append((None, np.concatenate(thin)))

    files = []
    for month, places in pieces:
        path = write_part(rows.take(places), folder, prefix, write_statistics=["id", "community"])
        held = community_ranks[places]
        first, last = communities.take([held.min(), held.max()]).to_pylist()
        files.append(StagedFile(path, len(places), month, first, last))
    return files


def ranks(texts: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each text's place among the distinct ones, and those in order. Numbers sort far faster than texts."""
    coded = texts.combine_chunks().dictionary_encode()
    order = pc.sort_indices(coded.dictionary).to_numpy()
    return np.argsort(order)[coded.indices.to_numpy()], coded.dictionary.take(order)


def write_by_range(rows: pa.Table, key: str, folder: UPath) -> str:
    """In the order of a 64-bit hash, so that `read_range` skips most of the file."""
    in_order = rows.take(np.argsort(rows[key].to_numpy()))
    return write_part(
        in_order, folder, key, row_group_size=_RANGE_ROWS, write_statistics=[key], compression="none"
    )


def read_range(paths: Iterable[str], key: str, number: int, of: int) -> pa.Table:
    """The rows whose hash is in one of so many equal ranges."""
    lowest, highest = (2**64 * number // of - 2**63, 2**64 * (number + 1) // of - 2**63 - 1)

    def read(path: UPath) -> pa.Table:
        with path.open("rb") as opened:
            file = pq.ParquetFile(opened)
            place = file.schema_arrow.get_field_index(key)
            bounds = (file.metadata.row_group(n).column(place).statistics for n in range(file.num_row_groups))
            wanted = [n for n, held in enumerate(bounds) if held.min <= highest and held.max >= lowest]
            rows = file.read_row_groups(wanted, use_threads=False)
        hashes = rows[key].to_numpy()
        return rows[np.searchsorted(hashes, lowest) : np.searchsorted(hashes, highest, "right")]

    return pa.concat_tables(retried(partial(read, path), path) for path in map(locate, paths))
