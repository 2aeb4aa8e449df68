"""Handing the sources out to Spark tasks, each of which opens its own."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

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
from sociolect.stages.ingest.tally import Tally, ranges_for, tally_range
from sociolect.warehouse.machine import GIB, jvm_heap_bytes, memory_bytes

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

T = TypeVar("T")

_MEMORY_PER_READER = 3 * GIB  # a dump's window, a worker around it, and some to spare
_MAX_STRIPES = 4  # beyond this, decompressing is nearly all that a task does
_MIN_STRIPE_BYTES = 8 << 20
_BYTES_WORTH_A_COMMIT = 32 << 20  # for each reader
_ANSWERS = "answer binary"

Piece = tuple[int, str, Stripe]  # a source's number and path, and the part of it to read


def count_readers(work: Work) -> int:
    if not work.warehouse.is_local:
        return work.cores
    return max(1, min(work.cores, (memory_bytes() - jvm_heap_bytes()) // _MEMORY_PER_READER))


def in_rounds(sources: list[Source], readers: int) -> Iterator[list[Source]]:
    """As few at a time as keep the readers busy. Each round is committed before the next is read."""
    chosen: list[Source] = []
    busy = 0.0
    for source in sources:
        chosen.append(source)
        busy += min(source.size / _BYTES_WORTH_A_COMMIT, _MAX_STRIPES)
        if busy >= readers:
            yield chosen
            chosen, busy = [], 0.0
    if chosen:
        yield chosen


def stage_sources(work: Work, sources: dict[int, Source], rules: Rules, scratch: UPath) -> list[Receipt]:
    """One receipt for each of the numbered sources, in order."""
    parts: list[Receipt] = []
    if tasks := share_out(sources, count_readers(work)):
        read = partial(_read_files, tasks, scratch, rules)
        parts += [part for task in _in_tasks(work, len(tasks), read, list[Receipt]) for part in task]
    for number, source in sources.items():
        if source.rows:
            read_rows = partial(_read_rows, number, scratch, rules)
            parts += _collected(source.rows(work.spark).mapInArrow(read_rows, _ANSWERS), Receipt)
    receipts = {number: Receipt(number) for number in sources}
    for part in parts:
        receipts[part.source].add(part)
    return list(receipts.values())


def tally(work: Work, total: Receipt) -> Tally:
    whole = Tally()
    if total.kept or total.activity_entries:
        ranges = ranges_for(total, work.cores)
        for part in _in_tasks(work, ranges, partial(tally_range, total, work.scratch, ranges), Tally):
            whole.repeated += part.repeated
            whole.activity += part.activity
    return whole


def share_out(sources: dict[int, Source], readers: int) -> list[list[Piece]]:
    """At most `readers` tasks of about equal bytes. A file of several tasks' shares is read in stripes."""
    files = [(number, source) for number, source in sources.items() if not source.rows]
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


def _in_tasks(work: Work, count: int, task: Callable[[int], T], answer: type[T]) -> list[T]:
    numbers = work.spark.range(count, numPartitions=count)
    return _collected(numbers.mapInArrow(partial(_answer_each, task), _ANSWERS), answer)


def _collected(answers: "DataFrame", kind: type[T]) -> list[T]:
    return [msgspec.json.decode(row.answer, type=kind) for row in answers.collect()]


def _answer_each(
    task: Callable[[int], object], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    return (_as_batch(task(number)) for batch in batches for number in batch["id"].to_pylist())


def _read_files(tasks: list[list[Piece]], scratch: UPath, rules: Rules, task: int) -> list[Receipt]:
    return [stage_file(path, number, scratch, rules, stripe) for number, path, stripe in tasks[task]]


def _read_rows(
    number: int, scratch: UPath, rules: Rules, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    yield _as_batch(stage_blocks(read_batches(batches, rules.settings), number, scratch, rules))


def _as_batch(answer: object) -> pa.RecordBatch:
    return pa.record_batch({"answer": [msgspec.json.encode(answer)]})
