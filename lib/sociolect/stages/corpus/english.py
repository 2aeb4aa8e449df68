"""Is a comment English? By langid.py (Lui & Baldwin 2012), as in Lucy & Bamman."""

import re

from sociolect.text.cleaning import PLACEHOLDERS

MIN_LETTERS = 40  # the identifier guesses wildly on "lol" and "this"
_NOT_LANGUAGE = re.compile(rf"{'|'.join(PLACEHOLDERS)}|[^\w\s'’]|_")


def is_english(text: str) -> bool | None:
    """None for a text too short to tell."""
    import py3langid

    words = " ".join(_NOT_LANGUAGE.sub(" ", text[:400]).lower().split())
    # Bytes, because a few characters of Chinese say as much as a line of English.
    return py3langid.classify(words)[0] == "en" if len(words.encode()) >= MIN_LETTERS else None
