"""The one error that users are meant to read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sociolect.core.disks import disk_trouble


class SociolectError(Exception):
    """Something the user can put right. The message says what and how, so no traceback is shown."""


class NothingToStudyError(SociolectError):
    """A period in which every community was left out. A monthly study passes over such a month."""


@contextmanager
def explained(folder_setting: str | None = None) -> Iterator[None]:
    """Turn a failure that the user can put right into a `SociolectError`, however it was wrapped.

    `folder_setting` is the environment variable that says where the block writes, if there is one.
    """
    try:
        yield
    except SociolectError:
        raise
    except Exception as error:
        # Spark hands a worker's error back as text, inside pages of traceback.
        if in_worker := re.search(rf"^{__name__}.SociolectError: (.*)", str(error), re.MULTILINE):
            raise SociolectError(in_worker[1]) from error
        if trouble := disk_trouble(error, folder_setting):
            raise SociolectError(trouble) from error
        raise
