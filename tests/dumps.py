"""Small dumps for the tests, and a way to read them without Spark."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
import zstandard
from upath import UPath

from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.pseudonyms import Pseudonyms
from sociolect.stages.ingest.receipt import Receipt
from sociolect.stages.ingest.rows import Rules
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.ingest.staging import stage_file
from sociolect.stages.ingest.tally import tally_range

PSEUDONYMS = Pseudonyms(b"key")
MAY_2019 = 1_557_000_000


def comment(number=1, **fields):
    return {
        "id": f"c{number}",
        "subreddit": "Cats",
        "author": f"Author{number}",
        "created_utc": MAY_2019 + number,
        "parent_id": "t3_p1",
        "link_id": "t3_p1",
        "body": f"comment number {number}",
    } | fields


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_dump(content):
    """Only a streaming compressor declares the whole 2 GiB window."""
    parameters = zstandard.ZstdCompressionParameters(
        window_log=31, hash_log=10, chain_log=10, write_checksum=True
    )
    compressor = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return compressor.compress(content) + compressor.flush()


def write(path, records):
    path.write_bytes(as_lines(records))
    return str(path)


class Staged:
    """What one task makes of a file, given as its path, its bytes or its records."""

    def __init__(self, content, name="dump.ndjson", stripes=1, forgotten=((), ()), **settings):
        rules = Rules(IngestSettings(**settings), PSEUDONYMS, *forgotten)
        with TemporaryDirectory() as folder:
            path = content if isinstance(content, Path | UPath) else Path(folder, name)
            if path is not content:
                path.write_bytes(content if isinstance(content, bytes) else as_lines(content))
            self.receipt = Receipt(0)
            for number in range(stripes):
                self.receipt.add(
                    stage_file(str(path), 0, UPath(folder, "scratch"), rules, Stripe(number, stripes))
                )
            self.receipt.judge(rules.settings.max_rejected_share)
            self.error = self.receipt.error
            self.comments = _rows_in(file.path for file in self.receipt.comments)
            self.rejects = _rows_in(self.receipt.parts.get("rejects", []))
            tally = tally_range(self.receipt, UPath(folder), ranges=1, number=0)
            self.activity = _rows_in(file.path for file in tally.activity)

    def column(self, name):
        assert self.error is None
        return [row[name] for row in self.comments]


def _rows_in(paths):
    return [row for path in paths for row in pq.read_table(path).to_pylist()]
