"""Ingest through Spark and Delta."""

import json
import random
from datetime import UTC, datetime

import pandas as pd
import pytest
from deltalake import DeltaTable, write_deltalake
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from dumps import as_dump, as_lines, comment, without, write
from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import merge
from sociolect.stages.ingest.tables import (
    AUTHOR_ACTIVITY,
    BODY_STATES,
    COMMENTS,
    INGESTED_FILES,
    REJECTED_LINES,
)
from sociolect.study import ingesting
from sociolect.study.settings import load_settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS
from sociolect.warehouse.store import Warehouse


def ingest(warehouse, *inputs, overrides=(), key=None):
    ingesting.ingest(warehouse, map(str, inputs), load_settings(None, overrides), key=key)


def rows(warehouse, table):
    return Reader(warehouse).rows(table).sort_values(list(table.key), ignore_index=True)


copy = st.tuples(
    st.sampled_from(BODY_STATES), st.sampled_from("ab"), st.sampled_from([None, "ann"]), st.booleans()
)


@settings(max_examples=4, phases=[Phase.generate])
@given(st.lists(st.lists(copy, min_size=1, max_size=5), min_size=60, max_size=60), st.randoms())
def test_copies_merge_alike_in_any_order_and_grouping(spark, comments, rng):
    """Each example is many comments, because a Spark query costs the same for one."""
    copies = [
        {
            "id": str(number),
            "body_state": state,
            "body": text if state == "text" else None,
            "author_id": author,
        }
        | {"edited_at": datetime(2020, 1, 1, tzinfo=UTC) if edited else None}
        for number, versions in enumerate(comments)
        for state, text, author, edited in versions
    ]

    def frame(some):
        return spark.createDataFrame(some, COMMENTS.schema(*merge.FIELDS))

    at_once = merge.merged(frame(copies)).orderBy("id").collect()
    random.Random(rng.random()).shuffle(copies)
    earlier, later = copies[: len(copies) // 2], copies[len(copies) // 3 :]
    assert (
        merge.merged(merge.merged(frame(earlier)).unionByName(frame(later))).orderBy("id").collect()
        == at_once
    )
    for row in at_once:
        states, _, authors, _ = zip(*comments[int(row.id)], strict=True)
        assert row.body_state == next(s for s in ("deleted", "text", "removed", "missing") if s in states)
        assert (row.body is not None, row.author_id) == (
            row.body_state == "text",
            "ann" if "ann" in authors else None,
        )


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


def test_a_damaged_file_commits_nothing_and_the_good_ones_stay(warehouse, tmp_path):
    cut = tmp_path / "cut.zst"
    cut.write_bytes(as_dump(as_lines(map(comment, range(1000, 60_000))))[:-20])
    blemished = tmp_path / "blemished.json"
    blemished.write_bytes(as_lines(map(comment, range(200))) + b"oops\n")
    write_deltalake(tmp_path / "delta", pd.DataFrame([comment(500), comment(501)]))

    numbered = write(
        tmp_path / "numbered.json", [comment(id=1, created_utc=day * 10**7) for day in (150, 151)]
    )

    with pytest.raises(SociolectError) as failure:
        ingest(warehouse, cut, blemished, tmp_path / "delta", numbered, tmp_path / "absent.zst")
    assert "numbered.json: 2 of its ids, such as 1, are also used on other dates" in str(failure.value)
    assert "cut.zst: the archive is cut off" in str(failure.value)
    assert "absent.zst: no file or folder matches" in str(failure.value)
    assert set(rows(warehouse, COMMENTS).id) == {f"c{n}" for n in (*range(200), 500, 501)}
    assert list(rows(warehouse, INGESTED_FILES).status) == ["ingested", "failed", "ingested", "failed"]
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
