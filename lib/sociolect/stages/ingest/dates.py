"""Times of posting, however a source spells them."""

import math
import re
import warnings
from datetime import UTC, datetime
from typing import Any

import numpy as np
from dateutil import parser

from sociolect.core.errors import SociolectError

UNREADABLE = -1.0
_EARLIEST, _LATEST = (
    datetime(1980, 1, 1, tzinfo=UTC).timestamp(),
    datetime(2100, 1, 1, tzinfo=UTC).timestamp(),
)
_NUMBER = re.compile(r"(\d{9,}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){3,})(?:[.,]\d+)?")
_SERIAL = re.compile(r"\d\d[,.' \xa0\u202f]?\d{3}(?:[.,]\d+)?")
_SERIAL_OF_1970 = 25_569  # a spreadsheet counts days from 1899-12-30
_DAY_OR_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")


def epoch_seconds(values: list[Any], day_first: bool | None) -> np.ndarray:
    """Whole seconds, so that copies agree; NaN where there is no date, and UNREADABLE where it is no date."""
    if str in set(map(type, values)):
        values = [_parse(value, day_first) if isinstance(value, str) else value for value in values]
    seconds = np.array(values, np.float64)
    if (is_serial := seconds < _SERIAL_OF_1970 + _LATEST / 86_400).any():
        seconds[is_serial] = np.round((seconds[is_serial] - _SERIAL_OF_1970) * 86_400)
    for _ in ("milli", "micro", "nano"):
        seconds[seconds >= _EARLIEST * 1000] /= 1000
    seconds[(seconds < _EARLIEST) | (seconds > _LATEST)] = UNREADABLE
    return np.floor(seconds)


def _parse(text: str, day_first: bool | None) -> float:
    if not (text := text.strip()):
        return math.nan
    if number := _NUMBER.fullmatch(text):
        return float(re.sub(r"\D", "", number[1]))
    if _SERIAL.fullmatch(text):
        return float((text if text[2].isdigit() else text[:2] + text[3:]).replace(",", "."))
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        try:
            moment = _parse_spelled(text, day_first)
        except (ValueError, OverflowError, Warning):
            return UNREADABLE
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return seconds if seconds >= _EARLIEST else UNREADABLE


def _parse_spelled(text: str, day_first: bool | None) -> datetime:
    parts = _DAY_OR_MONTH.match(text)
    if parts and day_first is None:
        first, second = int(parts[1]), int(parts[3])
        day_first = parts[2] == "." or first > 12
        if not day_first and second <= 12 and first != second:
            raise SociolectError(
                f"the date {text!r} may start with the day or the month. Set ingest.day_first=true or false."
            )
    with warnings.catch_warnings(action="error"):  # an unknown time zone would be taken for UTC
        # Two defaults show whether the text gives a whole date, or leaves part of it to be guessed.
        one, other = (
            parser.parse(text, default=default, dayfirst=bool(parts and day_first))
            for default in (datetime(2001, 1, 1), datetime(2002, 2, 2))
        )
    if one != other:
        raise ValueError(text)
    return one
