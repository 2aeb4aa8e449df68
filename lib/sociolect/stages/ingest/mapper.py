"""From one file's rows, in any layout, to records."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import UNSET

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest import html_text
from sociolect.stages.ingest.layouts import Reading, recognise
from sociolect.stages.ingest.layouts.layout import Fields
from sociolect.stages.ingest.layouts.reddit import fill_from_permalink, parts_of_permalink
from sociolect.stages.ingest.receipt import NO_TEXT, add_layouts
from sociolect.stages.ingest.records import Block, Meta, Record
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.ingest.sources import partition_of

_ROWS_AT_ONCE = 1_000
_DEEPEST_FIELD = 6
_TEXTS = ("body", "title", "selftext", "community", "distinguished")
_SHOWN = ("id", "community", "author", "created_at", "parent_id", "link_id", "title", "selftext", "body")
_ATTRIBUTES = {name: name for name in (*_SHOWN, "distinguished", "edited")}
_ATTRIBUTES |= {"community": "subreddit", "created_at": "created_utc"}
# RedditExtractoR keeps only the low byte of curly quotes and dashes, and its text outlives its columns.
_OF_LOW_BYTE = {"\x13": "–", "\x14": "—", "\x18": "'", "\x19": "'", "\x1c": '"', "\x1d": '"'}
_LOW_BYTE = re.compile(f"[{''.join(_OF_LOW_BYTE)}]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Found(NamedTuple):
    record: Record
    reading: Reading
    from_reddit: bool


class Rejected(NamedTuple):
    reason: str
    columns: tuple[str, ...] = ()  # of a row that has no text


class Skipped(NamedTuple):
    kind: str


Entry = Found | Rejected | Skipped


class NoTextError(SociolectError):
    """In an archive such a file is passed over, since exports hold much beside comments."""


def no_text_among(columns: Iterable[str]) -> NoTextError:
    names = ", ".join([name[:40] for name in columns if name][:30])
    found = f"none of its columns is known to hold the text: {names}" if names else "it has no known header"
    return NoTextError(f"{found}. Name the column of the text with --set ingest.columns.body=NAME.")


def flattened(row: Mapping[str, Any], depth: int = _DEEPEST_FIELD) -> dict[str, Any]:
    """A nested field goes by its path, as author.name."""
    flat = {}
    for key, value in row.items():
        if not isinstance(value, dict):
            flat[key] = value
        elif depth:
            flat |= {f"{key}.{inner}": v for inner, v in flattened(value, depth - 1).items()}
    return flat


class Mapper:
    def __init__(self, settings: IngestSettings, path: str) -> None:
        self.settings, self.mapping, self._path = settings, settings.columns, path
        self._mapped = tuple(settings.columns.items())
        self._partition = partition_of(path)
        self._links_to_reddit: dict[str, bool] = {}  # by the column
        self._has_text = False

    def reading(self, row: Mapping[str, Any]) -> Reading:
        return recognise((*row, *self._partition), self._mapped)

    def entry(
        self, row: Mapping[str, Any], nulls: Container[str] = ("",), above: Found | None = None
    ) -> Entry:
        """Of a flat row. `above` is the post or comment that it was nested in."""
        reading = self.reading(row)
        if reading.rival_texts:
            raise SociolectError(
                f"the text could be in {' or in '.join(reading.rival_texts)}. "
                f"Say which, as in --set ingest.columns.body={reading.rival_texts[0]}."
            )
        row = self._partition | dict(row) if self._partition else row
        fields = {}
        for field, column in reading.columns.items():
            if isinstance(row[column], list) and field in _ATTRIBUTES:
                return Rejected(f"{field} is a list")
            fields[field] = _plain(row[column], field, nulls)
        if reading.layout.finish and not reading.is_dump and (kind := reading.layout.finish(fields)):
            return Skipped(kind)
        if not {"body", "title", "selftext"}.intersection(fields):
            return Rejected(NO_TEXT, tuple(row))

        from_reddit = self._is_from_reddit(reading, fields) or bool(above and above.from_reddit)
        if not reading.is_dump:
            if from_reddit:
                fill_from_permalink(fields)
            _mend_texts(fields, reading, from_reddit)
        if above:
            _inherit(fields, above.record)
        if not fields.get("community") and not self.settings.community:
            in_path = reading.layout.community_in_path and re.search(
                reading.layout.community_in_path, self._path
            )
            fields["community"] = in_path[1] if in_path else reading.layout.community
        return Found(_record(fields, from_reddit), reading, from_reddit)

    def blocks(self, entries: Iterable[tuple[int, Entry]], *, in_dump: bool = False) -> Iterator[Block]:
        """Each tells the layouts of its records, but for a dump's own."""
        block, readings, lacking_text = Block(), dict[Reading, bool](), list[str]()
        for line, entry in entries:
            is_full = len(block.lines) + len(block.rejects) >= _ROWS_AT_ONCE or block.size > 1 << 24
            if is_full or (
                isinstance(entry, Found) and block.lines and entry.from_reddit != block.from_reddit
            ):
                yield self._finished(block, readings, lacking_text)
                block, readings = Block(), {}
            if isinstance(entry, Found):
                block.records.append(entry.record)
                block.lines.append(line)
                block.size += len(entry.record.body or "")
                block.from_reddit = entry.from_reddit
                if not (in_dump and entry.reading.is_dump):
                    readings[entry.reading] = entry.from_reddit
            elif isinstance(entry, Skipped):
                block.skipped[entry.kind] += 1
            else:
                block.rejects.append((line, entry.reason))
                lacking_text = lacking_text or list(entry.columns)
        yield self._finished(block, readings, lacking_text)

    def _finished(self, block: Block, readings: dict[Reading, bool], lacking_text: list[str]) -> Block:
        self._has_text = self._has_text or bool(block.records or block.skipped)
        if lacking_text and not self._has_text:
            raise no_text_among(lacking_text)
        for reading, from_reddit in readings.items():
            shown = {field: reading.columns[field] for field in _SHOWN if field in reading.columns}
            if from_reddit and not reading.is_dump and "permalink" in reading.columns:
                shown["permalink"] = reading.columns["permalink"]
            add_layouts(block.layouts, {reading.layout.name: shown})
        return block

    def _is_from_reddit(self, reading: Reading, fields: Fields) -> bool:
        """The first link decides whether they are the rows' own. A later one may just cite Reddit."""
        column = reading.columns.get("permalink", "")
        if column not in self._links_to_reddit and "/" in str(link := fields.get("permalink")):
            self._links_to_reddit[column] = parts_of_permalink(link) is not None
        return reading.is_reddit or self._links_to_reddit.get(column, False)


