"""Cutting a long sentence down to the part that shows a word."""

import re


def excerpt(text: str, shown: re.Pattern[str], characters: int) -> str:
    """At most so many characters around the first match, or else from the start. … marks a cut."""
    match = shown.search(text)
    start = max(0, min(match.start() - characters // 2, len(text) - characters)) if match else 0
    end = start + characters
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
