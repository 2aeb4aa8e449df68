"""`ingest`, with all that must hold before and after it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sociolect.core.errors import SociolectError
from sociolect.core.progress import Progress
from sociolect.stages.ingest import start
from sociolect.stages.ingest.ledger import COMMENT_DIGESTS
from sociolect.stages.ingest.own_output import OwnOutput
from sociolect.stages.ingest.pseudonyms import load_pseudonyms
from sociolect.stages.ingest.sources import find_sources
from sociolect.stages.ingest.tables import COMMENTS, INGESTED_FILES
from sociolect.study.erasure import finish_changes
from sociolect.study.opening import writing
from sociolect.study.repair import mend_comments
from sociolect.study.settings import Settings
from sociolect.study.stages import all_tables
from sociolect.study.upgrade import mask_bare_names
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.upkeep import compact

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def ingest(
    warehouse: Warehouse,
    inputs: "Iterable[str | DataFrame]",
    settings: Settings,
    progress: Progress | None = None,
    key: str | None = None,
) -> None:
    """Merge files or DataFrames into `comments`. If any fails, this raises after the good ones are in."""
    progress = progress or Progress()
    sources, errors = find_sources(inputs, OwnOutput(warehouse, [table.name for table in all_tables()]))
    if not sources:
        raise SociolectError("\n".join(errors))
    with writing(warehouse, progress) as planner:
        mend_comments(planner, progress)
        pseudonyms = load_pseudonyms(planner.reader, settings.ingest.forum, key)
        mask_bare_names(planner.reader, pseudonyms, progress)
        if not warehouse.exists(COMMENTS.name):
            warehouse.create(COMMENT_DIGESTS)
        try:
            start.ingest(planner.reader, sources, settings.ingest, pseudonyms, progress)
        except SociolectError as error:
            errors.append(str(error))
        finish_changes(planner.reader, progress)
        compact(warehouse, INGESTED_FILES)
    if errors:
        raise SociolectError("\n".join(errors))
