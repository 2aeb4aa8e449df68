"""A file's content as a stream of chunks: decompressed, checked for damage, and never held whole."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from sociolect.core.errors import SociolectError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK_BYTES = 1 << 18  # stays in the processor's cache from the decoder to the parser
MAX_EXPANSION = 300  # real dumps expand 5 to 25 times
_EXPANSION_CHECKED_FROM = 32 << 20
_ARCHIVE_SUFFIXES = (".zst", ".bz2", ".xz", ".gz")

_zstd = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x28\xb5\x2f\xfd": _zstd,
    b"\x50\x2a\x4d\x18": _zstd,  # pzstd starts with a skippable frame
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": partial(lzma.LZMADecompressor, memlimit=2 << 30),
}


def read_chunks(file: IO[bytes], name: str) -> Iterator[bytes]:
    """The content. Damage raises, wherever in the file it is."""
    produced = 0
    try:
        for chunk in filter(None, _decompressed(file, name)):
            produced += len(chunk)
            if produced > max(_EXPANSION_CHECKED_FROM, MAX_EXPANSION * file.tell()):
                raise SociolectError(
                    f"it expands over {MAX_EXPANSION} times, as only a compression bomb does."
                )
            yield chunk
    except EOFError:
        raise SociolectError("the archive is cut off before its end. Download it again.") from None
    except (zstd.ZstdError, lzma.LZMAError, zlib.error, OSError) as error:
        raise SociolectError(
            f"the archive is damaged before byte {file.tell():,} ({error}). Download it again."
        ) from None


def _decompressed(file: IO[bytes], name: str) -> Iterator[bytes]:
    head = file.read(512)
    file.seek(0)
    for magic, decompressor in _DECOMPRESSORS.items():
        if head.startswith(magic):
            return _frames(file, decompressor)
    if head.startswith(b"\x1f\x8b"):
        return iter(partial(gzip.GzipFile(fileobj=file).read, CHUNK_BYTES), b"")
    if not head:
        raise SociolectError("the file is empty.")
    if not head.strip(b"\0"):
        raise SociolectError("it starts with zeros, as an unfinished download does. Download it again.")
    if head.lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<head")):
        raise SociolectError("it is an HTML or XML page, probably a server's error. Download it again.")
    if head.startswith(b"PK\x03\x04"):
        raise SociolectError("it is a zip archive or a workbook. Unpack it, or save it as CSV.")
    if name.lower().endswith(_ARCHIVE_SUFFIXES) and not head.lstrip().startswith(b"{"):
        raise SociolectError("it is not the kind of archive that its name says. Download it again.")
    return iter(partial(file.read, CHUNK_BYTES), b"")


def _frames(file: IO[bytes], new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """The libraries' file readers stop without an error at a damaged frame after the first. This does not."""
    data = file.read(CHUNK_BYTES // 4)
    while data:
        decompressor = new_decompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or file.read(CHUNK_BYTES // 4)):
                raise EOFError
            yield decompressor.decompress(data, CHUNK_BYTES)
            data = b""
        data = decompressor.unused_data or file.read(CHUNK_BYTES // 4)
