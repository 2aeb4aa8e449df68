from collections import Counter
from itertools import groupby, pairwise

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import bert_words
from sociolect.demo.corpus import generate
from sociolect.stages.common.counting import count_community, count_words
from sociolect.text.textrank import is_noun_or_adjective, textrank
from sociolect.warehouse.batches import each_group, whole_groups


@given(st.lists(st.tuples(st.integers(0, 3), st.text("ab É.", max_size=12))))
def test_a_user_counts_once_for_each_word(comments):
    users, texts = np.array([user for user, _ in comments]), pa.array([t for _, t in comments], pa.string())
    uses = [(word, user) for user, text in comments for word in bert_words(text)]
    counted = count_words(texts, users).to_pylist()
    assert {row["word"]: row["users"] for row in counted} == Counter(word for word, _ in set(uses))
    assert {row["word"]: row["occurrences"] for row in counted} == Counter(word for word, _ in uses)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["", "cat dog", "red cat é", "b a"])), min_size=1)
)
def test_a_community_counts_alike_in_one_block_and_in_many(comments):
    rows = [{"user": user, "position": n, "text": text} for n, (user, text) in enumerate(comments)]
    whole = pa.Table.from_pylist(rows).sort_by("user")
    words = count_community([whole], with_textrank=True)
    assert words == count_community(each_group(whole.to_batches(), ["user"]), with_textrank=True)
    order = [(-row["users"], row["word"].encode(), row["rank"]) for row in words.to_pylist()]
    assert [rank for *_, rank in sorted(order)] == list(range(1, len(order) + 1))


@given(st.lists(st.integers(0, 5)).map(sorted), st.integers(1, 4), st.integers(0, 60))
def test_no_group_is_split_however_the_batches_fall(keys, rows_per_batch, size):
    batches = pa.table({"key": pa.array(keys, pa.int64())}).to_batches(rows_per_batch)
    tables = [table["key"].to_pylist() for table in whole_groups(batches, ["key"], size)]
    assert [key for table in tables for key in table] == keys
    assert all(earlier[-1] != later[0] for earlier, later in pairwise(tables))
    assert [t["key"].to_pylist() for t in each_group(batches, ["key"])] == [list(g) for _, g in groupby(keys)]


def test_textrank_equals_converged_pagerank():
    texts = [comment["body"] for comment in generate(100, seed=1)]
    pairs = [pair for text in texts for pair in pairwise(filter(is_noun_or_adjective, bert_words(text)))]
    expected = nx.pagerank(nx.Graph(pair for pair in pairs if pair[0] != pair[1]), tol=1e-15, max_iter=1000)
    assert dict(zip(*textrank(pa.array(texts)).to_pydict().values(), strict=True)) == pytest.approx(
        expected, abs=1e-9
    )
    assert {"oven", "friendly"} <= expected.keys()
    assert not {"the", "xxnum", "went", "."} & expected.keys()


def test_textrank_of_text_without_neighbours_is_empty():
    assert len(textrank(pa.array(["", "cat", "of the"]))) == 0
