"""The columns of a file from no known tool, by the names that scripts usually give them."""

from collections.abc import Container

from sociolect.stages.ingest.layouts.layout import Fields, Layout, listed, make_post, squeezed

NAMES = {
    "id": "comment_id id message_id",
    "community": "subreddit meta.subreddit subreddit.name community board forum subreddit_name "
    "subreddit.display_name subreddit_name_prefixed community.name",
    "author": "author speaker user username user_name author_name author_id user_id author.name "
    "author.username user.username user.login user.name account.acct author_display_name "
    "owner.user_id",
    "created_at": "created_utc created_at timestamp created datetime date posted_at published_at "
    "creation_date created_time created_date date_created timestamp_utc",
    "parent_id": "parent_id reply_to parent in_reply_to_id parent_comment_id",
    "link_id": "link_id conversation_id root thread_id submission_id post_id topic_id",
    "title": "title",
    "selftext": "selftext self_text",
    "permalink": "permalink comment_url link url post_url thread_url",
    "distinguished": "distinguished",
    "edited": "edited edited_at",
    "was_deleted_later": "_meta.was_deleted_later",
    "removal_type": "_meta.removal_type",
    "kind": "type kind",
}
TEXTS = "body text comment content message contents text_display text_original"
# These say whose text they are, and so win over the others.
COMMENT_TEXTS = "comment_body comment_text comment_content comment.body comment.text"
POST_TEXTS = "post_body post_text post_content"
_OF_A_POST = "num_comments comms_num comment_count n_comments upvote_ratio is_self over_18 link_flair_text"
_OF_A_COMMENT = f"{NAMES['parent_id']} link_id comment_id comment"
_ITS_OWN = ("id", "author", "created_at", "edited", "distinguished")  # a post has others than its comments
_PREFIXED = (*_ITS_OWN, "community", "parent_id", "link_id", "permalink")


def first_of(columns: str, present: Container[str]) -> str | None:
    return next((name for name in listed(columns) if name in present), None)


def usual_columns(present: Container[str]) -> dict[str, str]:
    columns = {field: found for field, names in NAMES.items() if (found := first_of(names, present))}
    if texts := rival_texts(present):
        columns["body"] = texts[0]
    if texts and first_of(f"{COMMENT_TEXTS} comment comment_author", present):
        return _of_the_comment(columns, present)
    if _is_of_posts(columns, present):
        if text := columns.pop("body", None) or first_of(POST_TEXTS, present):
            columns["selftext"] = text
        if "id" not in columns and (own := first_of("post_id submission_id", present)):
            columns["id"] = own
        columns.pop("link_id", None)
    return columns


def rival_texts(present: Container[str]) -> list[str]:
    """The columns with the best claim to be the text."""
    claims = ([name for name in listed(names) if name in present] for names in (COMMENT_TEXTS, TEXTS))
    return next(filter(None, claims), [])


def counts_comments(header: list[str]) -> bool:
    """Or has another column that only a table of posts has."""
    return bool(first_of(_OF_A_POST, set(map(squeezed, header))))


def _of_the_comment(columns: dict[str, str], present: Container[str]) -> dict[str, str]:
    """Where a post's columns stand beside each of its comments', the plain names may be the post's."""

    def prefixed(*starts: str) -> dict[str, str]:
        spellings = {f: " ".join(start + n for start in starts for n in NAMES[f].split()) for f in _PREFIXED}
        return {field: found for field, names in spellings.items() if (found := first_of(names, present))}

    comments, posts = prefixed("comment_", "comment."), prefixed("post_", "post.", "submission_")
    has_twin = any(field in comments and field in columns for field in ("author", "created_at"))
    other_texts = set(listed(f"{TEXTS} {NAMES['selftext']}")) - {columns.get("body")}
    has_posts_text = any(name in present for name in other_texts)
    has_posts_facts = "title" in columns and first_of(f"id {_OF_A_POST}", present) and "id" in comments
    if has_twin or has_posts_text or has_posts_facts:
        if "id" in present and "link_id" not in columns:
            columns["link_id"] = "id"
        columns = {field: name for field, name in columns.items() if field not in _ITS_OWN or field in posts}
    return {field: name for field, name in columns.items() if field not in ("title", "selftext")} | comments


def _is_of_posts(columns: dict[str, str], present: Container[str]) -> bool:
    """A title alone may be that of a comment's thread."""
    if "title" not in columns or "selftext" in columns or first_of(_OF_A_COMMENT, present):
        return False
    is_link_post = "url" in present and "subreddit" in columns.get("community", "")
    return bool(first_of(_OF_A_POST, present)) or is_link_post


def sort_out_posts(fields: Fields) -> None:
    """One table may hold both: a comment's title is then empty, or a column tells the kind."""
    kind, title = str(fields.get("kind")).lower(), fields.get("title")
    if kind in ("post", "submission", "t3") and title and "body" in fields and "selftext" not in fields:
        make_post(fields)
    elif "body" not in fields and "selftext" in fields and (kind == "comment" or title in ("", "Comment")):
        fields["body"] = fields.pop("selftext")


USUAL = Layout(
    "a table with usual column names", (), has_usual_names=True, markup="unknown", finish=sort_out_posts
)
