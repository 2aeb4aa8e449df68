"""Users' words as HTML: escaped, linked, and folded where they may offend."""

import hashlib
import re
from collections.abc import Collection, Iterable
from importlib.resources import files
from urllib.parse import quote

from markupsafe import Markup, escape

from sociolect.read.results.marking import split_at
from sociolect.text.cleaning import readable

_LINES = files("sociolect.read.report").joinpath("sensitive.txt").read_text().splitlines()
_PATTERNS = [pattern for line in _LINES if not line.startswith("#") for pattern in line.split()]
_SENSITIVE = re.compile(rf"(?<![a-z])(?:{'|'.join(_PATTERNS)})s?(?![a-z])".replace(r"\w", "[a-z]"))


def is_sensitive(text: str) -> bool:
    return _SENSITIVE.search(text.lower()) is not None


def masked(word: str) -> str:
    """The word where nothing can be unfolded, as in a figure."""
    return f"{word[0]}•••" if is_sensitive(word) else word


def page_of(community: str) -> str:
    """A path that is safe on any file system, whatever the community is called."""
    plain = re.sub(r"[^a-z0-9_]", "", community)[:40]
    suffix = "" if plain == community else "-" + hashlib.sha256(community.encode()).hexdigest()[:10]
    return f"communities/r-{plain}{suffix}.html"


def passage(text: str, term: str = "") -> Markup:
    """A sentence or description, with the first use of `term` marked."""
    before, use, after = split_at(text, term)
    shown = Markup("{}<mark>{}</mark>{}").format(before, use, after) if use else escape(before)
    return _folded(shown, "Offensive or explicit: show") if is_sensitive(before + use + after) else shown


def _folded(content: Markup, summary: str) -> Markup:
    return Markup(f'<details class="fold"><summary>{escape(summary)}</summary>{content}</details>')


class Links:
    """Links from a page that lies `root` below the first page. Remembers the words that need an entry."""

    def __init__(self, root: str, communities: Collection[str], linked_words: set[str]) -> None:
        self.root, self.communities, self.linked_words = root, communities, linked_words

    def address(self, community: str) -> str | None:
        return self.root + page_of(community) if community in self.communities else None

    def community(self, name: str) -> Markup:
        address = self.address(name)
        return Markup(f'<a href="{address}">{escape(name)}</a>') if address else escape(name)

    def word(self, word: str) -> Markup:
        self.linked_words.add(word)
        address = f"{self.root}words.html#{quote(word, safe='')}"
        link = Markup(f'<a class="word" href="{address}">{escape(readable(word))}</a>')
        return _folded(link, masked(word)) if is_sensitive(word) else link

    def words(self, words: Iterable[str]) -> Markup:
        return Markup(", ").join(map(self.word, words))
