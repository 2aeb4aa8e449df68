"""Small answers from the warehouse: by delta-rs and DuckDB on this machine, with no JVM; else by Spark."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sociolect.core.errors import SociolectError
from sociolect.core.table import Table
from sociolect.warehouse.sql import listed, literal
from sociolect.warehouse.store import FORMAT_PROPERTY, FORMAT_VERSION, Warehouse

if TYPE_CHECKING:
    import pandas as pd
    from deltalake import DeltaTable
    from duckdb import DuckDBPyConnection
    from pyspark.sql import DataFrame

_PARAMETER = re.compile(r":(\w+)")


class DamagedTableError(SociolectError):
    def __init__(self, name: str, cause: Exception) -> None:
        super().__init__(
            f"The table {name} is damaged ({str(cause).splitlines()[0]}). The next run or ingest mends it."
        )


class Reader:
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> "pd.DataFrame":
        """The rows whose columns have the given values, or one of a list of values.

        A column that a warehouse of an earlier format lacks is null.
        """
        import pandas as pd

        columns, wanted = columns or table.column_names, listed(equal_to)
        if not self.warehouse.exists(table.name) or not all(wanted.values()):
            return pd.DataFrame(columns=columns)
        if self.warehouse.reads_without_spark:
            rows = self._local_rows(table, columns, wanted)
        else:
            frame = self.warehouse.read(table, **wanted)
            rows = frame.select([name for name in columns if name in frame.columns]).toPandas()
        lacking = [name for name in columns if name not in rows]
        return rows.assign(**dict.fromkeys(lacking))[columns] if lacking else rows

    def sql(self, query: str, tables: list[Table], **parameters: str | int) -> "pd.DataFrame":
        """Run a user's query over `tables`, by their plain names. `:name` stands for a parameter."""
        named = [table for table in tables if re.search(rf"\b{table.name}\b", query, re.IGNORECASE)]
        if not self.warehouse.reads_without_spark:
            from pyspark.errors import PySparkException

            try:
                return _with_numbers(self.spark_query(query, named, {}, parameters).toPandas())
            except PySparkException as error:
                raise SociolectError(str(error).partition("\n")[0]) from None
        import duckdb

        from sociolect.warehouse.local import connect

        with connect() as connection:  # of its own, since the query could change it
            try:
                written = [table for table in named if self.warehouse.exists(table.name)]
                return _with_numbers(self._duckdb(connection, query, written, {}, parameters))
            except duckdb.CatalogException as error:
                raise SociolectError(_with_nearest_table(str(error), tables)) from None
            except duckdb.Error as error:
                raise SociolectError(str(error)) from None

    def ask(
        self, query: str, tables: list[Table], months: list[str] | None = None, **parameters: str | int
    ) -> "pd.DataFrame":
        """The same for a query of ours, which both engines understand. The tables hold only the `months`."""
        wanted = {} if months is None else {"month": months}
        if not self.warehouse.reads_without_spark:
            return self.spark_query(query, tables, wanted, parameters).toPandas()
        with self._cursor(tables) as connection:
            return self._duckdb(connection, query, tables, wanted, parameters)

    def spark_query(
        self, query: str, tables: list[Table], wanted: dict[str, list], parameters: dict[str, Any]
    ) -> "DataFrame":
        for table in tables:
            self.warehouse.read(table, **wanted).createOrReplaceTempView(table.name)
        # Delta's parser leaves Spark's own parameters unbound.
        bound = {name: literal(v) if isinstance(v, str) else str(v) for name, v in parameters.items()}
        return self.warehouse.spark.sql(_PARAMETER.sub(lambda match: bound.get(match[1], match[0]), query))

    def properties(self, table: Table) -> dict[str, str]:
        if not self.warehouse.exists(table.name):
            return {}
        if self.warehouse.reads_without_spark:
            return self.open(table.name).metadata().configuration
        shown = self.warehouse.spark.sql(f"SHOW TBLPROPERTIES {self.warehouse.identifier(table.name)}")
        return self._checked({row.key: row.value for row in shown.collect()})

    def open(self, name: str) -> "DeltaTable":
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError, DeltaProtocolError

        try:
            table = DeltaTable(self.warehouse.path(name))
        except DeltaProtocolError as error:
            raise SociolectError(f"Only Spark can read the table {name}: {error}") from None
        except (DeltaError, FileNotFoundError) as error:
            raise DamagedTableError(name, error) from None
        self._checked(table.metadata().configuration)
        return table

    def _local_rows(self, table: Table, columns: list[str], wanted: dict[str, list]) -> "pd.DataFrame":
        from duckdb import ColumnExpression, ConstantExpression

        with self._cursor([table]) as connection:
            self._add_view(connection, table, wanted)
            rows = connection.view(table.name)
            present = [ColumnExpression(name) for name in columns if name in rows.columns]
            for name, values in wanted.items():
                rows = rows.filter(ColumnExpression(name).isin(*map(ConstantExpression, values)))
            return rows.select(*present).to_arrow_table().to_pandas()

    def _duckdb(
        self,
        connection: "DuckDBPyConnection",
        query: str,
        tables: list[Table],
        wanted: dict[str, list],
        parameters: dict[str, Any],
    ) -> "pd.DataFrame":
        for table in tables:
            self._add_view(connection, table, wanted)
        query = _PARAMETER.sub(lambda match: f"${match[1]}" if match[1] in parameters else match[0], query)
        if (answer := connection.sql(query, params=parameters or None)) is None:
            raise SociolectError("The statement returns no rows. The tables are only read here.")
        return answer.to_arrow_table().to_pandas(integer_object_nulls=True)

    @contextmanager
    def _cursor(self, tables: list[Table]) -> "Iterator[DuckDBPyConnection]":
        import duckdb

        try:
            with _shared_database().cursor() as connection:
                yield connection
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            raise DamagedTableError(" or ".join(table.name for table in tables), error) from None

    def _add_view(self, connection: "DuckDBPyConnection", table: Table, wanted: dict[str, list]) -> None:
        from sociolect.warehouse.local import add_view
        from sociolect.warehouse.local_writes import arrow_schema

        if self.warehouse.exists(table.name):
            add_view(connection, Path(self.warehouse.path(table.name)), self.open(table.name), wanted)
        else:
            connection.register(table.name, arrow_schema(table).empty_table())

    def _checked(self, properties: dict[str, str]) -> dict[str, str]:
        if int(properties.get(FORMAT_PROPERTY, FORMAT_VERSION)) > FORMAT_VERSION:
            raise SociolectError(
                f"{self.warehouse} has format version {properties[FORMAT_PROPERTY]}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade sociolect."
            )
        return properties


