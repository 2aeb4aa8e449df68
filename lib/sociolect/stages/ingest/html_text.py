"""From a comment in HTML to the text that its author typed, in Markdown where the analysis goes by that."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = "p, div, li, tr, ul, ol, table, aside, hr, h1, h2, h3, h4, h5, h6, blockquote, pre"
# The last three are Discourse's: who is quoted, a linked page's preview, and an image's size.
_NOT_THE_AUTHORS = "script, style, aside.quote > .title, aside.onebox, .lightbox-wrapper"
_TAG = re.compile(
    r"</(?:a|b|i|u|s|p|em|strong|span|div|li|code|pre|blockquote|font|h\d)>|<(?:p|br|hr|wbr) ?/?>"
    r"|<(?:a|img|p|span|div) [^<>]*=",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_RENDERED = re.compile(r'\s*(?:<!-- SC_OFF -->|<div class="md"|<p>(?s:.*)</p>\s*$)')


def text_of_html(markup: str) -> str:
    """Paragraphs stay apart. Quotations and code are marked, so that they are not counted as the author's."""
    page = LexborHTMLParser(f"<body>{markup}")
    for node in reversed(page.css(_NOT_THE_AUTHORS)):
        node.decompose()
    for node in page.css("br"):
        is_line_ended = node.next and node.next.is_text_node and node.next.text().startswith("\n")
        node.replace_with("" if is_line_ended else "\n")
    for selector, mark in ((_BLOCKS, "\n\n"), ("td, th", " "), ("pre", "\n```\n"), (":not(pre) > code", "`")):
        for node in page.css(selector):
            node.insert_before(mark)
            node.insert_after(mark)
    for node in reversed(page.css("blockquote")):  # the inner ones first
        node.replace_with(re.sub(r"(?m)^", "> ", _tidy(node.text())))
    return _tidy(page.body.text()) if page.body else ""


def text_of_unknown(text: str) -> str:
    """For a source that does not say what it holds. Without a tag, `a <b and c> d` and `&copy=2` are text."""
    if _TAG.search(text):
        return text_of_html(text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def is_rendered(text: str) -> bool:
    """Whether a comment from Reddit is its HTML. Markdown that only speaks of tags is not."""
    return bool(_RENDERED.match(text))


def _tidy(text: str) -> str:
    return re.sub(r"[ \t]*\n\s*\n", "\n\n", text).strip()
