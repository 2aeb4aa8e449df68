"""Handing the sources out to Spark tasks, each of which opens its own."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec
import pyarrow as pa
from upath import UPath

from sociolect.core.job import Work
from sociolect.stages.ingest.formats import read_batches
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.receipt import Receipt
from sociolect.stages.ingest.rows import Rules
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.staging import stage_blocks, stage_file
from sociolect.warehouse.machine import GIB, jvm_heap_bytes, memory_bytes

_MEMORY_PER_READER = 3 * GIB  # a dump's window, a worker around it, and some to spare
_MAX_STRIPES = 4  # beyond this, decompressing is nearly all that a task does
_MIN_STRIPE_BYTES = 8 << 20
_RECEIPTS = "receipt binary"

Piece = tuple[int, str, Stripe]  # a source's number and path, and the part of it to read


def stage_sources(work: Work, sources: list[Source], rules: Rules) -> list[Receipt]:
    """One receipt for each source, in order."""
    readers = work.cores
    if work.warehouse.is_local:
        readers = max(1, min(readers, (memory_bytes() - jvm_heap_bytes()) // _MEMORY_PER_READER))
    frames = []
    if tasks := share_out(sources, readers):
        numbers = work.spark.range(len(tasks), numPartitions=len(tasks))
        frames.append(numbers.mapInArrow(partial(_read_files, tasks, work.scratch, rules), _RECEIPTS))
    for number, source in enumerate(sources):
        if source.rows:
            rows = source.rows(work.spark)
            frames.append(rows.mapInArrow(partial(_read_rows, number, work.scratch, rules), _RECEIPTS))

    receipts = [Receipt(number) for number in range(len(sources))]
    for row in (row for frame in frames for row in frame.collect()):
        part = msgspec.json.decode(row.receipt, type=Receipt)
        receipts[part.source].add(part)
    return receipts


def share_out(sources: list[Source], readers: int) -> list[list[Piece]]:
    """At most `readers` tasks of about equal bytes. A file of several tasks' shares is read in stripes."""
    files = [(number, source) for number, source in enumerate(sources) if not source.rows]
    share = max(sum(source.size for _, source in files) / readers, _MIN_STRIPE_BYTES)
    pieces: list[tuple[float, Piece]] = []
    for number, source in files:
        stripes = max(1, min(round(source.size / share), _MAX_STRIPES))
        pieces += [(source.size / stripes, (number, source.path, Stripe(n, stripes))) for n in range(stripes)]
    tasks: list[list[Piece]] = [[] for _ in range(min(readers, len(pieces)))]
    loads = [0.0] * len(tasks)
    for size, piece in sorted(pieces, reverse=True):
        lightest = loads.index(min(loads))
        tasks[lightest].append(piece)
        loads[lightest] += size
    return tasks


def _read_files(
    tasks: list[list[Piece]], scratch: UPath, rules: Rules, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for task in (task for batch in batches for task in batch["id"].to_pylist()):
        for number, path, stripe in tasks[task]:
            yield _as_batch(stage_file(path, number, scratch, rules, stripe))


def _read_rows(
    number: int, scratch: UPath, rules: Rules, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    yield _as_batch(stage_blocks(read_batches(batches, rules.settings), number, scratch, rules))


def _as_batch(receipt: Receipt) -> pa.RecordBatch:
    return pa.record_batch({"receipt": [msgspec.json.encode(receipt)]})
