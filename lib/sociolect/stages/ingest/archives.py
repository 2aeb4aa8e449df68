"""A file's content as a stream of chunks: decompressed, checked for damage, and never held whole."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from sociolect.core.errors import SociolectError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK_BYTES = 1 << 18  # stays in the processor's cache from the decoder to the parser
MAX_EXPANSION = 300  # real dumps expand 5 to 25 times
_EXPANSION_CHECKED_FROM = 32 << 20
CUT_OFF = "the archive is cut off before its end. Download it again."
_GZIP = b"\x1f\x8b"

_zstd = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x28\xb5\x2f\xfd": _zstd,
    b"\x50\x2a\x4d\x18": _zstd,  # pzstd starts with a skippable frame
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": partial(lzma.LZMADecompressor, memlimit=2 << 30),
}


class ChunkFile(io.RawIOBase):
    """Chunks as a file, for a library that reads one from start to end."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left, self._position = chunks, memoryview(b""), 0

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        self._position += size
        return size

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position


class Allowance:
    """How far a source may expand, with all that it holds."""

    def __init__(self, packed_bytes: Callable[[], int]) -> None:
        self._packed_bytes, self._spent = packed_bytes, 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > max(_EXPANSION_CHECKED_FROM, MAX_EXPANSION * self._packed_bytes()):
            raise SociolectError(f"it expands over {MAX_EXPANSION} times, as only a compression bomb does.")

    def metered(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.spend(len(chunk))
            yield chunk


def chunks_of(file: IO[bytes] | io.RawIOBase) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The start of the content, and all of it."""
    head = b""
    while len(head) < CHUNK_BYTES and (chunk := next(chunks, b"")):
        head += chunk
    return head, chain([head], chunks)


def is_compressed(head: bytes) -> bool:
    return head.startswith((*_DECOMPRESSORS, _GZIP))


def decompressed(head: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Damage raises, wherever in the file it is."""
    file = ChunkFile(chunks)
    try:
        if head.startswith(_GZIP):
            yield from iter(partial(gzip.GzipFile(fileobj=io.BufferedReader(file)).read, CHUNK_BYTES), b"")
        for magic, decompressor in _DECOMPRESSORS.items():
            if head.startswith(magic):
                yield from filter(None, _frames(file, decompressor))
    except EOFError:
        raise SociolectError(CUT_OFF) from None
    except (zstd.ZstdError, lzma.LZMAError, zlib.error, OSError) as error:
        raise SociolectError(
            f"the archive is damaged before byte {file.tell():,} ({error}). Download it again."
        ) from None


def _frames(file: ChunkFile, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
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
