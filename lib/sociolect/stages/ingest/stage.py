"""Read the new sources in tasks of their own, and commit the sound ones, a round at a time."""

from collections import defaultdict
from dataclasses import replace

from sociolect.core.job import Work
from sociolect.stages.ingest.commit import commit
from sociolect.stages.ingest.prefixes import KnownPrefixes
from sociolect.stages.ingest.pseudonyms import KEY_PROPERTY
from sociolect.stages.ingest.receipt import CONSEQUENCES, POST, Receipt, total_of_sound
from sociolect.stages.ingest.rows import Rules
from sociolect.stages.ingest.sources import Source, partition_of
from sociolect.stages.ingest.staging import bytes_read
from sociolect.stages.ingest.tables import COMMENTS, TABLES
from sociolect.stages.ingest.tasks import count_readers, in_rounds, stage_sources
from sociolect.warehouse.paths import remove
from sociolect.warehouse.session import fit_shuffles


def run(work: Work, sources: list[Source], rules: Rules) -> list[Receipt]:
    """One receipt for each source, in order."""
    work.warehouse.create(COMMENTS, {KEY_PROPERTY: rules.pseudonyms.check})
    for table in TABLES:  # so that a query of one finds no rows, and not an error
        work.warehouse.create(table)
    known, receipts, set_apart = KnownPrefixes(work), [], 0
    for some in in_rounds(sources, count_readers(work)):
        read = _read(work, some, rules)
        _say_how_read(work, some, read)
        total = total_of_sound(read)
        with work.step(f"storing {total.kept:,} comments"):
            fit_shuffles(work.spark, total.lines)
            set_apart += commit(work, some, read, rules.settings, known)
        remove(work.scratch)
        receipts += read
    _summarise(work, receipts, set_apart)
    return receipts


def _read(work: Work, sources: list[Source], rules: Rules) -> list[Receipt]:
    size = max(1, sum(source.size for source in sources))
    what = sources[0].name if len(sources) == 1 else f"{len(sources):,} sources"
    with work.step(f"reading {what}, {size / 1e6:,.1f} MB", lambda: bytes_read(work.scratch) / size):
        receipts = stage_sources(work, dict(enumerate(sources)), rules, work.scratch)
        for number, source in enumerate(sources):
            author = None if receipts[number].error else receipts[number].dominant_author
            if author and author not in map(rules.pseudonyms.of, partition_of(source.path).values()):
                without = replace(rules, nobody=author)
                (receipts[number],) = stage_sources(work, {number: source}, without, work.scratch)
                receipts[number].notes.append(
                    "one name stands on nearly every comment, so it is not taken for a person. Those "
                    "comments are stored without an author, where `sociolect forget` cannot find them."
                )
    for receipt in receipts:
        receipt.judge(rules.settings.max_rejected_share)
    return receipts


def _say_how_read(work: Work, sources: list[Source], receipts: list[Receipt]) -> None:
    """At once, and not as the run's notes, which a later file's failure would keep from being shown."""
    names_by_line = defaultdict(list)
    for source, receipt in zip(sources, receipts, strict=True):
        for line in () if receipt.error else receipt.remarks():
            names_by_line[line].append(source.name)
    for line, (name, *others) in names_by_line.items():
        work.progress.say(f"  {name}{f' and {len(others):,} more' if others else ''}: {line}")


def _summarise(work: Work, receipts: list[Receipt], set_apart: int) -> None:
    good, total = [receipt for receipt in receipts if receipt.status == "ingested"], total_of_sound(receipts)
    work.run.counts |= {"sources": len(good), "lines": total.lines, "stored": total.kept - total.duplicates}
    work.run.counts |= {"duplicates": total.duplicates, "rejected": total.rejected}
    work.run.counts |= {f"filtered ({reason})": count for reason, count in total.filtered.items()}
    for name, consequence in CONSEQUENCES.items():
        if lacking := sum(name in receipt.missing_fields for receipt in good):
            work.note(f"No {name} field in {lacking} of {len(good)} sources: there, {consequence}.")
    if posts := total.filtered.get(POST):
        work.note(f"{posts:,} posts were skipped. To keep them, set ingest.posts=true.")
    if set_apart:
        work.note(
            f"{set_apart:,} comments had the id of a different comment, as when ids are only row numbers. "
            "All were kept, under ids of their own."
        )
