from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.cluster import KMeans

from sociolect.stages.bias.budget import allot
from sociolect.stages.bias.categories import Partition, rank_difference, tag_clusters
from sociolect.stages.bias.clusters import cluster, cohesion
from sociolect.stages.bias.contrast import contrast
from sociolect.stages.bias.evidence import Contexts, Near, Votes
from sociolect.stages.bias.leaning import margin, most_biased, units, usual_at_frequency
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.weat import permutation_p

seeds = st.integers(0, 1000)


def random_units(size, seed, dimensions=8):
    return units(np.random.default_rng(seed).normal(size=(size, dimensions)).astype(np.float32))


@settings(max_examples=40)
@given(st.integers(1, 60), st.integers(1, 20), st.integers(1, 5), seeds)
def test_every_word_is_in_the_cluster_with_the_nearest_mean(size, k, restarts, seed):
    vectors = random_units(size, seed)
    labels = cluster(vectors, k, restarts, seed)
    assert list(dict.fromkeys(labels)) == list(range(labels.max() + 1))
    assert labels.max() < k
    means = np.array([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    distances = ((vectors[:, None] - means) ** 2).sum(axis=2)
    assert (distances[np.arange(size), labels] <= distances.min(axis=1) + 1e-5).all()
    pairs = [
        [a @ b for a, b in combinations(vectors[labels == label], 2)] or [1] for label in range(len(means))
    ]
    assert cohesion(vectors, labels) == pytest.approx(list(map(np.mean, pairs)), abs=1e-5)


def test_clusters_are_as_tight_as_scikit_learns():
    vectors = random_units(200, 0)
    theirs = [KMeans(30, n_init=1, random_state=n).fit_predict(vectors) for n in range(10)]
    typical = np.median([cohesion(vectors, labels).mean() for labels in theirs])
    assert cohesion(vectors, cluster(vectors, 30, 10, 0)).mean() >= typical


def test_identical_vectors_make_one_cluster():
    assert not cluster(np.tile(np.float32([1, 0]), (9, 1)), 3, 2, 0).any()


def test_clusters_take_their_commonest_tags_or_their_neighbours():
    vectors = units(np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0.2, 1]]))
    labels = np.array([0, 0, 0, 1, 1, 2])
    tags, borrowed = tag_clusters(vectors, labels, ["A1", "B1", "A1", "C1", "B1", None])
    assert tags == [("A1",), ("B1", "C1"), ("B1", "C1")]
    assert borrowed.tolist() == [False, False, True]
    assert tag_clusters(vectors, labels, [None] * 6)[0] == [(), (), ()]


def test_categories_rank_by_clusters_and_then_by_words():
    labels = np.array([0, 0, 0, 0, 1, 2, 3, 3])
    ranks = Partition(labels, [("big",), ("twice",), ("twice",), ("tie", "tied")], np.zeros(4, bool)).ranks
    assert ranks == {"twice": 1, "big": 2, "tie": 3, "tied": 3}
    assert rank_difference("big", ranks, {"big": 1}) == -1
    assert rank_difference("twice", ranks, {"big": 1}) == 4


@settings(max_examples=25)
@given(st.integers(2, 6), st.integers(2, 6), seeds)
def test_exact_p_values_equal_scipys(first, second, seed):
    x, y = np.split(np.random.default_rng(seed).integers(5, size=first + second).astype(float), [first])
    theirs = stats.permutation_test((x, y), lambda a, b: a.mean() - b.mean(), alternative="greater")
    assert permutation_p(x, y, 0) == pytest.approx(theirs.pvalue)


def test_drawn_p_values_are_near_the_t_tests():
    x, y = np.random.default_rng(0).normal([[0.25], [0]], size=(2, 100)).round(1)
    assert permutation_p(x, y, 0, two_sided=True) == pytest.approx(stats.ttest_ind(x, y).pvalue, abs=0.015)
    assert permutation_p(np.zeros(50), np.zeros(50), 0, two_sided=True) == 1


def test_intervals_from_halves_cover_the_truth():
    rng = np.random.default_rng(0)
    counts = rng.integers(10, 1000, 3000)
    users = rng.normal(size=(200, 3000)) / np.sqrt(counts)
    halves = np.array([users[h].mean(axis=0) for _ in range(5) for h in np.split(rng.permutation(200), 2)])
    for given_counts in (None, counts):
        covered = np.abs(halves.mean(axis=0)) < margin(halves, averaged=True, counts=given_counts)
        assert 0.935 < covered.mean() < 0.985


