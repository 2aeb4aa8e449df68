"""Who a name stands for: one spelling for ingest, mentions, bots and `forget`, and what is no person."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

_MARKS_OF_NONE = ["", "[deleted]", "[removed]", "[unknown]"]
# What sites and scripts write for a missing author. Brackets around one make no difference.
_PLACEHOLDERS = [
    *("anonymous", "anon", "anonymous user", "guest", "unknown", "unknown user", "redacted"),
    *("deleted", "deleted user", "deleted_user", "deleted account", "deleted by user", "removed"),
    *("none", "null", "nan", "na", "n/a", "#n/a", "\\n", "-", "?", "unavailable", "suspended"),
]
_NOBODY = pa.array(
    [*_MARKS_OF_NONE, *(form.format(p) for p in _PLACEHOLDERS for form in ("{}", "[{}]", "<{}>"))]
)
_PROFILE = re.compile(r"(?i)(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?(?:u|user)/([^/]*)/?")

_BOT_NAME = r"(?:[a-z0-9]Bot|(?i:[_-]bot))[_\d-]*$|(?i:^bot[_-])"
KNOWN_BOTS = (
    "automoderator",
    "autotldr",
    "autowikibot",
    "b0trank",
    "commonmisspellingbot",
    "gifv-bot",
    "imguralbumbot",
    "mentioned_videos",
    "mtgcardfetcher",
    "remindmebot",
    "savevideo",
    "sneakpeekbot",
    "snapshillbot",
    "totesmessenger",
    "tweetposter",
    "twitterinfo",
    "visualmod",
    "wikitextbot",
    "xkcd_transcriber",
)


def plain_name(name: str) -> str:
    """`u/Ann`, `/user/ann/` and `ANN` are one author, in any Unicode form."""
    name = _bare(name)
    return name.lower() if name.isascii() else pc.utf8_lower(name).as_py()


def plain_names(names: pa.Array) -> pa.Array:
    """`plain_name` of each, and null for a placeholder."""
    return _lower_or_null(bare_names(names), _NOBODY)


def bare_names(names: pa.Array) -> pa.Array:
    """The same in their own letter case, by which some bots are told."""
    is_unusual = pc.match_substring_regex(names, r"[^!-.0-~]").fill_null(False)
    if not is_unusual.true_count:
        return names
    bare = pa.array(map(_bare, names.filter(is_unusual).to_pylist()), pa.string())
    return pc.replace_with_mask(names, is_unusual, bare)


def as_written(names: pa.Array) -> pa.Array:
    """The spelling that stand-in ids hash, in warehouses of every format."""
    return _lower_or_null(pc.ascii_trim_whitespace(names), pa.array(_MARKS_OF_NONE))


def posted_as(names: pa.Array, distinctions: pa.Array, bots: tuple[str, ...]) -> pa.Array:
    """bot, moderator or null, by the account's name and by what the source says of the comment."""
    names, distinctions = bare_names(names), pc.ascii_lower(distinctions)
    is_named_bot = pc.or_(
        pc.match_substring_regex(names, _BOT_NAME),
        pc.is_in(pc.utf8_lower(names), pa.array(map(plain_name, KNOWN_BOTS + bots))),
    )
    is_bot = pc.or_kleene(is_named_bot, pc.equal(distinctions, "bot"))
    is_moderator = pc.or_kleene(
        pc.is_in(distinctions, pa.array(["moderator", "admin"])), pc.ends_with(names, "-ModTeam")
    )
    return pc.case_when(pc.make_struct(is_bot, is_moderator, field_names=["bot", "mod"]), "bot", "moderator")


def _bare(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip()
    return profile[1] if (profile := _PROFILE.fullmatch(name)) else name


def _lower_or_null(names: pa.Array, nobody: pa.Array) -> pa.Array:
    names = pc.utf8_lower(names)
    return pc.if_else(pc.is_in(names, nobody), None, names)
