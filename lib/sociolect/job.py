"""What a stage is handed: its study and period, the tables, and a place to report."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_
from typing import TYPE_CHECKING
from uuid import uuid4

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from upath import UPath

from sociolect.period import Period
from sociolect.progress import Progress, Share
from sociolect.warehouse.paths import remove
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import Run, recorded
from sociolect.warehouse.session import spark_context, total_cores
from sociolect.warehouse.store import Warehouse
from sociolect.warehouse.table import Table

if TYPE_CHECKING:
    from sociolect.settings import Settings


@dataclass
class Job:
    warehouse: Warehouse
    run: Run
    settings: "Settings"
    progress: Progress = field(default_factory=Progress)

    @property
    def spark(self) -> SparkSession:
        return self.warehouse.spark

    @property
    def study(self) -> str:
        return str(self.run.study)

    @property
    def period(self) -> Period:
        return Period.parse(self.run.period or "all")

    @property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def cores(self) -> int:
        """How many tasks the cluster runs at once."""
        return total_cores(self.spark)

    @property
    def files(self) -> UPath:
        """The folder for models made from this study and period."""
        return self.warehouse.files / "models" / self.study / str(self.period)

    @property
    def scratch(self) -> UPath:
        """A folder that driver and executors can all reach, removed when the stage ends."""
        return self.warehouse.files / "scratch" / f"{self.run.run_id}-{self.run.stage}"

    def has(self, stage: str) -> bool:
        """Whether an optional upstream stage has results made from the same inputs as this one's."""
        return stage in self.run.inputs

    def read(self, table: Table, study: str | None = None) -> DataFrame:
        """The period's rows of this study or of another, without the columns that say so."""
        rows = self.warehouse.read(table).where(self._in_scope(table, study))
        return rows.drop(*self._scope(table), "run_id")

    def read_rows(self, table: Table, columns: list[str] | None = None, **equal_to: object) -> pd.DataFrame:
        """The same on the driver, for tables that do not grow with the corpus. Quicker than `read`."""
        columns = columns or [
            name for name in table.column_names if name not in ("study", "period", "run_id")
        ]
        return Reader(self.warehouse).rows(table, columns, **self._scope(table), **equal_to)

    def write(self, table: Table, rows: DataFrame) -> None:
        """Replace this study's and period's rows, atomically. Columns that `rows` lacks are null."""
        self.warehouse.replace(table, self._stamped(table, rows), self._in_scope(table))

    def write_rows(self, table: Table, rows: pd.DataFrame | list[dict]) -> None:
        self.write(table, self.warehouse.frame(table, rows))

    def write_together(self, rows: Mapping[Table, DataFrame]) -> None:
        """Several small tables at once, since a small commit mostly waits."""
        with ThreadPoolExecutor(len(rows)) as pool:
            list(pool.map(self.write, rows, rows.values()))

    def append(self, table: Table, rows: DataFrame) -> None:
        self.warehouse.append(table, self._stamped(table, rows))

    def materialise(self, rows: DataFrame) -> DataFrame:
        """Compute once for several uses. Serverless Spark refuses `cache`, and a lost worker loses one."""
        path = str(self.scratch / uuid4().hex)
        rows.write.parquet(path)
        return self.spark.read.schema(rows.schema).parquet(path)

    def count(self, name: str, number: float) -> None:
        self.run.counts[name] = number.item() if hasattr(number, "item") else number

    def note(self, text: str) -> None:
        self.run.notes.append(text)

    @contextmanager
    def step(self, label: str, share: Share | None = None) -> Iterator[None]:
        """Show progress: `share` if it is given, else that of Spark's running tasks."""
        with self.progress.step(label, share or self._share_of_tasks):
            yield

    @contextmanager
    def running(self, expected_seconds: float | None = None, *, mark_start: bool = True) -> Iterator[None]:
        """Hold the warehouse, show progress, record the run and clear up after it."""
        with self.warehouse.writing():
            self.spark  # noqa: B018 - the JVM starts before a bar is drawn, and outside the stage's time
            with (
                self.progress.stage(self.run, expected_seconds),
                recorded(self.warehouse, self.run, mark_start=mark_start),
            ):
                try:
                    yield
                finally:
                    # Holding the lock, we may also clear what killed runs left.
                    remove(self.scratch.parent if self.warehouse.is_local else self.scratch)

    def _share_of_tasks(self) -> float | None:
        context = spark_context(self.spark)
        if context is None:
            return None
        tracker = context.statusTracker()
        stages = [stage for id_ in tracker.getActiveStageIds() if (stage := tracker.getStageInfo(id_))]
        tasks = sum(stage.numTasks for stage in stages)
        return sum(stage.numCompletedTasks for stage in stages) / tasks if tasks > self.cores else None

    def _scope(self, table: Table, study: str | None = None) -> dict[str, str]:
        scope = {"study": study or self.study, "period": str(self.period)}
        return {name: value for name, value in scope.items() if name in table.column_names}

    def _in_scope(self, table: Table, study: str | None = None) -> Column:
        return reduce(and_, [F.col(name) == value for name, value in self._scope(table, study).items()])

    def _stamped(self, table: Table, rows: DataFrame) -> DataFrame:
        stamps = self._scope(table) | {"run_id": self.run.run_id}
        return rows.withColumns({name: F.lit(value) for name, value in stamps.items()})
