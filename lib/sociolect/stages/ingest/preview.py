"""What ingest would make of a file's first rows, without Spark and without writing anything."""

from dataclasses import dataclass
from typing import Any

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.formats import read_file
from sociolect.stages.ingest.json_lines import Stripe
from sociolect.stages.ingest.receipt import Receipt
from sociolect.stages.ingest.retries import SourceFile
from sociolect.stages.ingest.rows import Rules, to_rows
from sociolect.stages.ingest.sources import Source
from sociolect.stages.ingest.staging import receipt_for
from sociolect.warehouse.paths import locate

_ROWS_SHOWN = 5
_MOST_LINES = 20_000  # filters may leave none of a dump's first lines


@dataclass
class Preview:
    receipt: Receipt  # of the lines that were read
    rows: list[dict[str, Any]]
    is_whole: bool = False


def preview(source: Source, rules: Rules) -> Preview:
    if source.rows:
        return Preview(Receipt(0, "only Spark reads a Delta table. Preview one of its Parquet files."), [])
    seen = Preview(Receipt(0), [])
    try:
        with SourceFile(locate(source.path)) as file:
            for block in read_file(file, source.path, rules.settings, Stripe()):
                if (len(seen.rows) == _ROWS_SHOWN and block.records) or seen.receipt.lines > _MOST_LINES:
                    break
                rows = to_rows(block, rules)
                seen.receipt.add(receipt_for(block, rows, 0))
                seen.rows += (
                    rows.comments[: _ROWS_SHOWN - len(seen.rows)].to_pylist() if rows.comments else []
                )
            else:
                seen.is_whole = True
    except SociolectError as error:
        seen.receipt.error = str(error)
    if seen.is_whole or not seen.rows:
        seen.receipt.judge(rules.settings.max_rejected_share)
    return seen
