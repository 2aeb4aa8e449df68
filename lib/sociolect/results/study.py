"""Reading one study's results for one period."""

import json
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from sociolect.corpus.tables import COMMUNITIES
from sociolect.errors import SociolectError
from sociolect.period import Period
from sociolect.section import community_name
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import latest_runs
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from upath import UPath


@dataclass(frozen=True)
class Results:
    reader: Reader
    study: str
    period: str

    @classmethod
    def open(cls, warehouse: Warehouse, study: str | None = None, period: str | None = None) -> "Results":
        """The given study and period, or of those that fit, the one last run."""
        reader = Reader(warehouse)
        runs = everything = latest_runs(reader)
        if runs.empty:
            raise SociolectError(f"{warehouse} has no results. Run `sociolect run`, or give --warehouse.")
        runs = runs[runs.study == study.lower()] if study else runs
        runs = runs[runs.period == str(Period.parse(period))] if period else runs
        if runs.empty:
            known = ", ".join(sorted(set(everything.study + " (" + everything.period + ")")))
            raise SociolectError(f"{warehouse} has no such study and period. It has: {known}.")
        return cls(reader, runs.study.iloc[-1], runs.period.iloc[-1])

    @property
    def report_folder(self) -> "UPath":
        return self.reader.warehouse.files / "reports" / self.study / self.period

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> "pd.DataFrame":
        """The study's rows whose columns have the given values, without study, period and run_id."""
        scope = {"study": self.study, "period": self.period}
        columns = columns or [name for name in table.column_names if name not in (*scope, "run_id")]
        scope = {name: value for name, value in scope.items() if name in table.column_names}
        return self.reader.rows(table, columns, **scope, **equal_to)

    def runs(self) -> "pd.DataFrame":
        """Each stage's latest entry in the run record."""
        return latest_runs(self.reader, study=self.study, period=self.period)

    def unsettled(self) -> list[str]:
        """The stages that did not finish, or that read results which have since been replaced."""
        runs = self.runs()
        done = {run.stage: run.fingerprint for run in runs.itertuples() if run.status == "done"}
        return [
            run.stage
            for run in runs.itertuples()
            if run.status != "done"
            or any(
                done.get(name) != read
                for name, read in json.loads(run.inputs).items()
                if name in set(runs.stage)
            )
        ]

    def community(self, typed: str) -> str:
        """The stored name of an included community, or an error that says why there is none."""
        name = community_name(typed)
        reasons = self.rows(COMMUNITIES, ["community", "reason"]).set_index("community").reason
        if name not in reasons:
            nearest = get_close_matches(name, reasons.index[reasons.isna()], n=3)
            hint = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
            raise SociolectError(f"The study {self.study} has no community {name}.{hint}")
        if reasons[name]:
            raise SociolectError(f"{name} was left out of the study {self.study}: {reasons[name]}.")
        return name
