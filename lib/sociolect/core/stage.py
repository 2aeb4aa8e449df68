"""What a stage declares. It is handed no more than that, and the planner derives what is stale from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sociolect.core.section import Section
from sociolect.core.table import Table
from sociolect.core.workload import Estimate, Workload

if TYPE_CHECKING:
    from sociolect.core.run import Run


@dataclass(frozen=True)
class Fixed:
    """A value that a monthly study finds once, in its fullest month, and keeps in its manifest."""

    name: str  # a setting of the stage, which it fills where the user has not; or else only a record
    meaning: str  # for a sentence: the study keeps the ... of a month
    follows: tuple[str, ...]  # the settings (as section.key) and stages whose change has it found afresh
    # From the month's current runs, by stage. None where they do not give it.
    find: Callable[[Mapping[str, "Run"]], Any]


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    version: int  # of its method: raising it makes stored results stale
    settings: type[Section]
    writes: tuple[Table, ...]
    reads: tuple[Table, ...] = ()
    reads_if_current: tuple[Table, ...] = ()  # it works without these too
    reads_of_background: tuple[Table, ...] = ()  # also from the study that words.background names
    reads_earlier_months: bool = False  # as many as its setting `months`; it then runs on single months only
    # The seed or the watch-list, and settings of the stages that it reads, with the values those ran with.
    reads_settings: tuple[str, ...] = ()
    speed_settings: tuple[str, ...] = ()  # of its own: they change where or how fast it runs, and no result
    comes_along: bool = False  # it only serves other stages, so naming one that reads it names it too
    fixes: tuple[Fixed, ...] = ()
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @cached_property
    def keeps(self) -> tuple[Table, ...]:
        """Those of its tables that belong to the study, and not to one period."""
        return tuple(table for table in self.writes if "period" not in table.key)

    def estimate(self, workload: Workload, settings: Section) -> Estimate:
        return self.steps.plan(workload, settings)

    @property
    def steps(self) -> Any:
        """Its `stage.py`, with `plan` and `run`. Imported late, since it needs Spark."""
        return import_module(f"sociolect.stages.{self.name}.stage")
