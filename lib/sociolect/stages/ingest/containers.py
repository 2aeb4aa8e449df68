"""The files inside a zip, tar or 7z archive, each as a stream of chunks."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.archives import CUT_OFF, Allowance, ChunkFile, chunks_of
from sociolect.stages.ingest.sources import is_data_file

ZIP, SEVEN_ZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"7z\xbc\xaf\x27\x1c"
_MOST_TAR_PADDING = 1 << 20
_DAMAGE: tuple[type[Exception], ...] = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
_LOCKED = "the archive needs a password. Unpack it first."

Member = tuple[str, Iterator[bytes]]


def is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head[:257]


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    with _damage_named():
        return zipfile.ZipFile(file)


def unpacked_size(archive: zipfile.ZipFile, allowance: Allowance) -> int:
    """By unpacking it, for a library that would not stop at the size that an entry declares."""
    size = 0
    for entry in archive.infolist():
        with _damage_named(), archive.open(entry) as file:
            size += sum(map(len, allowance.metered(chunks_of(file))))
    return size


def zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> Iterator[Member]:
    def content(entry: zipfile.ZipInfo) -> Iterator[bytes]:
        if entry.flag_bits & 1:
            raise SociolectError(_LOCKED)
        with _damage_named(), archive.open(entry) as file:
            yield from allowance.metered(chunks_of(file))

    wanted = _wanted(archive.namelist())
    return ((entry.filename, content(entry)) for entry in archive.infolist() if entry.filename in wanted)


def tar_members(chunks: Iterator[bytes]) -> Iterator[Member]:
    def content(file: IO[bytes]) -> Iterator[bytes]:
        with _damage_named():
            yield from chunks_of(file)

    stream = ChunkFile(chunks)
    with _damage_named(), tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and _wanted([entry.name]) and (file := archive.extractfile(entry)):
                yield entry.name, content(file)
    # tarfile takes a cut or damaged header for the end, which is two blocks of zeros.
    is_padding = not any(chunk.strip(b"\0") for chunk in chunks_of(stream))
    if not is_padding or not 2 * tarfile.BLOCKSIZE <= stream.tell() - archive.offset <= _MOST_TAR_PADDING:
        raise SociolectError("the archive is cut off or damaged between two files. Download it again.")


def seven_zip_members(file: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    """py7zr cannot be read from as a stream, so the files wait in this machine's temporary folder."""
    import py7zr

    with TemporaryDirectory() as folder:
        try:
            with _damage_named(py7zr.exceptions.ArchiveError), py7zr.SevenZipFile(file) as archive:
                sizes = {entry.filename: entry.uncompressed for entry in archive.list() if entry.is_file}
                allowance.spend(sum(sizes.values()))
                names = sorted(_wanted(list(sizes)))
                archive.extract(folder, names)
        except py7zr.PasswordRequired:
            raise SociolectError(_LOCKED) from None
        for name in names:
            with Path(folder, name.lstrip("/")).open("rb") as unpacked:
                yield name, chunks_of(unpacked)


def _wanted(names: list[str]) -> set[str]:
    """As in a folder."""
    paths = {name: PurePosixPath(name) for name in names if not name.endswith("/")}
    kits = {path.parent for path in paths.values() if path.name == "utterances.jsonl"}
    return {
        name
        for name, path in paths.items()
        if is_data_file(path.name)
        and not any(part.startswith((".", "_")) for part in path.parent.parts)
        and (path.parent not in kits or path.name == "utterances.jsonl")
    }


@contextmanager
def _damage_named(*others: type[Exception]) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise SociolectError(CUT_OFF) from None
    except NotImplementedError:
        raise SociolectError("it is packed in a way that cannot be read here. Unpack it first.") from None
    except _DAMAGE + others as error:
        raise SociolectError(f"the archive is damaged or cut off ({error}). Download it again.") from None
