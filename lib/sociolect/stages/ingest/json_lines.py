"""JSON lines to records. Blocks of sound Reddit lines take one call; any other block goes line by line."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.records import Block, Record, block_of_rows

MAX_LINE_BYTES = 16 << 20  # the longest comment on record has 432,872 characters
MAX_DOCUMENT_BYTES = 256 << 20
_ZEROED = b"\0" * 64
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRIPE_LINES = 1024
_reddit = msgspec.json.Decoder(Record)


class Stripe(NamedTuple):
    """An archive cannot be split, but parsing it costs far more than decompressing it.

    So several tasks may each decompress it all, and parse their share of the lines.
    """

    number: int = 0
    of: int = 1


def read_lines(chunks: Iterable[bytes], mapping: Mapping[Any, str], stripe: Stripe) -> Iterator[Block]:
    first_line = 1
    for text in whole_lines(chunks):
        count = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
        if first_line // _STRIPE_LINES % stripe.of == stripe.number:
            yield parse_lines(text, range(first_line, first_line + count), mapping)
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


def parse_lines(text: bytes | memoryview, lines: range, mapping: Mapping[Any, str]) -> Block:
    if not mapping:
        try:
            records = _reddit.decode_lines(text)
        except (ValueError, RecursionError):
            pass
        else:
            if not records:
                return Block()
            if len(records) == len(lines) and _is_reddit(records[0]):
                return Block(records, lines, size=len(text))
    text = bytes(text)
    _refuse_zeros(text)
    numbered = zip(lines, text.split(b"\n"), strict=False)
    return block_of_rows(((number, _parse(line)) for number, line in numbered if line.strip()), mapping)


def read_document(chunks: Iterable[bytes], mapping: Mapping[Any, str]) -> Iterator[Block]:
    """An API's answer saved whole: an array of comments, or an object with one under `data`."""
    text = bytearray()
    for chunk in chunks:
        text += chunk
        if len(text) > MAX_DOCUMENT_BYTES:
            raise SociolectError(
                f"it is one JSON value of over {MAX_DOCUMENT_BYTES >> 20} MiB. Use JSON lines."
            )
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SociolectError(f"it is neither JSON lines nor one JSON value ({error}).") from None
    items = document.get("data", document) if isinstance(document, dict) else document
    yield block_of_rows(enumerate(map(_as_row, items if isinstance(items, list) else [items]), 1), mapping)


def _is_reddit(record: Record) -> bool:
    has_text = record.body is not msgspec.UNSET or record.title is not None
    return has_text and record.subreddit is not None and record.created_utc is not None


def _parse(line: bytes) -> dict[str, Any] | str:
    """The standard parser takes the lone surrogates that the fast one refuses."""
    try:
        return _as_row(json.loads(line.removeprefix(codecs.BOM_UTF8).decode(), strict=False))
    except RecursionError:
        return "nested too deeply"
    except UnicodeDecodeError:
        return "not UTF-8"
    except ValueError:
        return "not valid JSON"


def _as_row(value: Any) -> dict[str, Any] | str:
    if not isinstance(value, dict):
        return "not a JSON object"
    return {key: _SURROGATE.sub("\ufffd", v) if isinstance(v, str) else v for key, v in value.items()}


def _refuse_zeros(text: bytes) -> None:
    """A zeroed span would pass for one bad line, however many it wiped out."""
    if _ZEROED in text:
        raise SociolectError(
            "it is damaged by a span of zeros, as in an unfinished download. Download it again."
        )
