"""Outlasting a passing network error, which must never be taken for damage to a file."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

import tenacity
from upath import UPath

from sociolect.core.errors import SociolectError

T = TypeVar("T")

_ATTEMPTS = 7
WAIT = tenacity.wait_exponential_jitter(max=30)  # about a minute in all
# Stores' clients raise errors of many families for a lost connection, so the lasting ones are named instead.
_LASTING = (FileNotFoundError, PermissionError, IsADirectoryError, SociolectError, MemoryError)


def retried(action: Callable[[], T], path: UPath) -> T:
    if path.protocol in ("", "file"):
        return action()
    is_passing = tenacity.retry_if_exception(
        lambda e: isinstance(e, Exception) and not isinstance(e, _LASTING)
    )
    stop = tenacity.stop_after_attempt(_ATTEMPTS)
    return tenacity.Retrying(retry=is_passing, wait=WAIT, stop=stop, reraise=True)(action)


class SourceFile(io.RawIOBase):
    """A file that opens itself again after an error, and goes on where it was: an archive cannot restart."""

    def __init__(self, path: UPath) -> None:
        self._path, self._position = path, 0
        self._file: IO[bytes] | None = None
        self.size: int = self._attempt(lambda: path.stat().st_size)

    def read(self, size: int = -1) -> bytes:
        data = self._attempt(lambda: self._read(size))
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._drop()
        super().close()

    def _read(self, size: int) -> bytes:
        try:
            if self._file is None:
                if self._path.stat().st_size != self.size:
                    raise SociolectError("it changed while it was being read. Ingest it when it is whole.")
                self._file = self._path.open("rb")
            self._file.seek(self._position)
            return self._file.read(size)
        except Exception:
            self._drop()
            raise

    def _drop(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError):
                file.close()

    def _attempt(self, action: Callable[[], T]) -> T:
        """Raises only our own error, which no decoder will take for one of its format's."""
        try:
            return retried(action, self._path)
        except (SociolectError, MemoryError):
            raise
        except _LASTING as error:
            raise SociolectError(
                f"it cannot be opened ({getattr(error, 'strerror', '') or error})."
            ) from None
        except Exception as error:
            raise SociolectError(
                f"the network or the disk failed at byte {self._position:,} ({error}). "
                "The file itself may be sound: run the command again."
            ) from None
