"""Ingest through Spark and Delta."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from dumps import MAY_2019, as_dump, as_lines, comment, without, write
from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import commit, merge, tasks
from sociolect.stages.ingest.ledger import announce
from sociolect.stages.ingest.tables import (
    AUTHOR_ACTIVITY,
    COMMENTS,
    INGESTED_FILES,
    REJECTED_LINES,
)
from sociolect.study import ingesting
from sociolect.study.settings import load_settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.store import Warehouse

JUNE_2019 = 1_559_347_200


def ingest(warehouse, *inputs, overrides=(), key=None):
    ingesting.ingest(warehouse, map(str, inputs), load_settings(None, overrides), key=key)


def rows(warehouse, table):
    return Reader(warehouse).rows(table).sort_values(list(table.key), ignore_index=True)


def files_of(warehouse):
    return pa.table(DeltaTable(warehouse.path(COMMENTS.name)).get_add_actions(flatten=True)).to_pandas()


def assert_as_spark_would_have_it(warehouse):
    """The readers' digests and activity are those that Spark makes of the stored rows."""
    comments = warehouse.read(COMMENTS)
    assert sorted(merge.with_digest(comments).collect()) == sorted(comments.collect())
    totals = merge.activity_totals(merge.activity_of(comments)).select(AUTHOR_ACTIVITY.column_names)
    assert sorted(totals.collect()) == sorted(warehouse.read(AUTHOR_ACTIVITY).collect())


def test_overlapping_sources_give_the_same_tables_in_any_order(warehouse, tmp_path):
    lol = without(comment(9, body="lol", author=None), "id")
    dogs = [comment(n, subreddit="dogs", author="Ann") for n in (5, 6, 7)]
    month = tmp_path / "RC_2019-05.zst"
    month.write_bytes(
        as_dump(as_lines([comment(1), comment(2, body="[removed]"), comment(3), lol, lol, *dogs[:2]]))
    )
    reissue = [
        comment(1, body="[deleted]", author="[deleted]"),
        comment(2),
        comment(4),
        comment(4),
        lol,
        *dogs[1:],
    ]
    reissue = write(tmp_path / "cats_comments.ndjson", reissue)
    only_cats = ["ingest.communities=cats"]

    ingest(warehouse, month, reissue, overrides=only_cats)
    other = Warehouse(tmp_path / "other")
    ingest(other, reissue, overrides=only_cats)
    ingest(other, month, overrides=only_cats)

    comments, activity = rows(warehouse, COMMENTS), rows(warehouse, AUTHOR_ACTIVITY)
    pd.testing.assert_frame_equal(comments, rows(other, COMMENTS))
    pd.testing.assert_frame_equal(activity, rows(other, AUTHOR_ACTIVITY))
    assert list(comments.body) == ["lol", "lol", None, *(f"comment number {n}" for n in (2, 3, 4))]
    assert comments.author_id[2] is not None
    assert activity.groupby("community").top_level_comments.agg(list).to_dict() == {
        "cats": [1] * 4,
        "dogs": [3],
    }
    accounts = rows(warehouse, INGESTED_FILES)[["lines", "stored", "duplicates", "filtered", "rejected"]]
    assert accounts.values.tolist() == [[7, 5, 0, 2, 0], [7, 1, 4, 2, 0]]

    def versions():
        return [DeltaTable(other.path(table.name)).version() for table in (COMMENTS, AUTHOR_ACTIVITY, RUNS)]

    before = versions()
    ingest(other, month, overrides=only_cats)
    assert versions() == before
    ingest(other, month.rename(tmp_path / "renamed.zst"), overrides=only_cats)
    assert versions()[:2] == before[:2]

    with pytest.raises(SociolectError, match="different pseudonym key"):
        ingest(warehouse, reissue, key="another key entirely")


