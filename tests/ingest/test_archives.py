import bz2
import gzip
import lzma
import random
import tracemalloc

import pytest
import zstandard

from dumps import Staged, as_dump, as_lines, comment
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.tasks import in_rounds, share_out

CONTENT = as_lines(comment(n, body=random.Random(n).randbytes(40).hex()) for n in range(3000))
COMPRESSORS = {".zst": as_dump, ".bz2": bz2.compress, ".xz": lzma.compress, ".gz": gzip.compress}
each_archive = pytest.mark.parametrize(("suffix", "compress"), COMPRESSORS.items())


def test_the_fixture_declares_a_window_that_default_decoders_refuse():
    assert zstandard.get_frame_parameters(as_dump(CONTENT)).window_size == 2**31


@each_archive
def test_frames_joined_in_mid_line_read_as_the_plain_file(suffix, compress):
    joined = compress(CONTENT[:1001]) + compress(CONTENT[1001:])
    assert Staged(joined, f"RC{suffix}").column("body") == Staged(CONTENT).column("body")


@each_archive
@pytest.mark.parametrize("lost", [1, 20_000])
def test_a_cut_off_archive_fails(suffix, compress, lost):
    assert "cut off" in Staged(compress(CONTENT)[:-lost], f"RC{suffix}").error


@each_archive
def test_a_zeroed_span_fails(suffix, compress):
    archive = bytearray(compress(CONTENT))
    archive[50_000:54_096] = bytes(4096)
    assert "Download it again" in Staged(bytes(archive), f"RC{suffix}").error


@each_archive
def test_damage_at_the_start_of_a_later_frame_fails(suffix, compress):
    archive = compress(CONTENT) + bytes(8) + compress(CONTENT)[8:]
    assert "damaged" in Staged(archive, f"RC{suffix}").error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (as_dump(b""), "empty"),
        (b"\n<!DOCTYPE html><html><body>429 Too Many Requests</body></html>", "HTML"),
        (bytes(10_000), "zeros"),
        (b"Not Found", "not the kind of archive"),
        (CONTENT[:5000] + bytes(4096) + CONTENT[9096:], "zeros"),
        (b"PAR1 and then nothing", "Parquet file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(content, cause):
    assert cause in Staged(content, "RC_2019-05.zst").error


@pytest.mark.parametrize(
    ("unit", "cause"),
    [(b"a", "line of over 16 MiB"), (as_lines([comment(body="a" * 100_000)]), "bomb"), (b"\n", "bomb")],
    ids=["endless line", "repeated record", "blank lines"],
)
def test_an_endless_file_is_refused_in_little_memory(unit, cause):
    archive = as_dump(b'{"body": "') + zstandard.compress(unit * (2**26 // len(unit))) * 32  # 2 GiB
    tracemalloc.start()
    error = Staged(archive, "RC.zst").error
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cause in error
    assert peak < 250e6


@pytest.mark.parametrize(
    "content", [CONTENT + b"oops\n" + CONTENT, b"subreddit,body\ncats,hi\n"], ids=["json", "csv"]
)
def test_stripes_together_read_each_line_once(content):
    whole, striped = Staged(as_dump(content), "RC.zst"), Staged(as_dump(content), "RC.zst", stripes=3)
    assert sorted(striped.column("id")) == sorted(whole.column("id"))
    assert striped.rejects == whole.rejects


def test_one_large_file_is_striped_and_many_are_dealt_evenly():
    def shared(*sizes):
        tasks = share_out({n: Source(f"f{n}", size << 30, "") for n, size in enumerate(sizes)}, readers=2)
        return [[(number, *stripe) for number, _, stripe in task] for task in tasks]

    assert shared(40) == [[(0, 1, 2)], [(0, 0, 2)]]
    assert shared(1, 3, 2) == [[(1, 0, 1)], [(2, 0, 1), (0, 0, 1)]]


def test_a_round_has_one_large_file_or_as_many_as_keep_the_readers_busy():
    def rounds(readers, *megabytes):
        return [len(some) for some in in_rounds([Source("f", size << 20, "") for size in megabytes], readers)]

    assert rounds(2, 900, 900, 1, 1, 1) == [1, 1, 3]
    assert rounds(12, *[900] * 7) == [3, 3, 1]
