"""The types in which stages declare their tables."""

from dataclasses import dataclass
from enum import Enum, auto


class Holds(Enum):
    """What a column holds of people. Erasure, and the report without text, follow from it."""

    AUTHOR = auto()  # a pseudonym: the row goes with the author
    COMMENT_ID = auto()  # in the key, the row goes with the comment; elsewhere, the id and its text do
    TEXT = auto()  # of the comment that the table's COMMENT_ID column names
    QUOTES = auto()  # an array of id and text, from which the comment's are taken out
    WORD = auto()  # of a community's sample, beside its `users`: the row goes with its only user's comment
    SOURCE_IDS = auto()  # the comments that the row was learnt from: it goes if an author is forgotten


@dataclass(frozen=True)
class Column:
    name: str
    sql_type: str
    comment: str
    holds: Holds | None = None


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    partitioned_by: tuple[str, ...] = ()
    # Where a table also has communities that a study leaves out, later stages are handed the study's alone.
    is_cut_to_study: bool = False

    def __post_init__(self) -> None:
        ids = self.holding(Holds.COMMENT_ID)
        if len(ids) > 1 or (self.holding(Holds.TEXT) and not ids):
            raise ValueError(f"{self.name} needs one COMMENT_ID column, or its text could not be erased")

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def own_columns(self) -> list[str]:
        """Those that a stage fills. The rest say which study, period and run the row is of."""
        return [name for name in self.column_names if name not in (STUDY.name, PERIOD.name, RUN_ID.name)]

    def scope(self, study: str, period: str) -> dict[str, str]:
        """The values that mark the rows of a study and period, in those of the two columns that it has."""
        values = {STUDY.name: study, PERIOD.name: period}
        return {name: value for name, value in values.items() if name in self.column_names}

    def holding(self, *kinds: Holds) -> list[str]:
        return [column.name for column in self.columns if column.holds in kinds]

    def schema(self, *names: str) -> str:
        """A Spark schema string for the named columns in that order, or for all of them."""
        types = {column.name: column.sql_type for column in self.columns}
        return ", ".join(f"`{name}` {types[name]}" for name in names or types)


STUDY = Column("study", "string", "The name of one set of settings and communities")
PERIOD = Column("period", "string", "A month (2019-05), a range (2019-05..2019-06) or all")
RUN_ID = Column("run_id", "string", "The run that wrote the row; see runs")
COMMUNITY = Column("community", "string", "The community's name, in lower case")


def result_table(
    name: str,
    comment: str,
    key: tuple[str, ...],
    columns: tuple[Column, ...],
    *,
    per_period: bool = True,
    is_cut_to_study: bool = False,
) -> Table:
    """A table of a study's results: `study` and `period` lead its key, and its rows carry `run_id`."""
    scope = (STUDY, PERIOD) if per_period else (STUDY,)
    scope_names = tuple(column.name for column in scope)
    return Table(name, comment, scope_names + key, (*scope, *columns, RUN_ID), scope_names, is_cut_to_study)
