"""Which months may already hold an id, known without opening any.

A date cannot tell, since copies may be undated or in local time, and other comments may bear the same id.
But Reddit's ids count up, so those of a month start with the same few pairs of characters.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from sociolect.core.job import Work
from sociolect.stages.ingest.ids import STAND_IN
from sociolect.stages.ingest.ledger import COMMENT_DIGESTS
from sociolect.stages.ingest.tables import COMMENTS, ID_PREFIXES

Prefixes = set[tuple[str, str]]  # month and prefix

_STORED_MONTHS = "SELECT DISTINCT month FROM comment_digests WHERE comments > 0"
_OF_STORED = "SELECT DISTINCT month, left(replace(id, 't3_', ''), 2) AS prefix FROM comments"


def prefixes_of(comments: pa.Table) -> Prefixes:
    starts = pc.utf8_slice_codeunits(pc.replace_substring(comments["id"], "t3_", ""), 0, 2)
    distinct = pa.table([comments["month"], starts], ["month", "prefix"]).group_by(["month", "prefix"], False)
    return _cut(zip(*distinct.aggregate([]).to_pydict().values(), strict=True))


class KnownPrefixes:
    def __init__(self, work: Work) -> None:
        """Months that the table lacks, as in a warehouse of format 1, are read once."""
        self._warehouse, reader = work.warehouse, work.reader
        self._known: Prefixes = set(reader.rows(ID_PREFIXES).itertuples(index=False, name=None))
        if self._warehouse.exists(COMMENT_DIGESTS.name):
            stored = set(reader.ask(_STORED_MONTHS, [COMMENT_DIGESTS]).month)
            if lacking := sorted(stored - {month for month, _ in self._known}):
                self.add(_cut(reader.ask(_OF_STORED, [COMMENTS], lacking).itertuples(index=False)))

    def months_sharing(self, prefixes: Prefixes) -> list[str]:
        """A stand-in id is a hash of its row's date, so it can only be in its own month."""
        anywhere = {prefix for _, prefix in prefixes} - {STAND_IN}
        return sorted({m for m, prefix in self._known if prefix in anywhere or (m, prefix) in prefixes})

    def add(self, prefixes: Prefixes) -> None:
        """Before their rows are stored: a prefix too many costs a look, and one too few a double."""
        if rows := [{"month": month, "prefix": prefix} for month, prefix in sorted(prefixes - self._known)]:
            self._warehouse.write_rows(ID_PREFIXES, rows)
        self._known |= prefixes


def _cut(pairs: Iterable[tuple[str, str]]) -> Prefixes:
    """Without what `ids.set_apart` or a hash put there."""
    return {(month, STAND_IN if p.startswith(STAND_IN) else p.partition("+")[0]) for month, p in pairs}
