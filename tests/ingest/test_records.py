import hashlib
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dumps import MAY_2019, PSEUDONYMS, Staged, as_lines, comment, without
from sociolect.stages.ingest.json_lines import whole_lines


def pseudonym(name):
    return PSEUDONYMS.of(name)


def test_a_time_may_be_an_integer_a_string_or_a_float_within_one_file():
    times = [MAY_2019, str(MAY_2019), MAY_2019 + 0.0, MAY_2019 * 1000, "2019-05-04T22:00:00+02:00"]
    staged = Staged([comment(n, created_utc=time) for n, time in enumerate(times)])
    assert set(staged.column("created_at")) == {datetime(2019, 5, 4, 20, tzinfo=UTC)}
    assert set(staged.column("month")) == {"2019-05"}


def test_odd_types_of_other_fields_cost_no_comment():
    odd = [{"edited": True}, {"edited": MAY_2019 + 9}, {"score": None}, {"author": 12345}, {"_meta": None}]
    staged = Staged([comment(n, **fields) for n, fields in enumerate(odd)])
    assert [time is not None for time in staged.column("edited_at")] == [False, True, False, False, False]
    assert staged.column("author_id")[3] == pseudonym("12345")


def test_an_api_exports_parent_is_a_number_or_null():
    records = [
        comment(1, parent_id=int("hkuphqi", 36)),
        comment(2, parent_id=None),
        without(comment(), "parent_id"),
    ]
    assert Staged(records).column("parent_id") == ["t1_hkuphqi", "t3_p1", None]


def test_only_reddits_own_escapes_are_undone():
    body = "a &amp; b &lt;3 &gt; &amp;lt; &amp;#x200B;x.com/?a=1&copy=2"
    assert Staged([comment(body=body)]).column("body") == ["a & b <3 > &lt; x.com/?a=1&copy=2"]


@pytest.mark.parametrize("body", ["a\u2028b\x85c", "a\0b", "long " * 90_000], ids=["breaks", "nul", "long"])
def test_awkward_text_is_kept_whole(body):
    assert Staged((json.dumps(comment(body=body), ensure_ascii=False) + "\n").encode()).column("body") == [
        body
    ]


def test_a_lone_surrogate_costs_only_itself():
    assert Staged([comment(body="hi \ud83d!")]).column("body") == ["hi \ufffd!"]


def test_removed_and_deleted_comments_keep_a_row_without_text():
    staged = Staged(
        [
            comment(1, body="[removed]"),
            comment(2, body="[deleted]", author="[deleted]"),
            comment(3, _meta={"was_deleted_later": True}),
            comment(4, _meta={"was_deleted_later": True, "removal_type": "removed"}),
        ]
    )
    assert staged.column("body") == [None] * 4
    assert staged.column("body_state") == ["removed", "deleted", "deleted", "removed"]
    assert staged.column("author_id")[:2] == [pseudonym("author1"), None]


@pytest.mark.parametrize(
    ("kind", "state"),
    [("moderator", "removed"), ("automod_filtered", "removed"), ("reddit", "removed"), ("author", "deleted")],
)
def test_only_its_author_deletes_a_post(kind, state):
    post = without(comment(title="Hi", _meta={"was_deleted_later": True, "removal_type": kind}), "body")
    assert Staged([post], posts=True).column("body_state") == [state]


def test_every_spelling_of_a_name_is_one_author_for_ingest_bots_and_forget():
    spellings = ["Zoë", "u/ZOË", "/u/Zoe\u0308", " /user/zoë/", "Ｚｏë", "https://old.reddit.com/user/Zoë"]
    staged = Staged([comment(author=name) for name in spellings], bots="u/Zoë")
    assert set(staged.column("author_id")) == {PSEUDONYMS.of_typed(name)[0] for name in spellings}
    assert set(staged.column("author_id")) == {pseudonym("zoë")}
    assert set(staged.column("posted_as")) == {"bot"}


def test_forget_knows_the_pseudonym_that_format_1_gave_a_prefixed_name():
    assert hashlib.blake2s(b"key" + b"u/ann").hexdigest()[:16] in PSEUDONYMS.of_typed("Ann")


@pytest.mark.parametrize("name", ["u/[deleted]", "Anonymous", "DELETED", "None", "Deleted User", "<unknown>"])
def test_a_placeholder_is_nobody(name):
    assert Staged([comment(author=name)]).column("author_id") == [None]
    assert PSEUDONYMS.of_typed(name) == []


@pytest.mark.parametrize(
    ("name", "theirs", "others", "is_nobody"),
    [
        ("Gast", 950, 50, True),
        ("Ann", 800, 200, False),
        ("Ann", 100, 0, False),
        ("AutoModerator", 999, 1, False),
    ],
)
def test_one_name_on_nearly_all_of_a_large_file_is_noticed(name, theirs, others, is_nobody):
    records = [*map(comment, range(others)), *(comment(others + n, author=name) for n in range(theirs))]
    assert Staged(records).receipt.dominant_author == (pseudonym(name) if is_nobody else None)


def test_ids_and_pseudonyms_are_those_of_format_1():
    (row,) = Staged([without(comment(author="u/Ann", body="hi u/bob"), "id")]).comments
    assert (row["id"], row["author_id"]) == ("#1336f9bfbeb03bcff515ab52-1", "c0cb6895ebce7d78")


