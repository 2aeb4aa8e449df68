"""What the report may read of a study, and how it reads it with few queries and bounded memory."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from sociolect.corpus.tables import COMMUNITIES
from sociolect.period import Period
from sociolect.pipeline import stage_states
from sociolect.pipeline.stages import STAGES
from sociolect.results import Results
from sociolect.settings import Settings
from sociolect.warehouse.table import Table

Row = dict[str, Any]
_QUOTES = ("example", "example_id", "examples")
_BATCH = 100  # communities in memory at once


def records(frame: pd.DataFrame) -> list[Row]:
    """Plain rows, with None for every missing value."""
    names = list(frame.columns)
    return [
        dict(zip(names, values, strict=True))
        for values in frame.to_numpy(dtype=object, na_value=None, copy=True).tolist()
    ]


def _parsed(run: Row) -> Row:
    settings = Settings.model_validate_json(run["settings"])
    paths = [str(value) for _, value in getattr(settings, run["stage"]) if is_path(value)]

    def without_folders(text: str) -> str:
        for path in paths:
            text = text.replace(path, Path(path).name)
        return text

    return run | {
        "settings": settings,
        "notes": [without_folders(note) for note in (*run["notes"], run["error"]) if note],
        "model_revision": without_folders(run["model_revision"] or ""),
        "counts": json.loads(run["counts"]),
    }


def is_path(setting: object) -> bool:
    """Such a setting is shown by its last part alone: a report travels, and a path may name a person."""
    return isinstance(setting, Path) or (isinstance(setting, str) and Path(setting).is_absolute())


class Study:
    def __init__(self, results: Results, with_text: bool) -> None:
        self.results, self.with_text = results, with_text
        self.name, self.period = results.study, results.period
        runs = stage_states(results.reader, study=self.name, period=self.period)
        self.runs = {run["stage"]: _parsed(run) for run in records(runs)}
        self.states = {
            stage.name: self.runs.get(stage.name, {}).get("state", "not run")
            for stage in STAGES
            if Period.parse(self.period).is_month or not stage.is_monthly
        }
        # A stage that did not end may have replaced some of its tables and not the others.
        self._readable = {COMMUNITIES}.union(
            *(stage.module("tables").TABLES for stage in STAGES if self.has(stage.name))
        )
        self.census = self.rows(COMMUNITIES)
        self.communities: list[str] = list(self.census.community[self.census.included.eq(True)])

    def has(self, stage: str) -> bool:
        return self.states.get(stage) in ("current", "stale")

    def rows(self, table: Table, columns: list[str] | None = None, **equal_to: Any) -> pd.DataFrame:
        """Rows in the order of their key. A report without text never reads a quotation."""
        columns = columns or [n for n in table.column_names if n not in ("study", "period", "run_id")]
        if table not in self._readable:
            return pd.DataFrame(columns=columns)
        withheld = [] if self.with_text else [name for name in columns if name in _QUOTES]
        rows = self.results.rows(table, [name for name in columns if name not in withheld], **equal_to)
        rows = rows.sort_values([name for name in table.key if name in columns], ignore_index=True)
        return rows.assign(**dict.fromkeys(withheld))

    def by_community(self) -> Iterator[tuple[str, Results]]:
        """Each included community, with results that answer questions about it from memory."""
        for start in range(0, len(self.communities), _BATCH):
            names = self.communities[start : start + _BATCH]
            batch = _Batch(self.results.reader, self.name, self.period, self, names)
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
