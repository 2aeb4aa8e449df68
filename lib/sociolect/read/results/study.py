"""Reading one study's results for one period."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.core.run import Run
from sociolect.core.section import community_name
from sociolect.core.table import Table
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.study.opening import read_state
from sociolect.study.planner import Planner
from sociolect.study.stages import STAGES
from sociolect.study.step import Step
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import Warehouse

if TYPE_CHECKING:
    import pandas as pd
    from upath import UPath


@dataclass(frozen=True)
class Results:
    planner: Planner
    study: str
    period: str

    @classmethod
    def open(cls, warehouse: Warehouse, study: str | None = None, period: str | None = None) -> "Results":
        """The given study and period, or of those that fit, the one last run."""
        planner = read_state(warehouse)
        if not planner.runs:
            raise SociolectError(f"{warehouse} has no results. Run `sociolect run`, or give --warehouse.")
        fitting = [
            run
            for step, run in planner.runs.items()
            if step.study == (study or step.study).lower()
            and (not period or step.period == Period.parse(period))
        ]
        if not fitting:
            known = ", ".join(sorted({f"{step.study} ({step.period})" for step in planner.runs}))
            raise SociolectError(f"{warehouse} has no such study and period. It has: {known}.")
        last = max(fitting, key=lambda run: run.sequence)
        return cls(planner, str(last.study), str(last.period))

    @property
    def reader(self) -> Reader:
        return self.planner.reader

    @property
    def report_folder(self) -> "UPath":
        return self.reader.warehouse.files / "reports" / self.study / self.period

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> "pd.DataFrame":
        """The study's rows whose columns have the given values, without study, period and run_id."""
        scope = table.scope(self.study, self.period)
        return self.reader.rows(table, columns or table.own_columns, **scope, **equal_to)

    def runs(self) -> dict[str, Run]:
        """Each stage's latest entry in the run record."""
        return {
            step.stage.name: self.planner.runs[step] for step in self._steps() if step in self.planner.runs
        }

    def states(self) -> dict[str, str]:
        """Of every stage that the period can have."""
        self.planner.take_stock(self._steps())
        return {step.stage.name: self.planner.state(step) for step in self._steps()}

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

    def _steps(self) -> list[Step]:
        period = Period.parse(self.period)
        return [Step(self.study, period, s) for s in STAGES if period.is_month or not s.reads_earlier_months]
