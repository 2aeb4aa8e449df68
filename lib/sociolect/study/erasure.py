"""Finishing what ingest and `forget` begin: erasure first, then the digests.

Each writes down what it is about to do before it changes anything, and every step here can be repeated. So
whichever command writes next finishes an interrupted one.
"""

from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING

from sociolect.core.job import Work
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.core.run import Run, new_run_id
from sociolect.core.table import Holds, Table
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.ingest.ledger import CHANGED_MONTHS, announce
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS, FORGOTTEN_AUTHORS
from sociolect.study.digests import refresh_digests
from sociolect.study.planner import Planner
from sociolect.study.repair import mend_comments, mend_results
from sociolect.study.stages import CORPUS, STAGES, all_tables
from sociolect.warehouse.paths import remove
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS, read_runs, record, recorded
from sociolect.warehouse.upkeep import purge

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame


def unfinished_forgetting(reader: Reader) -> "pd.DataFrame":
    """The rows of forgotten_authors whose run has not ended well."""
    forgotten = reader.rows(FORGOTTEN_AUTHORS)
    if forgotten.empty:
        return forgotten
    return forgotten[
        ~forgotten.run_id.isin(reader.rows(RUNS, ["run_id"], stage="forget", status="done").run_id)
    ]


def months_with_deletions(reader: Reader) -> list[str]:
    """Those whose deleted text may still be quoted, or lie in old files."""
    return sorted(set(reader.rows(CHANGED_MONTHS, ["month"], has_deletions=True).month))


def finish_changes(reader: Reader, progress: Progress) -> Planner:
    """Returns a planner that knows the state after them."""
    warehouse = reader.warehouse
    forgetting, deleting = unfinished_forgetting(reader), months_with_deletions(reader)
    if len(forgetting) or deleting:  # a damaged table cannot be searched
        planner = Planner(reader)
        mend_comments(planner, progress)
        mend_results(planner, STAGES, progress)
    for run_id, authors in forgetting.groupby("run_id"):
        with recorded(work := Work(reader, Run(run_id, "forget"), progress)):
            _forget(work, authors)
    if deleting:
        with recorded(work := Work(reader, Run(new_run_id(), "erasure"), progress)):
            _erase_deleted(work, deleting)

    planner = Planner(reader)
    digests = planner.digests
    outdated = digests.outdated - digests.damaged
    if warehouse.exists(COMMENTS.name) and (outdated or not (digests.are_stored or digests.damaged)):
        refresh_digests(reader, outdated if digests.are_stored else None)
        if announced := sorted(digests.announced & outdated):
            warehouse.write_rows(CHANGED_MONTHS, [], replacing={"month": announced})
        return Planner(reader)
    return planner


def _forget(work: Work, forgotten: "pd.DataFrame") -> None:
    from sociolect.warehouse.erasing import erase_authors

    warehouse, authors = work.warehouse, list(forgotten.author_id)
    with work.step("finding their comments"):
        theirs = work.reader.rows(COMMENTS, ["id", "month", "community", "author_id"], author_id=authors)
        active = work.reader.rows(AUTHOR_ACTIVITY, ["month"], author_id=authors).month
        announce(work, {*theirs.month, *active})
        # Written down before any goes, since nothing else would lead to their quotes afterwards.
        ids = [
            sorted({*theirs.id[theirs.author_id == author], *(() if known is None else known)})
            for author, known in zip(authors, forgotten.comment_ids, strict=True)
        ]
        warehouse.write_rows(
            FORGOTTEN_AUTHORS, forgotten.assign(comment_ids=ids), {"run_id": work.run.run_id}
        )
        comments = warehouse.frame(COMMENTS, [{"id": id_} for some in ids for id_ in some]).select("id")
    with work.step("erasing rows, quotes and models"):
        if any(ids):
            remove(warehouse.files / "reports")  # the next run writes them again
        _remove_models(work, theirs)
        _erase_words(work, comments)
        for table in _personal_tables(work):
            erase_authors(warehouse, table, authors, comments)
    _purge(work)
    _outdate_dependants(work)
    work.count("comments", sum(map(len, ids)))


def _erase_deleted(work: Work, months: list[str]) -> None:
    from sociolect.warehouse.erasing import erase_text

    with work.step("erasing the quotes of deleted comments"):
        remove(work.warehouse.files / "reports")
        deleted = work.materialise(
            work.warehouse.read(COMMENTS, month=months, body_state="deleted").select("id")
        )
        _erase_words(work, deleted)
        for table in _personal_tables(work):
            if table is not COMMENTS:  # it keeps the row, whose text the merge has taken
                erase_text(work.warehouse, table, deleted)
    _purge(work)


def _erase_words(work: Work, comments: "DataFrame") -> None:
    """Before the sample loses the comments, since it tells their words."""
    from sociolect.warehouse.erasing import erase_words

    if tables := [table for table in _personal_tables(work) if table.holding(Holds.WORD)]:
        sampled = work.materialise(work.warehouse.read(SAMPLE).join(comments, "id", "left_semi"))
        for table in tables:
            erase_words(work.warehouse, table, sampled)


def _remove_models(work: Work, comments: "pd.DataFrame") -> None:
    """All that may have learnt from the comments, which have month and community."""
    runs = {(run.study, run.period, run.stage): run for run in read_runs(work.reader, latest=True)}
    for folder in list(work.warehouse.files.glob("models/*/*/*")):
        study, period, stage = folder.parts[-3:]
        maker, corpus = runs.get((study, period, stage)), runs.get((study, period, CORPUS.name))
        theirs = set(comments.community)
        if corpus:
            theirs = set(comments.community[[month in Period.parse(period) for month in comments.month]])
            if maker and maker.status == "done" and maker.inputs["corpus"] == corpus.outputs.get("token"):
                theirs &= corpus.outputs["communities"].keys()
        if theirs:
            remove(folder)


def _outdate_dependants(work: Work) -> None:
    """Results of any period that rest on a model which has gone. They would otherwise pass for damaged."""
    planner = Planner(work.reader)
    done = {step: run for step, run in planner.runs.items() if run.status == "done" and run.fingerprint}
    if lost := [run for step, run in done.items() if step.has_lost_kept_rows(run, planner.stock)]:
        record(
            work.reader, [replace(run, fingerprint=None) for run in sorted(lost, key=attrgetter("sequence"))]
        )


def _purge(work: Work) -> None:
    with work.step("removing Delta's old files"):
        for table in _personal_tables(work):
            purge(work.warehouse, table)


def _personal_tables(work: Work) -> list[Table]:
    return [table for table in all_tables() if table.holding(*Holds) and work.warehouse.exists(table.name)]
