"""Finding a stored word or phrase in a sentence, which still has its capitals, accents and spacing."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from sociolect.text.cleaning import readable
from sociolect.text.excerpts import excerpt

_FIRST_IDEOGRAPH = "\u2e80"  # from here on, scripts put no spaces between words


def split_at(text: str, term: str, characters: int | None = None) -> tuple[str, str, str]:
    """The readable text before the term's first use, the use, and the rest. Without a use, all is before."""
    text = readable(text)
    if not term.strip():
        return text, "", ""
    pattern = term_pattern(readable(term))
    text = excerpt(text, pattern, characters) if characters else text
    use = pattern.search(text)
    return (text[: use.start()], use[0], text[use.end() :]) if use else (text, "", "")


@lru_cache(maxsize=4096)
def term_pattern(term: str) -> re.Pattern[str]:
    return re.compile(_spelt(term, r"(?<![^\W_])", r"(?![^\W_])"))


def sql_pattern(term: str) -> str:
    """The same for DuckDB and Spark, of which the first cannot look around."""
    return _spelt(term, r"(?:^|[^\pL\pN])", r"(?:$|[^\pL\pN])")


def _spelt(term: str, start: str, end: str) -> str:
    def letter(place: int) -> str:
        if term[place] == " ":  # "red - pill" is also written without its spaces
            return r"\s+" if _is_in_word(term[place - 1]) and _is_in_word(term[place + 1]) else r"\s*"
        accented = _accented().get(term[place])
        return f"[{term[place]}{accented}]" if accented else re.escape(term[place])

    letters = "".join(map(letter, range(len(term))))
    return f"(?i){start * _is_in_word(term[0])}{letters}{end * _is_in_word(term[-1])}"


def _is_in_word(character: str) -> bool:
    return character.isalnum() and character < _FIRST_IDEOGRAPH


@cache
def _accented() -> dict[str, str]:
    """For each plain letter, the letters of Western European languages that the tokeniser turns into it."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, range(0xC0, 0x100)):
        if (plain := unicodedata.normalize("NFD", letter)[0]) != letter:
            forms[plain.lower()] += letter
    return dict(forms)
