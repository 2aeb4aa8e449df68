"""Where the tables are, and how Spark reads and writes them."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.core.table import Table
from sociolect.warehouse.folders import has_commits, require_no_strangers
from sociolect.warehouse.paths import locate
from sociolect.warehouse.session import fit_shuffles, get_session, share_of_tasks, total_cores
from sociolect.warehouse.sql import (
    column_definition,
    condition,
    conformed,
    having,
    literal,
    property_list,
    quoted,
)

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

FORMAT_VERSION = 2
FORMAT_PROPERTY = "sociolect.format"
REPORT_MARK = ".sociolect-report"  # in a report's folder, where it lists the report's files
# What delta-rs misreads in a path, and what it cannot write to. Spark then does that work.
_UNREADABLE, _UNWRITABLE = re.compile(r"%[0-9a-fA-F]{2}|[\\\x00-\x1f]"), re.compile(r"[\[\]|]")


class Warehouse:
    """Delta tables at `location/<table>`, or in a catalog `schema`.

    Models, reports and scratch data are files, under `location/files`. So a schema needs a location too.
    """

    def __init__(self, location: str | Path, schema: str | None = None) -> None:
        if schema and not re.fullmatch(r"[\w-]+(\.[\w-]+)?", schema):
            raise SociolectError(f"--schema takes CATALOG.SCHEMA or SCHEMA, not {schema!r}.")
        self.is_url = "://" in str(location)
        self.root, self.schema = locate(location), schema
        self.location, self.files = str(self.root), self.root / "files"

    def __str__(self) -> str:
        return self.schema or self.location

    @property
    def is_local(self) -> bool:
        """Whether the tables are folders on this machine."""
        return not self.is_url and not self.schema

    @property
    def reads_without_spark(self) -> bool:
        return self.is_local and not _UNREADABLE.search(self.root.as_posix())

    @property
    def writes_without_spark(self) -> bool:
        return self.reads_without_spark and not _UNWRITABLE.search(self.location)

    @cached_property
    def spark(self) -> "SparkSession":
        spark = get_session(s3=self.root.protocol in ("s3", "s3a"))
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
        if self.schema and not spark.catalog.databaseExists(".".join(map(quoted, self.schema.split(".")))):
            raise SociolectError(
                f"--schema: this Spark's catalog has no schema {self.schema}. Create it first."
            )
        return spark

    @property
    def cores(self) -> int:
        return total_cores(self.spark)

    def prepare(self, comments: int) -> None:
        """Start Spark for work on about so many."""
        fit_shuffles(self.spark, comments)

    def share_of_tasks(self) -> float | None:
        return share_of_tasks(self.spark) if "spark" in vars(self) else None

    def models(self, study: str, period: str, stage: str) -> UPath:
        return self.files / "models" / study / period / stage

    def path(self, name: str) -> str:
        return f"{self.location}/{name}"

    def identifier(self, name: str) -> str:
        """The table's name in Spark SQL."""
        if self.schema:
            return ".".join(map(quoted, [*self.schema.split("."), name]))
        return f"delta.{quoted(self.path(name))}"

    def exists(self, name: str) -> bool:
        if self.schema:
            return self.spark.catalog.tableExists(self.identifier(name))
        return has_commits(self.root / name)

    def create(self, table: Table, properties: Mapping[str, str] | None = None) -> None:
        if self.exists(table.name):
            return
        stored = {**table_properties(table), **(properties or {})}
        if self.writes_without_spark:
            from sociolect.warehouse import local_writes

            # As Spark does: a vacuum would delete them.
            require_no_strangers(self.root / table.name, table, may_hold_rows=False)
            return local_writes.create(self.path(table.name), table, stored)
        columns = ", ".join(map(column_definition, table.columns))
        partitions = f"PARTITIONED BY ({', '.join(table.partitioned_by)})" if table.partitioned_by else ""
        self.spark.sql(
            f"CREATE TABLE IF NOT EXISTS {self.identifier(table.name)} ({columns}) USING DELTA {partitions} "
            f"COMMENT {literal(table.comment)} TBLPROPERTIES ({property_list(stored)})"
        )

    def read(self, table: Table, **equal_to: Any) -> "DataFrame":
        """The rows with the given values, or one of a list. A table that was never written reads as empty."""
        if not self.exists(table.name):
            return self.spark.createDataFrame([], table.schema())
        rows = self.spark.table(self.identifier(table.name))
        return rows.where(having(equal_to)) if equal_to else rows

    def append(self, table: Table, rows: "DataFrame") -> None:
        self.create(table)
        conformed(table, rows).writeTo(self.identifier(table.name)).append()

    def replace(self, table: Table, rows: "DataFrame", **equal_to: Any) -> None:
        """Swap the rows with the given values, or one of a list, for `rows`, in one commit."""
        if self.exists(table.name):
            conformed(table, rows).writeTo(self.identifier(table.name)).overwrite(having(equal_to))
        else:  # finding no rows to replace would take longer than the write
            self.append(table, rows)

    def write_rows(
        self, table: Table, rows: "pd.DataFrame | list[dict]", replacing: Mapping[str, Any] | None = None
    ) -> None:
        """`append` or `replace`, for a few rows that the driver holds."""
        import pandas as pd

        if self.writes_without_spark:
            from sociolect.warehouse import local_writes

            self.create(table)
            local_writes.write(self.path(table.name), table, pd.DataFrame(rows), condition(replacing or {}))
        elif replacing:
            self.replace(table, self.frame(table, rows), **replacing)
        else:
            self.append(table, self.frame(table, rows))

    def upsert(self, table: Table, rows: "DataFrame", **within: Collection[str]) -> None:
        """Put each row in place of the one with its key, or add it, in one commit.

        `within` has the only partitions that can hold those keys, if the caller knows them.
        """
        action = "MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        self._merge(table, conformed(table, rows), action, within)

    def delete(self, table: Table, rows: "DataFrame") -> None:
        """Delete the rows with these keys. A DELETE's condition would stay in Delta's log."""
        self._merge(table, rows.select(*table.key), "MATCHED THEN DELETE", {})

    def _merge(
        self, table: Table, rows: "DataFrame", action: str, within: Mapping[str, Collection[str]]
    ) -> None:
        view = f"changes_to_{table.name}"
        rows.createOrReplaceTempView(view)
        # Delta would otherwise search every study and month.
        if not within and (parts := [name for name in table.partitioned_by if name in table.key]):
            found = rows.select(parts).distinct().collect()
            within = {name: {row[name] for row in found} for name in parts if found}
        conditions = [
            f"stored.{name} IN ({', '.join(map(literal, sorted(some)))})" for name, some in within.items()
        ]
        conditions += [f"stored.{quoted(name)} <=> given.{quoted(name)}" for name in table.key]
        self.spark.sql(
            f"MERGE INTO {self.identifier(table.name)} stored USING {view} given "
            f"ON {' AND '.join(conditions)} WHEN {action}"
        ).collect()

    def frame(self, table: Table, rows: "pd.DataFrame | list[dict]") -> "DataFrame":
        """Driver-side rows as a DataFrame with the table's types. NaN becomes null."""
        import pandas as pd

        local = pd.DataFrame(rows)
        if local.empty:
            return self.spark.createDataFrame([], table.schema())
        names = [name for name in table.column_names if name in local]
        return self.spark.createDataFrame(local[names], table.schema(*names)).coalesce(1)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep a second writer out of a warehouse on this machine. Elsewhere the scheduler does."""
        if not self.is_local:
            yield
            return
        try:
            Path(self.location).mkdir(parents=True, exist_ok=True)
            lock = FileLock(Path(self.location, ".lock"), is_singleton=True).acquire(timeout=0)
        except Timeout:
            raise SociolectError(f"Another run is writing to {self}. Try again when it has ended.") from None
        except OSError as error:
            raise SociolectError(f"Cannot write to the warehouse {self}: {error.strerror}.") from None
        with lock:
            yield


def table_properties(table: Table) -> dict[str, str]:
    """Delta would copy ids and texts to its log as statistics, and Databricks would only hide deleted rows.

    Either would keep what `forget` must erase.
    """
    statistics = {"delta.dataSkippingStatsColumns": "community"} if "community" in table.column_names else {}
    plain = {"delta.enableDeletionVectors": "false", "delta.dataSkippingNumIndexedCols": "0"}
    plain["delta.checkpointInterval"] = (
        "10"  # Spark's default. delta-rs would have readers replay 100 commits
    )
    return {FORMAT_PROPERTY: str(FORMAT_VERSION), **plain, **statistics}