def test_a_forgotten_comment_is_refused_under_any_name_but_its_row_number_is_free():
    records = [comment(1, author="Ann"), comment(2), comment(3, id=7, author=None), comment(4, id=7)]
    staged = Staged(records, forgotten=((pseudonym("ann"),), ("c2", "7")))
    assert staged.column("body") == ["comment number 4"]


def test_no_name_is_stored():
    body = (
        r"u/Jo_Ann /u/jo\_ann [x](https://www.reddit.com/user/JO_ANN/) r/u_jo_ann, but either/or and you/they"
    )
    staged = Staged([comment(author="Jo_Ann", subreddit="u_Jo_Ann", body=body)])
    assert "jo" not in str(staged.comments).lower()
    assert str(staged.comments).count(pseudonym("jo_ann")) == 6
    assert staged.column("body")[0].endswith("but either/or and you/they")


@pytest.mark.parametrize(
    "body",
    [
        "[Alice_B](https://www.reddit.com/user/Alice_B) said so",
        r"[**alice\_b**'s profile](/u/Alice_B \"Alice_B\") said so",
        "_Alice_B_ (u/alice_b), @Alice_B said so",
        "[Alice_B][1]\n\n[1]: https://old.reddit.com/u/Alice_B\n\nShe said so",
    ],
)
def test_no_name_is_stored_beside_its_pseudonym(body):
    (stored,) = Staged([comment(body=body)]).column("body")
    assert "alice" not in stored.lower()
    assert stored.count(f"/{pseudonym('alice_b')}") == body.lower().count("alice")
    assert stored.endswith("said so")


def test_bots_and_moderators_are_marked():
    authors = ["AutoModerator", "haiku_bot", "SpellingBot", "Mine", "cats-ModTeam", "Talbot", None]
    records = [comment(author=author) for author in authors] + [comment(distinguished="moderator")]
    assert Staged(records, bots="mine").column("posted_as") == [
        *["bot"] * 4,
        "moderator",
        None,
        None,
        "moderator",
    ]


def test_posts_are_skipped_with_a_count_unless_asked_for():
    post = without(comment(1, title="Hello", selftext="there"), "body", "parent_id", "link_id")
    assert Staged([post, comment(1)]).receipt.filtered == {"post": 1}
    kept = Staged([post, comment(1)], posts=True)
    assert (kept.column("id"), kept.column("body")[0]) == (["t3_c1", "c1"], "Hello\n\nthere")


def test_filters_count_by_reason_and_keep_top_level_activity():
    records = [
        comment(1),
        comment(2, subreddit="dogs"),
        comment(3, subreddit="dogs", parent_id="t1_c2"),
        comment(4, created_utc=MAY_2019 + 86_400),
        comment(5, subreddit=""),
    ]
    staged = Staged(records, communities="r/CATS", until="2019-05-04")
    assert staged.column("id") == ["c1"]
    assert staged.receipt.filtered == {"other community": 2, "other date": 1, "no community": 1}
    assert {row["author_id"] for row in staged.activity} == {pseudonym(f"author{n}") for n in (1, 2, 4)}


def test_bad_lines_fail_a_file_with_examples_but_not_their_text():
    deep = b'{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}\n"
    content = (
        as_lines([comment()]) + b'\n{"body": "secret\n[1]\n' + deep + as_lines([comment(created_utc="soon")])
    )
    error = Staged(content).error
    assert "4 of 5 lines" in error
    assert "line 3: not valid JSON" in error
    assert "secret" not in error
    assert [(row["line"], row["reason"]) for row in Staged(content, max_rejected_share=0.9).rejects] == [
        (3, "not valid JSON"),
        (4, "not a JSON object"),
        (5, "nested too deeply"),
        (6, "unreadable date"),
    ]


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)
fields = st.sampled_from([*comment(), "title", "selftext", "edited", "distinguished", "_meta"])
mangled = st.dictionaries(fields, any_json, max_size=3).map(lambda odd: json.dumps(comment() | odd).encode())
junk = st.binary(max_size=20).filter(lambda line: b"\n" not in line)


NEIGHBOURS = Staged([comment(7), comment(8)]).comments


@settings(max_examples=100)
@given(st.lists(mangled | junk, max_size=6))
def test_every_line_is_accounted_for_and_none_harms_its_neighbours(lines):
    first, last = as_lines([comment(7)]), as_lines([comment(8)])
    staged = Staged(
        first + b"".join(line + b"\n" for line in lines) + last, max_rejected_share=1, day_first=True
    )
    assert staged.receipt.lines == 2 + sum(bool(line.strip()) for line in lines)
    assert len(staged.rejects) == staged.receipt.rejected
    assert [row for row in staged.comments if row["id"] in ("c7", "c8")] == NEIGHBOURS


@given(st.lists(st.sampled_from([b"a", b"\n", b"bc\nd", b"\n\ne\n"])))
def test_chunks_are_recut_at_line_ends(chunks):
    pieces = [bytes(piece) for piece in whole_lines(chunks) if piece]
    assert all(piece.endswith(b"\n") for piece in pieces)
    assert b"".join(pieces).splitlines() == b"".join(chunks).splitlines()
