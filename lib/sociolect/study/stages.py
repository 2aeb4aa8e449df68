"""The stages, in order, and which of them writes each table."""

from collections.abc import Iterable
from functools import cache

from sociolect.core.errors import SociolectError
from sociolect.core.stage import Stage
from sociolect.core.table import Table
from sociolect.stages.bias.declaration import BIAS
from sociolect.stages.contexts.declaration import CONTEXTS
from sociolect.stages.corpus.declaration import CORPUS
from sociolect.stages.ingest import ledger
from sociolect.stages.ingest import tables as ingest_tables
from sociolect.stages.jargon.declaration import JARGON
from sociolect.stages.senses.declaration import SENSES
from sociolect.stages.social.declaration import SOCIAL
from sociolect.stages.trends.declaration import TRENDS
from sociolect.stages.words.declaration import WORDS
from sociolect.study.manifest import MANIFESTS
from sociolect.warehouse.runs import RUNS

STAGES = (CORPUS, WORDS, CONTEXTS, SENSES, JARGON, SOCIAL, BIAS, TRENDS)
BY_NAME = {stage.name: stage for stage in STAGES}


def all_tables() -> list[Table]:
    results = (table for stage in STAGES for table in stage.writes)
    return [*ingest_tables.TABLES, *ledger.TABLES, *results, MANIFESTS, RUNS]


@cache
def needs(stage: Stage) -> list[Stage]:
    """The stages without whose current results it cannot run, near and far."""
    near = _writers(stage.reads)
    return [other for other in STAGES if other in near or any(other in needs(each) for each in near)]


@cache
def uses(stage: Stage) -> list[Stage]:
    """The stages that it reads if they are current."""
    return _writers(stage.reads_if_current)


def choose_stages(names: Iterable[str] = ()) -> list[Stage]:
    """The named stages in order, or all of them."""
    steps = choose_steps(names)
    return [stage for stage in STAGES if stage.name in steps]


def choose_steps(names: Iterable[str] = ()) -> list[str]:
    """The same by name, with ingest before the stages and report after them."""
    wanted = {name.strip().lower() for name in names} - {""}
    known = ["ingest", *(stage.name for stage in STAGES), "report"]
    if unknown := wanted.difference(known):
        raise SociolectError(f"Unknown stage {', '.join(sorted(unknown))}. The stages: {', '.join(known)}.")
    read = _writers(table for name in wanted & BY_NAME.keys() for table in BY_NAME[name].reads)
    wanted |= {stage.name for stage in read if stage.comes_along}
    return [name for name in known if name in wanted or not wanted]


def _writers(tables: Iterable[Table]) -> list[Stage]:
    names = {table.name for table in tables}
    return [stage for stage in STAGES if any(table.name in names for table in stage.writes)]
