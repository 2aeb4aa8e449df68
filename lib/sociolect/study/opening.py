"""The way into a warehouse, for every command."""

from collections.abc import Iterator
from contextlib import contextmanager

from sociolect.core.errors import explained
from sociolect.core.progress import Progress
from sociolect.study.erasure import finish_changes
from sociolect.study.planner import Planner
from sociolect.study.repair import mend_records
from sociolect.study.upgrade import carry_over, is_of_format_1, upgrade
from sociolect.warehouse.paths import remove
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse


def read_state(warehouse: Warehouse) -> Planner:
    """For a command that writes nothing."""
    planner = Planner(Reader(warehouse))
    if is_of_format_1(planner.reader):
        carry_over(planner)
    return planner


@contextmanager
def writing(warehouse: Warehouse, progress: Progress) -> Iterator[Planner]:
    """Hold the warehouse, in today's format and with nothing left half done by an earlier command."""
    reader = Reader(warehouse)
    with explained(), warehouse.writing():
        remove(warehouse.files / "scratch")  # a killed run's holds text
        mend_records(reader, progress)
        if is_of_format_1(reader):
            upgrade(reader, progress)
        yield finish_changes(reader, progress)
