"""`ingest --preview`, as users start it."""

from running import fresh


def test_it_shows_the_layout_and_rows_without_java_and_writes_nothing(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,post_id,author,body,parent_id,subreddit\na1,p1,u/Ann,hi there,p1,Cats\n"
    )
    (tmp_path / "b.csv").write_text("board,text,message\ntea,hi,yo\n")
    printed = fresh("ingest", "--preview", ".", code=1, cwd=tmp_path, JAVA_HOME="/nowhere", PATH="")
    for expected in (
        "PRAW",
        "link_id     from post_id",
        "under t3_p1",
        "hi there",
        "b.csv: the text could be",
    ):
        assert expected in printed
    assert "Ann" not in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv"]
