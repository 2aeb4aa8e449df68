"""Telling a file's format, and reading it as blocks of records."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import json_lines
from sociolect.stages.ingest.archives import read_chunks
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.records import Block, accepted_names, block_of_rows
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.text.delimited import read_rows

_ROWS_AT_ONCE = 2_000
_CSV_NULLS = {"", "NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "None"}
_JSON_LINE = re.compile(rb'^\s*\{ *"', re.MULTILINE)
_JSON_DOCUMENT = re.compile(rb'\s*(\[\s*[{\]]|\{\s*\n|\{\s*"data"\s*:\s*\[)')


def read_file(file: IO[bytes], name: str, settings: IngestSettings, stripe: Stripe) -> Iterator[Block]:
    """By content, not by name: exports are often misnamed. Only JSON lines have more than one stripe."""
    is_parquet = file.read(4) == b"PAR1"
    file.seek(0)
    if is_parquet:
        return iter(()) if stripe.number else _read_parquet(file, settings)

    chunks = read_chunks(file, name)
    head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and "16" not in settings.encoding:
        raise SociolectError("it is UTF-16. Save it as UTF-8 or, for a CSV, set ingest.encoding=utf-16.")
    if not head:
        raise SociolectError("the file is empty.")
    content = chain([head], chunks)
    if _JSON_DOCUMENT.match(head):
        return iter(()) if stripe.number else json_lines.read_document(content, settings.columns)
    if head.lstrip().startswith(b"{") or (_JSON_LINE.search(head) and not re.search(r"(?i)\.[ct]sv", name)):
        return json_lines.read_lines(content, settings.columns, stripe)
    return iter(()) if stripe.number else _read_csv(content, settings)


def _read_parquet(file: IO[bytes], settings: IngestSettings) -> Iterator[Block]:
    try:
        yield from read_batches(pq.ParquetFile(file).iter_batches(_ROWS_AT_ONCE), settings)
    except (pa.ArrowInvalid, OSError) as error:
        raise SociolectError(f"the Parquet file is damaged or cut off ({error}).") from None


def read_batches(batches: Iterable[pa.RecordBatch], settings: IngestSettings) -> Iterator[Block]:
    first = 1
    for batch in batches:
        yield block_of_rows(enumerate(batch.to_pylist(), first), settings.columns)
        first += len(batch)


def _read_csv(chunks: Iterable[bytes], settings: IngestSettings) -> Iterator[Block]:
    text_columns = accepted_names("body", settings.columns) + accepted_names("selftext", {})
    mapped = [accepted_names(name, settings.columns) for name in settings.columns if name != "body"]
    try:
        try:
            header, rows = read_rows(_text_lines(chunks, settings.encoding), [text_columns, *mapped])
        except SociolectError as error:
            hint = " Name its columns with --set ingest.columns.body=NAME." if "header" in str(error) else ""
            raise SociolectError(f"{error}{hint}") from None
        # Some programs trim a row's empty last values, but not these: their loss means that it was cut.
        names = {*text_columns, *accepted_names("community", settings.columns)}
        needed = (names | {*accepted_names("created_at", settings.columns)}).intersection(header)
        blank = dict.fromkeys(header, "")
        whole = (
            (line, row if isinstance(row, str) else blank | row if needed <= row.keys() else "too few values")
            for line, row in rows
        )
        while some := list(islice(whole, _ROWS_AT_ONCE)):
            yield block_of_rows(some, settings.columns, _CSV_NULLS)
    except UnicodeError:
        raise SociolectError(
            f"it is not {settings.encoding.removesuffix('-sig').upper()} text. Save it as CSV UTF-8, "
            "or give its encoding, as in --set ingest.encoding=cp1252."
        ) from None


def _text_lines(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Lines with their ends, which are all made newlines: a comment reads the same from any system."""
    newlines = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    text = (newlines.decode(chunk, final=not chunk) for chunk in chain(chunks, [b""]))
    for lines in json_lines.whole_lines(piece.encode() for piece in text):
        yield from io.StringIO(str(lines, "utf-8"), newline="\n")