def _plain(value: Any, field: str, nulls: Container[str]) -> Any:
    if value is None or value != value:  # NaN
        return None
    if isinstance(value, date):
        value = value.isoformat()
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif isinstance(value, float | Decimal):  # a spreadsheet makes ids floats, and its dates have fractions
        value = int(value) if abs(float(value)) < 1e20 and value == int(value) else float(value)
    if field in _TEXTS or not isinstance(value, int | float):
        value = str(value) if str(value).isascii() else _SURROGATE.sub("\ufffd", str(value))
    if field in _TEXTS or not isinstance(value, str):
        return value
    value = unicodedata.normalize("NFKC", value).strip()
    value = value.removesuffix(".0") if value[:-2].isdigit() else value
    return None if value in nulls else value


def _mend_texts(fields: Fields, reading: Reading, from_reddit: bool) -> None:
    for field in ("body", "selftext", "title"):
        if not (text := fields.get(field)):
            continue
        text = fields[field] = _LOW_BYTE.sub(lambda byte: _OF_LOW_BYTE[byte[0]], text)
        if field == "title":
            continue
        if reading.layout.markup == "html" or (from_reddit and html_text.is_rendered(text)):
            converted = html_text.text_of_html(text)
        elif reading.layout.markup == "unknown" and not from_reddit:
            converted = html_text.text_of_unknown(text)
        else:
            continue
        fields[field] = converted.replace("&", "&amp;")  # a record's text is escaped as a dump's is


def _inherit(fields: Fields, above: Record) -> None:
    is_under_post = above.body is UNSET
    fields["community"] = fields.get("community") or above.subreddit
    fields["link_id"] = fields.get("link_id") or (above.id if is_under_post else above.link_id)
    if is_under_post and fields.get("parent_id") in (None, above.id):
        fields["parent_id"] = None
    elif fields.get("parent_id") is None and above.id is not None:
        fields["parent_id"] = str(above.id)


def _record(fields: Fields, from_reddit: bool) -> Record:
    record = Record(meta=Meta(fields.get("was_deleted_later"), fields.get("removal_type")))
    for field, value in fields.items():
        if field in _ATTRIBUTES:
            setattr(record, _ATTRIBUTES[field], value)
    # ConvoKit gives a post as the utterance that starts its own conversation.
    if from_reddit and record.parent_id is None and record.link_id and record.id == record.link_id:
        record.title, record.selftext, record.body = record.title or "", record.body or "", UNSET
    elif record.title and not record.body and "selftext" in fields:  # posts and comments in one table
        record.body = UNSET
    return record
