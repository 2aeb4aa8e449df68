import csv
import gzip
import io
import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from dumps import Staged, as_lines, comment, without
from sociolect.stages.ingest.own_output import OwnOutput
from sociolect.stages.ingest.sources import find_sources
from sociolect.warehouse.store import Warehouse

RECORDS = [comment(1, body='He said "no, thanks";\nthen left… é'), comment(2, parent_id="t1_c1", body="NA")]
CLEAN = Staged(RECORDS).comments


def as_csv(records=RECORDS, header=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header or records[0], *(record.values() for record in records)])
    return text.getvalue()


def with_times(spelling):
    return [
        r | {"created_utc": datetime.fromtimestamp(r["created_utc"], UTC).strftime(spelling)} for r in RECORDS
    ]


@pytest.mark.parametrize(
    "text",
    [
        as_csv(),
        as_csv(delimiter=";"),
        as_csv(delimiter="\t", quoting=csv.QUOTE_ALL),
        "\ufeffsep=;\n" + as_csv(delimiter=";"),
        "Comments, May 2019\n,,\n" + as_csv() + "\n,,,,,,\n",
        as_csv(header=["ID", " Subreddit", "AUTHOR", "Created UTC", "Parent-ID", "Link ID", "Body"]),
        as_csv(lineterminator="\n").replace("\n", "\r\n"),
        as_csv() + "Total,,2,,,,\n",
        as_csv(RECORDS[:1]) + as_csv(RECORDS[1:]),
        as_csv(with_times("%Y-%m-%d %H:%M:%S UTC")),
        as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
        as_csv([r | {"subreddit": "ＣＡＴＳ", "created_utc": f"{r['created_utc']}.0"} for r in RECORDS]),
        as_csv(with_times("%d.%m.%Y %H:%M:%S")),
        as_csv(with_times("%b %d, %Y %I:%M:%S %p")),
        as_csv([r | {"created_utc": f"{r['created_utc']:,}"} for r in RECORDS]),
    ],
    ids=range(15),
)
def test_a_csv_as_people_save_it_gives_the_rows_of_the_dump(text):
    assert Staged(text.encode(), "export.csv").comments == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + as_lines(RECORDS).replace(b"\n", b"\r\n\r\n").rstrip(),
        json.dumps(RECORDS, indent=2).encode(),
        json.dumps({"data": RECORDS}).encode(),
        as_lines({name.upper(): value for name, value in record.items()} for record in RECORDS),
        gzip.compress(as_csv().encode()),
        pd.DataFrame(RECORDS)
        .assign(created_utc=lambda t: pd.to_datetime(t.created_utc, unit="s"))
        .to_parquet(),
    ],
    ids=["windows", "array", "api answer", "capitals", "csv.gz", "parquet"],
)
def test_other_containers_give_the_same_rows(content):
    assert Staged(content, "export").comments == CLEAN


def test_an_ambiguous_date_asks_which_comes_first():
    content = as_csv(with_times("%d/%m/%Y %H:%M:%S")).encode()
    assert "ingest.day_first" in Staged(content, "a.csv").error
    assert Staged(content, "a.csv", day_first=True).comments == CLEAN


def test_another_encoding_is_named_not_guessed():
    content = as_csv().encode("cp1252")
    assert "ingest.encoding" in Staged(content, "a.csv").error
    assert Staged(content, "a.csv", encoding="cp1252").comments == CLEAN


@pytest.mark.parametrize("escaped", [False, True])
def test_quotes_may_be_doubled_or_escaped_as_spark_does(escaped):
    bodies = ["plain, text", 'say "hi", ok', '5"', r"¯\_(ツ)_/¯", 'a\n"b"'] + ['C:\\"x"'] * (not escaped)
    quoted = (body.replace('"', '\\"' if escaped else '""') for body in bodies)
    content = "body,board\n" + "".join(f'"{body}",tea\n' for body in quoted)
    assert Staged(content.encode(), "a.csv").column("body") == bodies


def test_a_csv_cut_inside_a_quote_fails():
    assert "never closes" in Staged(as_csv().partition("then")[0].encode(), "a.csv").error


def test_any_forum_works_by_a_column_mapping_and_keeps_its_ids_apart():
    content = b"No,Room,Nick,When,Answers,Topic,Said\n7,Tea,ann,2019-05-01,,7,hi\n8,Tea,bo,2019-05-01,7,7,yo"
    assert "ingest.columns.body" in Staged(content, "a.csv").error
    names = ["id", "community", "author", "created_at", "parent_id", "link_id", "body"]
    columns = dict(zip(names, ["No", "Room", "Nick", "When", "Answers", "Topic", "Said"], strict=True))
    staged = Staged(content, "a.csv", columns=columns)
    assert staged.column("id") == ["tea:7", "tea:8"]
    assert staged.column("parent_id") == ["t3_tea:7", "t1_tea:7"]
    assert Staged(content, "a.csv", columns=columns, forum="chat").column("id") == ["chat:7", "chat:8"]


def test_missing_fields_are_named_and_a_missing_community_is_asked_for():
    assert "ingest.community" in Staged(b"text\nhello\n", "a.csv").error
    staged = Staged(b"text\nhello\n", "a.csv", community="Tea")
    assert (staged.column("community"), staged.column("month")) == (["tea"], ["undated"])
    assert staged.receipt.missing_fields == ["id", "author", "parent", "date"]
    assert Staged([without(comment(), "author")]).receipt.missing_fields == ["author"]


def test_folders_and_globs_find_the_data_and_nothing_else(tmp_path):
    names = [
        "a/RC_2019-05",
        "a/b/x.zst",
        "a/notes.md",
        "a/.y.zst",
        "kit/utterances.jsonl",
        "kit/speakers.json",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    own = OwnOutput(Warehouse(tmp_path / "warehouse"), [])
    sources, errors = find_sources([str(tmp_path), f"{tmp_path}/*/b/*.zst", f"{tmp_path}/*.xz"], own)
    assert [source.path for source in sources] == [str(tmp_path / names[n]) for n in (0, 1, 4)]
    assert errors == [f"{tmp_path}/*.xz: no file or folder matches."]
