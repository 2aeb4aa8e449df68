"""The account of one source: where its rows were staged, and what became of each line."""

import json
from collections import Counter

import msgspec

from sociolect.stages.ingest.rows import NO_COMMUNITY

EXAMPLES = 3
OPTIONAL_FIELDS = {"author": "author_id", "parent": "parent_id", "date": "created_at"}


class Receipt(msgspec.Struct):
    source: int
    error: str | None = None
    parts: dict[str, list[str]] = {}  # the files of comments, activity and rejects
    kept: int = 0
    duplicates: int = 0  # of those kept; known only after the merge
    without_id: int = 0
    activity_without_id: bool = False
    rejected: int = 0
    examples: list[tuple[int, str]] = []
    filtered: dict[str, int] = {}
    months: set[str] = set()
    activity_months: set[str] = set()
    fields: set[str] = set()  # which of the optional ones any row had
    id_range: list[str] = []  # the lowest and highest id

    @property
    def lines(self) -> int:
        return self.kept + self.rejected + sum(self.filtered.values())

    @property
    def missing_fields(self) -> list[str]:
        return [name for name in ("id", *OPTIONAL_FIELDS) if self.kept and name not in self.fields]

    def account(self) -> dict[str, object]:
        """Its columns in `ingested_files`. A failed source has stored nothing, and counts nothing."""
        counted = Receipt(self.source) if self.error else self
        return {
            "status": "failed" if self.error else "ingested",
            "error": self.error,
            "lines": counted.lines,
            "stored": counted.kept - counted.duplicates,
            "duplicates": counted.duplicates,
            "filtered": sum(counted.filtered.values()),
            "filtered_by_reason": json.dumps(counted.filtered, sort_keys=True),
            "rejected": counted.rejected,
            "months": sorted(counted.months),
            "missing_fields": counted.missing_fields,
        }

    def add(self, other: "Receipt") -> None:
        """Count in another part of the same source."""
        self.error = self.error or other.error
        for kind, paths in other.parts.items():
            self.parts.setdefault(kind, []).extend(paths)
        self.kept += other.kept
        self.duplicates += other.duplicates
        self.without_id += other.without_id
        self.activity_without_id |= other.activity_without_id
        self.rejected += other.rejected
        self.examples = sorted(self.examples + other.examples)[:EXAMPLES]
        self.filtered = dict(Counter(self.filtered) + Counter(other.filtered))
        self.months |= other.months
        self.activity_months |= other.activity_months
        self.fields |= other.fields
        bounds = self.id_range + other.id_range
        self.id_range = [min(bounds), max(bounds)] if bounds else []

    def judge(self, max_rejected_share: float) -> None:
        """Fail a source that was read to its end, but not well enough."""
        if self.error:
            return
        if self.rejected > max_rejected_share * self.lines:
            examples = "; ".join(f"line {line}: {reason}" for line, reason in self.examples)
            self.error = (
                f"{self.rejected:,} of {self.lines:,} lines were rejected ({examples}). "
                f"To keep the good ones, raise ingest.max_rejected_share from {max_rejected_share}."
            )
            if self.rejected == self.lines:
                self.error = f"no line is a readable comment ({examples}). Are ingest.columns needed?"
        elif not self.lines:
            self.error = "it holds no records."
        elif self.filtered.get(NO_COMMUNITY) == self.lines - self.rejected:
            self.error = (
                "no row names its community. Set ingest.columns.community=COLUMN or ingest.community=NAME."
            )


def total_of_sound(receipts: list[Receipt]) -> Receipt:
    total = Receipt(source=0)
    for receipt in receipts:
        if not receipt.error:
            total.add(receipt)
    return total
