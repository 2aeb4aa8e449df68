"""Where the tables are, and how Spark reads and writes them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from sociolect.errors import SociolectError
from sociolect.warehouse.paths import locate
from sociolect.warehouse.session import get_session
from sociolect.warehouse.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import Column, DataFrame, SparkSession

FORMAT_VERSION = 1
FORMAT_PROPERTY = "sociolect.format"
REPORT_MARK = ".sociolect-report"  # in a report's folder, where it lists the report's files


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
        """Whether the tables are folders on this machine, which can be read without Spark."""
        return not self.is_url and not self.schema

    @cached_property
    def spark(self) -> "SparkSession":
        spark = get_session(s3=self.root.protocol in ("s3", "s3a"))
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
        return spark

    def path(self, name: str) -> str:
        return f"{self.location}/{name}"

    def identifier(self, name: str) -> str:
        """The table's name in Spark SQL."""
        if self.schema:
            return ".".join(map(_quoted, [*self.schema.split("."), name]))
        return f"delta.{_quoted(self.path(name))}"

    def exists(self, name: str) -> bool:
        if self.schema:
            return self.spark.catalog.tableExists(self.identifier(name))
        return any((self.root / name / "_delta_log").glob("*.json"))

    def create(self, table: Table, properties: Mapping[str, str] | None = None) -> None:
        if self.exists(table.name):
            return
        columns = ", ".join(
            f"{_quoted(column.name)} {column.sql_type} COMMENT {literal(column.comment)}"
            for column in table.columns
        )
        partitions = f"PARTITIONED BY ({', '.join(table.partitioned_by)})" if table.partitioned_by else ""
        stored = {FORMAT_PROPERTY: str(FORMAT_VERSION), **_plain_delta(table), **(properties or {})}
        pairs = ", ".join(f"{literal(key)} = {literal(value)}" for key, value in stored.items())
        self.spark.sql(
            f"CREATE TABLE IF NOT EXISTS {self.identifier(table.name)} ({columns}) USING DELTA {partitions} "
            f"COMMENT {literal(table.comment)} TBLPROPERTIES ({pairs})"
        )

    def read(self, table: Table) -> "DataFrame":
        """All of a table. One that was never written reads as empty."""
        if not self.exists(table.name):
            return self.spark.createDataFrame([], table.schema())
        return self.spark.table(self.identifier(table.name))

    def append(self, table: Table, rows: "DataFrame") -> None:
        self.create(table)
        _conformed(table, rows).writeTo(self.identifier(table.name)).append()

    def replace(self, table: Table, rows: "DataFrame", where: "Column") -> None:
        """Swap the rows that meet `where` for `rows`, in one commit."""
        if self.exists(table.name):
            _conformed(table, rows).writeTo(self.identifier(table.name)).overwrite(where)
        else:  # finding no rows to replace would take longer than the write
            self.append(table, rows)

    def upsert(self, table: Table, rows: "DataFrame") -> None:
        """Put each row in place of the one with its key, or add it, in one commit."""
        self._merge(
            table, _conformed(table, rows), "MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        )

    def delete(self, table: Table, rows: "DataFrame") -> None:
        """Delete the rows with these keys. A DELETE's condition would stay in Delta's log."""
        self._merge(table, rows.select(*table.key), "MATCHED THEN DELETE")

    def tidy(self, table: Table) -> None:
        """Merge small files, and remove those that no version of the last week needs."""
        if self.exists(table.name):
            for command in ("OPTIMIZE", "VACUUM"):
                self.spark.sql(f"{command} {self.identifier(table.name)}").collect()

    def purge(self, table: Table) -> None:
        """Remove the files of all earlier versions, and with them every deleted row."""
        self.spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
        self.spark.sql(f"VACUUM {self.identifier(table.name)} RETAIN 0 HOURS").collect()

    def _merge(self, table: Table, rows: "DataFrame", action: str) -> None:
        view = f"changes_to_{table.name}"
        rows.createOrReplaceTempView(view)
        same_key = " AND ".join(f"stored.{_quoted(name)} <=> given.{_quoted(name)}" for name in table.key)
        self.spark.sql(
            f"MERGE INTO {self.identifier(table.name)} stored USING {view} given ON {same_key} WHEN {action}"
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


def _plain_delta(table: Table) -> dict[str, str]:
    """Delta would copy texts to its log as statistics, and Databricks would only hide deleted rows.

    Either would keep what `forget` must erase.
    """
    indexed = [name for name in table.column_names if name in ("id", "community")]
    statistics = {"delta.dataSkippingStatsColumns": ",".join(indexed)} if indexed else {}
    return {"delta.enableDeletionVectors": "false", "delta.dataSkippingNumIndexedCols": "0", **statistics}


def _conformed(table: Table, rows: "DataFrame") -> "DataFrame":
    """The declared columns in order, with their types. A column that `rows` lacks is null."""
    from pyspark.sql import functions as F

    present = set(rows.columns)
    if missing := set(table.key) - present:
        raise ValueError(f"Rows for {table.name} lack the key columns {sorted(missing)}")
    values = [F.col(name) if name in present else F.lit(None) for name in table.column_names]
    return rows.select(
        [value.cast(c.sql_type).alias(c.name) for value, c in zip(values, table.columns, strict=True)]
    )


def _quoted(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
