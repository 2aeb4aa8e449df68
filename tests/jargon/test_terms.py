"""The pieces of the jargon stage, without Spark."""

from collections import Counter
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sociolect.stages.jargon.blocks import Blocks
from sociolect.stages.jargon.evidence import weigh_evidence
from sociolect.stages.jargon.own_name import is_own_name
from sociolect.stages.jargon.phrases import find_phrases
from sociolect.stages.jargon.running_words import BREAK, read_words
from sociolect.stages.jargon.uses import Terms
from sociolect.text.words import tokenise

TEXTS = st.lists(st.text("abAB1 \n.-'&é,😀", max_size=30), min_size=1, max_size=8)


def read(*texts):
    return read_words(pa.array(texts))


def a_block_each(*texts):
    return Blocks((pa.table({"text": [text]}) for text in texts), BytesIO())


def occurrences(terms, *texts):
    index = Terms(pa.array(terms))
    found = pd.concat(map(index.find, a_block_each(*texts)))
    return Counter(index.names.take(found.term.to_numpy()).to_pylist())


@given(TEXTS)
def test_the_words_are_the_tokenisers(texts):
    words = read(*texts)
    tokens = tokenise(pa.array(texts)).to_lists().to_pylist()
    expected = [(row, word) for row, text in enumerate(tokens) for word in text if word.isalnum()]
    assert list(zip(words.comment, words.vocabulary.take(words.ids).to_pylist(), strict=True)) == expected
    assert (words.joint[np.diff(words.comment, prepend=-1) > 0] == BREAK).all()


def test_a_phrase_spans_a_hyphen_but_no_punctuation_line_or_comment():
    texts = [
        "a One-Shot and a one shot",
        "one, shot",
        "one - shot",
        "one\nshot",
        "one xxnum shot",
        "one",
        "shot",
    ]
    assert occurrences(["one shot"], *texts) == {"one shot": 2}


def test_an_ampersand_or_apostrophe_binds():
    found = occurrences(["d&d", "d", "player's handbook", "ll"], "D&D, the Player’s Handbook, we'll see")
    assert found == {"d&d": 1, "player's handbook": 1}


def test_copied_passages_do_not_count():
    form = "Hello {}, your zorp was converted to metric units for you today"
    assert occurrences(["zorp"], *map(form.format, "abc"), "my zorp") == {"zorp": 1}


def test_shouting_is_not_an_abbreviation():
    assert read("NTA. He is, I SAY SO, an OP or McCoy").in_capitals.tolist() == [1, 0, 0, 0, 0, 0, 0, 1, 0, 0]


def test_phrases_neither_open_nor_close_with_a_function_word():
    texts = [f"w{n} v{n} went no contact with the u{n} x{n}" for n in range(20)]
    terms = set(find_phrases(a_block_each(*texts)).term)
    assert "no contact" in terms
    assert not {"contact with", "with the", "went no"} & terms


USES = st.lists(st.tuples(st.sampled_from("ab"), *[st.integers(1, 6)] * 5), min_size=1, max_size=40)


@given(USES)
def test_support_is_what_remains_without_the_busiest_source(uses):
    rows = pd.DataFrame(uses, columns=["term", "user", "thread", "day", "before", "after"])
    evidence = weigh_evidence(rows, {"thread": 9, "day": 9})
    for term, own in rows.groupby("term"):
        left = []
        for source, span in (("thread", 1), ("day", 2), ("before", 1), ("after", 1)):
            windows = [own[source].between(first, first + span - 1) for first in sorted(set(own[source]))]
            left.append(own.user[~max(windows, key=sum)].nunique())
        assert evidence.support[term] == min(left)
        assert evidence.users[term] == own.user.nunique()
        assert evidence.threads[term] == own.thread.nunique()


@pytest.mark.parametrize(
    ("term", "community", "expected"),
    [
        ("cat", "cats", True),
        ("d&d", "dnd", True),
        ("wall street bets", "wallstreetbets", True),
        ("wsb", "wallstreetbets", True),
        ("aita", "amitheasshole", True),
        ("rainbow six", "rainbow6", True),
        ("fortnite", "fortnitebr", True),
        ("pcmr", "pcmasterrace", True),
        ("mr", "masterrace", True),
        ("twox", "twoxchromosomes", True),
        ("iama request", "iama", True),
        ("bet slip", "bets", False),
        ("nta", "amitheasshole", False),
        ("exmo", "exmormon", False),
        ("catnip", "cat", False),
        ("wb", "wallstreetbets", False),
    ],
)
def test_own_names(term, community, expected):
    dictionary = {"wall", "street", "bet", "am", "the", "master", "race", "chromosome"}
    assert is_own_name(term, community, dictionary) == expected
