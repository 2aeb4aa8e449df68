"""From comments to a glossary, with pandas in place of Spark's joins."""

import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sociolect.stages.jargon import survey
from sociolect.stages.jargon.blocks import each_community
from sociolect.stages.jargon.glossary import SENSE_COLUMNS, write_glossary
from sociolect.stages.jargon.phrases import find_phrases
from sociolect.stages.jargon.settings import JargonSettings

FILLER = ["".join(random.Random(n).choices("abcdefghijklmnopqrstuvwxyz", k=7)) for n in range(300)]
COMMENTS = 600


def chatter(seed):
    rng = random.Random(seed)
    return pd.DataFrame(
        {
            "id": f"{seed}_{n}",
            "user": n + 1,
            "thread": rng.randint(1, 60),
            "day": rng.randint(1, 90),
            "text": " ".join(rng.choices(FILLER, k=12)),
        }
        for n in range(COMMENTS)
    )


def plant(comments, words, rows, **sources):
    rows = list(rows)
    comments.loc[rows, "text"] = [f"{text[:47]} {words} {text[48:]}" for text in comments.text[rows]]
    for name, values in sources.items():
        comments.loc[rows, name] = values
    return comments


def surveyed(own, other, block_size):
    """The candidates, and the survey's rows."""
    comments = pd.concat([own.assign(community="knitting"), other.assign(community="other")])
    batches = pa.Table.from_pandas(comments, preserve_index=False).to_batches(block_size)
    phrases = next(find_phrases(blocks) for _, blocks in each_community(batches))
    words = pd.DataFrame({"term": sorted(set(" ".join(own.text).lower().split()))})
    candidates = pd.concat([words, phrases.sort_values("term")], ignore_index=True)
    candidates = candidates[candidates.term.str.fullmatch(r"[a-z ]+")].drop(columns="comments")
    counter = survey.Survey(pa.table(candidates.assign(community="knitting")))
    return candidates, pa.Table.from_batches(counter.run(each_community(batches)))


def glossary(own, other=None, senses=(), block_size=COMMENTS):
    candidates, rows = surveyed(own, chatter(1) if other is None else other, block_size)
    overall = rows.filter(pc.is_null(rows["community"])).to_pandas().set_index("term").users
    rows = rows.filter(pc.is_valid(rows["community"]))
    facts = candidates.set_index("term").join(
        pd.DataFrame(senses, columns=["term", *SENSE_COLUMNS]).set_index("term")
    )
    facts = facts.reindex(overall.index).assign(overall=overall).loc[rows["term"].to_pylist()]
    for name, values in facts.items():
        is_text = name in ("description", "example", "example_id")
        rows = rows.append_column(
            name, pa.array(values, pa.string() if is_text else pa.float64(), from_pandas=True)
        )
    entries = write_glossary(rows, {"frog"}, JargonSettings())
    return entries.set_index("term") if len(entries) else entries


def test_communities_that_talk_alike_have_no_entries():
    assert glossary(chatter(0)).empty


def test_words_phrases_and_abbreviations_with_their_evidence():
    own = plant(chatter(0), "tink", range(40))
    plant(own, "tinks", range(40, 70))
    plant(own, "second-sock syndrome", range(100, 140))
    plant(own, "SSS", range(200, 240))
    plant(own, "knitting", range(300, 400))
    entries = glossary(own)
    assert list(entries.index[:1]) == ["sss"]
    assert dict(entries.kind) == {"sss": "word", "second-sock syndrome": "phrase", "tink": "word"}
    assert entries.expansion.dropna().to_dict() == {"sss": "second sock syndrome"}
    assert list(entries.users) == [40, 40, 40]
    for term, entry in entries.iterrows():
        assert term in entry.example.lower()
        assert entry.example == own.set_index("id").text[entry.example_id]


