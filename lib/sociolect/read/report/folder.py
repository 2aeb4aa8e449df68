"""Putting a report in its folder, in place of the last one."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.read.results import Results
from sociolect.study.planner import Planner
from sociolect.warehouse.paths import locate, remove
from sociolect.warehouse.store import REPORT_MARK

_OUR_NAME = re.compile(r"(?:(?:communities|words|static)/)?[a-z0-9_-]+\.(?:html|js|css)")


def write_report(results: Results, out: str | Path | UPath | None = None, *, with_text: bool = True) -> UPath:
    """Write the report, and return its folder. The first page is `index.html`.

    The warehouse's own report folder is replaced whole. In `out`, only an earlier report's files are.
    """
    from sociolect.read.report.pages import report_files
    from sociolect.read.report.study import Study

    folder = results.report_folder if out is None else locate(str(out))
    # A draft comes first, so that a failure leaves the last report as it was.
    with TemporaryDirectory(prefix="sociolect-report-") as draft:
        names = []
        for name, content in report_files(Study(results, with_text)):
            Path(draft, name).parent.mkdir(exist_ok=True)
            Path(draft, name).write_bytes(content.encode())
            names.append(name)
        try:
            if out is None:
                remove(folder)
            _publish(Path(draft), names, folder)
        except OSError as error:
            raise SociolectError(f"Cannot write the report to {folder}: {error.strerror or error}.") from None
    return folder


def refresh_report(planner: Planner, study: str, period: Period) -> UPath:
    """The first page of the warehouse's own report, written anew unless it shows today's runs and states."""
    results = Results(planner, study, str(period))
    if not results.runs():
        raise SociolectError(f"The study {study} has no results for {period}. Run its stages first.")
    folder = results.report_folder
    latest = json.dumps([[run.sequence for run in results.runs().values()], results.states()])
    shown, page = folder / ".runs", folder / "index.html"
    if not (shown.exists() and page.exists()) or shown.read_text() != latest:
        write_report(results)
        shown.write_text(latest)  # last, so that a killed run's half of a report is written again
    return page


def _publish(draft: Path, names: list[str], folder: UPath) -> None:
    manifest = folder / REPORT_MARK
    earlier = set(filter(_OUR_NAME.fullmatch, manifest.read_text().split())) if manifest.exists() else set()
    if folder.exists() and (taken := [n for n in names if n not in earlier and (folder / n).exists()]):
        raise SociolectError(
            f"{folder / taken[0]} is no report's file, and would be overwritten. Give another --out."
        )
    for parent in {(folder / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(sorted({*earlier, *names})))  # a killed run's files stay known as ours
    for name in earlier.difference(names):
        (folder / name).unlink(missing_ok=True)
    for name in names:
        (folder / name).write_bytes((draft / name).read_bytes())
    manifest.write_text("\n".join(sorted(names)))
