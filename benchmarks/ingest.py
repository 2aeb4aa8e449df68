"""File-to-Delta beside two Python loops, and a filtered ingest beside bare decompression.

    python benchmarks/ingest.py make SAMPLE.zst DUMP.zst --records 4000000
    python benchmarks/ingest.py speed DUMP.zst
    python benchmarks/ingest.py speed DUMP.zst --only ingest,filtered
    python benchmarks/ingest.py memory DUMP.zst...

SAMPLE is any dump of full-size records. Spark is started, and given a small file, before the clock starts.
Ingest uses every core, so each loop is timed on one core and on all. There it shares out the lines as ingest
does: every process decompresses the whole file, and parses its part.
"""

import argparse
import io
import json
import random
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, product
from multiprocessing import get_context
from operator import attrgetter
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

from measuring import peak_memory, timed
from sociolect.study import ingesting
from sociolect.study.settings import load_settings
from sociolect.warehouse.machine import local_cores
from sociolect.warehouse.store import Warehouse

COLUMNS = ("id", "subreddit", "author", "created_utc", "parent_id", "link_id", "body")
SCHEMA = pa.schema((name, pa.int64() if name == "created_utc" else pa.string()) for name in COLUMNS)
KEY = "a key for the benchmark"
TWENTY = ",".join(f"community{number}" for number in range(100, 120))


class Comment(msgspec.Struct, gc=False):
    id: str
    subreddit: str
    author: str
    created_utc: int
    parent_id: str
    link_id: str
    body: str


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


def pieces(dump, part, parts):
    """Runs of whole lines: every one, or one in so many."""
    with open_dump(dump) as file:
        tail = b""
        for number, chunk in enumerate(iter(lambda: file.read(1 << 18), b"")):
            end = chunk.rfind(b"\n") + 1
            if end and number % parts == part:
                yield tail + memoryview(chunk)[:end]
            tail = chunk[end:] if end else tail + chunk


def json_loop(dump, folder, part, parts):
    """zstandard, json.loads and a Parquet file: no pseudonyms, merging or activity counts."""
    rows, count = [], 0
    lines = (line for piece in pieces(dump, part, parts) for line in piece.decode().split("\n")[:-1])
    with pq.ParquetWriter(folder / f"json{part}.parquet", SCHEMA) as writer:
        for count, line in enumerate(lines, 1):
            record = json.loads(line)
            rows.append({name: record.get(name) for name in COLUMNS})
            if count % 100_000 == 0:
                writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
                rows = []
        writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
    return count


def fast_loop(dump, folder, part, parts):
    """The same with a msgspec struct, decoded a run of lines at a time."""
    decoder, rows, count = msgspec.json.Decoder(Comment), [], 0
    with pq.ParquetWriter(folder / f"fast{part}.parquet", SCHEMA) as writer:
        for piece in chain(pieces(dump, part, parts), [b""]):
            rows += decoder.decode_lines(piece)
            if len(rows) >= 20_000 or not piece:
                writer.write_table(pa.table([list(map(attrgetter(n), rows)) for n in COLUMNS], SCHEMA))
                rows, count = [], count + len(rows)
    return count


def on_cores(loop, dump, folder, cores):
    """The records, and the seconds that they took. Starting the processes is not counted."""
    with ProcessPoolExecutor(cores, get_context("fork")) as pool:
        list(pool.map(time.sleep, [0.1] * cores))
        return timed(lambda: sum(pool.map(partial(loop, dump, folder, parts=cores), range(cores))))


def ingest(dumps, folder, *overrides):
    """Into a new warehouse, so its tables are created on the clock."""
    ingesting.ingest(Warehouse(folder / "tables"), map(str, dumps), load_settings(None, overrides), key=KEY)
    shutil.rmtree(folder / "tables")


def warm_up(dump, folder):
    small = folder / "small.ndjson"
    lines = io.BufferedReader(open_dump(dump))
    small.write_bytes(b"".join(lines.readline() for _ in range(20_000)))
    print(f"Spark's start, with 20,000 records: {timed(ingest, [small], folder)[1]:.1f} s")


def speed(dump, folder, only):
    cores, seconds = local_cores(), {}
    if "loops" in only:
        size, seconds["decompression, 1 core"] = timed(decompress, dump)
        for (name, loop), count in product({"json": json_loop, "msgspec": fast_loop}.items(), {1, cores}):
            records, seconds[f"{name} loop, {count} of {cores} cores"] = on_cores(loop, dump, folder, count)
        packing = size / dump.stat().st_size
        print(f"{records:,} records of {size / records:,.0f} bytes, packed {packing:.1f} to 1")
    warm_up(dump, folder)
    if "ingest" in only:
        seconds["ingest"] = timed(ingest, [dump], folder)[1]
    if "filtered" in only:
        seconds["ingest of 20 communities"] = timed(ingest, [dump], folder, f"ingest.communities={TWENTY}")[1]
    for name, taken in seconds.items():
        ratio = f"; ingest is {taken / seconds['ingest']:.2f}x" if "loop" in name and "ingest" in only else ""
        print(f"{name:28} {taken:6.1f} s{ratio}")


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
    parser.add_argument("--only", default="loops,ingest,filtered", help="what speed times")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.action == "make":
            make(*given.paths, given.records)
        elif given.action == "speed":
            speed(given.paths[0], Path(scratch), given.only.split(","))
        else:
            memory(given.paths, Path(scratch))
