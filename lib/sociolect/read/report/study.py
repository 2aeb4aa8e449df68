"""What the report may read of a study, and how it reads it with few queries and bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from sociolect.core.run import Run
from sociolect.core.table import Holds, Table
from sociolect.read.results import Results
from sociolect.stages.corpus.tables import COMMUNITIES
from sociolect.study.settings import Settings
from sociolect.study.stages import STAGES

Row = dict[str, Any]
_QUOTING = (Holds.COMMENT_ID, Holds.TEXT, Holds.QUOTES)
_BATCH = 100  # communities in memory at once


def records(frame: pd.DataFrame) -> list[Row]:
    """Plain rows, with None for every missing value."""
    names = list(frame.columns)
    return [
        dict(zip(names, values, strict=True))
        for values in frame.to_numpy(dtype=object, na_value=None, copy=True).tolist()
    ]


def _shown(run: Run, settings: Settings, state: str) -> Row:
    paths = [str(value) for _, value in getattr(settings, run.stage) if is_path(value)]

    def without_folders(text: str) -> str:
        for path in paths:
            text = text.replace(path, Path(path).name)
        return text

    return vars(run) | {
        "state": state,
        "settings": settings,
        "notes": [without_folders(note) for note in (*run.notes, run.error) if note],
        "model_revision": without_folders(run.model_revision or ""),
    }


def is_path(setting: object) -> bool:
    """Such a setting is shown by its last part alone: a report travels, and a path may name a person."""
    return isinstance(setting, Path) or (isinstance(setting, str) and Path(setting).is_absolute())


class Study:
    def __init__(self, results: Results, with_text: bool) -> None:
        self.results, self.with_text = results, with_text
        self.name, self.period = results.study, results.period
        self.states = results.states()
        self.runs = {
            name: _shown(run, results.planner.settings_of(run), self.states[name])
            for name, run in results.runs().items()
        }
        # A stage that did not end may have replaced some of its tables and not the others.
        self._readable = {table for stage in STAGES if self.has(stage.name) for table in stage.writes}
        if results.planner.stock.rows(COMMUNITIES, COMMUNITIES.scope(self.name, self.period)):
            self._readable.add(COMMUNITIES)
        self.census = self.rows(COMMUNITIES)
        self.communities: list[str] = list(self.census.community[self.census.included.eq(True)])

    def has(self, stage: str) -> bool:
        return self.states.get(stage) in ("current", "stale")

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> pd.DataFrame:
        """Rows in the order of their key. A report without text never reads a quotation."""
        columns = columns or table.own_columns
        if table not in self._readable:
            return pd.DataFrame(columns=columns)
        withheld = [] if self.with_text else [name for name in columns if name in table.holding(*_QUOTING)]
        rows = self.results.rows(table, [name for name in columns if name not in withheld], **equal_to)
        rows = rows.sort_values([name for name in table.key if name in columns], ignore_index=True)
        return rows.assign(**dict.fromkeys(withheld))

    def by_community(self) -> Iterator[tuple[str, Results]]:
        """Each included community, with results that answer questions about it from memory."""
        for start in range(0, len(self.communities), _BATCH):
            names = self.communities[start : start + _BATCH]
            batch = _Batch(self.results.planner, self.name, self.period, self, names)
            yield from ((name, batch) for name in names)


@dataclass(frozen=True)
class _Batch(Results):
    """Reads each table once for many communities."""

    source: Study
    names: list[str]
    loaded: dict[str, tuple[pd.DataFrame, dict]] = field(default_factory=dict)

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> pd.DataFrame:
        community = equal_to.pop("community")
        question = repr((table.name, columns, equal_to))
        if question not in self.loaded:
            with_community = columns and list(dict.fromkeys(["community", *columns]))
            rows = self.source.rows(table, with_community, community=self.names, **equal_to)
            self.loaded[question] = rows[columns] if columns else rows, rows.groupby("community").indices
        rows, places = self.loaded[question]
        found = places.get(community)
        return rows.iloc[:0] if found is None else rows.take(found)

    def community(self, typed: str) -> str:
        return typed
