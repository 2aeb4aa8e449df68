"""The unit of planning, and whether what it wrote is still there."""

from typing import Any, NamedTuple

from sociolect.core.period import Period
from sociolect.core.run import Run
from sociolect.core.stage import Stage
from sociolect.core.table import Table
from sociolect.study.stages import BY_NAME
from sociolect.warehouse.stock import Stock, folder_bytes


class Step(NamedTuple):
    """One stage of one study, in one period."""

    study: str
    period: Period
    stage: Stage

    @classmethod
    def of(cls, run: Run) -> "Step":
        return cls(str(run.study), Period.parse(str(run.period)), BY_NAME[run.stage])

    def at(self, stage: Stage) -> "Step":
        return Step(self.study, self.period, stage)

    def holdings(self, run: Run, stock: Stock) -> dict[str, Any]:
        """The size of what it has in the warehouse now, as its run's `outputs` keep it."""
        rows = {table.name: self._rows(table, stock, run) for table in self.stage.writes}
        return {"rows": rows, "model_bytes": self._model_bytes(stock)}

    def is_readable(self, run: Run, stock: Stock) -> bool:
        """A run of an earlier release did not write the tables that the stage has gained since."""
        written = run.outputs.get("rows", {})
        tables = (table for table in self.stage.writes if table.name in written or stock.of(table).exists)
        return all(self._rows(table, stock) is not None for table in tables)

    def is_whole(self, run: Run, stock: Stock) -> bool:
        """Whether its tables and models hold what the run left there."""
        rows, model_bytes = run.outputs.get("rows", {}), run.outputs.get("model_bytes")
        own = (table for table in self.stage.writes if table not in self.stage.keeps and table.name in rows)
        return (
            self.is_readable(run, stock)
            and not self.has_lost_kept_rows(run, stock)
            and all(self._rows(table, stock) == rows[table.name] for table in own)
            and (not model_bytes or self._model_bytes(stock) == model_bytes)
        )

    def has_lost_kept_rows(self, run: Run, stock: Stock) -> bool:
        """Other periods add to these tables and erasure takes from them, so only losing all rows counts."""
        rows = run.outputs.get("rows", {})
        return any(rows.get(table.name) and not self._rows(table, stock, run) for table in self.stage.keeps)

    def _rows(self, table: Table, stock: Stock, run: Run | None = None) -> int | None:
        part = run.outputs.get("parts", {}).get(table.name, {}) if run else {}
        return stock.rows(table, table.scope(self.study, str(self.period)) | part)

    def _model_bytes(self, stock: Stock) -> int:
        return folder_bytes(stock.reader.warehouse.models(self.study, str(self.period), self.stage.name))
