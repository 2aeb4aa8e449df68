"""Files and folders, on this machine or on object storage."""

from os import PathLike

from upath import UPath

from sociolect.core.errors import SociolectError


def locate(given: str | PathLike[str]) -> UPath:
    """A URL, or an absolute path. A store's listings are not cached, since Spark writes behind their back."""
    if "://" not in str(given):
        return UPath(given).expanduser().resolve()
    try:
        path = UPath(str(given).rstrip("/"), use_listings_cache=False)
        path.fs  # noqa: B018 - a missing package fails here, and not deep in a stage
    except (ImportError, ValueError) as error:
        raise SociolectError(f"Cannot open {given}: {error}") from None
    return path


def remove(folder: UPath) -> None:
    if folder.exists():
        folder.fs.rm(folder.path, recursive=True)
