"""Which rows with one id are one comment, without Spark."""

from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sociolect.stages.ingest.copies import Copy, settle
from sociolect.stages.ingest.ids import as_read
from sociolect.stages.ingest.tables import BODY_STATES

SECOND, HOUR, DAY = 10**6, 3600 * 10**6, 86_400 * 10**6
MOMENT = 18_020 * DAY + 20 * HOUR + 67 * SECOND
FULL = Copy("kz20a0", "2019-05", "tea", "ann", MOMENT, "t3_p1", "t3_p1", "hi", "text", None, None, 0)
GONE = {"body": None, "body_state": "deleted", "author_id": None}
SCHEMES = {
    "row numbers": lambda row, thread: str(row),
    "a forum's row numbers": lambda row, thread: f"tea:{row}",
    "one for all": lambda row, thread: "same",
    "the post's": lambda row, thread: f"p{thread}x",
    "like Reddit's": lambda row, thread: f"kz20a{row}",
}


def stored_after(*ingests):
    stored = {}
    for copies in ingests:
        by_id = defaultdict(list)
        for copy in (*stored.values(), *copies):
            by_id[as_read(copy.id)].append(copy)
        settled = [comment for same_id in by_id.values() for comment, _ in settle(same_id)]
        assert stored.keys() <= {comment.id for comment in settled}
        stored = {comment.id: replace(comment, source=None) for comment in settled}
        assert len(stored) == len(settled)
    return sorted(stored.values(), key=lambda comment: comment.id)


@st.composite
def exports(draw):
    """Files of different comments. Each has its own scheme of ids, and may lack any field, or the hour."""
    files, number = [], 0
    for _ in range(draw(st.integers(1, 4))):
        scheme, step = draw(st.sampled_from(sorted(SCHEMES))), draw(st.sampled_from([SECOND, HOUR, 40 * DAY]))
        lacking = draw(st.sets(st.sampled_from(["author_id", "created_at", "parent_id", "link_id"])))
        precision, file = draw(st.sampled_from([SECOND, DAY])), []
        for row in range(draw(st.integers(1, 5))):
            number, thread = number + 1, draw(st.integers(0, 1))
            comment = replace(
                FULL,
                id=SCHEMES[scheme](row, thread),
                community=draw(st.sampled_from(["tea", "coffee"])),
                author_id=draw(st.sampled_from(["ann", "bo", None])),
                created_at=(MOMENT + number * step + number * SECOND) // precision * precision,
                link_id=f"t3_p{thread}x",
                parent_id=f"t3_p{thread}x",
                body=f"text {number}",
            )
            file.append(replace(comment, **dict.fromkeys(lacking)))
        files.append(file)
    return files


@settings(max_examples=300)
@given(exports(), st.randoms(), st.booleans())
def test_distinct_comments_survive_any_scheme_of_ids_in_any_order(files, rng, at_once):
    expected = Counter(repr(replace(comment, source=None)) for file in files for comment in file)
    ingests = [rng.sample(file, len(file)) for file in rng.sample(files * 2, 2 * len(files))]
    stored = stored_after(*([[c for file in ingests for c in file]] if at_once else ingests))
    assert Counter(repr(replace(comment, id=as_read(comment.id))) for comment in stored) == expected


versions = st.builds(
    lambda state, text, author, edited_at: replace(
        FULL, body_state=state, body=text if state == "text" else None, author_id=author, edited_at=edited_at
    ),
    st.sampled_from(BODY_STATES),
    st.sampled_from("ab"),
    st.sampled_from([None, "ann"]),
    st.sampled_from([None, MOMENT + HOUR]),
)


@given(st.lists(versions, min_size=1, max_size=5), st.randoms())
def test_copies_merge_alike_in_any_order_and_grouping(copies, rng):
    (row,) = stored_after(copies)
    rng.shuffle(copies)
    assert stored_after(copies[: len(copies) // 2], copies[len(copies) // 3 :]) == [row]
    states = {copy.body_state for copy in copies}
    assert row.body_state == next(s for s in ("deleted", "text", "removed", "missing") if s in states)
    assert (row.body is not None) == (row.body_state == "text")
    assert row.author_id == ("ann" if any(copy.author_id for copy in copies) else None)


@pytest.mark.parametrize(
    "other",
    [
        {"created_at": MOMENT - 5 * HOUR - 7 * SECOND},  # local time, to the minute
        {"created_at": MOMENT // DAY * DAY},
        {"created_at": None, "month": "undated", "author_id": None, "parent_id": None, "link_id": None},
    ],
)
def test_a_poorer_copy_changes_nothing(other):
    assert stored_after([replace(FULL, **other)], [FULL]) == [replace(FULL, source=None)]


@pytest.mark.parametrize(
    "other",
    [
        {"community": "coffee"},
        {"author_id": "bo"},
        {"link_id": "t3_p2"},
        {"created_at": MOMENT + 10 * SECOND},
        GONE | {"created_at": MOMENT + 30 * DAY},
    ],
)
def test_one_contradiction_makes_two_comments(other):
    assert len(stored_after([FULL], [replace(FULL, **other)])) == 2


def test_under_a_row_number_no_text_is_erased_or_given_to_another_author():
    bare = replace(FULL, id="0", created_at=None, parent_id=None, link_id=None, author_id=None)
    removed = replace(bare, author_id="bo", body=None, body_state="removed")
    stored = stored_after([removed], [bare], [replace(bare, **GONE)])
    assert {(row.author_id, row.body) for row in stored} == {("bo", None), (None, "hi"), (None, None)}


def test_a_deletion_finds_its_comment_among_others_with_the_id():
    many = [replace(FULL, id="1", created_at=MOMENT + n * SECOND, body=f"text {n}") for n in range(200)]
    stored = stored_after(many, [replace(many[3], **GONE)], many)
    assert len(stored) == 200
    assert [row.created_at for row in stored if row.body is None] == [many[3].created_at]
