"""The demo: the synthetic corpus, through the same ingest and stages as real data."""

from pathlib import Path

from upath import UPath

from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.demo import KEY, SETTINGS
from sociolect.demo.corpus import write_corpus
from sociolect.read.report import refresh_report
from sociolect.study.ingesting import ingest
from sociolect.study.opening import read_state
from sociolect.study.runner import run
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse


def corpus_path(warehouse: Warehouse) -> Path:
    return Path(warehouse.location, "files", "synthetic_comments.ndjson.gz")


def run_demo(warehouse: Warehouse, progress: Progress) -> UPath:
    """Returns the report's first page."""
    settings = load_settings(SETTINGS)
    write_corpus(corpus_path(warehouse))
    ingest(warehouse, [str(corpus_path(warehouse))], settings, progress, KEY)
    run(warehouse, settings, progress=progress)
    return refresh_report(read_state(warehouse), settings.study, Period())
