"""Running a command, and comparing what two runs left."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from sociolect.cli.main import main
from sociolect.stages.ingest.ledger import COMMENT_DIGESTS
from sociolect.stages.ingest.tables import TABLES as INGEST_TABLES
from sociolect.study.stages import STAGES, all_tables
from sociolect.warehouse.reader import Reader

# What tells of the run itself: when it was, and where its files were.
_OWN_TO_A_RUN = {"run_id", "recipe", "path", "signature"}


def sociolect(warehouse, *arguments, code=0):
    with redirect_stdout(StringIO()) as printed, pytest.raises(SystemExit) as ending:
        main([*map(str, arguments), "--warehouse", warehouse.location])
    assert ending.value.code == code
    return json.loads(printed.getvalue()) if "--json" in arguments else printed.getvalue()


def fresh(*arguments, code=0, cwd=None, **variables):
    """The installed command in a process of its own, as users start it. Returns what it printed."""
    command = [Path(sys.executable).with_name("sociolect"), *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    ended = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    printed = ended.stdout + ended.stderr
    assert (ended.returncode, "Traceback" in printed) == (code, False), printed[-4000:]
    return json.loads(ended.stdout) if "--json" in arguments and not code else printed


def tables_of(steps):
    staged = (table for stage in STAGES if stage.name in steps for table in stage.writes)
    return [*INGEST_TABLES, COMMENT_DIGESTS, *staged]


def assert_same_tables(warehouse, other, tables=None):
    for table in (table for table in tables or all_tables() if table.name != "runs"):
        columns = [name for name in table.column_names if name not in _OWN_TO_A_RUN]
        key = [name for name in table.key if name in columns]
        ours, theirs = (
            Reader(each).rows(table, columns).sort_values(key, ignore_index=True)
            for each in (warehouse, other)
        )
        pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=1e-9, obj=table.name)


def files_holding(warehouse, *texts):
    """The tables and folders with any of the texts in any file: old versions, logs and checkpoints too."""
    holding = set()
    for path in filter(Path.is_file, Path(warehouse.location).rglob("*")):
        is_parquet = path.suffix == ".parquet"
        content = str(pq.ParquetFile(path).read().to_pylist()) if is_parquet else path.read_text("latin1")
        if any(text in content for text in texts):
            holding.add(path.relative_to(warehouse.location).parts[0])
    return holding
