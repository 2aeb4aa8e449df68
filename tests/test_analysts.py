"""The notebooks, the example queries and the Python API."""

import ast
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from sociolect import SociolectError, Study
from sociolect.warehouse.runs import RUNS

ROOT = Path(__file__).parents[1]


@pytest.fixture
def notebook(spark, demo, tmp_path, monkeypatch):
    """Runs one beside a copy of the demo's warehouse, and gives its variables. Every table must show rows."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo.location, "demo-warehouse")

    def run(name):
        variables = {}
        for cell in json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_text())["cells"]:
            if cell["cell_type"] == "code":
                code = ast.parse("".join(cell["source"]))
                shown = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else None
                exec(compile(code, name, "exec"), variables)
                if shown and isinstance(rows := eval(ast.unparse(shown), variables), pd.DataFrame):
                    assert len(rows), ast.unparse(shown)
        return variables

    return run


def test_the_tour_and_the_notebooks_on_its_warehouse(notebook, demo):
    tour = notebook("1_tour")
    assert "crumbfall" in set(tour["glossary"].term)
    # The DataFrame gave the very rows of the demo's file, so no stage was due.
    assert list(tour["study"].status().run_id) == list(Study(demo.location, "demo").status().run_id)
    notebook("2_sql")
    words = notebook("4_ferrer")["words"]
    assert "bossy" in set(words.word[words.significant.eq(True)])


def test_the_notebook_on_distinctiveness(notebook):
    tests = notebook("3_lucy_bamman")["tests"].set_index("attribute")
    assert tests.p_holm[["size", "activity", "density"]].between(0, 1).all()


def test_the_notebook_on_months(notebook):
    assert list(notebook("5_months")["trends"].term) == ["fogsprint"]


@pytest.mark.parametrize(
    "query", re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
)
def test_an_example_query_gives_the_same_rows_by_duckdb_and_by_spark(spark, demo, query):
    by_duckdb, by_spark = Study(demo.location).sql(query), Study(f"file://{demo.location}").sql(query)
    assert len(by_duckdb)
    pd.testing.assert_frame_equal(by_duckdb, by_spark, check_dtype=False)


def test_the_api_names_what_is_wrong(demo):
    study = Study(demo.location, "demo")
    assert set(study.table("jargon", community="r/BreadClub").community) == {"breadclub"}
    for names in (["r/BreadClub"], ("/r/breadclub/", "nowhere"), {"BreadClub"}, pd.Series(["BreadClub"])):
        assert set(study.table("jargon", community=names).community) == {"breadclub"}
    assert study.sql("SELECT sum(comments) AS n FROM communities").n.dtype == "int64"
    assert len(study.table(RUNS.name, stage=["words", "bias"], status="done")) == 2
    for call, message in {
        lambda: study.table("jargons"): "Did you mean jargon",
        lambda: study.table("jargon", comunity="x"): "Did you mean community",
        lambda: study.run(pd.DataFrame()): "a path or a Spark DataFrame",
        lambda: study.run(only="word"): "Unknown stage word",
        lambda: Study(settings={"corpus.tops": 3}): "Did you mean corpus.top",
    }.items():
        with pytest.raises(SociolectError, match=message):
            call()
