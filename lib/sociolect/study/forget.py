"""Erasing authors from a warehouse, for good."""

import re
from collections.abc import Iterable

from sociolect.core.errors import SociolectError
from sociolect.core.progress import Progress
from sociolect.core.run import new_run_id
from sociolect.stages.ingest.authors import plain_name
from sociolect.stages.ingest.pseudonyms import Pseudonyms, load_pseudonyms
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS, FORGOTTEN_AUTHORS
from sociolect.study.erasure import finish_changes
from sociolect.study.opening import writing
from sociolect.study.settings import Settings
from sociolect.study.upgrade import mask_bare_names, was_of_format_1
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse

_PSEUDONYM = re.compile(r"[0-9a-f]{16}")


def forget(
    warehouse: Warehouse, names: Iterable[str], settings: Settings, progress: Progress, key: str | None = None
) -> None:
    """By name or by pseudonym. Once the authors are written down, any later write finishes the work."""
    if not warehouse.exists(COMMENTS.name):
        raise SociolectError(f"{warehouse} has no comments.")
    with writing(warehouse, progress) as planner:
        reader = planner.reader
        pseudonyms = load_pseudonyms(reader, settings.ingest.forum, key)
        stored_as = [_stored_as(reader, pseudonyms, name.strip()) for name in names]
        authors, run_id = sorted(set().union(*stored_as)), new_run_id()
        warehouse.write_rows(FORGOTTEN_AUTHORS, [{"author_id": each, "run_id": run_id} for each in authors])
        mask_bare_names(reader, pseudonyms, progress)
        planner = finish_changes(reader, progress)

        erased = reader.rows(FORGOTTEN_AUTHORS, run_id=run_id)
        found = {row.author_id for row in erased.itertuples() if len(row.comment_ids)}
        if absent := sum(found.isdisjoint(each) for each in stored_as):
            progress.say(
                f"{absent} of the authors had no comments here. Later ingests will still refuse theirs."
            )
        if studies := sorted({step.study for step in planner.runs if planner.state(step) != "current"}):
            progress.say(f"Results of {', '.join(studies)} are out of date. Run them again.")


def _stored_as(reader: Reader, pseudonyms: Pseudonyms, name: str) -> set[str]:
    if not (possible := pseudonyms.of_typed(name)):
        raise SociolectError(f"{name!r} is not the name of an author.")
    own, *of_format_1 = possible
    authors = {own, *filter(_PSEUDONYM.fullmatch, [plain_name(name)])}
    for table in (COMMENTS, AUTHOR_ACTIVITY) if was_of_format_1(reader) else ():
        authors.update(reader.rows(table, ["author_id"], author_id=of_format_1).author_id)
    return authors
