"""One task's work: a source's rows go to Parquet files in scratch, and only a receipt goes back.

Nothing is committed from here, so a file that fails at its last byte has cost no table a row.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import activity
from sociolect.stages.ingest.formats import read_file
from sociolect.stages.ingest.hashes import digests, id_hashes
from sociolect.stages.ingest.ids import STAND_IN
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.parts import Buffer, write_by_range, write_for_table, write_part
from sociolect.stages.ingest.prefixes import prefixes_of
from sociolect.stages.ingest.receipt import EXAMPLES, OPTIONAL_FIELDS, Receipt
from sociolect.stages.ingest.records import Block
from sociolect.stages.ingest.retries import SourceFile
from sociolect.stages.ingest.rows import Rows, Rules, to_rows
from sociolect.warehouse.paths import locate

_RECORDS_AT_ONCE = 25_000  # spreads the cost of each call to Arrow
_BYTES_AT_ONCE = 64 << 20
# What is held is sorted by community and cut into files, so a filter by community skips all but one of them.
_HELD_COMMENT_BYTES = 160 << 20
_HELD_BYTES = 32 << 20
_HOPELESS_AFTER_REJECTS = 20_000
_REPORT_EVERY_SECONDS = 5


def stage_file(path: str, source: int, scratch: UPath, rules: Rules, stripe: Stripe) -> Receipt:
    try:
        with SourceFile(locate(path)) as file:
            blocks = _reporting(
                read_file(file, path, rules.settings, stripe), file, scratch / "progress", source
            )
            return stage_blocks(blocks, source, scratch, rules)
    except SociolectError as error:
        return Receipt(source, str(error))


def stage_blocks(blocks: Iterable[Block], source: int, scratch: UPath, rules: Rules) -> Receipt:
    receipt = Receipt(source, parts={"id_hashes": [], "activity": [], "rejects": []})

    def write_comments(rows: pa.Table) -> None:
        receipt.parts["id_hashes"].append(write_by_range(rows.select(["id_hash"]), "id_hash", scratch))
        receipt.comments += write_for_table(rows.drop_columns("id_hash"), scratch, str(source))

    def write_entries(rows: pa.Table) -> None:
        receipt.activity_entries += len(rows)
        receipt.activity_months.update(rows["month"].unique().to_pylist())
        receipt.parts["activity"].append(write_by_range(rows, "author", scratch))

    comments, entries = Buffer(_HELD_COMMENT_BYTES, write_comments), Buffer(_HELD_BYTES, write_entries)
    rejects = Buffer(
        _HELD_BYTES, lambda r: receipt.parts["rejects"].append(write_part(r, scratch, "rejects"))
    )
    hopeless_share = max(0.9, rules.settings.max_rejected_share)
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        for block in _joined(blocks):
            rows = to_rows(block, rules)
            receipt.add(receipt_for(block, rows, source))
            if kept := rows.comments:
                hashed = kept.append_column("digest", [digests(kept)])
                comments.add(hashed.append_column("id_hash", [id_hashes(kept["id"])]))
            for some in filter(None, (rows.comments, rows.dropped)):
                entries.add(activity.entries(some, source))
            if rows.rejects:
                lines, reasons = zip(*sorted(rows.rejects), strict=True)
                sources = pa.array([source] * len(lines), pa.int32())
                rejects.add(pa.table({"line": lines, "reason": reasons, "source": sources}))
            if receipt.rejected > max(_HOPELESS_AFTER_REJECTS, hopeless_share * receipt.lines):
                break
    except SociolectError as error:
        return Receipt(source, str(error))
    for held in (comments, entries, rejects):
        held.flush()
    return receipt


def receipt_for(block: Block, rows: Rows, source: int) -> Receipt:
    receipt = Receipt(source, rejected=len(rows.rejects), examples=sorted(rows.rejects)[:EXAMPLES])
    receipt.filtered, receipt.layouts, receipt.notes = rows.filtered, block.layouts, block.notes
    if comments := rows.comments:
        receipt.kept = len(comments)
        receipt.without_id = pc.sum(pc.starts_with(comments["id"], STAND_IN)).as_py()
        receipt.empty = pc.sum(pc.equal(comments["body_state"], "missing")).as_py()
        receipt.prefixes = prefixes_of(comments)
        receipt.id_range = list(pc.min_max(comments["id"]).as_py().values())
        absent = {name: comments[column].null_count for name, column in OPTIONAL_FIELDS.items()}
        receipt.fields = {
            name for name, count in (absent | {"id": receipt.without_id}).items() if count < receipt.kept
        }
    for some in filter(None, (rows.comments, rows.dropped)):
        receipt.add(_census(some))
    return receipt


def _census(comments: pa.Table) -> Receipt:
    """A name that holds nearly all of them is the commonest of an even sample. A bot is known as one."""
    authors = comments["author_id"].drop_null()
    census = Receipt(0, named=len(authors))
    if authors:
        sample = authors[:: len(authors) // 15 + 1].to_pylist()
        commonest = max(sample, key=sample.count)
        is_theirs = pc.equal(comments["author_id"], commonest)
        if "posted_as" in comments.column_names:
            is_theirs = pc.and_(is_theirs, comments["posted_as"].is_null())
        census.frequent_authors = {commonest: pc.sum(is_theirs).as_py() or 0}
    return census


def _joined(blocks: Iterable[Block]) -> Iterator[Block]:
    joined = Block()
    for block in blocks:
        if block.records and joined.records and block.from_reddit != joined.from_reddit:
            yield joined
            joined = Block()
        joined.add(block)
        if len(joined.records) + len(joined.rejects) >= _RECORDS_AT_ONCE or joined.size >= _BYTES_AT_ONCE:
            yield joined
            joined = Block()
    yield joined


def _reporting(blocks: Iterator[Block], file: SourceFile, folder: UPath, source: int) -> Iterator[Block]:
    """Leave the driver a trail of empty files, named for how far the reading has come."""

    def report() -> float:
        with suppress(OSError):  # a bar is not worth a failed task
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{source}-{file.tell()}").touch()
        return time.monotonic()

    reported = time.monotonic()
    for block in blocks:
        yield block
        if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
            reported = report()
    report()


def bytes_read(scratch: UPath) -> int:
    marks = [mark.name.split("-") for mark in scratch.glob("progress/*")]
    return sum(dict(sorted((source, int(position)) for source, position in marks)).values())
