"""The rules on imports and on what a stage may touch."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from sociolect.core.job import Job
from sociolect.core.run import Run
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.tables import SENSE_SCORES
from sociolect.study.settings import Settings
from sociolect.study.stages import JARGON, STAGES, WORDS, needs, uses

LIB = Path(__file__).parents[1] / "lib"
FILES = {
    ".".join(path.relative_to(LIB).with_suffix("").parts).removesuffix(".__init__"): path
    for path in LIB.rglob("*.py")
}
LAYERS = ("__main__", "cli", "api", "demo", "read", "study", "stages", "warehouse", "text", "core")


def imports(module, *, for_types=True):
    """Those inside functions too."""
    found, nodes = set(), [ast.parse(FILES[module].read_text())]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.ImportFrom):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in named}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif for_types or not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            nodes += ast.iter_child_nodes(node)
    return found & FILES.keys()


def test_imports_have_no_cycle():
    assert len(list(TopologicalSorter({module: imports(module) for module in FILES}).static_order())) == len(
        FILES
    )


def test_a_folder_imports_only_those_below_it():
    for module in FILES.keys() - {"sociolect"}:
        for other in imports(module, for_types=False):
            assert LAYERS.index(module.split(".")[1]) <= LAYERS.index(other.split(".")[1]), (module, other)


def test_a_stage_imports_no_other_stages_steps_and_reaches_tables_only_through_its_job():
    for module in (name for name in FILES if name.startswith("sociolect.stages.")):
        own = module.split(".")[2]
        for other in (name for name in imports(module) if name.startswith("sociolect.stages.")):
            assert other.split(".")[2] in (own, "common") or other.endswith(".tables"), (module, other)
        if own != "ingest":
            assert not any(
                name in FILES[module].read_text() for name in ("job.warehouse", "job.reader", " Reader(")
            )


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_a_stage_reads_only_what_comes_before_it(stage):
    read = [*needs(stage), *uses(stage)]
    assert all(STAGES.index(other) < STAGES.index(stage) for other in read)
    for key in stage.reads_settings:
        Settings().get(key)
        assert key in ("seed", "watch") or key.partition(".")[0] in [each.name for each in (*read, stage)]


def test_a_job_refuses_what_its_stage_has_not_declared():
    def job(stage, **more):
        return Job(None, Run("run", stage.name, "main", "2024-01"), stage=stage, settings={}, **more)

    for call in (
        lambda: job(WORDS)._handed(SENSE_SCORES, ()),
        lambda: job(JARGON, lacking=[SENSE_SCORES])._handed(SENSE_SCORES, ()),
        lambda: job(WORDS)._handed(SAMPLE, ["2023-12"]),
        lambda: job(WORDS).read_background(SAMPLE),
        lambda: job(WORDS).write_rows(SAMPLE, []),
        lambda: job(WORDS).seed,
    ):
        with pytest.raises(LookupError):
            call()