def test_a_glossary_is_the_same_however_the_sample_is_cut(monkeypatch):
    own = plant(chatter(0), "tink", range(0, COMMENTS, 9), user=np.arange(67) % 40 + 1)
    other = plant(chatter(1), "tink", range(0, COMMENTS, 15), user=np.arange(40) % 4 + 1)  # in every block
    plant(own, "second sock syndrome", range(1, COMMENTS, 18))
    plant(own, "SSS", range(2, COMMENTS, 18))
    plant(own, "lace weight", range(3, COMMENTS, 75))  # twice in a block
    plant(own, "please do not tink a thing before you have read the rules", [4, 204, 404])
    whole = glossary(own, other)
    assert whole.loc["tink", ["users", "comments", "users_elsewhere"]].tolist() == [40, 67, 4]
    assert whole.expansion.dropna().to_dict() == {"sss": "second sock syndrome"}
    monkeypatch.setattr(survey, "_USES_AT_ONCE", 3000)
    pd.testing.assert_frame_equal(glossary(own, other, block_size=150), whole, check_exact=True)
    assert "lace weight" in set(surveyed(own, other, 150)[0].term)


PIECES = ["no contact", "no contact (NC)", "NC", "nc means", "went", "Went.", "no cake", "we'll", "d&d", "\n"]
TALK = st.lists(st.sampled_from([*PIECES, "a b c d e f g h"]), max_size=5).map(" ".join)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 4), TALK), min_size=6, max_size=14), st.integers(1, 5))
def test_no_count_phrase_example_or_expansion_depends_on_blocks(comments, block_size):
    rows = pd.DataFrame([*comments, (1, "so nc")], columns=["user", "text"])
    rows = rows.assign(id=rows.index.map(str), thread=rows.index % 6, day=rows.index)
    (candidates, whole), (cut_candidates, cut) = (surveyed(rows, rows[:3], n) for n in (99, block_size))
    pd.testing.assert_frame_equal(cut_candidates, candidates, check_exact=True)
    assert cut.to_pylist() == whole.to_pylist()


@pytest.mark.parametrize("source", [{"thread": 7}, {"user": 7}, {"day": 7}, {"day": [7, 8] * 50}])
def test_a_burst_makes_no_entry(source):
    own = plant(chatter(0), "tink", range(40))
    assert list(glossary(plant(own.copy(), "zorp", range(100, 200), **source)).index) == ["tink"]
    assert set(glossary(plant(own, "zorp", range(100, 200))).index) == {"tink", "zorp"}


def test_three_long_threads_count_as_few_users():
    own = plant(plant(chatter(0), "zorp", range(90), thread=[1, 2, 3] * 30), "tink", range(100, 140))
    assert list(glossary(own).index) == ["tink"]


def test_a_nameless_bot_makes_no_entry():
    own = plant(chatter(0), "tink", range(40))
    own.loc[100:200, "text"] = [f"Your zorp count is now {word}" for word in FILLER[:101]]
    assert list(glossary(own).index) == ["tink"]


@pytest.mark.parametrize("sources", [{"thread": 0, "day": 0}, {"thread": 7, "day": 7}])
def test_a_source_of_one_day_or_none_still_has_a_glossary(sources):
    assert list(glossary(plant(chatter(0), "tink", range(40)).assign(**sources)).index) == ["tink"]


@pytest.mark.parametrize(
    ("sampled_users", "share_elsewhere", "entries"), [(80, 0.02, 1), (80, 0.9, 0), (1, 0.3, 0)]
)
def test_a_shared_word_enters_by_a_sense_that_surely_stands_out(sampled_users, share_elsewhere, entries):
    own, other = (plant(chatter(seed), "frog", range(80)) for seed in (0, 1))
    sense = ("frog", 2, 0.9, share_elsewhere, sampled_users, "undo, rip", "I had to frog xxnum rows", "0_3")
    found = glossary(own, other, [sense])
    assert len(found) == entries
    if entries:
        assert found.loc["frog", ["kind", "sense", "users", "example"]].tolist() == [
            "sense",
            2,
            72,
            "I had to frog # rows",
        ]
