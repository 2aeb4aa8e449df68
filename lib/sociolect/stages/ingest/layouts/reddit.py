"""Reddit's own files, and those of the tools that read Reddit."""

import re
from collections.abc import Iterable
from typing import Any

from sociolect.stages.ingest.layouts.layout import UNSAVED, Fields, Layout
from sociolect.stages.ingest.layouts.usual import sort_out_posts

_PERMALINK = re.compile(
    r"(?:https?://(?:\w+\.)?reddit\.com)?/(r|u|user)/([^/]+)/comments/([a-z0-9]+)(?:/[^/]*/([a-z0-9]+))?"
)
_DAY_FIRST = re.compile(r"^(\d\d)-(\d\d)-(\d\d)$")
_SCRIPTS_ROW = re.compile(r"-?\d+,\d{4}-\d\d-\d\d,(.+,)?u/[^,]+,https://www\.reddit\.com/")


def parts_of_permalink(link: object) -> tuple[str, str, str | None] | None:
    """The community, the thread and the comment."""
    if not isinstance(link, str) or not (found := _PERMALINK.match(link)):
        return None
    return found[2] if found[1] == "r" else f"u_{found[2]}", found[3], found[4]


def fill_from_permalink(fields: Fields) -> None:
    if not (parts := parts_of_permalink(fields.get("permalink"))):
        return
    community, thread, comment = parts
    fields["community"] = fields.get("community") or community
    if "body" not in fields:
        fields["id"] = fields.get("id") or thread
        return
    fields["link_id"] = fields.get("link_id") or thread
    given = str(fields.get("id") or 0)
    if comment and (given == thread or (given.isdigit() and "parent_id" not in fields)):
        fields["id"] = comment


def implied_header(first_line: str) -> list[str]:
    """The dump scripts' filter writes none."""
    if not (row := _SCRIPTS_ROW.match(first_line)):
        return []
    return ["score,created,title,author,link,text\n" if row[1] else "score,created,author,link,body\n"]


def unpack_listing(thing: dict[str, Any]) -> Iterable[Any] | None:
    """What Reddit answers to an address that ends in .json."""
    kind, data = thing.get("kind"), thing.get("data")
    if not isinstance(data, dict) or kind not in ("Listing", "t1", "t3", "more"):
        return None
    if kind == "more":  # only the ids of comments that were not fetched
        return [UNSAVED]
    return data.get("children") or [] if kind == "Listing" else [data]


def _place_in_thread(fields: Fields) -> None:
    """Comments are numbered within their thread, and 1_2 is the second answer to 1."""
    if isinstance(fields.get("created_at"), str):  # as version 2 writes it
        fields["created_at"] = _DAY_FIRST.sub(r"20\3-\2-\1", fields["created_at"])
    place, link = fields.get("id"), parts_of_permalink(fields.get("permalink"))
    if link and str(place).replace("_", "").isdigit():
        parent = str(place).rpartition("_")[0]
        fields |= {"id": f"{link[1]}_{place}", "parent_id": f"{link[1]}_{parent}" if parent else None}


def _layout(name: str, *marks: str, **columns: str) -> Layout:
    return Layout(name, marks, columns, has_usual_names=True, is_reddit=True, finish=sort_out_posts)


LAYOUTS = (
    Layout(
        "RedditExtractoR's comments",
        ("url comment comment_id golds", "url comment comment_id date timestamp"),
        {"id": "comment_id", "body": "comment", "permalink": "url"},
        has_usual_names=True,
        finish=_place_in_thread,
    ),
    Layout(
        "RedditExtractoR 2's comments",  # author is the post's, and link is where the post points
        ("structure comm_date comment user",),
        {"id": "structure", "community": "subreddit", "author": "user", "created_at": "comm_date"}
        | {"body": "comment", "permalink": "url"},
        is_reddit=True,
        finish=_place_in_thread,
    ),
    Layout(
        "RedditExtractoR's threads",
        ("url title text subreddit comments timestamp",),
        {"community": "subreddit", "author": "author", "created_at": "timestamp", "title": "title"}
        | {"selftext": "text", "permalink": "url"},
        is_reddit=True,
    ),
    _layout("BDFR's comments", "submission body parent_id replies", body="body", link_id="submission"),
    _layout("Reddit's export of one's own comments", "permalink gildings link parent body", body="body"),
    _layout("Reddit's comments", "subreddit created_utc body link_id", body="body"),
    _layout("PRAW's comments", "subreddit body parent_id post_id", "subreddit body parent_id submission_id"),
    _layout("PRAW's comments", "subreddit body parent_id submission", link_id="submission"),
    _layout("Reddit's posts", "subreddit created_utc title selftext permalink"),
    Layout("the dump scripts' comments", ("author score created link body",), has_usual_names=True),
    Layout(
        "the dump scripts' posts",
        ("author title score created link text",),
        {
            "author": "author",
            "created_at": "created",
            "title": "title",
            "selftext": "text",
            "permalink": "link",
        },
    ),
)
