"""Tables' declarations and values, in the terms of Spark and of SQL."""

from collections.abc import Mapping
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING, Any

from sociolect.core.table import Column, Table

if TYPE_CHECKING:
    from pyspark.sql import Column as Condition
    from pyspark.sql import DataFrame


def listed(equal_to: Mapping[str, Any]) -> dict[str, list]:
    return {name: value if isinstance(value, list) else [value] for name, value in equal_to.items()}


def having(equal_to: Mapping[str, Any]) -> "Condition":
    from pyspark.sql import functions as F

    return reduce(and_, [F.col(name).isin(values) for name, values in listed(equal_to).items()], F.lit(True))


def condition(equal_to: Mapping[str, Any]) -> str:
    """The same in standard SQL, for texts."""
    texts = {
        name: (value.replace("'", "''") for value in values) for name, values in listed(equal_to).items()
    }
    return " AND ".join(f"""{name} IN ('{"', '".join(values)}')""" for name, values in texts.items())


def column_definition(column: Column) -> str:
    return f"{quoted(column.name)} {column.sql_type} COMMENT {literal(column.comment)}"


def property_list(properties: Mapping[str, str]) -> str:
    return ", ".join(f"{literal(key)} = {literal(value)}" for key, value in properties.items())


def conformed(table: Table, rows: "DataFrame") -> "DataFrame":
    """The declared columns in order, with their types. A column that `rows` lacks is null."""
    from pyspark.sql import functions as F

    present = set(rows.columns)
    if missing := set(table.key) - present:
        raise ValueError(f"Rows for {table.name} lack the key columns {sorted(missing)}")
    values = [F.col(name) if name in present else F.lit(None) for name in table.column_names]
    return rows.select(
        [value.cast(c.sql_type).alias(c.name) for value, c in zip(values, table.columns, strict=True)]
    )


def quoted(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
