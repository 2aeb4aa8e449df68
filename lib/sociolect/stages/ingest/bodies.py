"""A comment's text as it is stored, and what became of it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import UNSET

from sociolect.stages.ingest.pseudonyms import MENTION_HINT, Pseudonyms
from sociolect.stages.ingest.records import Record

_STATE_OF_MARK = {
    "": "missing",
    "[deleted]": "deleted",
    "[deleted by user]": "deleted",
    "[removed]": "removed",
    "[ Removed by Reddit ]": "removed",
    "[ Removed by moderator ]": "removed",
}
# Reddit escapes just these, in this order of undoing. html.unescape would also make "&copy=2" a ©.
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"), ("&#x200B;", ""))

_BY_ITS_AUTHOR = (None, "deleted", "author")  # the other kinds of removal are by moderators or by Reddit


def stored_bodies(records: list[Record], pseudonyms: Pseudonyms) -> dict[str, pa.Array]:
    """The columns body and body_state."""
    bodies = pa.array([_post_text(r) if r.body is UNSET else r.body or "" for r in records], pa.string())
    marks = pc.index_in(pc.ascii_trim_whitespace(bodies), pa.array(list(_STATE_OF_MARK)))
    states = pa.array(list(_STATE_OF_MARK.values())).take(marks).fill_null("text")
    # The mark is also set when a moderator removed the comment later, and removal_type then says so.
    withdrawn = [i for i, record in enumerate(records) if record.meta and record.meta.was_deleted_later]
    if withdrawn:
        later = [_later_state(records[i]) for i in withdrawn]
        states = pc.replace_with_mask(states, np.isin(np.arange(len(records)), withdrawn), pa.array(later))
    bodies = pc.if_else(pc.equal(states, "text"), bodies, None)

    has_markup = pc.match_substring_regex(bodies, rf"&(?:amp|lt|gt|#x200B);|{MENTION_HINT}").fill_null(False)
    rewritten = [pseudonyms.in_text(_unescaped(body)) for body in bodies.filter(has_markup).to_pylist()]
    bodies = pc.replace_with_mask(bodies, has_markup, pa.array(rewritten, pa.string()))
    return {"body": bodies, "body_state": states}


def without_bare_names(bodies: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
    has_mention = pc.match_substring_regex(bodies, MENTION_HINT).fill_null(False)
    masked = map(pseudonyms.beside_mentions, bodies.filter(has_mention).to_pylist())
    return pc.replace_with_mask(bodies, has_mention, pa.array(masked, pa.string()))


def _later_state(record: Record) -> str:
    return "removed" if record.meta and record.meta.removal_type not in _BY_ITS_AUTHOR else "deleted"


def _post_text(post: Record) -> str:
    text = (post.selftext or "").strip()
    return text if text and text in _STATE_OF_MARK else f"{post.title}\n\n{text}".strip()


def _unescaped(text: str) -> str:
    for escaped, plain in _ESCAPES:
        text = text.replace(escaped, plain)
    return text
