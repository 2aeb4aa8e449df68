"""What the warehouse holds of each month and community, known without reading a comment.

The queries run on DuckDB and on Spark alike.
"""

from collections.abc import Collection
from functools import reduce
from operator import xor
from typing import TYPE_CHECKING, NamedTuple

from sociolect.core.period import Period
from sociolect.stages.corpus.settings import CorpusSettings
from sociolect.stages.ingest.ledger import CHANGED_MONTHS, COMMENT_DIGESTS
from sociolect.stages.ingest.tables import AUTHOR_ACTIVITY, COMMENTS
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.stock import Stock

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = "unknown"  # the digest of a period that is being changed, or is damaged
_SOURCES = [COMMENTS, AUTHOR_ACTIVITY]
_FROM_COMMENTS = """
    SELECT month, community, coalesce(comments, 0) AS comments, coalesce(digest, 0) AS digest,
           coalesce(authors, 0) AS authors, coalesce(top_level_comments, 0) AS top_level_comments,
           coalesce(activity_digest, 0) AS activity_digest
    FROM (SELECT month, community, count(*) AS comments, bit_xor(digest) AS digest
          FROM comments GROUP BY month, community) AS written
    FULL JOIN (SELECT month, community, count(*) AS authors,
                      CAST(sum(top_level_comments) AS BIGINT) AS top_level_comments,
                      bit_xor(try_element_at(id_hashes, 1)) AS activity_digest
               FROM author_activity GROUP BY month, community) AS active USING (month, community)"""


class Month(NamedTuple):
    comments: int = 0
    digest: int = 0
    authors: int = 0
    top_level_comments: int = 0
    activity_digest: int = 0


class Digests:
    """A warehouse that has none yet, being of format 1 or having lost them, has its comments read instead."""

    def __init__(self, reader: Reader, stock: Stock) -> None:
        self.reader = reader
        warehouse = reader.warehouse
        self.announced = set(reader.rows(CHANGED_MONTHS, ["month"]).month)
        # Counting the comments elsewhere would open every file of every month.
        shelves = [stock.of(table) for table in _SOURCES] if warehouse.reads_without_spark else []
        self.damaged = {month for shelf in shelves for (month,) in shelf.damaged}
        unreadable = [t for t, shelf in zip(_SOURCES, shelves, strict=False) if not shelf.is_readable]
        self.are_stored = stock.of(COMMENT_DIGESTS).is_sound
        self._sound = sorted({m for s in shelves for (m,) in s.rows} - self.damaged) if self.damaged else None
        self.months = {} if unreadable and not self.are_stored else self._by_month()

        self.outdated = set(self.announced)
        for table, column in zip(_SOURCES, ("comments", "authors"), strict=True):
            expected = {
                name: count for name, month in self.months.items() if (count := getattr(month, column))
            }
            if table in unreadable or not warehouse.exists(table.name):
                self.damaged.update(expected)
            elif shelves:  # someone may have added or deleted rows by their own SQL
                found = {month: count for (month,), count in stock.of(table).rows.items() if count}
                self.outdated.update(month for month, _ in expected.items() ^ found.items())

    def comments_by_month(self) -> dict[str, int]:
        """Oldest first."""
        return {name: month.comments for name, month in self.months.items() if month.comments}

    def of_comments(self, period: Period) -> str:
        """Changes when any of the period's comments does, and not when files are rearranged."""
        if (months := self._within(period)) is None:
            return UNKNOWN
        return f"{sum(m.comments for m in months)}:{reduce(xor, (m.digest for m in months), 0)}"

    def of_activity(self, period: Period) -> str:
        if (months := self._within(period)) is None:
            return UNKNOWN
        comments = sum(month.top_level_comments for month in months)
        return f"{comments}:{reduce(xor, (month.activity_digest for month in months), 0)}"

    def of_candidates(self, period: Period, settings: CorpusSettings) -> "pd.DataFrame":
        """comments and digest by community, of those that corpus could include, by their sizes alone."""
        names = {f"name{n}": name for n, name in enumerate((*settings.communities, *settings.exclude))}
        marks, listed = [f":{mark}" for mark in names], len(settings.communities)
        chosen = f"community IN ({', '.join(marks[:listed])})" if listed else "left(community, 2) <> 'u_'"
        allowed = f"community NOT IN ({', '.join(marks[listed:])})" if settings.exclude else "true"
        query = f"""SELECT community, CAST(sum(comments) AS BIGINT) AS size, bit_xor(digest) AS digest
                    FROM {{digests}} WHERE {chosen} AND {allowed} GROUP BY community
                    HAVING sum(comments) >= {settings.min_comments}
                    ORDER BY size DESC, community LIMIT {listed or settings.top}"""
        months = [month for month in self.months if month in period]
        found = self._ask(query, months, **names).rename(columns={"size": "comments"})
        return found.set_index("community").sort_index()

    def _within(self, period: Period) -> list[Month] | None:
        if any(month in period for month in (*self.outdated, *self.damaged)):
            return None
        if period.is_month:
            return [self.months.get(period.first, Month())]
        return [digest for month, digest in self.months.items() if month in period]

    def _by_month(self) -> dict[str, Month]:
        totals = (f"bit_xor({n})" if "digest" in n else f"CAST(sum({n}) AS BIGINT)" for n in Month._fields)
        query = f"SELECT month, {', '.join(totals)} FROM {{digests}} GROUP BY month ORDER BY month"
        rows = self._ask(query, None if self.are_stored else self._sound)
        return {month: Month(*map(int, values)) for month, *values in rows.itertuples(index=False)}

    def _ask(self, query: str, months: list[str] | None, **parameters: str) -> "pd.DataFrame":
        source, tables = (
            (COMMENT_DIGESTS.name, [COMMENT_DIGESTS])
            if self.are_stored
            else (f"({_FROM_COMMENTS}) AS digests", _SOURCES)
        )
        return self.reader.ask(query.format(digests=source), tables, months, **parameters)


def refresh_digests(reader: Reader, months: Collection[str] | None) -> None:
    """Make them again from the comments: of some months, or of all for a table that is new."""
    warehouse = reader.warehouse
    wanted = {} if months is None else {"month": sorted(months)}
    if warehouse.writes_without_spark:
        found = (m for t in _SOURCES for (m,) in Stock(reader).of(t).rows)
        warehouse.create(COMMENT_DIGESTS)
        everything = wanted.get("month") or sorted(set(found))
        for start in range(0, len(everything), 12):  # a year's communities fit in memory; all years' may not
            year = everything[start : start + 12]
            warehouse.write_rows(COMMENT_DIGESTS, reader.ask(_FROM_COMMENTS, _SOURCES, year), {"month": year})
    elif wanted:
        warehouse.replace(COMMENT_DIGESTS, reader.spark_query(_FROM_COMMENTS, _SOURCES, wanted, {}), **wanted)
    else:
        warehouse.replace(COMMENT_DIGESTS, reader.spark_query(_FROM_COMMENTS, _SOURCES, {}, {}))
