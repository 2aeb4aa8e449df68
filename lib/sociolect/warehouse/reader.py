"""Small answers from the warehouse: by delta-rs and DuckDB on this machine, with no JVM; else by Spark."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sociolect.errors import SociolectError
from sociolect.warehouse.store import FORMAT_PROPERTY, FORMAT_VERSION, Warehouse, literal
from sociolect.warehouse.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from deltalake import DeltaTable
    from duckdb import DuckDBPyConnection

_PARAMETER = re.compile(r":(\w+)")


class Reader:
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> "pd.DataFrame":
        """The rows whose columns have the given values, or one of a list of values."""
        import pandas as pd

        columns = columns or table.column_names
        wanted = {name: value if isinstance(value, list) else [value] for name, value in equal_to.items()}
        if not self.warehouse.exists(table.name) or not all(wanted.values()):
            return pd.DataFrame(columns=columns)
        if self.warehouse.is_local:
            return self._local_rows(table, columns, wanted)
        frame = self.warehouse.read(table)
        for name, values in wanted.items():
            frame = frame.where(frame[name].isin(values))
        return frame.select(columns).toPandas()

    def sql(self, query: str, tables: list[Table], **parameters: str | int) -> "pd.DataFrame":
        """Run a query over `tables`, by their plain names. `:name` stands for a parameter."""
        named = [table for table in tables if re.search(rf"\b{table.name}\b", query, re.IGNORECASE)]
        if self.warehouse.is_local:
            return self._duckdb(query, tables, named, parameters)
        from pyspark.errors import PySparkException

        for table in named:
            self.warehouse.read(table).createOrReplaceTempView(table.name)
        # Delta's parser leaves Spark's own parameters unbound.
        bound = {name: literal(v) if isinstance(v, str) else str(v) for name, v in parameters.items()}
        query = _PARAMETER.sub(lambda match: bound.get(match[1], match[0]), query)
        try:
            return self.warehouse.spark.sql(query).toPandas()
        except PySparkException as error:
            raise SociolectError(str(error).partition("\n")[0]) from None

    def properties(self, table: Table) -> dict[str, str]:
        if not self.warehouse.exists(table.name):
            return {}
        if self.warehouse.is_local:
            return self._open(table.name).metadata().configuration
        listed = self.warehouse.spark.sql(f"SHOW TBLPROPERTIES {self.warehouse.identifier(table.name)}")
        return self._checked({row.key: row.value for row in listed.collect()})

    def _local_rows(self, table: Table, columns: list[str], wanted: dict[str, list]) -> "pd.DataFrame":
        from duckdb import ColumnExpression, ConstantExpression

        with _shared_database().cursor() as connection:
            self._add_view(connection, table)
            rows = connection.view(table.name)
            for name, values in wanted.items():
                rows = rows.filter(ColumnExpression(name).isin(*map(ConstantExpression, values)))
            return rows.select(*map(ColumnExpression, columns)).to_arrow_table().to_pandas()

    def _duckdb(
        self, query: str, tables: list[Table], named: list[Table], parameters: dict[str, Any]
    ) -> "pd.DataFrame":
        import duckdb

        from sociolect.warehouse.local import connect

        query = _PARAMETER.sub(lambda match: f"${match[1]}" if match[1] in parameters else match[0], query)
        with connect() as connection:
            for table in named:
                if self.warehouse.exists(table.name):
                    self._add_view(connection, table)
            try:
                answer = connection.sql(query, params=parameters or None)
                if answer is None:
                    raise SociolectError("The statement returns no rows. The tables are only read here.")
                return answer.to_arrow_table().to_pandas(integer_object_nulls=True)
            except duckdb.CatalogException as error:
                raise SociolectError(_with_nearest_table(str(error), tables)) from None
            except duckdb.Error as error:
                raise SociolectError(str(error)) from None

    def _add_view(self, connection: "DuckDBPyConnection", table: Table) -> None:
        from sociolect.warehouse.local import add_view

        add_view(connection, Path(self.warehouse.path(table.name)), self._open(table.name))

    def _open(self, name: str) -> "DeltaTable":
        from deltalake import DeltaTable

        table = DeltaTable(self.warehouse.path(name))
        self._checked(table.metadata().configuration)
        return table

    def _checked(self, properties: dict[str, str]) -> dict[str, str]:
        if int(properties.get(FORMAT_PROPERTY, FORMAT_VERSION)) > FORMAT_VERSION:
            raise SociolectError(
                f"{self.warehouse} has format version {properties[FORMAT_PROPERTY]}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade sociolect."
            )
        return properties


@cache
def _shared_database() -> "DuckDBPyConnection":
    """Starting one takes longer than most reads. A user's query, which could change it, gets its own."""
    from sociolect.warehouse.local import connect

    return connect()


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
