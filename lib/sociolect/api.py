"""The Python API: what the commands do, for notebooks and programs."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from upath import UPath

from sociolect.core.errors import SociolectError, explained
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.core.section import community_name
from sociolect.read.report import refresh_report, write_report
from sociolect.read.results import Results
from sociolect.read.results.community import Findings, find
from sociolect.read.status import stage_states
from sociolect.study.ingesting import ingest
from sociolect.study.opening import read_state
from sociolect.study.runner import run
from sociolect.study.settings import load_settings
from sociolect.study.stages import all_tables, choose_stages, choose_steps, needs
from sociolect.study.update import update
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.session import get_session as spark_session
from sociolect.warehouse.store import Warehouse

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

    Input = str | os.PathLike[str] | DataFrame

__all__ = ["SociolectError", "Study", "spark_session"]


class Study:
    """One set of settings in a warehouse. The arguments are the command line's options.

    `settings` maps `section.key` to a value. `key` is the pseudonym key, if not that of SOCIOLECT_KEY.
    Methods that read take a `period`, by default the one last run, and need no Spark on a local warehouse.
    """

    def __init__(
        self,
        warehouse: str | Path = "warehouse",
        name: str | None = None,
        *,
        schema: str | None = None,
        preset: str | None = None,
        config: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> None:
        self.settings = load_settings(
            Path(config) if config else None, preset=preset, study=name, values=settings
        )
        self._warehouse, self._key, self._progress = Warehouse(warehouse, schema), key, Progress()

    @explained()
    def run(self, *inputs: "Input", only: Iterable[str] | str = (), period: str = "all") -> list[str]:
        """Ingest the inputs, then run the stages named and those they need. Returns those that were due."""
        steps, months = _with_needs(only), Period.parse(period)
        if inputs:
            ingest(self._warehouse, _sources(inputs), self.settings, self._progress, self._key)
        return [due.stage for due in run(self._warehouse, self.settings, months, steps, self._progress)]

    @explained()
    def update(self, *inputs: "Input", only: Iterable[str] | str = (), period: str = "all") -> list[str]:
        """The same for each month of the period, with trends. Returns the months that were due."""
        steps, months = _with_needs(only), Period.parse(period)
        report = refresh_report if "report" in steps else None
        runs = update(
            self._warehouse, _sources(inputs), self.settings, months, steps, self._progress, self._key, report
        )
        return sorted({str(due.period) for due in runs})

    @explained()
    def table(self, name: str, period: str | None = None, **equal_to: Any) -> "pd.DataFrame":
        """The study's rows of a table, in its key's order. Filter by `column=value`, or a list of values."""
        tables = {table.name: table for table in all_tables()}
        _require_known("table", [name], list(tables))
        _require_known(f"column of {name}", equal_to, tables[name].column_names)
        wanted = {column: _stored_values(column, given) for column, given in equal_to.items()}
        rows = self._results(period).rows(tables[name], **wanted)
        return rows.sort_values([column for column in tables[name].key if column in rows], ignore_index=True)

    @explained()
    def sql(self, query: str, **parameters: str | int) -> "pd.DataFrame":
        """A query over all studies' rows. `:name` stands for a parameter."""
        return Reader(self._warehouse).sql(query, all_tables(), **parameters)

    @explained()
    def show(self, community: str, period: str | None = None, top: int = 12) -> Findings:
        """A community's profile, and the top of its glossary, own words, own senses, biases and trends."""
        return find(self._results(period), community, top)

    @explained()
    def word(self, word: str, period: str | None = None, community: str | None = None) -> dict[str, Any]:
        """A word's or phrase's senses, or why it has none; its scores by community; and a concordance."""
        from sociolect.read.results.word import look_up

        return look_up(self._results(period), word, community)

    @explained()
    def status(self) -> "pd.DataFrame":
        """The state of each stage in each period: current, stale, damaged, failed or unfinished."""
        states = stage_states(read_state(self._warehouse), self.settings.study)
        return states[["period", "stage", "state", "run_id", "seconds", "notes"]].reset_index(drop=True)

    @explained()
    def report(self, out: str | Path | None = None, period: str | None = None, *, text: bool = True) -> UPath:
        """Write the report, and return its first page. Without `text`, it quotes no comment."""
        return write_report(self._results(period), out, with_text=text) / "index.html"

    def _results(self, period: str | None) -> Results:
        return Results.open(self._warehouse, self.settings.study, period)


def _with_needs(only: Iterable[str] | str) -> list[str]:
    steps = choose_steps(only.split(",") if isinstance(only, str) else only)
    return [*steps, *(needed.name for stage in choose_stages(steps) for needed in needs(stage))]


def _stored_values(column: str, given: Any) -> list[Any]:
    """One value or any collection of them, with communities in any spelling."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    values = [value.item() if hasattr(value, "item") else value for value in (given if is_many else [given])]
    return (
        [community_name(str(value)) for value in values] if column in ("community", "neighbour") else values
    )


def _sources(inputs: Iterable["Input"]) -> list["str | DataFrame"]:
    return [os.fspath(given) if isinstance(given, os.PathLike) else given for given in inputs]


def _require_known(kind: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            (nearest,) = get_close_matches(name, known, n=1, cutoff=0)
            raise SociolectError(f"{name} is no {kind}. Did you mean {nearest}?")
