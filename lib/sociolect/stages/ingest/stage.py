"""Read the new sources in tasks of their own, then commit the sound ones together."""

from pyspark.sql import functions as F

from sociolect.core.job import Work
from sociolect.stages.ingest import commit
from sociolect.stages.ingest.pseudonyms import KEY_PROPERTY
from sociolect.stages.ingest.receipt import Receipt, total_of_sound
from sociolect.stages.ingest.rows import Rules
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.staging import bytes_read
from sociolect.stages.ingest.tables import COMMENTS, INGESTED_FILES, REJECTED_LINES, TABLES
from sociolect.stages.ingest.tasks import stage_sources
from sociolect.warehouse.session import fit_shuffles

_CONSEQUENCES = {
    "author": "each comment counts as its own user, and size, activity, loyalty and density are unknown",
    "id": "rows are told apart by their content, and reply networks are off",
    "parent": "loyalty and reply networks are off",
    "date": "the comments are only in the period all",
}


def run(work: Work, sources: list[Source], rules: Rules) -> list[Receipt]:
    total_bytes = max(1, sum(source.size for source in sources))
    with work.step(f"reading {total_bytes / 1e6:,.1f} MB", lambda: bytes_read(work.scratch) / total_bytes):
        receipts = stage_sources(work, sources, rules)
    for receipt in receipts:
        receipt.judge(rules.settings.max_rejected_share)
    with work.step(f"merging {total_of_sound(receipts).kept:,} comments"):
        fit_shuffles(work.spark, total_of_sound(receipts).lines)
        work.warehouse.create(COMMENTS, {KEY_PROPERTY: rules.pseudonyms.check})
        commit.commit(work, receipts)
        for table in TABLES:  # so that a query of one finds no rows, and not an error
            work.warehouse.create(table)
        _record_sources(work, sources, receipts, rules)
    _summarise(work, receipts)
    return receipts


def _record_sources(work: Work, sources: list[Source], receipts: list[Receipt], rules: Rules) -> None:
    """Last of all: a source that is not recorded is read again."""
    warehouse, paths = work.warehouse, [source.path for source in sources]
    earlier = work.reader.rows(INGESTED_FILES, ["rejected"], path=paths)
    sound = total_of_sound(receipts)
    if sound.rejected or earlier.rejected.any():
        rejects = commit.staged(work, sound, "rejects", REJECTED_LINES.schema("line", "reason"))
        path = F.array(*map(F.lit, paths))[F.col("source")]
        warehouse.replace(
            REJECTED_LINES, rejects.withColumns({"path": path, "run_id": F.lit(work.run.run_id)}), path=paths
        )
    rows = [
        {"path": source.path, "bytes": source.size, "signature": source.signature(rules.settings)}
        | receipt.account()
        | {"run_id": work.run.run_id}
        for source, receipt in zip(sources, receipts, strict=True)
    ]
    warehouse.write_rows(INGESTED_FILES, rows, replacing={"path": paths} if len(earlier) else None)


def _summarise(work: Work, receipts: list[Receipt]) -> None:
    good, total = [receipt for receipt in receipts if not receipt.error], total_of_sound(receipts)
    work.run.counts |= {"sources": len(good), "lines": total.lines, "stored": total.kept - total.duplicates}
    work.run.counts |= {"duplicates": total.duplicates, "rejected": total.rejected}
    work.run.counts |= {f"filtered ({reason})": count for reason, count in total.filtered.items()}
    for name, consequence in _CONSEQUENCES.items():
        if lacking := sum(name in receipt.missing_fields for receipt in good):
            work.note(f"No {name} field in {lacking} of {len(good)} sources: there, {consequence}.")
    if posts := total.filtered.get("post"):
        work.note(f"{posts:,} posts were skipped. To keep them, set ingest.posts=true.")
