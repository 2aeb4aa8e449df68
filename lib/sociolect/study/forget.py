"""Erasing authors from a warehouse, for good."""

import re
from collections.abc import Iterable

import pyarrow as pa

from sociolect.core.errors import SociolectError
from sociolect.core.progress import Progress
from sociolect.core.run import new_run_id
from sociolect.stages.ingest.pseudonyms import load_pseudonyms
from sociolect.stages.ingest.tables import COMMENTS, FORGOTTEN_AUTHORS
from sociolect.study.erasure import finish_changes
from sociolect.study.opening import writing
from sociolect.study.settings import Settings
from sociolect.study.upgrade import mask_bare_names
from sociolect.warehouse.store import Warehouse

_PSEUDONYM = re.compile(r"[0-9a-f]{16}")


def forget(
    warehouse: Warehouse, names: Iterable[str], settings: Settings, progress: Progress, key: str | None = None
) -> None:
    """By name or by pseudonym. Once the authors are written down, any later write finishes the work."""
    if not warehouse.exists(COMMENTS.name):
        raise SociolectError(f"{warehouse} has no comments.")
    plain = [re.sub(r"(?i)^/?(u|user)/", "", name.strip()).rstrip("/") for name in names]
    with writing(warehouse, progress) as planner:
        pseudonyms = load_pseudonyms(planner.reader, settings.ingest.forum, key)
        hashed = pseudonyms.of_column(pa.array(plain)).to_pylist()
        if None in hashed:
            raise SociolectError(f"{plain[hashed.index(None)]!r} is not the name of an author.")
        authors, run_id = sorted({*hashed, *filter(_PSEUDONYM.fullmatch, plain)}), new_run_id()
        warehouse.write_rows(
            FORGOTTEN_AUTHORS, [{"author_id": author, "run_id": run_id} for author in authors]
        )
        mask_bare_names(planner.reader, pseudonyms, progress)
        planner = finish_changes(planner.reader, progress)

        erased = planner.reader.rows(FORGOTTEN_AUTHORS, run_id=run_id).comment_ids.map(len)
        if absent := len(set(hashed)) - (erased > 0).sum():
            progress.say(
                f"{absent} of the authors had no comments here. Later ingests will still refuse theirs."
            )
        if studies := sorted({step.study for step in planner.runs if planner.state(step) != "current"}):
            progress.say(f"Results of {', '.join(studies)} are out of date. Run them again.")
