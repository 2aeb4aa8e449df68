"""CSV as people save it: any usual separator, a title above the header, any letter case, empty rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from sociolect.core.errors import SociolectError

if TYPE_CHECKING:
    from _csv import Reader

MAX_FIELD_CHARACTERS = 16 << 20
_HEADER_WITHIN_LINES = 50

# A column that must be there: its name, or the names that it may go by.
Required = Sequence[str | tuple[str, ...]]


def column_name(header: str) -> str:
    """`Created UTC`, `created-utc` and `created_utc` are one column."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def read_records(path: Path, required: Required) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its values by `column_name`. Any bad row is an error."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            header, rows = read_rows(lines, required)
            for line, row in rows:
                if isinstance(row, str):
                    raise SociolectError(f"line {line}: {row}.")
                yield line, dict.fromkeys(header, "") | row
    except UnicodeDecodeError:
        raise SociolectError(f"{path}: it is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (OSError, SociolectError) as error:
        raise SociolectError(f"{path}: {getattr(error, 'strerror', error)}") from None


def read_rows(
    lines: Iterable[str], required: Required
) -> tuple[list[str], Iterator[tuple[int, dict[str, str] | str]]]:
    """The header, then each row's line number with its values, or with the reason that it cannot be read."""
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    lines = iter(lines)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    header_line, separator, header = _find_header(head, required)
    is_spaced = f"{separator} " in head[header_line - 1]
    reader = csv.reader(
        chain(head[header_line:], lines), delimiter=separator, skipinitialspace=is_spaced, strict=True
    )
    return header, _rows(reader, header_line, header)


def _find_header(head: list[str], required: Required) -> tuple[int, str, list[str]]:
    choices = [(names,) if isinstance(names, str) else names for names in required]
    for number, line in enumerate(head, 1):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            header = [
                column_name(name)
                for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
            if all(set(names).intersection(header) for names in choices):
                if twice := [name for names in choices for name in names if header.count(name) > 1]:
                    raise SociolectError(f"the header has the column {twice[0]} twice.")
                return number, separator, header
    wanted = ", ".join(names[0] for names in choices)
    raise SociolectError(f"no header row in the first {_HEADER_WITHIN_LINES} lines has the columns {wanted}.")


def _rows(
    reader: "Reader", header_line: int, header: list[str]
) -> Iterator[tuple[int, dict[str, str] | str]]:
    while True:
        line = header_line + reader.line_num + 1
        try:
            values = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "unexpected end" in str(error) or "field limit" in str(error):
                raise SociolectError(
                    f"the quote opened on line {line} never closes. Is it cut off?"
                ) from None
            yield line, "a quote inside a quoted value is not doubled"
            continue
        if any(values[len(header) :]):
            yield line, "more values than the header has columns"
        elif any(map(str.strip, values)) and not _repeats_header(values, header):
            yield line, dict(zip(header, values, strict=False))


def _repeats_header(values: list[str], header: list[str]) -> bool:
    """As in files that were joined end to end."""
    return len(values) > 1 and all(column_name(v) == name for v, name in zip(values, header, strict=False))
