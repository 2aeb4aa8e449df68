"""A month, a range of months, or all of them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from sociolect.core.errors import SociolectError

_MONTH = r"\d{4}-(?:0[1-9]|1[0-2])"
UNDATED = "undated"  # the month of a comment with no date; it sorts after every real one


@dataclass(frozen=True)
class Period:
    first: str = ""
    last: str = UNDATED

    @classmethod
    def parse(cls, text: str) -> "Period":
        if text.strip().lower() == "all":
            return cls()
        match = re.fullmatch(rf"({_MONTH})(?:\.\.({_MONTH}))?", text.strip())
        if not match or match[1] > (match[2] or match[1]):
            raise SociolectError(
                f"{text!r} is not a period. Give a month (2019-05), a rising range (2019-05..2019-06) or all."
            )
        return cls(match[1], match[2] or match[1])

    def __str__(self) -> str:
        if not self.first:
            return "all"
        return self.first if self.is_month else f"{self.first}..{self.last}"

    def __contains__(self, month: str) -> bool:
        return self.first <= month <= self.last

    @property
    def is_month(self) -> bool:
        return self.first == self.last

    def before(self, months: int) -> list[str]:
        """So many months before the first, oldest first."""
        start = int(self.first[:4]) * 12 + int(self.first[5:]) - 1
        return [f"{month // 12:04}-{month % 12 + 1:02}" for month in range(start - months, start)]

    def days(self) -> tuple[date, date] | None:
        """The first and the last day, or None for all."""
        if not self.first:
            return None
        in_next_month = date.fromisoformat(f"{self.last}-01") + timedelta(days=31)
        return date.fromisoformat(f"{self.first}-01"), in_next_month.replace(day=1) - timedelta(days=1)
