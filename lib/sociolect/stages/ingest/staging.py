"""One task's work: a source's rows go to Parquet files in scratch, and only a receipt goes back.

Nothing is committed from here, so a file that fails at its last byte has cost no table a row.
"""

import time
from collections.abc import Iterable, Iterator
from typing import IO
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.formats import read_file
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.receipt import EXAMPLES, OPTIONAL_FIELDS, Receipt
from sociolect.stages.ingest.records import Block
from sociolect.stages.ingest.rows import HASHED_ID, Rows, Rules, to_rows
from sociolect.warehouse.paths import locate

_RECORDS_AT_ONCE = 5_000  # spreads the cost of a call to Arrow, and still fits the processor's cache
_PART_BYTES = 32 << 20
_HOPELESS_AFTER_REJECTS = 20_000
_REPORT_EVERY_SECONDS = 5
_REPETITIVE = ["month", "community", "body_state", "posted_as", "source", "reason"]


def stage_file(path: str, source: int, scratch: UPath, rules: Rules, stripe: Stripe) -> Receipt:
    try:
        with locate(path).open("rb") as file:
            blocks = read_file(file, UPath(path).name, rules.settings, stripe)
            return stage_blocks(
                _reporting(blocks, file, scratch / "progress", source), source, scratch, rules
            )
    except SociolectError as error:
        return Receipt(source, str(error))
    except (FileNotFoundError, PermissionError) as error:
        if str(scratch) in str(error):
            raise
        return Receipt(source, f"it cannot be opened ({error.strerror or error}).")


def stage_blocks(blocks: Iterable[Block], source: int, scratch: UPath, rules: Rules) -> Receipt:
    receipt = Receipt(source)
    parts = {kind: _Parts(scratch, source) for kind in ("comments", "activity", "rejects")}
    hopeless_share = max(0.9, rules.settings.max_rejected_share)
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        for block in _joined(blocks):
            rows = to_rows(block, rules)
            receipt.add(_receipt_for(rows, source))
            parts["comments"].add(rows.comments)
            parts["activity"].add(rows.activity)
            if rows.rejects:
                parts["rejects"].add(
                    pa.table(list(zip(*sorted(rows.rejects), strict=True)), ["line", "reason"])
                )
            if receipt.rejected > max(_HOPELESS_AFTER_REJECTS, hopeless_share * receipt.lines):
                break
    except SociolectError as error:
        return Receipt(source, str(error))
    receipt.parts = {kind: files.close() for kind, files in parts.items()}
    return receipt


class _Parts:
    """Parquet files of a bounded size, so that memory is flat and the next step runs on all cores."""

    def __init__(self, folder: UPath, source: int) -> None:
        self.folder, self.source = folder, pa.scalar(source, pa.int32())
        self.paths: list[str] = []
        self.held: list[pa.Table] = []
        self.held_bytes = 0

    def add(self, table: pa.Table | None) -> None:
        if table:
            self.held.append(table)
            self.held_bytes += table.get_total_buffer_size()
        if self.held_bytes >= _PART_BYTES:
            self._write()

    def close(self) -> list[str]:
        if self.held:
            self._write()
        return self.paths

    def _write(self) -> None:
        part = pa.concat_tables(self.held)
        part = part.append_column("source", pa.repeat(self.source, len(part)))
        path = self.folder / f"{uuid4().hex}.parquet"  # a retried task must not share a name
        with path.open("wb") as file:
            pq.write_table(part, file, use_dictionary=_REPETITIVE, write_statistics=False)
        self.paths.append(str(path))
        self.held, self.held_bytes = [], 0


def _receipt_for(rows: Rows, source: int) -> Receipt:
    examples = sorted(rows.rejects)[:EXAMPLES]
    receipt = Receipt(source, rejected=len(rows.rejects), examples=examples, filtered=rows.filtered)
    if comments := rows.comments:
        receipt.kept = len(comments)
        receipt.without_id = _count_hashed_ids(comments)
        receipt.months = set(comments["month"].unique().to_pylist())
        receipt.id_range = list(pc.min_max(comments["id"]).as_py().values())
        absent = {name: comments[column].null_count for name, column in OPTIONAL_FIELDS.items()}
        receipt.fields = {
            name for name, count in (absent | {"id": receipt.without_id}).items() if count < receipt.kept
        }
    if activity := rows.activity:
        receipt.activity_without_id = _count_hashed_ids(activity) > 0
        receipt.activity_months = set(activity["month"].unique().to_pylist())
    return receipt


def _count_hashed_ids(rows: pa.Table) -> int:
    return pc.sum(pc.starts_with(rows["id"], HASHED_ID)).as_py()


def _joined(blocks: Iterable[Block]) -> Iterator[Block]:
    joined, lines = Block(), list[int]()
    for block in blocks:
        if block.records:
            joined.from_reddit = block.from_reddit
        joined.records += block.records
        joined.rejects += block.rejects
        lines += block.lines
        joined.lines = lines
        joined.size += block.size
        if len(lines) + len(joined.rejects) >= _RECORDS_AT_ONCE or joined.size >= 2 * _PART_BYTES:
            yield joined
            joined, lines = Block(), []
    yield joined


def _reporting(blocks: Iterator[Block], file: IO[bytes], folder: UPath, source: int) -> Iterator[Block]:
    """Leave the driver a trail of empty files, named for how far the reading has come."""
    folder.mkdir(parents=True, exist_ok=True)
    reported = time.monotonic()
    for block in blocks:
        yield block
        if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
            (folder / f"{source}-{file.tell()}").touch()
            reported = time.monotonic()
    (folder / f"{source}-{file.tell()}").touch()


def bytes_read(scratch: UPath) -> int:
    marks = [mark.name.split("-") for mark in scratch.glob("progress/*")]
    return sum(dict(sorted((source, int(position)) for source, position in marks)).values())
