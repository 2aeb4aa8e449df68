"""Discord, as DiscordChatExporter saves it, and Telegram Desktop's export."""

from collections.abc import Iterable
from typing import Any

from sociolect.stages.ingest.layouts.layout import Fields, Layout

_SERVICE = "service message"  # someone joined, pinned a message, or the like


def unpack_discord(export: dict[str, Any]) -> Iterable[Any] | None:
    if not ({"guild", "channel"} <= export.keys() and isinstance(export.get("messages"), list)):
        return None
    return _each_with(export["messages"], guild=export["guild"], channel=export["channel"])


def unpack_telegram(chat: dict[str, Any]) -> Iterable[Any] | None:
    if not ({"type", "id"} <= chat.keys() and isinstance(messages := chat.get("messages"), list)):
        return None
    if not all(isinstance(message, dict) and {"type", "date"} <= message.keys() for message in messages):
        return None
    about = {"name": chat.get("name"), "id": chat["id"]}
    return _each_with((message | {"text": _joined(message.get("text"))} for message in messages), chat=about)


def _each_with(messages: Iterable[Any], **about: Any) -> Iterable[Any]:
    return (message | about if isinstance(message, dict) else message for message in messages)


def _joined(text: Any) -> Any:
    """Formatted text comes in pieces."""
    if not isinstance(text, list):
        return text
    return "".join(str(piece.get("text", "") if isinstance(piece, dict) else piece) for piece in text)


def _finish_discord(fields: Fields) -> str | None:
    fields["distinguished"] = "bot" if fields.get("is_bot") else None
    fields.setdefault("parent_id", None)
    return None if str(fields.get("kind") or "default").lower() in ("default", "reply", "19") else _SERVICE


def _finish_telegram(fields: Fields) -> str | None:
    """Each chat numbers its messages from 1."""
    for name in ("id", "parent_id"):
        fields[name] = fields.get(name) and f"{fields.get('link_id')}/{fields[name]}"
    return _SERVICE if fields.get("kind") == "service" else None


LAYOUTS = (
    Layout(
        "DiscordChatExporter's JSON",
        ("guild.name channel.id content author.name",),
        {"id": "id", "community": "guild.name", "author": "author.name", "created_at": "timestamp"}
        | {"parent_id": "reference.message_id", "link_id": "channel.id", "body": "content"}
        | {"edited": "timestamp_edited", "kind": "type", "is_bot": "author.is_bot"},
        finish=_finish_discord,
    ),
    Layout(
        "DiscordChatExporter's CSV",
        ("author_id author date content attachments",),
        {"author": "author", "created_at": "date", "body": "content"},
        community_in_path=r"([^/]+?) - [^/]* \[\d+\][^/]*$",
    ),
    Layout(
        "Telegram's export",  # a name there is whatever its bearer likes, and many bear the same
        ("chat.id chat.name type date text",),
        {"id": "id", "community": "chat.name", "author": "from_id from", "created_at": "date_unixtime date"}
        | {"parent_id": "reply_to_message_id", "link_id": "chat.id", "body": "text"}
        | {"edited": "edited_unixtime", "kind": "type"},
        finish=_finish_telegram,
    ),
)
