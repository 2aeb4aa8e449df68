"""Writes format1.tar.xz, a small warehouse as release 0.2.0 leaves it. Run it with that release on the path:

    git archive 8bff509 lib | tar -x -C RELEASE && PYTHONPATH=RELEASE/lib python tests/study/format1.py

It holds a monthly study of two months through every stage, and a deletion whose text is still in old files.
"""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from sociolect.demo import generate

ARCHIVE = Path(__file__).with_name("format1.tar.xz")
KEY = "the key of format 1"
FEBRUARY = 1_706_745_600
SETTINGS = """
[corpus]
top = 3
min_comments = 50
[words]
textrank = false
[senses]
examples = 10
max_words = 3
min_users = 20
matching_pieces = 3000
[bias]
comparisons = ["gender"]
top_words = 5
min_words = 500
min_mentions = 5
min_count = 3
dimensions = 8
epochs = 2
training_words = 0
resamples = 0
restarts = 1
context_test = false
"""
RECORDS = [record for record in generate(450, seed=5) if record["created_utc"] >= FEBRUARY]
DELETED = RECORDS[0] | {"id": "gone", "author": "regretful", "body": "I take back the zorblax remark."}
LINK = RECORDS[0] | {
    "id": "link",
    "subreddit": "tiny",
    "body": "[Alice_B](https://reddit.com/user/Alice_B) hi",
}


def write_dumps(folder):
    folder.mkdir()
    (folder / "dump.json").write_text("".join(json.dumps(r) + "\n" for r in [*RECORDS, DELETED, LINK]))
    (folder / "late.json").write_text(json.dumps(DELETED | {"body": "[deleted]"}) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="forum-") as site:
        write_dumps(Path(site, "dumps"))
        Path(site, "study.toml").write_text(SETTINGS)
        for arguments in (["ingest", "dumps/dump.json"], ["update", "dumps", "--config", "study.toml"]):
            command = [sys.executable, "-m", "sociolect", *arguments]
            subprocess.run(command, cwd=site, env=os.environ | {"SOCIOLECT_KEY": KEY}, check=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(Path(site, "warehouse"), "warehouse")
