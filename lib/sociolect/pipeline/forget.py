"""Erasing authors from a warehouse, for good."""

import re
from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sociolect.errors import SociolectError
from sociolect.ingest.pseudonyms import load_pseudonyms
from sociolect.ingest.tables import COMMENTS, FORGOTTEN_AUTHORS
from sociolect.job import Job
from sociolect.period import Period
from sociolect.pipeline.stages import all_tables
from sociolect.progress import Progress
from sociolect.settings import Settings
from sociolect.warehouse.paths import remove
from sociolect.warehouse.quotes import erase_quotes, rows_citing
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import Run, latest_runs, new_run_id
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.table import Table

_PSEUDONYM = re.compile(r"[0-9a-f]{16}")


def forget(warehouse: Warehouse, names: Iterable[str], settings: Settings, progress: Progress) -> int:
    """Erase the authors, given by name or by pseudonym. Returns the number of comments that went.

    `comments` loses its rows last, so running this again finishes what a killed run began.
    """
    if not warehouse.exists(COMMENTS.name):
        raise SociolectError(f"{warehouse} has no comments.")
    plain = [re.sub(r"(?i)^/?(u|user)/", "", name.strip()).rstrip("/") for name in names]
    pseudonyms = load_pseudonyms(Reader(warehouse), settings.ingest.forum)
    hashed = pseudonyms.of_column(pa.array(plain)).to_pylist()
    if None in hashed:
        raise SociolectError(f"{plain[hashed.index(None)]!r} is not the name of an author.")
    authors = sorted({*hashed, *filter(_PSEUDONYM.fullmatch, plain)})

    job = Job(warehouse, Run(new_run_id(), "forget"), settings, progress)
    with job.running(mark_start=False):
        is_theirs = F.col("author_id").isin(authors)  # a column needs the session
        with job.step("finding their comments"):
            theirs = warehouse.read(COMMENTS).where(is_theirs).select("id", "month", "author_id").toPandas()
            ids = [{"author_id": a, "comment_ids": list(theirs.id[theirs.author_id == a])} for a in authors]
            job.append(FORGOTTEN_AUTHORS, warehouse.frame(FORGOTTEN_AUTHORS, ids))
            comments = warehouse.frame(COMMENTS, theirs[["id"]]).select("id")
        with job.step("erasing rows, quotes and models"):
            _drop_results(job, set(theirs.month))
            touched = _erase_rows(warehouse, comments, is_theirs)
        with job.step("removing Delta's old files"):
            remove(job.scratch.parent)
            for table in touched:
                warehouse.purge(table)
        job.count("authors", len(plain))
        job.count("comments", len(theirs))
        if absent := len(set(hashed)) - theirs.author_id.nunique():
            job.note(f"{absent} of the authors had no comments here. Later ingests will still refuse theirs.")
    return len(theirs)


def _erase_rows(warehouse: Warehouse, comments: DataFrame, is_theirs: Column) -> list[Table]:
    tables = [table for table in all_tables() if warehouse.exists(table.name) and table != FORGOTTEN_AUTHORS]
    touched = erase_quotes(warehouse, tables, comments)
    for table in reversed(tables):
        rows = warehouse.read(table)
        if "source_ids" in table.column_names:
            warehouse.delete(table, rows_citing(rows, table, F.col("source_ids"), comments))
        elif "author_id" in table.column_names:
            warehouse.delete(table, rows.where(is_theirs))
        elif "id" in table.key:
            warehouse.delete(table, rows.join(comments, "id", "left_semi"))
        else:
            continue
        touched.append(table)
    return list(dict.fromkeys(touched))


def _drop_results(job: Job, months: set[str]) -> None:
    """Remove the files made from these months. Their tables go stale by the change to `comments`."""
    studied = latest_runs(Reader(job.warehouse))[["study", "period"]].drop_duplicates()
    for study, period in studied.itertuples(index=False):
        if any(month in Period.parse(period) for month in months):
            remove(job.warehouse.files / "models" / study / period)
            remove(job.warehouse.files / "reports" / study)  # any period's may quote the senses' examples
            job.note(f"The results of {study} for {period} are stale. Run it again.")
