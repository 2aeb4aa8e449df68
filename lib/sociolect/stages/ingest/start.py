"""Deciding which sources need reading. Spark starts only if some do."""

from sociolect.core.errors import SociolectError
from sociolect.core.job import Work
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.stages.ingest.pseudonyms import Pseudonyms
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.tables import FORGOTTEN_AUTHORS, INGESTED_FILES
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import recorded


def ingest(
    reader: Reader, found: list[Source], settings: IngestSettings, pseudonyms: Pseudonyms, progress: Progress
) -> None:
    """Merge the new and changed sources. If any fails, this raises after the good ones are in."""
    done = set(reader.rows(INGESTED_FILES, ["signature"], status=["ingested", "skipped"]).signature)
    sources = [source for source in found if source.signature(settings) not in done]
    if len(sources) < len(found):
        progress.say(f"ingest: {len(found) - len(sources)} of {len(found)} sources unchanged, skipped")
    if not sources:
        return
    from sociolect.stages.ingest import stage
    from sociolect.stages.ingest.ids import as_read
    from sociolect.stages.ingest.rows import Rules

    forgotten = reader.rows(FORGOTTEN_AUTHORS)
    forgotten_ids = tuple(map(as_read, forgotten.comment_ids.explode().dropna()))
    rules = Rules(settings, pseudonyms, tuple(forgotten.author_id), forgotten_ids)
    work = Work(reader, Run(new_run_id(), "ingest", settings=settings.model_dump(mode="json")), progress)
    with recorded(work):
        receipts = stage.run(work, sources, rules)
        if errors := [f"{s.path}: {r.error}" for s, r in zip(sources, receipts, strict=True) if r.error]:
            counts = work.run.counts
            rest = f"Other sources ingested: {counts['sources']}, with {counts['stored']:,} new comments."
            raise SociolectError("\n".join([*errors, rest] if counts["sources"] else errors))