@cache
def _shared_database() -> "DuckDBPyConnection":
    """Starting one takes longer than most reads."""
    from sociolect.warehouse.local import connect

    return connect()


def _with_numbers(rows: "pd.DataFrame") -> "pd.DataFrame":
    """Both engines give sums and fractions as decimals, which pandas and JSON take for text."""
    for place in range(rows.shape[1]):
        values = rows.iloc[:, place]
        if values.dtype == object and isinstance(first := next(iter(values.dropna()), None), Decimal):
            kind = int if first.as_tuple().exponent == 0 else float
            numbers = values.copy()
            numbers[:] = [None if value is None else kind(value) for value in values]
            rows.isetitem(place, numbers.infer_objects() if kind is int else numbers.astype(float))
    return rows


def _with_nearest_table(message: str, tables: list[Table]) -> str:
    """DuckDB knows only the tables that a query names rightly, and would suggest its own."""
    if not (missing := re.search(r"Table with name (\S+) does not exist", message)):
        return message
    names = [table.name for table in tables]
    if missing[1].lower() in names:
        return f"The table {missing[1]} has not been written yet. Run its stage."
    nearest = get_close_matches(missing[1].lower(), names, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"The tables: {', '.join(names)}."
    return f"There is no table {missing[1]}. {hint}"
