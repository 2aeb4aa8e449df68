"""Every command and option as users start it: in a process of its own, with no Spark running yet.

`demo` is the fixture of that name, and `--schema` needs a catalog, so platforms/test_databricks.py has it.
"""

import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import typer

from dumps import write
from running import files_holding, fresh
from sociolect import Study
from sociolect.cli.main import app
from sociolect.demo import generate
from sociolect.warehouse.store import Warehouse

SCOPE = "--warehouse {demo} --study demo --period all"
TUNED = "--preset quick --config small.toml --set"
# Each command line, with something that it must print.
READING = {
    f"show r/OfficeChat --top 3 {SCOPE}": "female, significant: ",
    f"show breadclub --against officechat --json {SCOPE}": "crumbfall",
    f"word Python --community scalykeepers --lines 2 --json {SCOPE}": "'community': 'scalykeepers', 'id'",
    f"bias officechat breadclub --top 2 {SCOPE}": "Words that differ most",
    f"bias --vectors glove.txt --limit 8 --json {TUNED} bias.comparisons=gender": "'word': 'lovely'",
    f"report --out site --no-text {SCOPE}": "site/index.html",
    'sql "SELECT sum(users) > 0 AS any, sum(1) AS n, 1 / 0.0 AS far, 1.5 AS half FROM communities" --json '
    "--warehouse {demo}": "[{'any': True, 'n': 4, 'far': None, 'half': 1.5}]",
    "status --warehouse {demo} --study demo --json": "'unfinished': []",
    "ingest --preview comments.csv": "Layout: ",
    "status": "6,000 comments",  # by SOCIOLECT_WAREHOUSE
    f"plan {SCOPE} {TUNED} seed=1 --json": "comments to sample",
    f"evaluate glossary terms.csv --json {SCOPE}": "'communities': ['breadclub']",
    f"evaluate senses {SCOPE} --json --preset quick --config trial.toml --set seed=1": "'significant': True",
    f"evaluate wsi senses.csv --method kmeans --protocol match --lemmas all --seeds 1 --json {TUNED} "
    "senses.model={encoder}": "'method': 'kmeans'",
    "fetch --to encoders --config small.toml --set senses.model={encoder}": "is staged",
}
WRITING = (
    "ingest dump.json --communities BreadClub,officechat --period 2024-02..2024-03 --warehouse warehouse "
    "--config small.toml --set ingest.bots=nobody",
    f"run . --only corpus --period 2024-03 --warehouse warehouse --study tea {TUNED} seed=1",
    f"update . --only corpus --period 2024-03 --warehouse warehouse --study tea {TUNED} seed=1",
    "forget u/BreadClub_Fan1 --warehouse warehouse --config small.toml --set ingest.forum=reddit",
)
SMALL = """
[ingest]
communities = ["breadclub", "officechat"]
since = 2024-02-01
until = 2024-03-31
bots = ["nobody"]
[corpus]
communities = ["breadclub", "officechat"]
min_comments = 20
"""


def options_of(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from options_of(inner, (*path, name))
    if path and not hasattr(command, "commands"):
        yield " ".join(path), {each.opts[0] for each in command.params if each.opts[0].startswith("--")}


def test_these_are_all_the_commands_and_options():
    lines = [*READING, *WRITING, "demo --warehouse"]
    for command, options in options_of(typer.main.get_command(app)):
        given = {word for line in lines if line.startswith(f"{command} ") for word in line.split()}
        assert options - given <= {"--schema"}, command


@pytest.fixture(scope="module")
def printed(demo, tiny_bert, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("commands"), np.random.default_rng(0)
    leans = {"she": 9, "her": 9, "woman": 9, "he": -9, "his": -9, "man": -9, "lovely": 5, "strong": -5}
    labelled = [
        f"python,my python {verb} {n},3,9,{verb * (n % 2)}" for verb in ("runs", "bites") for n in range(12)
    ]
    for name, lines in {
        "small.toml": [SMALL],
        "trial.toml": ["senses.leads = 6", "corpus.min_english = 0"],
        "glove.txt": [f"{word} {lean} {rng.normal()} {rng.normal()}" for word, lean in leans.items()],
        "comments.csv": ["board,user,text", "tea,ann,A fine oolong"],
        "terms.csv": ["community,term", "breadclub,crumbfall"],
        "senses.csv": ["lemma,text,start,end,sense", *labelled],
    }.items():
        (folder / name).write_text("\n".join(lines))

    def start(line):
        words = (word.format(demo=demo, encoder=tiny_bert) for word in shlex.split(line))
        return fresh(*words, cwd=folder, SOCIOLECT_WAREHOUSE=demo if line == "status" else "elsewhere")

    with ThreadPoolExecutor(2) as pool:
        return {line: pool.submit(start, line) for line in READING}


@pytest.mark.parametrize("line", READING, ids=lambda line: line[:20])
def test_a_command_that_reads(printed, line):
    assert READING[line] in str(printed[line].result())


def test_the_commands_that_write_in_a_folder_that_holds_their_warehouse(tmp_path):
    write(tmp_path / "dump.json", generate(150))
    (tmp_path / "small.toml").write_text(SMALL)
    ingest, run, update, forget = (fresh(*line.split(), cwd=tmp_path) for line in WRITING)
    assert "filtered (other community) 300" in ingest
    assert "1 of 1 sources unchanged" in run
    assert "Communities 2" in run
    assert "1 of 1 sources unchanged" in update
    assert "up to date" in update
    assert "Results of tea are out of date" in forget

    theirs = [record["id"] for record in generate(150) if record["author"] == "breadclub_fan1"]
    assert files_holding(Warehouse(tmp_path / "warehouse"), *map(repr, theirs), *map(json.dumps, theirs)) == {
        "forgotten_authors"
    }


@pytest.mark.parametrize("name", ["runs [2024]", pytest.param("my%20data", marks=pytest.mark.long)])
def test_a_warehouse_works_at_a_path_that_delta_rs_cannot_write_to(spark, tmp_path, name):
    study = Study(tmp_path / name / "warehouse", settings={"corpus.min_comments": 20})
    assert study.run(write(tmp_path / "dump.json", generate(50)), only="corpus") == ["corpus"]
    assert (len(study.table("communities")), list(study.status().state)) == (4, ["current"])


def test_a_warehouse_that_was_moved_to_a_path_with_an_escape_is_read(spark, demo, tmp_path):
    moved = shutil.copytree(demo.location, tmp_path / "my%20data")
    assert Study(moved).sql("SELECT count(*) AS n FROM comments").n.item() == 6000
