"""JSON to records. A block of a dump's sound lines takes one call; anything else goes value by value."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.mapper import Entry, Mapper, Rejected, flattened
from sociolect.stages.ingest.nesting import NOT_AN_OBJECT, has_list_for_replies, walk
from sociolect.stages.ingest.records import Block, Comment, Record

MAX_LINE_BYTES = 16 << 20  # the longest comment on record has 432,872 characters
MAX_DOCUMENT_BYTES = 256 << 20
_ZEROED = b"\0" * 64
_NOT_BLANK = re.compile(rb"\S")
_NEXT_VALUE = re.compile(r"[^\s,]")
_STRIPE_LINES = 1024
_DUMP_DECODERS: list[msgspec.json.Decoder[Any]] = [
    msgspec.json.Decoder(Comment),
    msgspec.json.Decoder(Record),
]
_lenient = json.JSONDecoder(strict=False)


class Stripe(NamedTuple):
    """An archive cannot be split, but parsing it costs far more than decompressing it.

    So several tasks may each decompress it all, and parse their share of the lines.
    """

    number: int = 0
    of: int = 1


def read_lines(chunks: Iterable[bytes], mapper: Mapper, stripe: Stripe) -> Iterator[Block]:
    first_line, is_dump = 1, None
    for text in whole_lines(chunks):
        count = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
        is_blank = not _NOT_BLANK.search(text)
        if is_dump is None and not is_blank:
            values = (_parse(line) for line in islice(io.BytesIO(text), _STRIPE_LINES))
            is_dump = next((_is_of_dump(value, mapper) for value in values if isinstance(value, dict)), None)
        if not is_blank and first_line // _STRIPE_LINES % stripe.of == stripe.number:
            lines = range(first_line, first_line + count)
            if is_dump and (block := _decode_dump(text, lines)):
                yield block
            else:
                yield from mapper.blocks(_walk_lines(bytes(text), lines, mapper), in_dump=bool(is_dump))
        first_line += count


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes | memoryview]:
    """The same bytes, cut only after a newline, with one added at the end. Chunks are not copied."""
    tail = b""
    for chunk in chunks:
        first, last = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
        tail += chunk[:first] if first else chunk
        if len(tail) > MAX_LINE_BYTES:
            _refuse_zeros(tail)
            raise SociolectError(f"it has a line of over {MAX_LINE_BYTES >> 20} MiB, which no comment is.")
        if first:
            yield tail
            yield memoryview(chunk)[first:last]
            tail = chunk[last:]
    if tail:
        yield tail + b"\n"


def read_document(chunks: Iterable[bytes], mapper: Mapper) -> Iterator[Block]:
    """One JSON value, or several end to end, as when a script adds each answer of an API to one file."""
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > MAX_DOCUMENT_BYTES:
            raise SociolectError(
                f"it is one JSON value of over {MAX_DOCUMENT_BYTES >> 20} MiB. Use JSON lines."
            )
    values, end = [], 0
    try:
        text = content.decode()
        while start := _NEXT_VALUE.search(text, end):
            value, end = _lenient.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        cause = "not UTF-8" if isinstance(error, UnicodeError) else error
        raise SociolectError(f"it is neither JSON lines nor one JSON value ({cause}).") from None
    yield from mapper.blocks(enumerate(walk(values, mapper), 1))


def _is_of_dump(row: dict[str, Any], mapper: Mapper) -> bool:
    """Whether the quick decoder would make of it what the mapper does."""
    if mapper.mapping or not mapper.reading(flattened(row)).is_dump:
        return False
    return not has_list_for_replies(row) and len(list(walk(row, mapper))) == 1


def _decode_dump(text: bytes | memoryview, lines: range) -> Block | None:
    for decoder in _DUMP_DECODERS:
        try:
            records = decoder.decode_lines(text)
        except (ValueError, RecursionError):
            continue
        if len(records) == len(lines) and _is_reddit(records[0]):
            return Block(records, list(lines), size=len(text))
    return None


def _is_reddit(record: Record) -> bool:
    has_text = record.body is not msgspec.UNSET or record.title is not None
    return has_text and record.subreddit is not None and record.created_utc is not None


def _walk_lines(text: bytes, lines: range, mapper: Mapper) -> Iterator[tuple[int, Entry]]:
    _refuse_zeros(text)
    for number, line in zip(lines, text.split(b"\n"), strict=False):
        if line.strip():
            value = _parse(line)
            for entry in [Rejected(value)] if isinstance(value, str) else walk(value, mapper):
                yield number, entry


def _parse(line: bytes) -> dict[str, Any] | list | str:
    """The value, or why there is none. Unlike the quick decoder, this takes lone surrogates."""
    try:
        value = _lenient.decode(line.removeprefix(codecs.BOM_UTF8).decode())
    except RecursionError:
        return "nested too deeply"
    except UnicodeDecodeError:
        return "not UTF-8"
    except ValueError:
        return "not valid JSON"
    is_page = isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
    return value if is_page or isinstance(value, dict) else NOT_AN_OBJECT


def _refuse_zeros(text: bytes) -> None:
    """A zeroed span would pass for one bad line, however many it wiped out."""
    if _ZEROED in text:
        raise SociolectError(
            "it is damaged by a span of zeros, as in an unfinished download. Download it again."
        )
