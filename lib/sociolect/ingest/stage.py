"""Read the new sources in tasks of their own, then commit the sound ones together."""

from pyspark.sql import functions as F

from sociolect.ingest import commit
from sociolect.ingest.pseudonyms import KEY_PROPERTY
from sociolect.ingest.receipt import Receipt, total_of_sound
from sociolect.ingest.rows import Rules
from sociolect.ingest.sources import Source
from sociolect.ingest.staging import bytes_read
from sociolect.ingest.tables import COMMENTS, INGESTED_FILES, REJECTED_LINES, TABLES
from sociolect.ingest.tasks import stage_sources
from sociolect.job import Job
from sociolect.warehouse.session import fit_shuffles
from sociolect.warehouse.table import Table

_CONSEQUENCES = {
    "author": "each comment counts as its own user, and size, activity, loyalty and density are unknown",
    "id": "rows are told apart by their content, and reply networks are off",
    "parent": "loyalty and reply networks are off",
    "date": "the comments are only in the period all",
}


def run(job: Job, sources: list[Source], rules: Rules, tables: list[Table]) -> list[Receipt]:
    """`tables` are all that may quote a comment whose deletion this ingest brings."""
    total_bytes = max(1, sum(source.size for source in sources))
    with job.step(f"reading {total_bytes / 1e6:,.1f} MB", lambda: bytes_read(job.scratch) / total_bytes):
        receipts = stage_sources(job, sources, rules)
    for receipt in receipts:
        receipt.judge(rules.settings.max_rejected_share)
    with job.step(f"merging {total_of_sound(receipts).kept:,} comments"):
        fit_shuffles(job.spark, total_of_sound(receipts).lines)
        job.warehouse.create(COMMENTS, {KEY_PROPERTY: rules.pseudonyms.check})
        commit.commit(job, receipts, tables)
        for table in TABLES:  # so that a query of one finds no rows, and not an error
            job.warehouse.create(table)
        _record_sources(job, sources, receipts)
    _summarise(job, receipts)
    return receipts


def _record_sources(job: Job, sources: list[Source], receipts: list[Receipt]) -> None:
    """Last of all: a source that is not recorded is read again."""
    warehouse, paths = job.warehouse, [source.path for source in sources]
    earlier = job.read_rows(INGESTED_FILES, ["rejected"], path=paths)
    is_reread, sound = F.col("path").isin(paths), total_of_sound(receipts)
    if sound.rejected or earlier.rejected.any():
        rejects = commit.staged(job, sound, "rejects", REJECTED_LINES.schema("line", "reason"))
        path = F.array(*map(F.lit, paths))[F.col("source")]
        warehouse.replace(
            REJECTED_LINES, rejects.withColumns({"path": path, "run_id": F.lit(job.run.run_id)}), is_reread
        )
    rows = [
        {"path": source.path, "bytes": source.size, "signature": source.signature(job.settings.ingest)}
        | receipt.account()
        | {"run_id": job.run.run_id}
        for source, receipt in zip(sources, receipts, strict=True)
    ]
    if len(earlier):
        warehouse.replace(INGESTED_FILES, warehouse.frame(INGESTED_FILES, rows), is_reread)
    else:
        warehouse.append(INGESTED_FILES, warehouse.frame(INGESTED_FILES, rows))


def _summarise(job: Job, receipts: list[Receipt]) -> None:
    good, total = [receipt for receipt in receipts if not receipt.error], total_of_sound(receipts)
    job.run.counts |= {"sources": len(good), "lines": total.lines, "stored": total.kept - total.duplicates}
    job.run.counts |= {"duplicates": total.duplicates, "rejected": total.rejected}
    job.run.counts |= {f"filtered ({reason})": count for reason, count in total.filtered.items()}
    for name, consequence in _CONSEQUENCES.items():
        if lacking := sum(name in receipt.missing_fields for receipt in good):
            job.note(f"No {name} field in {lacking} of {len(good)} sources: there, {consequence}.")
    if posts := total.filtered.get("post"):
        job.note(f"{posts:,} posts were skipped. To keep them, set ingest.posts=true.")