def test_the_frequency_guard_removes_a_trend_and_keeps_a_finding():
    rng = np.random.default_rng(0)
    counts = (10 / rng.random(5000)).astype(int)
    bias = 0.02 * np.log(counts) + rng.normal(0, 0.01, 5000) - 0.3 * (np.arange(5000) == 7)
    guarded = bias - usual_at_frequency(bias, counts)
    assert stats.spearmanr(bias, counts).statistic > 0.7
    assert abs(stats.spearmanr(guarded, counts).statistic) < 0.05
    assert guarded.argmin() == 7


def test_significant_words_are_the_last_to_be_cut():
    bias = np.array([0.1, -0.9, 0.5, 0.3, 0.0])
    assert most_biased(bias, 9).tolist() == [2, 3, 0]
    assert most_biased(bias, 2, np.array([True, True, False, False, False])).tolist() == [2, 0]


@given(st.integers(0, 30), st.integers(10, 30), st.floats(0.05, 0.95), st.integers(1, 9))
def test_each_user_has_one_vote(first, second, share, repeats):
    votes, users = Votes(1), np.repeat(np.arange(first + second), repeats)
    votes.add(Near(np.zeros_like(users), users, users, users < first))
    tails = [stats.binomtest(first, first + second, share, side).pvalue for side in ("less", "greater")]
    assert votes.test(share)[1][0] == pytest.approx(min(1, 2 * min(tails)), rel=1e-6)


def test_one_thread_is_not_a_bias():
    users = np.arange(400)
    is_first, words = (users < 100) | (users % 3 == 0), np.where(users < 100, 0, 1 + users % 49)
    for threads, is_found in ((users, True), (users * (users >= 100), False)):
        near = Near(words, users, threads, is_first)
        votes, contexts = Votes(50), Contexts(random_units(50, 0), np.arange(50), np.ones(50))
        votes.add(near)
        contexts.add(near)
        for _, p in (votes.test(0.5), contexts.test(contexts.vectors(np.arange(50)))):
            assert (p[0] < 0.05) == is_found


def test_the_context_test_holds_its_level_with_unequal_sides_and_finds_a_real_lean():
    rng, vectors = np.random.default_rng(0), random_units(50, 0)

    def z_test(lean):
        users = np.repeat(np.arange(300), 6)
        is_first, words = (
            (rng.random(300) < 0.2)[users],
            (rng.integers(50, size=300)[users] + rng.integers(3, size=1800)) % 50,
        )
        contexts = Contexts(vectors, np.arange(50), np.ones(50))
        contexts.add(Near(np.where(is_first & (rng.random(1800) < lean), 0, words), users, users, is_first))
        return contexts.test(contexts.vectors(np.arange(50)))

    assert 0.03 < np.mean([z_test(0)[1] < 0.05 for _ in range(200)]) < 0.07
    direction, p = z_test(0.5)
    assert direction[0] == 1
    assert p[0] < 1e-5


@given(st.lists(st.integers(0, 5000), max_size=30), st.integers(100, 9000))
def test_the_budget_is_kept_and_used(sizes, total):
    limits = BiasSettings(min_words=100, max_words=3000, total_words=total)
    allowances = allot({str(n): size for n, size in enumerate(sizes)}, limits)
    assert [a.words for a in allowances] == sorted(sizes, reverse=True)
    large = [a for a in allowances if a.words >= 100]
    assert all(a.trained == 0 or 99.99 <= a.trained <= a.read <= 3000 for a in large)
    assert sum(a.trained for a in large) <= total + 1e-6
    if all(a.trained for a in large):
        assert sum(a.trained for a in large) == pytest.approx(
            min(total, sum(min(a.words, 3000) for a in large))
        )


def test_two_communities_differ_by_their_signed_biases():
    rows = pd.DataFrame(
        [
            ("a", "female", "calm", 0.1, 0.13),
            ("b", "male", "calm", 0.2, 0.24),
            ("a", "male", "odd", 0.1, 0.2),
            ("b", "male", "odd", 0.1, 0.2),
            ("b", "male", "alone", 0.5, 0.6),
        ],
        columns=["community", "side", "word", "bias", "bias_high"],
    )
    found = contrast(rows, ["word"], ("a", "b"), "female")
    assert found.word.tolist() == ["calm", "odd"]
    assert found.iloc[0, 1:].tolist() == pytest.approx([0.1, -0.2, 0.3, 0.25, 0.35])