@pytest.mark.parametrize(
    "folder", ["plain", pytest.param("only [Spark] writes here", marks=pytest.mark.long)]
)
def test_different_comments_with_one_id_all_stay_with_their_replies_and_activity(spark, tmp_path, folder):
    warehouse = Warehouse(tmp_path / folder)

    def thread(name, time):
        alike = {"board": "tea", "thread_id": name, "timestamp": time}
        return [
            alike | {"id": 1, "user": "ann", "parent": None, "text": f"{name} asks"},
            alike | {"id": 2, "user": "bo", "parent": 1, "text": f"{name} answers"},
        ]

    lol = without(comment(body="lol"), "id")
    ingest(warehouse, write(tmp_path / "a.json", [*thread("a", MAY_2019), lol, lol]))
    years_later = [*thread("b", MAY_2019 + 10**8), *thread("c", MAY_2019 + 10**8), *thread("a", MAY_2019)]
    ingest(warehouse, write(tmp_path / "b.json", years_later))

    comments = rows(warehouse, COMMENTS).set_index("id", verify_integrity=True)
    replies = comments[comments.parent_id.str.startswith("t1_")]
    answered = comments.body[replies.parent_id.str[3:]]
    assert sorted(zip(answered, replies.body, strict=True)) == [(f"{t} asks", f"{t} answers") for t in "abc"]
    assert rows(warehouse, INGESTED_FILES)[["stored", "duplicates"]].values.tolist() == [[4, 0], [4, 2]]
    assert_as_spark_would_have_it(warehouse)


def test_a_merge_opens_only_the_months_and_files_that_it_must(warehouse, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "_BYTES_WORTH_A_COMMIT", 1)
    far = write(tmp_path / "a.json", [comment(id="aa1", created_utc=MAY_2019 - 10**8)])
    undated, local_time = comment(id="kz1", created_utc=None), comment(id="kz2", created_utc=JUNE_2019 + 3600)
    ingest(warehouse, far, write(tmp_path / "b.json", [undated, local_time]))
    (far_file,) = (warehouse.root / "comments").glob("month=2016-*/*.parquet")
    content = far_file.read_bytes()
    far_file.write_bytes(b"PAR1".ljust(len(content) - 4) + b"PAR1")  # unreadable, but not known as damaged

    july = [comment(n, id=f"kz{n}", created_utc=JUNE_2019 + 40 * 86_400) for n in (3, 4)]
    deleted = comment(id="kz2", created_utc=JUNE_2019 - 3600, body="[deleted]")
    announced = []
    monkeypatch.setattr(commit, "announce", lambda *given: announced.append(given[1:]) or announce(*given))
    monkeypatch.setattr(ingesting, "finish_changes", lambda *_: None)
    ingest(warehouse, write(tmp_path / "c.json", [comment(id="kz1"), deleted, *july]))
    far_file.write_bytes(content)

    assert announced == [({"undated", "2019-05", "2019-06", "2019-07"}, {"2019-05", "2019-06"})]
    months = rows(warehouse, COMMENTS).set_index("id").month.to_dict()
    assert months == {
        "aa1": "2016-03",
        "kz1": "2019-05",
        "kz2": "2019-05",
        "kz3": "2019-07",
        "kz4": "2019-07",
    }
    (july_file,) = files_of(warehouse).query("`partition.month` == '2019-07'").itertuples()
    assert july_file.path.startswith("month=2019-07/0-")  # as its reader wrote it


def test_a_killed_backfill_resumes_and_gives_a_clean_runs_account(warehouse, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "_BYTES_WORTH_A_COMMIT", 1)
    dumps = [
        write(tmp_path / f"{name}.json", [comment(n, id=f"{name}x{n}", created_utc=time) for n in (1, 2)])
        for name, time in (("a", MAY_2019), ("b", JUNE_2019))
    ]
    write_rows = Warehouse.write_rows

    def killed_before_the_last_account(self, table, given, *others):
        if table is INGESTED_FILES and (given[0]["path"], given[0]["status"]) == (dumps[1], "ingested"):
            raise KeyboardInterrupt
        write_rows(self, table, given, *others)

    with monkeypatch.context() as patch:
        patch.setattr(Warehouse, "write_rows", killed_before_the_last_account)
        with pytest.raises(KeyboardInterrupt):
            ingest(warehouse, *dumps)
    before = rows(warehouse, INGESTED_FILES)
    assert len(rows(warehouse, COMMENTS)) == 4

    ingest(warehouse, *dumps)
    after = rows(warehouse, INGESTED_FILES)
    assert after[["status", "stored", "duplicates"]].values.tolist() == [["ingested", 2, 0]] * 2
    assert (list(before.status), after.run_id[0]) == (["ingested", "unfinished"], before.run_id[0])
    assert len(rows(warehouse, COMMENTS)) == 4


