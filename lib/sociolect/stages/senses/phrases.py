"""The fixed phrases in which a community uses a word, and the others seldom do."""

from collections import Counter
from collections.abc import Sequence

from sociolect.stages.common.uses import REACH
from sociolect.text.cleaning import readable
from sociolect.text.terms import is_content_word

_MOST = 4
_FEWEST_USERS, _LEAST_SHARE = 3, 0.08
_TIMES_ELSEWHERE = 4
_KEEPS = 0.75  # of a phrase's users, for a longer one to stand in its place
_SPANS = [(left, right) for left in range(3) for right in range(3) if 0 < left + right <= 2]
_OPENERS, _CLOSERS = {"the", "on", "in", "at", "no"}, {"up", "out", "off", "down", "on"}
_JOINTS = {"-", "&", "/"}

Phrase = tuple[tuple[str, ...], tuple[str, ...]]  # the words before the term, and those after it


def fixed_phrases(term: str, here: Sequence[Sequence[str]], elsewhere: Sequence[Sequence[str]]) -> list[str]:
    """From the neighbours of each use, commonest first."""
    counts = _counted(here)
    common = {phrase: n for phrase, n in counts.items() if n >= max(_FEWEST_USERS, _LEAST_SHARE * len(here))}
    if not (common := {phrase: n for phrase, n in common.items() if _stands_alone(phrase)}):
        return []
    others = _counted(elsewhere)
    own = {p: n for p, n in common.items() if n / len(here) >= _TIMES_ELSEWHERE * others[p] / len(elsewhere)}
    whole = [p for p in own if not any(_extends(q, p) and own[q] >= _KEEPS * own[p] for q in own)]
    kept = sorted((p for p in whole if not any(_extends(p, q) for q in whole)), key=lambda p: (-own[p], p))
    return [_written([*before, *term.split(), *after]) for before, after in kept[:_MOST]]


def _counted(uses: Sequence[Sequence[str]]) -> Counter[Phrase]:
    return Counter(
        (use[REACH - left : REACH], use[REACH : REACH + right])
        for use in map(tuple, uses)
        for left, right in _SPANS
    )


def _stands_alone(phrase: Phrase) -> bool:
    """It has no loose end, as "of the cap" and "pick and" do."""
    before, after = phrase
    opens = not before or is_content_word(before[0]) or (before[0] in _OPENERS and len(before + after) == 2)
    closes = not after or is_content_word(after[-1]) or after[-1] in _CLOSERS
    return opens and closes and all(word.isalnum() or word in _JOINTS for word in before + after)


def _extends(longer: Phrase, shorter: Phrase) -> bool:
    before, after = longer[0][len(longer[0]) - len(shorter[0]) :], longer[1][: len(shorter[1])]
    return longer != shorter and (before, after) == shorter


def _written(words: list[str]) -> str:
    return readable(" ".join(words)).replace(" - ", "-").replace(" / ", "/")
