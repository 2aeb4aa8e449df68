"""A full disk, and a home folder that cannot be written to."""

import errno
import os
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from running import fresh
from sociolect.core.errors import SociolectError, explained
from sociolect.warehouse.java import failure, open_spark_log

NO_HOME = "/dev/null/home"  # not even root can make it


def told(error, *setting):
    with pytest.raises(SociolectError) as raised, explained(*setting):
        raise error
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is always full")
@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_text("rows"),
        lambda path: pq.write_table(pa.table({"a": [1]}), path),
        lambda path: duckdb.sql("SELECT 1").write_csv(str(path), use_tmp_file=False),
    ],
    ids=["Python", "Arrow", "DuckDB"],
)
def test_a_full_disk_is_one_line(tmp_path, write):
    (path := tmp_path / "file").symlink_to("/dev/full")
    with pytest.raises(SociolectError, match=r"^The disk is full.* Free some space.*\.$"), explained():
        write(path)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (
            "An error occurred while calling o71.save.\n: org.apache.spark.SparkException: Job aborted\n"
            "Caused by: org.apache.hadoop.fs.FSError: java.io.IOException: No space left on device\n\tat x",
            "The disk is full. Free",
        ),
        (
            "An exception was thrown from the Python worker.\nTraceback (most recent call last):\n"
            "  File \"/lib/worker.py\", line 3\nOSError: [Errno 122] Disk quota exceeded: '/my data/0.json'",
            "The disk is full at /my data/0.json. Free",
        ),
        (
            "Generic LocalFileSystem error\n ↳ Unable to open file /w/runs/1.json: Read-only file system",
            "Cannot use /w/runs/1.json: read-only file system.",
        ),
        (
            "java.io.IOException: Mkdirs failed to create file:/w/sample/x (exists=false, cwd=file:/)",
            "Cannot use /w/sample/x: its disk is full or read-only.",
        ),
    ],
)
def test_other_processes_errors_are_read_from_their_text(printed, expected):
    assert told(RuntimeError(printed)).startswith(expected)


def test_the_line_names_what_moves_the_folder():
    error = OSError(errno.EROFS, os.strerror(errno.EROFS), str(Path.home() / ".config"))
    assert "set HOME to" in told(error)
    assert "set HF_HOME to" in told(error, "HF_HOME")


def test_other_errors_pass_unchanged():
    with pytest.raises(FileNotFoundError), explained():
        (Path.home() / ".no such file").read_text()


def test_a_log_that_cannot_be_written_stops_nothing(monkeypatch):
    monkeypatch.setenv("HOME", NO_HOME)
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    with open_spark_log() as log:
        assert log.write(b"a warning")
    assert "XDG_STATE_HOME" in str(failure("Spark did not start.", "a warning", log, "TMPDIR"))
    assert "move TMPDIR" in str(failure("Spark did not start.", "No space left on device", log, "TMPDIR"))


def test_a_command_without_a_home_says_so(tmp_path):
    (dump := tmp_path / "dump.json").write_text('{"id": "a", "subreddit": "b", "body": "c"}\n')
    printed = fresh("ingest", dump, "-w", tmp_path / "warehouse", code=1, HOME=NO_HOME, XDG_CACHE_HOME="")
    assert f"There is no home folder {NO_HOME}. Set HOME" in printed
