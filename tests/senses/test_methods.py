import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sociolect.core.errors import SociolectError
from sociolect.stages.senses import clustering, counting, substitutes
from sociolect.stages.senses.budget import STEPS, Rates, rates_within
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.inventory import choose_version
from sociolect.stages.senses.methods import make_method
from sociolect.stages.senses.models import Inventory
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import ANY_SENSE, UNKNOWN

CENTRES = np.random.default_rng(9999).normal(size=(5, 768))


def uses(*sizes, seed=0):
    """Vectors as alike as BERT's: a cosine of about 0.7 within a sense and 0.35 between senses."""
    senses = np.repeat(np.arange(len(sizes)), sizes)
    return CENTRES[-1] + CENTRES[senses] + np.random.default_rng(seed).normal(
        size=(len(senses), 768)
    ), senses + 1


@pytest.fixture(scope="module")
def method_named(tiny_bert):
    def make(name, **options):
        recipe = Recipe.of(SenseSettings(method=name, model=tiny_bert, **options), 0)
        return make_method(recipe, Encoder(recipe.source, precision="fp32"))

    return make


@pytest.mark.parametrize("name", ["link", "kmeans", "spectral"])
def test_planted_senses_are_found_commonest_first_and_matched(method_named, name):
    method, (vectors, senses) = method_named(name), uses(120, 70, 50)
    labels, model = method.induce(vectors)
    np.testing.assert_array_equal(labels, senses)
    new, expected = uses(10, 10, 10, seed=1)
    np.testing.assert_array_equal(method.match_word(model, new)[0], expected)


@settings(max_examples=15)
@given(st.integers(60, 300), st.integers(0, 5), st.integers(0, 100))
def test_link_finds_one_sense_where_there_is_one_whatever_the_outliers(size, outliers, seed):
    strays = 3 * np.random.default_rng(seed + 1000).normal(size=(outliers, 768))
    assert len(set(clustering.link(np.vstack([uses(size, seed=seed)[0], strays])))) == 1


def test_a_use_far_from_every_sense_is_counted_as_unknown(method_named):
    method = method_named("link")
    _, model = method.induce(uses(80, 60)[0])
    assert method.match_word(model, uses(5, 5, 5, seed=1)[0])[0].tolist() == [1] * 5 + [2] * 5 + [UNKNOWN] * 5


@pytest.mark.parametrize("name", ["link", "kmeans", "spectral"])
@pytest.mark.parametrize("count", [1, 2, 12])
def test_few_or_identical_examples_still_give_a_model(method_named, name, count):
    method = method_named(name)
    for vectors in (uses(count)[0], np.tile(CENTRES[0], (count, 1))):
        labels, model = method.induce(vectors)
        assert set(labels) == set(model.senses) == set(range(1, labels.max() + 1))
        assert UNKNOWN not in method.match_word(model, vectors)[0]


def test_substitutes_separate_uses_that_predict_different_words():
    def features(first_piece, count, seed):
        random = np.random.default_rng(seed)
        logits = -np.arange(50.0)
        orders = (np.argsort(np.arange(50) + random.normal(size=50)) for _ in range(count))
        return np.stack([substitutes.sample(first_piece + order, logits, 0) for order in orders])

    labels, model = substitutes.induce(np.vstack([features(0, 20, 0), features(100, 12, 1)]))
    assert set(labels[:20]).isdisjoint(labels[20:])
    assert substitutes.match(model, features(100, 1, 2))[0].item() in labels[20:]


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("name", ["link", "kmeans", "spectral", "substitutes"])
def test_matching_in_batches_equals_matching_each_word_alone(method_named, monkeypatch, name, masked):
    monkeypatch.setattr(counting, "_LEAST_CHUNK", 300)
    monkeypatch.setattr(counting, "_BATCHES_A_CHUNK", 0)
    method, random = method_named(name, masked=masked), np.random.default_rng(0)
    method.encoder.batch_pieces = 50
    texts = [
        " ".join(random.choice(["python", "code", "my", "snake"], random.integers(1, 9))) for _ in range(40)
    ]
    sentences, words = pa.array([*texts, "nothing", *texts[:5]]), pa.array(["python", "code"])
    found = Occurrences.find(sentences, words)
    features = method.features(method.rows(sentences, found.targets), np.array(words.take(found.word)))
    models = [method.induce(features[found.word == word])[1] for word in (0, 1)]
    expected = [
        method.match_word(models[w], row[None])[0].item() for w, row in zip(found.word, features, strict=True)
    ]

    matches = counting.match_sentences(
        method, Inventory(zip(words.to_pylist(), models, strict=True)), sentences
    )
    assert sorted(zip(matches.sentence, matches.word, matches.sense, strict=True)) == sorted(
        zip(found.sentence, found.word, expected, strict=True)
    )


