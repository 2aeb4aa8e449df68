"""Telling a file's format by its content, since exports are often misnamed, and reading it as records."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import containers, json_lines, tabular
from sociolect.stages.ingest.archives import Allowance, chunks_of, decompressed, is_compressed, peek
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.mapper import Mapper, NoTextError
from sociolect.stages.ingest.records import Block
from sociolect.stages.ingest.retries import SourceFile
from sociolect.stages.ingest.settings import IngestSettings

_PARQUET, _OLD_WORKBOOK = b"PAR1", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin"}
_MANY_QUOTES = 2_000  # no record of a dump has so many keys and texts
_MOST_LAYERS = 4  # a .zst in a .tar.gz has three
_ARCHIVE_SUFFIXES = (".zst", ".bz2", ".xz", ".gz", ".tgz", ".zip", ".7z", ".xlsx")
_JSON_LINE = re.compile(rb'^\s*\{ *"', re.MULTILINE)
_JSON_DOCUMENT = re.compile(rb'\s*(\[\s*[{\[\]]|\{\s*\n|\{\s*"data"\s*:\s*\[)')


@dataclass(frozen=True)
class _Opened:
    """Where in a source the reading is."""

    path: str
    settings: IngestSettings
    stripe: Stripe
    allowance: Allowance
    layers: int = 0

    def inner(self, member: str = "") -> "_Opened":
        if self.layers == _MOST_LAYERS:
            raise SociolectError(f"it has archives over {_MOST_LAYERS} deep inside each other. Unpack it.")
        return replace(self, path=f"{self.path}/{member}" if member else self.path, layers=self.layers + 1)

    def mapper(self) -> Mapper:
        return Mapper(self.settings, self.path)


def read_file(file: SourceFile, path: str, settings: IngestSettings, stripe: Stripe) -> Iterator[Block]:
    """Only JSON lines, plain or compressed, have more than one stripe."""
    head, chunks = peek(chunks_of(file))
    if not head.startswith((_PARQUET, containers.SEVEN_ZIP, *containers.ZIP)):
        return _read(head, chunks, _Opened(path, settings, stripe, Allowance(file.tell)))
    at = _Opened(path, settings, stripe, Allowance(lambda: file.size))
    return iter(()) if stripe.number else _read_by_seeking(head, io.BufferedReader(file), at)


def read_batches(batches: Iterable[pa.RecordBatch], settings: IngestSettings) -> Iterator[Block]:
    return tabular.read_batches(batches, Mapper(settings, ""))


def _read(head: bytes, chunks: Iterator[bytes], at: _Opened) -> Iterator[Block]:
    if is_compressed(head):
        yield from _read(*peek(at.allowance.metered(decompressed(head, chunks))), at.inner())
    elif head.startswith((_PARQUET, containers.SEVEN_ZIP, *containers.ZIP)):
        if not at.stripe.number:
            with _spooled(chunks) as file:
                yield from _read_by_seeking(head, file, at)
    elif containers.is_tar(head):
        if not at.stripe.number:
            yield from _read_members(containers.tar_members(chunks), at)
    else:
        head = next(chunks).removeprefix(codecs.BOM_UTF8)
        _refuse_what_is_no_export(head, at)
        yield from _read_text(head, chain([head], chunks), at)


def _read_by_seeking(head: bytes, file: IO[bytes], at: _Opened) -> Iterator[Block]:
    file.seek(0)
    if head.startswith(_PARQUET):
        yield from tabular.read_parquet(file, at.mapper())
    elif head.startswith(containers.SEVEN_ZIP):
        yield from _read_members(containers.seven_zip_members(file, at.allowance), at)
    elif _WORKBOOK_PARTS.isdisjoint((archive := containers.open_zip(file)).namelist()):
        yield from _read_members(containers.zip_members(archive, at.allowance), at)
    else:
        size = containers.unpacked_size(archive, at.allowance)
        if size > json_lines.MAX_DOCUMENT_BYTES:
            limit = json_lines.MAX_DOCUMENT_BYTES >> 20
            raise SociolectError(f"it is a workbook of over {limit} MiB when unpacked. Save it as CSV.")
        yield from _read_each(tabular.read_sheets(file, at.mapper))


def _read_text(head: bytes, chunks: Iterator[bytes], at: _Opened) -> Iterator[Block]:
    start, is_named_csv = head.lstrip(), re.search(r"(?i)\.[ct]sv[^/]*$", at.path)
    if _is_document(head):
        read = json_lines.read_document(chunks, at.mapper())
    elif start.startswith(b"{") or (_JSON_LINE.search(head) and not is_named_csv):
        return json_lines.read_lines(chunks, at.mapper(), at.stripe)
    elif start.startswith(b"<?xml") or tabular.XML_ROWS.search(head):
        read = tabular.read_xml(head, chunks, at.mapper())
    else:
        read = tabular.read_csv(chunks, at.mapper())
    return iter(()) if at.stripe.number else read


def _is_document(head: bytes) -> bool:
    """JSON that must be read whole: an array, or an object over many lines or a very long one."""
    if _JSON_DOCUMENT.match(head):
        return True
    first, newline, rest = head.lstrip().partition(b"\n")
    if not first.startswith(b"{"):
        return False
    if not newline:
        return first.count(b'"') - first.count(b'\\"') > _MANY_QUOTES
    return rest[:1] in b" \t" and first.rstrip()[-1:] in b",[{"


def _read_members(members: Iterable[containers.Member], at: _Opened) -> Iterator[Block]:
    def read(name: str, chunks: Iterator[bytes]) -> Iterator[Block]:
        head, chunks = peek(chunks)
        if not head.strip():
            raise NoTextError("it is empty.")
        yield from _read(head, chunks, replace(at.inner(name), stripe=Stripe()))

    return _read_each((name, read(name, chunks)) for name, chunks in members)


def _read_each(parts: Iterable[tuple[str, Iterator[Block]]]) -> Iterator[Block]:
    """An archive's files or a workbook's sheets. Those of other things than comments are passed over."""
    passed_over: list[str] = []
    first_cause, has_text = "it holds no dump or export.", False
    for name, blocks in parts:
        try:
            for block in blocks:
                block.rejects = [(line, f"{reason}, in {name}") for line, reason in block.rejects]
                yield block
            has_text = True
        except NoTextError as error:
            first_cause = first_cause if passed_over else f"{name}: {error}"
            passed_over.append(name)
        except SociolectError as error:
            raise SociolectError(f"{name}: {error}") from None
    if not has_text:
        raise NoTextError(first_cause)
    if passed_over:
        named = ", ".join(passed_over[:10]) + (
            f" and {len(passed_over) - 10:,} more" * (len(passed_over) > 10)
        )
        yield Block(notes=[f"passed over, for lack of a column of text: {named}."])


def _refuse_what_is_no_export(head: bytes, at: _Opened) -> None:
    start = head[:512].lstrip().lower()
    if not head:
        raise SociolectError("the file is empty.")
    if not head[:512].strip(b"\0"):
        raise SociolectError("it starts with zeros, as an unfinished download does. Download it again.")
    if start.startswith((b"<!doctype", b"<html", b"<head")) or (
        start.startswith(b"<?xml") and b"<error" in start
    ):
        raise SociolectError(
            "it is an HTML or XML page. If that is a server's error, download it again. "
            "If it is an export, make one as JSON or CSV."
        )
    if head.startswith(_OLD_WORKBOOK):
        raise SociolectError("it is an .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    if not at.layers and at.path.lower().endswith(_ARCHIVE_SUFFIXES) and not start.startswith(b"{"):
        raise SociolectError("it is not the kind of archive that its name says. Download it again.")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and "16" not in at.settings.encoding:
        raise SociolectError("it is UTF-16. Save it as UTF-8 or, for a CSV, set ingest.encoding=utf-16.")


@contextmanager
def _spooled(chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    """For a format that is read from its end, inside one that can only be read from its start."""
    with TemporaryFile() as file:
        file.writelines(chunks)
        yield file
