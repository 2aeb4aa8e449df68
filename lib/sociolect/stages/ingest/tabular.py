"""Formats whose rows all have the same columns: CSV, workbooks, Parquet, and XML of rows."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO
from xml.parsers import expat

import pyarrow as pa
import pyarrow.parquet as pq

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import layouts
from sociolect.stages.ingest.json_lines import MAX_LINE_BYTES, whole_lines
from sociolect.stages.ingest.layouts.usual import counts_comments
from sociolect.stages.ingest.mapper import Entry, Found, Mapper, NoTextError, Rejected, Skipped, no_text_among
from sociolect.stages.ingest.nesting import is_for_replies, walk
from sociolect.stages.ingest.records import Block
from sociolect.text import delimited
from sociolect.text.delimited import NoHeaderError, Required, Row, column_name

XML_ROWS = re.compile(rb"\A\s*(<\?[^>]*>\s*|<!--(?s:.*?)-->\s*)*<\w+>\s*<row\s")
_ROWS_AT_ONCE = 2_000
_SENTENCE = re.compile(r"[^<].{0,300}?(?:\b[^\W\d]+ ){3}", re.DOTALL)  # not a count, ids, or an object's name
_NULLS = frozenset({"", "NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "None"})


def read_csv(chunks: Iterable[bytes], mapper: Mapper) -> Iterator[Block]:
    encoding = mapper.settings.encoding
    try:
        lines = _text_lines(chunks, encoding)
        first = next(lines, "")
        implied = layouts.implied_header(first)
        with _asking_for_columns(mapper):
            header, rows = delimited.read_rows(chain(implied, [first], lines), *_header_names(mapper))
        numbered = ((line - len(implied), row) for line, row in rows)
        yield from mapper.blocks(_entries(header, numbered, mapper))
    except UnicodeError:
        raise SociolectError(
            f"it is not {encoding.removesuffix('-sig').upper()} text. Save it as CSV UTF-8, "
            "or give its encoding, as in --set ingest.encoding=cp1252."
        ) from None


def read_sheets(file: IO[bytes], new_mapper: Callable[[], Mapper]) -> Iterator[tuple[str, Iterator[Block]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def read(name: str, mapper: Mapper) -> Iterator[Block]:
        with _damage_named("workbook", CalamineError):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        cells = enumerate(sheet.iter_rows() if sheet.height else (), 1)
        head = list(islice(cells, delimited.HEADER_WITHIN_LINES))
        with _asking_for_columns(mapper):
            texts = [list(map(str, row)) for _, row in head]
            _, place, header = delimited.find_header({name: texts}, *_header_names(mapper))
        rows = delimited.named_rows(chain(head[place + 1 :], cells), header)
        yield from mapper.blocks(_entries(header, rows, mapper))

    file.seek(0)
    with _damage_named("workbook", CalamineError):
        workbook = CalamineWorkbook.from_filelike(file)
    return ((f"sheet {name}", read(name, new_mapper())) for name in workbook.sheet_names)


def read_parquet(file: IO[bytes], mapper: Mapper) -> Iterator[Block]:
    with _damage_named("Parquet file", pa.ArrowInvalid, OSError):
        yield from read_batches(pq.ParquetFile(file).iter_batches(_ROWS_AT_ONCE), mapper)


def read_batches(batches: Iterable[pa.RecordBatch], mapper: Mapper) -> Iterator[Block]:
    rows = enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    return mapper.blocks((number, entry) for number, row in rows for entry in walk(row, mapper))


def read_xml(head: bytes, chunks: Iterable[bytes], mapper: Mapper) -> Iterator[Block]:
    """Elements named row, with the columns as attributes. Such a file can declare no entity to expand."""
    if not XML_ROWS.search(head):
        raise NoTextError("it is XML, but not a list of <row> elements. Export it as JSON or CSV.")
    parser, rows = expat.ParserCreate(), list[tuple[int, dict[str, str]]]()

    def note(name: str, attributes: dict[str, str]) -> None:
        if name == "row":
            rows.append((parser.CurrentLineNumber, attributes))

    def entries() -> Iterator[tuple[int, Entry]]:
        fed = 0
        for chunk in chain(chunks, [b""]):
            parser.Parse(chunk, not chunk)
            if (fed := 0 if rows else fed + len(chunk)) > MAX_LINE_BYTES:
                raise SociolectError(f"it has a row of over {MAX_LINE_BYTES >> 20} MiB, which no comment is.")
            yield from ((line, mapper.entry(row)) for line, row in rows)
            rows.clear()

    parser.StartElementHandler = note
    with _damage_named("XML", expat.ExpatError):
        yield from mapper.blocks(entries())


def _header_names(mapper: Mapper) -> tuple[Required, frozenset[str]]:
    mapped = {field: (column_name(column),) for field, column in mapper.mapping.items()}
    return [mapped.pop("body", layouts.TEXT_COLUMNS), *mapped.values()], layouts.KNOWN_COLUMNS


def _entries(
    header: list[str], rows: Iterable[tuple[int, Row]], mapper: Mapper
) -> Iterator[tuple[int, Entry]]:
    blank = dict.fromkeys(header, "")
    columns = mapper.reading(blank).columns
    if {"body", "selftext"}.isdisjoint(columns) and not counts_comments(header):
        raise no_text_among(header)  # the titles may be those of its comments' threads
    # Some programs trim a row's empty last values, but not these: their loss means that it was cut.
    needed = {columns.get(field) for field in ("body", "selftext", "community", "created_at")} & {*header}
    for_replies = [] if "body" in mapper.mapping else list(filter(is_for_replies, header))
    for line, row in rows:
        for name in for_replies:
            if isinstance(row, dict) and _SENTENCE.match(str(row.get(name))):
                raise SociolectError(
                    f"the column {name} seems to hold comments too. Give each comment a row of its own, "
                    "or name the one column to read with --set ingest.columns.body=NAME."
                )
        if isinstance(row, str) or not needed <= row.keys():
            yield line, Rejected(row if isinstance(row, str) else "too few values")
        else:
            entry = mapper.entry(blank | row, _NULLS)
            yield line, Skipped("row without text or date") if _is_aside(entry) else entry


def _is_aside(entry: Entry) -> bool:
    """Such as a row of totals or of units."""
    if not isinstance(entry, Found):
        return False
    record = entry.record
    return not (record.body or record.title or record.selftext or record.created_utc or record.parent_id)


@contextmanager
def _asking_for_columns(mapper: Mapper) -> Iterator[None]:
    try:
        yield
    except NoHeaderError as error:
        if mapper.mapping:
            found = f" It has: {', '.join(filter(None, error.columns))}." if error.columns else ""
            raise NoTextError(f"{error} Check ingest.columns.{found}") from None
        raise no_text_among(error.columns) from None


@contextmanager
def _damage_named(kind: str, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise SociolectError(f"the {kind} is damaged or cut off ({error}).") from None


def _text_lines(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Lines with their ends, which are all made newlines: a comment reads the same from any system."""
    newlines = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    text = (newlines.decode(chunk, final=not chunk) for chunk in chain(chunks, [b""]))
    for lines in whole_lines(piece.encode() for piece in text):
        yield from io.StringIO(str(lines, "utf-8"), newline="\n")
