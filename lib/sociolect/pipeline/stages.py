"""The stages, in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from sociolect.errors import SociolectError
from sociolect.ingest import tables as ingest_tables
from sociolect.settings import Settings
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.table import Table
from sociolect.workload import Estimate, Workload


@dataclass(frozen=True)
class Stage:
    """A folder with `settings.py`, `tables.py` and `stage.py`, each imported only when needed."""

    name: str
    needs: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()  # read if they are there
    is_monthly: bool = False  # it runs only on single months

    def module(self, name: str) -> ModuleType:
        return import_module(f"sociolect.{self.name}.{name}")

    def estimate(self, workload: Workload, settings: Settings) -> Estimate:
        return self.module("stage").plan(workload, getattr(settings, self.name))


STAGES = (
    Stage("corpus"),
    Stage("words", needs=("corpus",)),
    Stage("senses", needs=("corpus", "words")),
    Stage("jargon", needs=("corpus", "words"), uses=("senses",)),
    Stage("social", needs=("corpus", "words"), uses=("senses",)),
    Stage("bias", needs=("corpus",)),
    Stage("trends", needs=("corpus", "words"), uses=("senses", "social", "bias"), is_monthly=True),
)


def all_tables() -> list[Table]:
    return [*ingest_tables.TABLES, *(t for stage in STAGES for t in stage.module("tables").TABLES), RUNS]


def choose_stages(names: Iterable[str] = ()) -> list[Stage]:
    """The named stages in the pipeline's order, or all of them."""
    steps = choose_steps(names)
    return [stage for stage in STAGES if stage.name in steps]


def choose_steps(names: Iterable[str] = ()) -> list[str]:
    """The same by name, with ingest before the stages and report after them."""
    wanted = {name.strip().lower() for name in names} - {""}
    known = ["ingest", *(stage.name for stage in STAGES), "report"]
    if unknown := wanted.difference(known):
        raise SociolectError(f"Unknown stage {', '.join(sorted(unknown))}. The stages: {', '.join(known)}.")
    return [name for name in known if name in wanted or not wanted]
