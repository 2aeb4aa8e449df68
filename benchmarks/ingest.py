"""File-to-Delta beside the usual Python loop, and a filtered ingest beside bare decompression.

    python benchmarks/ingest.py make SAMPLE.zst DUMP.zst --records 4000000
    python benchmarks/ingest.py speed DUMP.zst
    python benchmarks/ingest.py memory DUMP.zst

SAMPLE is any dump of full-size records. Spark is started, and given a small file, before the clock starts.
"""

import argparse
import io
import json
import random
import shutil
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

from measuring import peak_memory, timed
from sociolect.study import ingesting
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse

COLUMNS = ("id", "subreddit", "author", "created_utc", "parent_id", "link_id", "body")
KEY = "a key for the benchmark"
TWENTY = ",".join(f"community{number}" for number in range(100, 120))


def open_dump(path):
    return zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(path.open("rb"))


def make(sample, dump, records):
    """The sample's records with new ids, authors, communities and word order, so that none repeats."""
    rng, draws = random.Random(0), np.random.default_rng(0)
    models = [json.loads(line) for line in io.TextIOWrapper(open_dump(sample), "utf-8")]
    words = [word for model in models for word in model["body"].split()]
    communities = (draws.zipf(1.15, records) % 30_000).tolist()
    parameters = zstandard.ZstdCompressionParameters.from_level(3, window_log=31, write_checksum=True)
    with zstandard.ZstdCompressor(compression_params=parameters).stream_writer(dump.open("wb")) as file:
        for number, community in enumerate(communities):
            own, thread = (np.base_repr(n, 36).lower() for n in (36**6 + number, 36**5 + number // 50))
            start, author = rng.randrange(len(words)), rng.randrange(records // 4)
            record = rng.choice(models) | {
                "id": own,
                "name": f"t1_{own}",
                "author": f"author_{author:x}",
                "author_fullname": f"t2_{author * 2654435761 % 2**40:x}",
                "subreddit": f"community{community}",
                "created_utc": 1_780_400_000 + number // 10,
                "link_id": f"t3_{thread}",
                "parent_id": f"t3_{thread}" if rng.random() < 0.4 else f"t1_{rng.getrandbits(32):x}",
                "permalink": f"/r/community{community}/comments/{thread}/_/{own}/",
                "body": " ".join(words[start : start + 1 + int(rng.expovariate(1 / 30))]),
            }
            file.write(msgspec.json.encode(record) + b"\n")


def decompress(dump):
    with open_dump(dump) as file:
        return sum(map(len, iter(lambda: file.read(1 << 20), b"")))


def usual_loop(dump, folder):
    """zstandard, json.loads and a Parquet file: no pseudonyms, merging or activity counts."""
    schema = pa.schema((name, pa.int64() if name == "created_utc" else pa.string()) for name in COLUMNS)
    rows, count = [], 0
    with pq.ParquetWriter(folder / "usual.parquet", schema) as writer:
        for count, line in enumerate(io.TextIOWrapper(open_dump(dump), "utf-8"), 1):
            record = json.loads(line)
            rows.append({name: record.get(name) for name in COLUMNS})
            if count % 100_000 == 0:
                writer.write_table(pa.Table.from_pylist(rows, schema))
                rows = []
        writer.write_table(pa.Table.from_pylist(rows, schema))
    return count


def ingest(dumps, folder, *overrides):
    """Into a new warehouse, so its tables are created on the clock."""
    ingesting.ingest(Warehouse(folder / "tables"), map(str, dumps), load_settings(None, overrides), key=KEY)
    shutil.rmtree(folder / "tables")


def warm_up(dump, folder):
    small = folder / "small.ndjson"
    lines = io.BufferedReader(open_dump(dump))
    small.write_bytes(b"".join(lines.readline() for _ in range(20_000)))
    print(f"Spark's start, with 20,000 records: {timed(ingest, [small], folder)[1]:.1f} s")


def speed(dump, folder):
    warm_up(dump, folder)
    size, bare = timed(decompress, dump)
    records, usual = timed(usual_loop, dump, folder)
    full = timed(ingest, [dump], folder)[1]
    filtered = timed(ingest, [dump], folder, f"ingest.communities={TWENTY}")[1]
    print(f"{records:,} records of {size / records:,.0f} bytes, packed {size / dump.stat().st_size:.1f} to 1")
    for name, seconds in {
        "decompression": bare,
        "usual loop": usual,
        "ingest": full,
        "filtered": filtered,
    }.items():
        print(f"{name:14} {seconds:6.1f} s {records / seconds:9,.0f} records/s")
    print(f"ingest is {usual / full:.2f}x the usual loop; filtered is {bare / filtered:.0%} of decompression")


def memory(dumps, folder):
    with peak_memory() as peaks:
        started = time.perf_counter()
        ingest(dumps, folder)
    print(f"{time.perf_counter() - started:.0f} s with Spark's start; peak memory: {peaks}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["make", "speed", "memory"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--records", type=int, default=4_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.action == "make":
            make(*given.paths, given.records)
        elif given.action == "speed":
            speed(given.paths[0], Path(scratch))
        else:
            memory(given.paths, Path(scratch))
