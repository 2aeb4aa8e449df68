"""ConvoKit's corpora, Discourse, Stack Exchange's dump, and Hacker News."""

from collections.abc import Iterable
from typing import Any

from sociolect.stages.ingest.layouts.layout import UNSAVED, Fields, Layout, make_post

_STACK_SITE = r"((?:[a-z0-9]+\.)*(?:stackexchange|stackoverflow|superuser|serverfault|askubuntu)\.com)"


def unpack_discourse(topic: dict[str, Any]) -> Iterable[Any] | None:
    stream = topic.get("post_stream")
    if not isinstance(stream, dict) or not isinstance(posts := stream.get("posts"), list):
        return None
    return [*posts, *[UNSAVED] * (len(stream.get("stream") or ()) - len(posts))]  # it sends 20 at a time


def _finish_discourse(fields: Fields) -> str | None:
    """A reply names its parent by its number in the topic, so that serves as the id too."""
    for name in ("id", "parent_id"):
        fields[name] = fields.get(name) and f"{fields.get('link_id')}/{fields[name]}"
    if fields.get("user_deleted"):
        fields["body"] = "[deleted]"
    return "service message" if fields.get("kind") in (2, 3) else None


def _finish_stack_comment(fields: Fields) -> None:
    fields["parent_id"] = None


def _finish_stack_post(fields: Fields) -> str | None:
    """Posts and comments are numbered separately."""
    if str(fields.get("kind")) == "1":
        make_post(fields)
    elif str(fields.get("kind")) == "2":
        fields |= {"id": f"answer/{fields.get('id')}", "parent_id": None}
    else:
        return "wiki page"
    return None


def _finish_hacker_news(fields: Fields) -> str | None:
    if fields.get("kind") == "pollopt":
        return "poll option"
    if fields.get("kind") in ("story", "job", "poll") or ("kind" not in fields and fields.get("title")):
        make_post(fields)
        return None
    is_deleted = str(fields.get("is_deleted")).lower() == "true"
    body = "[deleted]" if is_deleted else fields.get("body")
    fields["body"] = "[removed]" if body in ("[dead]", "[flagged]") else body
    if fields.get("link_id") and fields.get("parent_id") == fields["link_id"]:
        fields["parent_id"] = None
    return None


LAYOUTS = (
    Layout(
        "ConvoKit's utterances", ("id conversation_id speaker text",), has_usual_names=True, markup="unknown"
    ),
    Layout(
        "Discourse's posts",
        ("cooked topic_id post_number",),
        {"id": "post_number", "author": "username", "created_at": "created_at", "body": "cooked"}
        | {"parent_id": "reply_to_post_number", "link_id": "topic_id", "kind": "post_type"}
        | {"user_deleted": "user_deleted"},
        markup="html",
        finish=_finish_discourse,
    ),
    Layout(
        "Stack Exchange's comments",
        ("id post_id score text creation_date",),
        {"id": "id", "author": "user_id user_display_name", "created_at": "creation_date"}
        | {"link_id": "post_id", "body": "text"},
        community_in_path=_STACK_SITE,
        finish=_finish_stack_comment,
    ),
    Layout(
        "Stack Exchange's posts",
        ("id post_type_id creation_date",),
        {"id": "id", "author": "owner_user_id owner_display_name", "created_at": "creation_date"}
        | {"link_id": "parent_id", "title": "title", "body": "body", "edited": "last_edit_date"}
        | {"kind": "post_type_id"},
        markup="html",
        community_in_path=_STACK_SITE,
        finish=_finish_stack_post,
    ),
    Layout(
        "Hacker News's items",  # from its own API or BigQuery, then from Algolia's two
        (
            "id type time by",
            "id type time deleted",
            "id time by parent text",
            "created_at_i object_id",
            "created_at_i id type",
        ),
        {"id": "id object_id", "author": "by author", "created_at": "time created_at_i"}
        | {"parent_id": "parent parent_id", "link_id": "story_id", "title": "title"}
        | {"body": "text comment_text story_text", "kind": "type", "is_deleted": "deleted"},
        markup="html",
        community="hackernews",
        finish=_finish_hacker_news,
    ),
)
