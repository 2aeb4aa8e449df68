"""The optional CSV of subscribers and topics."""

import re
from pathlib import Path

import pandas as pd

from sociolect.core.errors import SociolectError
from sociolect.core.section import community_name
from sociolect.text.delimited import read_records

_COUNT = re.compile(r"(\d+)(?:\.0{1,2})?|(\d{1,3}(?:[,.'\s]\d{3})+)")  # 1234, 1234.0, 1,234 or 1.234
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-")


def read_metadata(path: Path | None) -> pd.DataFrame:
    """subscribers and topic by community; NaN and None where they are not given."""
    rows: dict[str, dict] = {}
    spellings: dict[str, str] = {}  # "Sports" and "sports" are one topic
    records = read_records(path, [("community", "subreddit"), ("subscribers", "topic")]) if path else ()
    for line, record in records:
        name = community_name(record.get("community") or record.get("subreddit", ""))
        if not name:
            raise SociolectError(f"{path}: line {line} names no community.")
        count, topic = record.get("subscribers", "").strip(), record.get("topic", "").strip()
        digits = _COUNT.fullmatch(count)
        if not digits and count.lower() not in _MISSING:
            raise SociolectError(f"{path}: line {line}: subscribers must be a whole number, not {count!r}.")
        row = {
            "subscribers": int(re.sub(r"\D", "", digits[1] or digits[2])) if digits else None,
            "topic": None if topic.lower() in _MISSING else spellings.setdefault(topic.lower(), topic),
        }
        if rows.setdefault(name, row) != row:
            raise SociolectError(f"{path}: line {line} gives other values for {name} than an earlier line.")
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), dtype=object), ["subscribers", "topic"])
    return table.astype({"subscribers": float, "topic": object})
