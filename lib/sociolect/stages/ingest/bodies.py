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
_MARKS, _STATES = pa.array(list(_STATE_OF_MARK)), pa.array(list(_STATE_OF_MARK.values()))
_MARKUP = rf"&(?:amp|lt|gt|#x200B);|{MENTION_HINT}"
# Reddit escapes just these, in this order of undoing. html.unescape would also make "&copy=2" a ©.
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"), ("&#x200B;", ""))

_BY_ITS_AUTHOR = (None, "deleted", "author")  # the other kinds of removal are by moderators or by Reddit


def stored_bodies(
    records: list[Record], pseudonyms: Pseudonyms, *, bare_names: bool = False
) -> dict[str, pa.Array]:
    """The columns body and body_state. A mentioned name is masked where it stands bare too, unless asked."""
    bodies = pa.array([_post_text(r) if r.body is UNSET else r.body or "" for r in records], pa.string())
    marks = pc.index_in(pc.ascii_trim_whitespace(bodies), _MARKS)
    states = _STATES.take(marks).fill_null("text")
    # The mark is also set when a moderator removed the comment later, and removal_type then says so.
    withdrawn = [i for i, record in enumerate(records) if record.meta and record.meta.was_deleted_later]
    if withdrawn:
        states = _replaced(states, withdrawn, [_later_state(records[i]) for i in withdrawn])

    marked_up = pc.indices_nonzero(pc.match_substring_regex(bodies, _MARKUP))
    rewritten = [pseudonyms.in_text(_unescaped(body)) for body in bodies.take(marked_up).to_pylist()]
    rewritten = rewritten if bare_names else list(map(pseudonyms.beside_mentions, rewritten))
    has_no_text = pc.not_equal(states, "text").to_numpy(zero_copy_only=False)
    return {"body": _replaced(bodies, marked_up.to_numpy(), rewritten, has_no_text), "body_state": states}


def without_bare_names(bodies: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
    has_mention = pc.match_substring_regex(bodies, MENTION_HINT).fill_null(False)
    masked = map(pseudonyms.beside_mentions, bodies.filter(has_mention).to_pylist())
    return pc.replace_with_mask(bodies, has_mention, pa.array(masked, pa.string()))


def _replaced(
    texts: pa.Array, places: list[int] | np.ndarray, others: list[str], nulls: np.ndarray | None = None
) -> pa.Array:
    """Several times as quick as replace_with_mask."""
    sources = np.arange(len(texts))
    sources[places] = len(texts) + np.arange(len(others))
    return pa.concat_arrays([texts, pa.array(others, pa.string())]).take(pa.array(sources, mask=nulls))


def _later_state(record: Record) -> str:
    return "removed" if record.meta and record.meta.removal_type not in _BY_ITS_AUTHOR else "deleted"


def _post_text(post: Record) -> str:
    text = (post.selftext or "").strip()
    return text if text and text in _STATE_OF_MARK else f"{post.title}\n\n{text}".strip()


def _unescaped(text: str) -> str:
    for escaped, plain in _ESCAPES:
        text = text.replace(escaped, plain)
    return text
