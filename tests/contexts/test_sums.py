import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contexts import forum
from sociolect.stages.common.context_vectors import (
    DIMENSIONS,
    WordVectors,
    agreement,
    unit,
    unpack_sums,
    unpack_totals,
)
from sociolect.stages.common.uses import find_uses
from sociolect.stages.contexts.sums import add_up, sum_contexts
from sociolect.stages.contexts.tables import MOST_USERS
from sociolect.stages.contexts.training import comments_each, train
from sociolect.text.terms import as_term, find_terms, is_content_word
from sociolect.text.words import tokenise

NOUN = forum.NOUNS[0][0]


def uses_of(texts, terms=(NOUN,), watched=(), **given):
    return find_uses(forum.comments(texts, **given), pa.array(terms), np.isin(terms, watched))


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=5),
    st.lists(
        st.lists(st.sampled_from("abcz"), min_size=1, max_size=3).map(" ".join), min_size=1, unique=True
    ),
)
def test_terms_are_found_where_a_plain_search_finds_them_and_never_across_texts(texts, terms):
    tokens = tokenise(pa.array(map(" ".join, texts), pa.string()))
    expected = {
        (start + place, number)
        for start, words in zip(tokens.offsets, texts, strict=False)
        for place in range(len(words))
        for number, term in enumerate(terms)
        if words[place : place + len(term.split())] == term.split()
    }
    first, term = find_terms(tokens, pa.array(terms))
    assert (sorted(zip(first, term, strict=True)), list(first)) == (sorted(expected), sorted(first))


def test_grammar_and_fragments_are_no_content_words():
    assert not any(map(is_content_word, ["you", "i", "w", "ll", "didn", "xxnum", "&", "9mm"]))
    assert all(map(is_content_word, ["based", "right", "dm", "puts"]))
    assert as_term(" Red-Pill ") == "red - pill"


def test_a_user_a_thread_a_copy_and_a_form_each_count_once():
    texts, same = forum.meaning(0, NOUN, 1, 40), np.zeros(40, int)
    assert len(uses_of(texts).term) == 40
    assert (len((one := uses_of(texts, user=same)).term), one.users[0]) == (1, 1)
    assert len(uses_of(texts + forum.FILLER[:40], thread=[*same, *range(1, 41)]).term) == 1
    assert len(uses_of([f"so {NOUN}"] * 40).term) == 1
    assert (
        len(uses_of([f"{filler} {NOUN} has been removed for {filler}" for filler in forum.FILLER]).term) == 1
    )


def test_in_a_chat_of_a_few_channels_each_day_is_a_conversation():
    assert (
        len(uses_of(forum.meaning(0, NOUN, 1, 40), thread=np.arange(40) % 2, day=np.arange(40) // 4).term)
        == 20
    )


def test_only_watched_terms_are_sought_in_the_comments_that_are_not_read():
    texts, other = forum.meaning(0, f"{NOUN} too", 1, 30), f"{NOUN} too"
    uses = uses_of(texts, (NOUN, other), [other], is_read=np.arange(30) < 10)
    assert list(uses.users) == [10, 30]
    after = uses.tokens.vocabulary.take(uses.neighbours[uses.term == 1, 3]).to_pylist()
    assert set(after) <= set(forum.AFTER[1])  # the word after the whole phrase


def test_sums_equal_a_plain_computation_and_add_up_exactly():
    words = sorted({*forum.FILLER, *np.ravel(forum.BEFORE)})  # the others are unknown
    vectors = WordVectors(
        words, np.random.default_rng(0).normal(size=(len(words), DIMENSIONS)).astype(np.float16)
    )
    terms = pa.array(sorted(np.ravel(forum.NOUNS)))
    tables = [forum.comments(forum.talk(seed, 2500) + forum.meaning(seed, NOUN, 0, 99)) for seed in (0, 1)]
    sums = [pa.table(sum_contexts(table, terms, np.zeros(len(terms), bool), vectors)) for table in tables]

    of_word, contexts = dict(zip(words, vectors.vectors.astype(float), strict=True)), {}
    for text in tables[0]["text"].to_pylist():
        near = [of_word.get(word, np.zeros(DIMENSIONS)) for word in text.rstrip(".").split()]
        context = np.concatenate([near[3], near[5], 0.7 * (near[1] + near[2] + near[6] + near[7])])
        contexts.setdefault(text.split()[4], []).append(unit(context))
    style = np.vstack([uses[:MOST_USERS] for uses in contexts.values()]).mean(axis=0)
    expected = [
        unit(np.array(contexts[term][:MOST_USERS]) - style).mean(axis=0) for term in terms.to_pylist()
    ]
    summed = sums[0]["summed"].to_numpy()
    assert sums[0]["users"].to_pylist() == [len(contexts[term]) for term in terms.to_pylist()]
    assert summed.max() == MOST_USERS
    assert unpack_sums(sums[0]["mean"], summed) / summed[:, None] == pytest.approx(
        np.array(expected), abs=0.002
    )

    totals = add_up(pa.concat_tables(sums).sort_by("word"))
    each = [unpack_sums(table["mean"], table["summed"].to_numpy()) for table in sums]
    assert (unpack_totals(totals["total"]) == each[0] + each[1]).all()


@pytest.mark.parametrize("uses", [2, 10])
def test_agreement_has_no_bias_however_few_the_uses(uses):
    vectors = unit(np.random.default_rng(0).normal(0.3, size=(4000, uses, 30)))
    true_mean = vectors.mean(axis=(0, 1))
    assert agreement(vectors.sum(axis=1), uses).mean() == pytest.approx(true_mean @ true_mean, abs=0.005)


@given(st.lists(st.integers(1, 500), min_size=1, max_size=9).map(np.array), st.integers(9, 3000))
def test_training_takes_as_much_as_it_may_and_no_more(sizes, total):
    each = comments_each(sizes, total)
    assert sizes.clip(max=each).sum() <= total
    assert each >= sizes.max() or sizes.clip(max=each + 1).sum() > total


@pytest.mark.parametrize("texts", [[""], ["so so so so so so"]])
def test_next_to_no_text_gives_no_vectors_and_no_error(texts):
    vectors = train(pa.array(texts), 0)
    sums = sum_contexts(forum.comments(texts), pa.array([NOUN]), np.zeros(1, bool), vectors)
    assert (vectors.words, len(sums)) == ([], 0)
