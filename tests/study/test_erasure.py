"""Erasure through Spark and Delta, on a table that nothing but its declaration tells of."""

from dataclasses import replace

import pytest

from dumps import comment, write
from running import files_holding
from sociolect.core.progress import Progress
from sociolect.core.table import Column, Holds, Table, result_table
from sociolect.read.status import unfinished_work
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.study import erasure, runner, stages
from sociolect.study.forget import forget
from sociolect.study.ingesting import ingest
from sociolect.study.opening import read_state
from sociolect.study.settings import Settings
from sociolect.warehouse.reader import Reader

MOTTOS = result_table(
    "mottos",
    "Of a stage that is yet to be written",
    key=("place",),
    columns=(
        Column("place", "int", "From 1"),
        Column("slogan", "string", "A sentence", Holds.TEXT),
        Column("said_in", "string", "Its comment", Holds.COMMENT_ID),
        Column("echoes", "array<struct<id:string,text:string>>", "More", Holds.QUOTES),
    ),
)
SAID = {"idone": "zorblax is mine", "idtwo": "quuxify it all", "idthree": "here to stay"}


def test_a_new_column_of_quotes_is_erased_for_forgotten_authors_and_deleted_comments(
    warehouse, tmp_path, monkeypatch
):
    monkeypatch.setattr(stages, "STAGES", (*stages.STAGES, replace(stages.STAGES[-1], writes=(MOTTOS,))))
    records = [comment(number, id=id_, body=text) for number, (id_, text) in enumerate(SAID.items(), 1)]
    ingest(warehouse, [write(tmp_path / "dump.json", records)], Settings())
    echoes = [{"id": id_, "text": text} for id_, text in SAID.items()]
    rows = [
        {
            "study": "main",
            "period": "all",
            "place": place,
            "slogan": said["text"],
            "said_in": said["id"],
            "echoes": echoes,
        }
        for place, said in enumerate(echoes, 1)
    ]
    for _ in range(2):  # so that there are old files
        warehouse.write_rows(MOTTOS, rows, replacing={"study": "main"})
    scope = {"study": "main", "period": "all", "community": "cats"}
    warehouse.write_rows(SAMPLE, [scope | said for said in echoes])
    users = {"zorblax": 1, "is": 2, "quuxify": 1, "stay": 1}
    warehouse.write_rows(WORD_COUNTS, [scope | {"word": word, "users": n} for word, n in users.items()])
    assert files_holding(warehouse, "zorblax", "quuxify") == {"comments", "mottos", "sample", "word_counts"}

    forget(warehouse, ["Author1"], Settings(), Progress())
    assert files_holding(warehouse, "zorblax") == set()
    assert files_holding(warehouse, "idone") == {"forgotten_authors"}

    with monkeypatch.context() as killed:
        killed.setattr(erasure, "purge", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ingest(
                warehouse, [write(tmp_path / "late.json", [records[1] | {"body": "[deleted]"}])], Settings()
            )
    assert "deleted comments of 2019-05 was interrupted" in unfinished_work(read_state(warehouse))[0]
    assert runner.run(warehouse, Settings(), only=["ingest"]) == []
    assert (files_holding(warehouse, "quuxify"), unfinished_work(read_state(warehouse))) == (set(), [])

    assert sorted(Reader(warehouse).rows(WORD_COUNTS).word) == ["is", "stay"]
    left = Reader(warehouse).rows(MOTTOS).sort_values("place")
    assert list(left.slogan) == [None, None, "here to stay"]
    assert [list(each) for each in left.echoes] == [echoes[2:]] * 3
    assert Reader(warehouse).rows(COMMENTS).set_index("id").body_state.to_dict() == {
        "idtwo": "deleted",
        "idthree": "text",
    }
    logs = "".join(path.read_text() for path in warehouse.root.glob("*/_delta_log/*.json"))
    assert "idthree" not in logs


def test_text_cannot_be_declared_without_its_comment():
    with pytest.raises(ValueError, match="could not be erased"):
        Table("mottos", "", ("slogan",), (Column("slogan", "string", "", Holds.TEXT),))


def test_every_column_that_looks_personal_says_what_it_holds():
    for table in (table for table in stages.all_tables() if table.name != "forgotten_authors"):
        for column in table.columns:
            parts = set(column.name.split("_"))
            is_personal = parts & {"example", "examples", "body", "quote", "quotes"} or column.name in (
                "id",
                "text",
            )
            if (is_personal and column.name != "body_state") or column.name in ("author_id", "source_ids"):
                assert column.holds, f"{table.name}.{column.name}"
