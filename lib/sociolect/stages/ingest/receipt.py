"""The account of one source: how it was read, where its rows were staged, and what became of each line."""

import json
from collections import Counter

import msgspec

from sociolect.warehouse.staged import StagedFile

EXAMPLES = 3
POST, NO_COMMUNITY, NO_TEXT = "post", "no community", "no text field"
UNWANTED = OTHER_COMMUNITY, OTHER_DATE, FORGOTTEN = "other community", "other date", "forgotten author"
OPTIONAL_FIELDS = {"author": "author_id", "parent": "parent_id", "date": "created_at"}
CONSEQUENCES = {
    "author": "each comment counts as its own user, and size, activity, loyalty and density are unknown",
    "id": "rows are told apart by their content, and reply networks are off",
    "parent": "loyalty and reply networks are off",
    "date": "the comments are only in the period all",
}
# No community is so nearly one person's. Below this size a file may well be one person's own comments.
_DOMINANT_SHARE, _DOMINANT_FROM = 0.9, 500
_MOST_NOTES = 5

Layouts = dict[str, dict[str, str]]  # by a layout's name, the column that fills each field


class Receipt(msgspec.Struct):
    source: int
    error: str | None = None
    comments: list[StagedFile] = []
    parts: dict[str, list[str]] = {}  # the files of id_hashes, activity and rejects
    kept: int = 0
    duplicates: int = 0  # of those kept; known only after the merge
    without_id: int = 0
    empty: int = 0  # of those kept: no text, and no word of its removal
    activity_entries: int = 0
    rejected: int = 0
    examples: list[tuple[int, str]] = []
    filtered: dict[str, int] = {}
    prefixes: set[tuple[str, str]] = set()
    activity_months: set[str] = set()
    fields: set[str] = set()  # which of the optional ones any row had
    id_range: list[str] = []  # the lowest and highest id
    named: int = 0  # comments whose author was looked at, and had a name
    frequent_authors: dict[str, int] = {}
    layouts: Layouts = {}  # none for a dump
    notes: list[str] = []

    @property
    def lines(self) -> int:
        return self.kept + self.rejected + sum(self.filtered.values())

    @property
    def months(self) -> set[str]:
        return {month for month, _ in self.prefixes}

    @property
    def missing_fields(self) -> list[str]:
        return [name for name in ("id", *OPTIONAL_FIELDS) if self.kept and name not in self.fields]

    @property
    def dominant_author(self) -> str | None:
        """The pseudonym of a name that must be a placeholder, or the scraper's own."""
        least = _DOMINANT_SHARE * self.named if self.named >= _DOMINANT_FROM else float("inf")
        return next((author for author, count in self.frequent_authors.items() if count >= least), None)

    @property
    def status(self) -> str:
        has_comments = self.kept or not self.filtered.keys().isdisjoint(UNWANTED)
        return "failed" if self.error else "ingested" if has_comments else "skipped"

    def remarks(self) -> list[str]:
        """What its user should check."""
        mappings = {
            name: ", ".join(f"{field} = {column}" for field, column in columns.items())
            for name, columns in self.layouts.items()
        }
        lines = [f"read as {name}: {mapping}" for name, mapping in mappings.items()] + self.notes
        if self.status == "skipped":
            lines.append("skipped, since it holds posts and no comments.")
        elif not self.kept:
            lines.append("none of its comments passed the filters.")
        return lines

    def account(self) -> dict[str, object]:
        """Its columns in `ingested_files`. A failed source has stored nothing, and counts nothing."""
        counted = Receipt(self.source) if self.error else self
        return {
            "status": self.status,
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
        self.comments += other.comments
        for kind, paths in other.parts.items():
            self.parts.setdefault(kind, []).extend(paths)
        for count in ("kept", "duplicates", "without_id", "empty", "activity_entries", "rejected", "named"):
            setattr(self, count, getattr(self, count) + getattr(other, count))
        self.examples = sorted(self.examples + other.examples)[:EXAMPLES]
        self.filtered = dict(Counter(self.filtered) + Counter(other.filtered))
        self.prefixes |= other.prefixes
        self.activity_months |= other.activity_months
        self.fields |= other.fields
        bounds = self.id_range + other.id_range
        self.id_range = [min(bounds), max(bounds)] if bounds else []
        authors = Counter(self.frequent_authors) + Counter(other.frequent_authors)
        self.frequent_authors = dict(authors.most_common(EXAMPLES))
        add_layouts(self.layouts, other.layouts)
        self.notes = list(dict.fromkeys(self.notes + other.notes))[:_MOST_NOTES]

    def judge(self, max_rejected_share: float) -> None:
        """Fail a source that was read to its end, but not well enough."""
        self.error = self.error or self._fault(max_rejected_share)

    def _fault(self, max_rejected_share: float) -> str | None:
        examples = "; ".join(f"line {line}: {reason}" for line, reason in self.examples)
        if not self.lines:
            return "it holds no records."
        if self.rejected == self.lines:
            return f"no line is a readable comment ({examples}). Are ingest.columns needed?"
        if self.rejected > max_rejected_share * self.lines:
            return (
                f"{self.rejected:,} of {self.lines:,} lines were rejected ({examples}). "
                f"To keep the good ones, raise ingest.max_rejected_share from {max_rejected_share}."
            )
        if self.status == "skipped" and NO_COMMUNITY in self.filtered:
            return "no row names its community. Set ingest.columns.community=COLUMN or ingest.community=NAME."
        if self.status == "skipped" and POST not in self.filtered:
            return f"it holds no comments, only these: {', '.join(self.filtered)}."
        if self.layouts and self.empty == self.kept == self.lines - self.rejected:
            return "the text of every row is empty. Name its column with --set ingest.columns.body=NAME."
        return None


def add_layouts(known: Layouts, more: Layouts) -> None:
    for name, columns in more.items():
        known[name] = known.get(name, {}) | columns


def total_of_sound(receipts: list[Receipt]) -> Receipt:
    total = Receipt(source=0)
    for receipt in receipts:
        if not receipt.error:
            total.add(receipt)
    return total
