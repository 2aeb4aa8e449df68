"""Archives of several files, workbooks, partitioned folders and a network that fails."""

import gzip
import io
import tarfile
import zipfile

import pandas as pd
import py7zr
import pytest
import tenacity
from fsspec.implementations.memory import MemoryFile, MemoryFileSystem
from upath import UPath

from dumps import MAY_2019, Staged, as_dump, as_lines, comment, without
from sociolect.stages.ingest import retries

RECORDS = [comment(n) for n in range(1, 4)]
CLEAN = Staged(RECORDS).comments
MEMBERS = {
    "a/first.csv": pd.DataFrame(RECORDS[:1]).to_csv().encode(),
    "a/second.zst": as_dump(as_lines(RECORDS[1:2])),
    "a/third.parquet": pd.DataFrame(RECORDS[2:]).to_parquet(),
    "a/users.csv": b"id,karma\n1,5\n",
    "a/photo.jpg": b"\xff\xd8\xff",
    "__MACOSX/a/._first.csv": b"\0\5\x16\7",
}


def as_zip(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def as_tar(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def as_tgz(members):
    return gzip.compress(as_tar(members), 6)


def as_7z(members, **options):
    filters = None if options else [{"id": py7zr.FILTER_LZMA2, "preset": 0}]
    with py7zr.SevenZipFile(packed := io.BytesIO(), "w", filters=filters, **options) as archive:
        for name, content in members.items():
            archive.writestr(content, name)
    return packed.getvalue()


def as_workbook(*sheets):
    def cell(value):
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    def each(template):
        return "".join(map(template.format, range(len(sheets))))

    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="r{{0}}" Type="{links}/worksheet" Target="worksheets/{{0}}.xml"/>'
    listed = each('<sheet name="S{0}" r:id="r{0}"/>')
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="r" Type="{links}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{links}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{each(link)}</Relationships>",
    }
    for number, rows in enumerate(sheets):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{number}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    return as_zip(parts)


each_container = pytest.mark.parametrize("pack", [as_zip, as_tar, as_tgz, as_7z])


@each_container
def test_every_export_in_an_archive_is_read_once_and_the_rest_is_named(pack):
    staged = Staged(pack(MEMBERS), "export", stripes=2)
    assert staged.comments == CLEAN
    assert staged.receipt.notes == ["passed over, for lack of a column of text: a/users.csv."]


@each_container
def test_an_archive_without_comments_or_with_a_damaged_file_fails(pack):
    assert "no dump or export" in Staged(pack({"photo.jpg": b"x"}), "export").error
    assert "users.csv: none of its columns" in Staged(pack({"users.csv": b"id,karma\n1,5\n"}), "export").error
    assert (
        "b.zst: the archive is cut off" in Staged(pack(MEMBERS | {"b.zst": as_dump(b"{}")[:-2]}), "a").error
    )


@each_container
@pytest.mark.parametrize("kept", [0.1, 0.5])
def test_a_cut_off_container_fails(pack, kept):
    packed = pack(MEMBERS)
    assert "cut off" in Staged(packed[: int(len(packed) * kept)], "export").error


def test_a_tar_cut_between_two_files_fails():
    assert "cut off" in Staged(as_tar(MEMBERS)[:1024], "export.tar").error


@pytest.mark.parametrize("pack", [as_zip, as_tgz, as_7z])
def test_a_bomb_is_refused(pack):
    assert "bomb" in Staged(pack({"a.json": b"{}" + b"\n" * (33 << 20)}), "export").error


def test_a_password_and_endless_nesting_are_named():
    assert "password" in Staged(as_7z(MEMBERS, password="tea"), "a.7z").error
    packed = as_zip(MEMBERS)
    for _ in range(5):
        packed = as_zip({"a.zip": packed})
    assert "deep inside each other" in Staged(packed, "a.zip").error


def test_every_sheet_is_read_with_its_serial_dates():
    rows = [list((r | {"created_utc": r["created_utc"] / 86_400 + 25_569}).values()) for r in RECORDS]
    header = list(RECORDS[0])
    workbook = as_workbook([["Comments of May"], header, *rows[:2]], [], [["total", 3]], [header, rows[2]])
    assert Staged(workbook, "a.xlsx").comments == CLEAN


@pytest.mark.parametrize("serial", ["43589.83333333", "43589,83333333"])
def test_a_csv_may_have_serial_dates(serial):
    (time,) = Staged(f"board;date;text\ntea;{serial};hi".encode(), "a.csv").column("created_at")
    assert time.timestamp() == MAY_2019


def test_a_partitions_columns_come_from_its_folders(tmp_path):
    folder = tmp_path / "subreddit=Cats" / "link_id=t3%5Fp1"
    folder.mkdir(parents=True)
    pd.DataFrame(without(record, "subreddit", "link_id") for record in RECORDS).to_parquet(
        folder / "a.parquet"
    )
    assert Staged(folder / "a.parquet", community="dogs").comments == CLEAN


@pytest.fixture
def remote(monkeypatch):
    """Reads a file from a store in memory, on which the reads with the given numbers fail."""
    monkeypatch.setattr(retries, "WAIT", tenacity.wait_none())

    def read(content, failing):
        reads = iter(range(10**6))

        def read_or_fail(file, size=-1):
            if next(reads) in failing:
                raise OSError("Connection reset by peer")
            return io.BytesIO.read(file, size)

        UPath("memory://landing/dump").write_bytes(content)
        monkeypatch.setattr(MemoryFile, "read", read_or_fail, raising=False)
        return Staged(UPath("memory://landing/dump"))

    yield read
    MemoryFileSystem().rm("/landing", recursive=True)


@pytest.mark.parametrize("content", [as_dump(as_lines(RECORDS)), as_zip(MEMBERS)], ids=["zst", "zip"])
def test_a_passing_network_error_is_retried_and_a_lasting_one_is_not_called_damage(remote, content):
    assert remote(content, failing={0, 2, 3, 5}).comments == CLEAN
    error = remote(content, failing=range(1, 10**6)).error
    assert "network" in error
    assert "damaged" not in error