def test_windows_are_equal_just_when_the_five_words_on_each_side_are():
    texts = [
        "x 1 2 3 4 5 cat a b c d e y",
        "z 1 2 3 4 5 Cat a b c d e",
        "0 2 3 4 5 cat a b c d e",
        "cat",
        "cat",
    ]
    windows = Occurrences.find(pa.array(texts), pa.array(["cat"])).windows(np.arange(5))
    assert pd.factorize(windows)[0].tolist() == [0, 0, 1, 2, 2]


def test_weighted_users_are_unbiased_when_a_users_sentences_have_different_chances():
    random = np.random.default_rng(0)
    user, sense = random.integers(0, 20_000, 60_000), random.choice([1, 2], 60_000, p=[0.8, 0.2])
    chance = np.where(random.random(60_000) < np.where(sense == 2, 0.7, 0.1), 0.8, 0.1)
    drawn = random.random(20_000)[user] <= chance
    size = int(drawn.sum())
    about = {
        "community": ["c"] * size,
        "user": user[drawn],
        "chance": chance[drawn],
        "id": ["i"] * size,
        "place": [0] * size,
    }
    matches = pd.DataFrame({"sentence": range(size), "word": 0, "sense": sense[drawn], "merit": 0.0})
    counts = counting.count_users(pa.table(about), matches, pa.array(["w"])).to_pandas().set_index("sense")
    truth = {ANY_SENSE: len(set(user)), 1: len(set(user[sense == 1])), 2: len(set(user[sense == 2]))}
    assert counts.weight.to_dict() == pytest.approx(truth, rel=0.05)
    is_seen = np.isin(user, user[drawn])
    for number in (1, 2):
        among_seen = len(set(user[is_seen & (sense == number)]))
        assert abs(counts.seen[number] - among_seen) < 3 * counts.doubt[number] ** 0.5 < 0.1 * among_seen


@settings(max_examples=30)
@given(st.integers(1000, 120_000), st.integers(0, 100))
def test_a_budget_is_never_exceeded_and_mostly_spent(budget, seed):
    random = np.random.default_rng(seed)
    draw, appeal, pieces = (
        1 - random.random(5000),
        random.lognormal(-5, 2, 5000),
        random.integers(3, 40, 5000),
    )
    rates = rates_within(
        budget, np.ceil(STEPS * np.log2(draw)), np.ceil(STEPS * np.log2(draw / appeal)), pieces
    )
    spent = pieces[draw <= np.maximum(rates.base, rates.scale * appeal)].sum()
    assert 0.9 * min(budget, pieces.sum()) <= spent <= budget
    assert (rates == Rates()) == (budget >= pieces.sum())


def test_an_inventory_is_kept_until_the_recipe_changes_or_a_new_one_is_asked_for(tiny_bert):
    def version(**options):
        return choose_version(recipes, SenseSettings(model=tiny_bert, **options), 0)[0]

    made = [SenseSettings(model=tiny_bert), SenseSettings(model=tiny_bert, method="kmeans")]
    recipes = {number: Recipe.of(each, 0).to_json() for number, each in enumerate(made, 1)}
    assert [version(), version(matching_pieces=5000), version(method="kmeans")] == [1, 1, 2]
    assert json.loads(recipes[1])["method_version"] == 1, "the inventories that users have would be dropped"
    assert [version(layers=2), version(inventory=3)] == [3, 3]
    with pytest.raises(SociolectError, match=r"Inventory 2 was induced with .*method = kmeans"):
        version(inventory=2)
