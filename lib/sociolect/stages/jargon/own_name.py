"""A community's own name is specific to it, and no news to anybody."""

import re
from collections.abc import Container

_DIGITS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
_NUMBER = re.compile("|".join(_DIGITS))


def is_own_name(term: str, community: str, dictionary: Container[str]) -> bool:
    """The name (cat in r/cats), much of it (fortnite in r/fortnitebr) or its initials (wsb, aita, pcmr)."""
    name, letters = _squashed(community), _squashed(term)
    stem = letters.removesuffix("s") if len(letters) > 3 else letters
    is_derived = (
        " " not in term and len(name) > 3 and letters.startswith(name) and len(letters) < len(name) + 4
    )
    if name in (letters, stem) or is_derived:
        return True
    if stem in name and len(stem) >= 3 and (len(stem) >= 6 or len(stem) >= 0.75 * len(name)):
        return True
    rest = name.removeprefix(letters).removesuffix("s")
    if name.startswith(letters) and term not in dictionary and len(rest) > 5 and rest in dictionary:
        return True  # twox in r/twoxchromosomes
    if " " in term and any(w not in dictionary and name in (w, w + "s") for w in term.split()):
        return True  # "iama request", but not "cat tree" in r/cats
    if len(letters) == 2 and letters.isalpha():  # two letters fit by chance unless both words are plain
        halves = [(name[:cut], name[cut:]) for cut in range(3, len(name) - 2)]
        return any(a[0] + b[0] == letters and a in dictionary and b in dictionary for a, b in halves)
    return " " not in term and any(_are_initials(form, name, dictionary) for form in (letters, stem))


def _squashed(text: str) -> str:
    return _NUMBER.sub(lambda number: _DIGITS[number[0]], re.sub(r"[\W_]+", "", text.replace("&", "n")))


def _are_initials(letters: str, name: str, dictionary: Container[str], after_word: bool = False) -> bool:
    """Whether the name splits into words and single letters that open with `letters`.

    After a dictionary word, a long last word need not be in the dictionary.
    """
    if not letters or not name or letters[0] != name[0]:
        return letters == name
    if after_word and len(letters) == 1 and len(name) > 6:
        return True
    for end in range(1, len(name) + 1):
        is_word = end > 1 and (name[:end] in dictionary or name[:end].removesuffix("s") in dictionary)
        if (is_word or end == 1) and _are_initials(letters[1:], name[end:], dictionary, is_word):
            return True
    return False
