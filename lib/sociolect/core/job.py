"""What a stage is handed: the tables and settings that it declares, scratch space and a place to report."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from upath import UPath

from sociolect.core.period import Period
from sociolect.core.progress import Progress, Share
from sociolect.core.run import Run
from sociolect.core.shared import Shared
from sociolect.core.stage import Stage
from sociolect.core.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructType

    from sociolect.warehouse.reader import Reader
    from sociolect.warehouse.store import Warehouse

T = TypeVar("T")


@dataclass
class Work:
    """Any recorded work on a warehouse, such as an ingest."""

    reader: "Reader"
    run: Run
    progress: Progress = field(default_factory=Progress)

    @property
    def warehouse(self) -> "Warehouse":
        return self.reader.warehouse

    @property
    def spark(self) -> "SparkSession":
        return self.warehouse.spark

    @cached_property
    def cores(self) -> int:
        """How many tasks the cluster runs at once."""
        return self.warehouse.cores

    @property
    def scratch(self) -> UPath:
        """A folder that driver and executors can all reach, removed when the work ends."""
        return self.warehouse.files / "scratch" / f"{self.run.run_id}-{self.run.stage}"

    def new_folder(self) -> UPath:
        return self.scratch / uuid4().hex

    def share(self, value: T) -> Shared[T]:
        return Shared.of(value, self.new_folder())

    def materialise(self, rows: "DataFrame", folder: UPath | None = None) -> "DataFrame":
        """Compute once for several uses. Workers can read the `folder` too.

        Serverless Spark refuses `cache`, and Spark Connect has no broadcast variables.
        """
        folder = folder or self.new_folder()
        rows.write.parquet(str(folder))
        return self.load(rows.schema, [str(folder)])

    def load(self, schema: "StructType | str", paths: Sequence[str], kind: str = "parquet") -> "DataFrame":
        """Files or folders in scratch. Spark would take brackets in the warehouse's path for a pattern."""
        literal = ["".join(f"\\{c}" if c in "\\[]{}*?" else c for c in path) for path in paths]
        return self.spark.read.schema(schema).option("mode", "FAILFAST").format(kind).load(literal)

    def count(self, name: str, number: float) -> None:
        self.run.counts[name] = number.item() if hasattr(number, "item") else number

    def note(self, text: str) -> None:
        self.run.notes.append(text)

    @contextmanager
    def step(self, label: str, share: Share | None = None) -> Iterator[None]:
        """Show progress: `share` if it is given, else that of Spark's running tasks."""
        with self.progress.step(label, share or self.warehouse.share_of_tasks):
            yield


@dataclass(kw_only=True)
class Job(Work):
    """One stage's work on a study and period. Whatever the stage has not declared is refused."""

    stage: Stage
    settings: Mapping[str, Any]  # the stage's `reads_settings`
    months: Sequence[str] = ()  # those of the period that the warehouse holds
    communities: Sequence[str] | None = None  # the study's, in order; None until corpus has chosen them
    lacking: Sequence[Table] = ()  # of its `reads_if_current`
    earlier: Mapping[Table, Sequence[str]] = field(default_factory=dict)  # months that can be compared

    @property
    def study(self) -> str:
        return str(self.run.study)

    @property
    def period(self) -> Period:
        return Period.parse(str(self.run.period))

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @property
    def models(self) -> UPath:
        """The stage's folder for this study and period. What it leaves there is checked like a table."""
        return self.warehouse.models(self.study, str(self.period), self.stage.name)

    def has(self, table: Table) -> bool:
        """Whether one of `reads_if_current` is."""
        return table not in self.lacking

    def read(self, table: Table, months: Sequence[str] = ()) -> "DataFrame":
        """The period's rows, in their own columns. With earlier `months`, theirs too, and `period`."""
        rows = self.warehouse.read(table, **self._handed(table, months))
        return rows.drop("study", "run_id", *([] if months else ["period"]))

    def read_rows(
        self, table: Table, columns: list[str] | None = None, months: Sequence[str] = (), **equal_to: object
    ) -> "pd.DataFrame":
        """The same on the driver, for results that do not grow with the corpus. Quicker than `read`."""
        return self.reader.rows(
            table, columns or table.own_columns, **self._handed(table, months), **equal_to
        )

    def read_background(self, table: Table) -> "DataFrame":
        """The period's rows in the study that words.background names."""
        self._require(table, self.stage.reads_of_background)
        scope = table.scope(self.settings["words.background"], str(self.period))
        return self.warehouse.read(table, **scope).select(table.own_columns)

    def write(self, table: Table, rows: "DataFrame") -> None:
        """Replace this study's and period's rows, atomically. Columns that `rows` lacks are null."""
        self.warehouse.replace(table, self._stamped(table, rows), **self._scope(table))

    def write_rows(self, table: Table, rows: "pd.DataFrame | list[dict]", **part: str) -> None:
        """With a `part`, only that partition of the study's is replaced."""
        import pandas as pd

        scope = self._scope(table) | part
        stamped = pd.DataFrame(rows).assign(**scope, run_id=self.run.run_id)
        self.warehouse.write_rows(table, stamped, replacing=scope)

    def rely_on(self, table: Table, **part: str) -> None:
        """The period's results stand only while this partition of a table of the study's does."""
        self.run.outputs.setdefault("parts", {})[table.name] = part

    def write_together(self, rows: "Mapping[Table, DataFrame]") -> None:
        """Several small tables at once, since a small commit mostly waits."""
        with ThreadPoolExecutor(len(rows)) as pool:
            list(pool.map(self.write, rows, rows.values()))

    def append(self, table: Table, rows: "DataFrame") -> None:
        self.warehouse.append(table, self._stamped(table, rows))

    def upsert(self, table: Table, rows: "DataFrame") -> None:
        self.warehouse.upsert(table, self._stamped(table, rows))

    def delete(self, table: Table, keys: list[dict]) -> None:
        self.warehouse.delete(table, self.warehouse.frame(table, [self._scope(table) | key for key in keys]))

    def _handed(self, table: Table, months: Sequence[str]) -> dict[str, Any]:
        """The values that mark the rows which the stage may read."""
        optional = [other for other in self.stage.reads_if_current if self.has(other)]
        self._require(table, (*self.stage.reads, *optional, *self.stage.writes))
        if not set(months) <= set(self.earlier.get(table, ())):
            raise LookupError(f"{self.stage.name} was not handed {table.name} for {months}")
        wanted: dict[str, Any] = table.scope(self.study, str(self.period))
        if not wanted:
            wanted["month"] = [*months, *self.months]
        elif months:
            wanted["period"] = [*months, str(self.period)]
        if table.is_cut_to_study and self.communities is not None:
            wanted["community"] = list(self.communities)
        return wanted

    def _scope(self, table: Table) -> dict[str, str]:
        self._require(table, self.stage.writes)
        return table.scope(self.study, str(self.period))

    def _stamped(self, table: Table, rows: "DataFrame") -> "DataFrame":
        from pyspark.sql import functions as F

        stamps = self._scope(table) | {"run_id": self.run.run_id}
        return rows.withColumns({name: F.lit(value) for name, value in stamps.items()})

    def _require(self, table: Table, declared: Sequence[Table]) -> None:
        if table not in declared:
            raise LookupError(f"{self.stage.name} was not handed {table.name}: see its declaration")
