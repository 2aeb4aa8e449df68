"""Deciding which sources need reading. Spark starts only if some do."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sociolect.errors import SociolectError
from sociolect.ingest.own_output import OwnOutput
from sociolect.ingest.pseudonyms import load_pseudonyms
from sociolect.ingest.rows import Rules
from sociolect.ingest.sources import find_sources
from sociolect.ingest.tables import FORGOTTEN_AUTHORS, INGESTED_FILES
from sociolect.progress import Progress
from sociolect.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import Run, new_run_id
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.table import Table

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def ingest(
    warehouse: Warehouse,
    inputs: "Iterable[str | DataFrame]",
    settings: Settings,
    tables: list[Table],
    progress: Progress,
    key: str | None,
) -> None:
    found, errors = find_sources(inputs, OwnOutput(warehouse, [table.name for table in tables]))
    if not found:
        raise SociolectError("\n".join(errors))
    with warehouse.writing():
        reader = Reader(warehouse)
        pseudonyms = load_pseudonyms(reader, settings.ingest.forum, key)
        done = set(reader.rows(INGESTED_FILES, ["signature"], status="ingested").signature)
        sources = [source for source in found if source.signature(settings.ingest) not in done]
        if len(sources) < len(found):
            progress.say(f"ingest: {len(found) - len(sources)} of {len(found)} sources unchanged, skipped")
        if sources:
            from sociolect.ingest import stage
            from sociolect.job import Job

            forgotten = reader.rows(FORGOTTEN_AUTHORS)
            forgotten_ids = tuple(forgotten.comment_ids.explode().dropna())
            rules = Rules(settings.ingest, pseudonyms, tuple(forgotten.author_id), forgotten_ids)
            run = Run(new_run_id(), "ingest", settings=settings.ingest.model_dump(mode="json"))
            job = Job(warehouse, run, settings, progress)
            with job.running(mark_start=False):  # the merge is idempotent, so a killed ingest needs no mark
                receipts = stage.run(job, sources, rules, tables)
                errors += [f"{sources[r.source].path}: {r.error}" for r in receipts if r.error]
                if errors:
                    rest = "Other sources ingested: {sources}, with {stored:,} new comments.".format(
                        **run.counts
                    )
                    raise SociolectError("\n".join([*errors, rest] if run.counts["sources"] else errors))
    if errors:
        raise SociolectError("\n".join(errors))
