"""CSV as people save it: any usual separator, a title above the header, any letter case, empty rows."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from lzma import LZMAError
from pathlib import Path
from typing import Any

from sociolect.core.errors import SociolectError

MAX_FIELD_CHARACTERS = 16 << 20
HEADER_WITHIN_LINES = 50
_BACKSLASH = re.compile(r'(\\[\\"])|\\')  # one that escapes nothing is text

# A column that must be there: its name, or the names that it may go by.
Required = Sequence[str | tuple[str, ...]]
Row = dict[str, Any] | str  # the values by column, or the reason that there are none


class NoHeaderError(SociolectError):
    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns  # of the row that is most like a header, if any is


def column_name(header: str) -> str:
    """`Created UTC`, `created-utc` and `created_utc` are one column."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def read_records(path: Path, required: Required) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its values by `column_name`. Any bad row is an error."""
    import fsspec

    try:
        with fsspec.open(path, "rt", "infer", "utf-8-sig", newline="", expand=False) as lines:
            header, rows = read_rows(lines, required)
            for line, row in rows:
                if isinstance(row, str):
                    raise SociolectError(f"line {line}: {row}.")
                yield line, dict.fromkeys(header, "") | row
    except UnicodeDecodeError:
        raise SociolectError(f"{path}: it is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (OSError, EOFError, LZMAError, SociolectError) as error:
        raise SociolectError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_rows(
    lines: Iterable[str], required: Required, known: Collection[str] = ()
) -> tuple[list[str], Iterator[tuple[int, Row]]]:
    """The header, then each row's line number with its values, or with the reason that it cannot be read.

    `known` are other columns that a header may have, and that tell it from a title or from data.
    """
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    lines = iter(lines)
    head = list(islice(lines, HEADER_WITHIN_LINES))
    splits = {
        separator: [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in head]
        for separator in ",;\t|"
    }
    separator, place, header = find_header(splits, required, known)
    is_spaced = f"{separator} " in head[place]
    records = _records(chain(head[place + 1 :], lines), place + 2, len(header), separator, is_spaced)
    return header, named_rows(records, header)


def find_header(
    splits: Mapping[str, list[list[str]]], required: Required, known: Collection[str]
) -> tuple[str, int, list[str]]:
    """Of the ways to split a table's first rows: the right one, the header's place, and its names."""
    choices = [(names,) if isinstance(names, str) else names for names in required]
    familiar = {*known, *chain(*choices)}
    candidates = [
        (len(familiar.intersection(header)), -place, len(header), way, header)
        for way, rows in splits.items()
        for place, header in enumerate([column_name(cell) for cell in row] for row in rows)
        if not _is_data(header, place, rows, familiar)
    ]
    fitting = [found for found in candidates if all(set(names).intersection(found[-1]) for names in choices)]
    if not fitting:
        known_names, *_, likeliest = max(candidates, default=(0, 0, 0, "", [""]))
        wanted = ", ".join(names[0] for names in choices if not set(names).intersection(likeliest))
        message = f"no header row in the first {HEADER_WITHIN_LINES} lines has the columns {wanted}."
        raise NoHeaderError(message, likeliest if known_names else [])
    _, place, _, way, header = max(fitting, key=lambda found: found[:3])
    if twice := [name for names in choices for name in names if header.count(name) > 1]:
        raise SociolectError(f"the header has the column {twice[0]} twice.")
    return way, -place, header


def named_rows(
    records: Iterable[tuple[int, Sequence[Any] | str]], header: list[str]
) -> Iterator[tuple[int, Row]]:
    """Without empty rows, and without the headers of files that were joined end to end."""
    for line, values in records:
        if isinstance(values, str):
            yield line, values
        elif any(values[len(header) :]):
            yield line, "more values than the header has columns"
        elif any(str(value).strip() for value in values) and not _repeats_header(values, header):
            yield line, dict(zip(header, values, strict=False))


def _is_data(cells: list[str], place: int, rows: list[list[str]], familiar: set[str]) -> bool:
    """A row with one value that could name a column, such as `comment`, under a row that is just as full."""
    filled = sum(map(bool, cells))
    is_under_header = filled > 1 and any(sum(map(bool, row)) >= filled for row in rows[:place])
    if len(familiar.intersection(cells)) > 1 or not is_under_header:
        return False
    column = next((n for n, cell in enumerate(cells) if cell in familiar), 0)
    recurs = sum(list(map(column_name, row[column : column + 1])) == [cells[column]] for row in rows) > 1
    return (
        recurs
        or any(cell[:1].isdigit() for cell in cells)
        or not familiar.isdisjoint(map(column_name, rows[0]))
    )


def _records(
    lines: Iterator[str], line: int, width: int, separator: str, is_spaced: bool
) -> Iterator[tuple[int, list[str] | str]]:
    """A quote in a value is doubled, or has a backslash before it, as Spark writes it.

    Only a record that one way cannot read tells which, and it may come anywhere.
    """
    again: deque[str] = deque()

    def read(has_backslashes: bool) -> tuple[list[str] | csv.Error | None, list[str]]:
        taken: list[str] = []

        def feed() -> Iterator[str]:
            while (text := again.popleft() if again else next(lines, None)) is not None:
                taken.append(text)
                yield _BACKSLASH.sub(lambda m: m[1] or r"\\", text) if has_backslashes else text

        escape = "\\" if has_backslashes else None
        reader = csv.reader(
            feed(), delimiter=separator, skipinitialspace=is_spaced, escapechar=escape, strict=True
        )
        try:
            return next(reader, None), taken
        except csv.Error as error:
            return error, taken

    def is_whole(values: object) -> bool:
        return isinstance(values, list) and len(values) == width

    has_backslashes = False
    while True:
        values, taken = read(has_backslashes)
        if not is_whole(values) and any('\\"' in text for text in taken):
            again.extendleft(reversed(taken))
            values, taken = read(not has_backslashes)
            if is_whole(values):
                has_backslashes = not has_backslashes
            else:
                again.extendleft(reversed(taken))
                values, taken = read(has_backslashes)
        if values is None:
            return
        if isinstance(values, list):
            yield line, values
        elif "unexpected end" in str(values) or "field limit" in str(values):
            raise SociolectError(f"the quote opened on line {line} never closes. Is it cut off?")
        else:
            yield line, "a quote inside a quoted value is not doubled"
        line += len(taken)


def _repeats_header(values: Sequence[Any], header: list[str]) -> bool:
    names = map(column_name, map(str, values))
    return len(values) > 1 and all(given == name for given, name in zip(names, header, strict=False))
