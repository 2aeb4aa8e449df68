"""What no reading task can know alone: which ids came twice, and each author's totals.

The readers left both in the order of a hash, so a task here takes one range of it, and nothing is shuffled.
"""

import msgspec
import numpy as np
import pyarrow as pa
from upath import UPath

from sociolect.stages.ingest import activity
from sociolect.stages.ingest.parts import read_range, write_for_table, write_part
from sociolect.stages.ingest.receipt import Receipt
from sociolect.warehouse.staged import StagedFile

# Either takes a task about 300 MB.
_MOST_IDS, _MOST_ENTRIES = 10_000_000, 1_500_000
_LINES_WORTH_A_TASK = 200_000


class Tally(msgspec.Struct):
    repeated: list[str] = []  # files of the id hashes that came more than once
    activity: list[StagedFile] = []


def ranges_for(total: Receipt, cores: int) -> int:
    for_memory = max(total.kept // _MOST_IDS, total.activity_entries // _MOST_ENTRIES) + 1
    return max(for_memory, min(cores, total.lines // _LINES_WORTH_A_TASK))


def tally_range(total: Receipt, scratch: UPath, ranges: int, number: int) -> Tally:
    tally = Tally()
    if paths := total.parts.get("id_hashes"):
        hashes = np.sort(read_range(paths, "id_hash", number, ranges)["id_hash"].to_numpy())
        if len(repeated := np.unique(hashes[1:][hashes[1:] == hashes[:-1]])):
            tally.repeated.append(write_part(pa.table({"id_hash": repeated}), scratch, "repeated"))
    if (paths := total.parts.get("activity")) and (entries := read_range(paths, "author", number, ranges)):
        tally.activity = write_for_table(activity.totals(entries), scratch, "activity")
    return tally