def test_a_large_file_is_cut_by_community_and_its_one_name_is_nobody(warehouse, tmp_path, caplog):
    dump = tmp_path / "export.jsonl"
    line = b'{"id": "c%d", "subreddit": "s%d", "author": "Gast", "created_utc": 1557000000, "body": "hi"}\n'
    dump.write_bytes(b"".join(line % (n, n % 10) for n in range(100_010)))
    with caplog.at_level("INFO", "sociolect"):
        ingest(warehouse, dump, write(tmp_path / "chat.json", [{"board": "tea", "message": "hi"}]))
    assert "export.jsonl: one name stands on nearly every comment" in caplog.text
    assert (
        "chat.json: read as a table with usual column names: community = board, body = message" in caplog.text
    )
    assert Reader(warehouse).rows(COMMENTS, ["author_id"]).author_id.isna().all()
    files = files_of(warehouse).sort_values("min.community")
    assert files[["min.community", "max.community"]].values.tolist() == [
        ["s0", "s4"],
        ["s5", "s9"],
        ["tea"] * 2,
    ]
    assert [name for name in files if name.startswith("min.") and files[name].notna().any()] == [
        "min.community"
    ]


def test_a_damaged_file_commits_nothing_and_the_good_ones_stay(warehouse, tmp_path):
    cut = tmp_path / "cut.zst"
    cut.write_bytes(as_dump(as_lines(map(comment, range(1000, 60_000))))[:-20])
    blemished = tmp_path / "blemished.json"
    blemished.write_bytes(as_lines(map(comment, range(200))) + b"oops\n")
    write_deltalake(tmp_path / "delta", pd.DataFrame([comment(500), comment(501)]))

    with pytest.raises(SociolectError) as failure:
        ingest(warehouse, cut, blemished, tmp_path / "delta", tmp_path / "absent.zst")
    assert "cut.zst: the archive is cut off" in str(failure.value)
    assert "absent.zst: no file or folder matches" in str(failure.value)
    assert set(rows(warehouse, COMMENTS).id) == {f"c{n}" for n in (*range(200), 500, 501)}
    assert list(rows(warehouse, INGESTED_FILES).status) == ["ingested", "failed", "ingested"]
    assert rows(warehouse, REJECTED_LINES).values[0, :3].tolist() == [str(blemished), 201, "not valid JSON"]
    assert list(rows(warehouse, RUNS).status) == ["failed"]
    assert not (warehouse.files / "scratch").exists()


def test_the_real_formats_give_their_known_counts(warehouse, shared_data):
    folder = shared_data / "reddit" / "formats"
    with pytest.raises(SociolectError, match=r"damaged_lines.zst: 1,728 of 3,816 lines were rejected"):
        ingest(warehouse, folder)
    ingest(warehouse, folder / "damaged_lines.zst", overrides=["ingest.max_rejected_share=0.5"])

    files = rows(warehouse, INGESTED_FILES)
    files["name"] = [path.removeprefix(f"{folder.resolve()}/").split("/")[0] for path in files.path]
    totals = files.groupby("name")[["lines", "stored", "duplicates", "filtered", "rejected"]].sum()
    assert (totals.lines == totals.drop(columns="lines").sum(axis=1)).all()
    assert (totals.stored + totals.duplicates).drop("convokit").to_dict() == {
        "GermanRap_comments.zst": 1028,
        "RC_2005-12.zst": 1075,
        "RC_2006-01.bz2": 3666,
        "RC_2006-01.zst": 3666,
        "RC_2006-02.bz2": 9095,
        "RC_2006-03.xz": 13_859,
        "RS_2006-02.bz2": 0,
        "api_overlap": 350,
        "bigquery.csv": 5114,
        "damaged_lines.zst": 2088,
        "six_eras.ndjson": 27,
        "soccer_comments.zst": 46_952,
    }
    assert (totals.stored["api_overlap"], totals.stored["RC_2006-01.zst"]) == (100, 0)
    assert (totals.filtered["RS_2006-02.bz2"], totals.lines["convokit"]) == (427, 1519)
    utterances = map(json.loads, (folder / "convokit" / "utterances.jsonl").read_bytes().splitlines())
    assert totals.filtered["convokit"] == sum(utterance["reply-to"] is None for utterance in utterances)
    assert len(rows(warehouse, REJECTED_LINES)) == 1728
    assert rows(warehouse, COMMENTS).id.nunique() == totals.stored.sum()
