import math
import re

import msgspec
import numpy as np
import pandas as pd
import pytest

from sociolect.stages.bias.community import Community
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.tables import TABLES
from sociolect.stages.bias.text import Text
from sociolect.stages.bias.training import Trainer, write_corpora

SWAPS = {"she": "he", "woman": "man", "girl": "boy", "he": "she", "man": "woman", "boy": "girl"}


def swapped(text):
    return re.sub(r"\w+", lambda word: SWAPS.get(word[0], word[0]), text)


def significant(rows):
    return {(row["side"], row["word"]) for row in rows["bias_words"] if row.get("significant")}


def plain(rows):
    return msgspec.to_builtins(rows, enc_hook=lambda number: number.item())


@pytest.fixture(scope="module")
def found(forum):
    models = {}
    rows = forum.analyse(
        forum.comments(), save=lambda model, n: models.update({n: model}), save_resamples=True
    )
    return rows, models


def test_the_planted_words_lead_and_they_alone_are_significant(forum, found):
    words = pd.DataFrame(found[0]["bias_words"])
    for side, planted in forum.planted.items():
        leading = words[(words.side == side) & (words["rank"] <= 2)]
        assert set(leading.word) == planted
        assert (leading.stability == 1).all()
        assert (leading.users_near > 50).all()
        assert (leading.users_near_other == 0).all()
    assert significant(found[0]) == {(side, word) for side, own in forum.planted.items() for word in own}
    assert (words.bias_low < words.bias).all()
    assert (words.bias < words.bias_high).all()


def test_raw_bias_is_the_papers_formula_in_the_saved_model(found):
    rows, models = found
    sides = {"female": ["she", "woman", "girl"], "male": ["he", "man", "boy"]}
    for row in rows["bias_words"]:
        cosines = {
            side: models[0].cosine_similarities(models[0][row["word"]], [models[0][words].mean(axis=0)])[0]
            for side, words in sides.items()
        }
        assert row["raw_bias"] == pytest.approx(2 * cosines[row["side"]] - sum(cosines.values()), abs=1e-5)
    assert sorted(models) == [0, 1, 2, 3, 4]


def test_rows_fit_their_tables_and_hold_no_nan(found):
    for table in TABLES:
        rows = found[0][table.name]
        assert {name for row in rows for name in row} <= set(table.column_names)
        assert len({tuple(row[name] for name in table.key[3:]) for row in rows}) == len(rows) > 0
        assert not any(isinstance(v, float) and not math.isfinite(v) for row in rows for v in row.values())


def test_examples_are_real_sentences_about_that_side_by_different_users(forum, found):
    comments = forum.comments()
    (row,) = [row for row in found[0]["bias_words"] if row["word"] == "lovely"]
    sources = [comments[int(example["id"][1:])] for example in row["examples"]]
    assert len({author for author, _ in sources}) == 2
    for example, (_, text) in zip(row["examples"], sources, strict=True):
        assert example["text"] in text
        assert re.search(r"\b(she|woman|girl)\b.*lovely", example["text"])


def test_a_comparison_without_its_words_has_a_reason_and_lists_them(found):
    gender, religion = found[0]["bias_summaries"]
    assert gender["reason"] is None
    assert {"sister", "his"} < set(gender["missing_words"])
    assert "0 of the 15 christianity words" in religion["reason"]


def test_the_same_seed_gives_the_same_rows_on_any_number_of_threads(forum, found):
    assert plain(forum.analyse(forum.comments(), threads=3)) == plain(found[0])
    assert plain(forum.analyse(forum.comments(), seed=1))["bias_words"] != plain(found[0])["bias_words"]


@pytest.mark.parametrize(
    ("comments", "changed", "reason"),
    [
        ([], {}, "0 words of text"),
        ([("a", "?!"), ("b", "")], {}, "0 words of text"),
        ([("a", "she is here")], {}, "3 words of text"),
        ([("a", "she is here")], {"min_words": 1}, "0 of the 8 female words"),
        (None, {"min_mentions": 10_000}, "bias.min_mentions"),
        (None, {"min_users": 10_000}, "no word of the class"),
    ],
)
def test_too_little_gives_a_reason(forum, comments, changed, reason):
    rows = forum.analyse(forum.comments() if comments is None else comments, **changed)
    assert reason in rows["bias_summaries"][0]["reason"]
    assert not rows["bias_words"]


def test_one_user_alone_gives_rows_but_no_finding(forum):
    rows = forum.analyse([("me", text) for _, text in forum.comments(40)], min_users=1)
    assert rows["bias_words"]
    assert not significant(rows)


def test_one_prolific_poster_is_not_a_bias(forum):
    rant = [("ranter", "I think she is lazy and hungry."), ("ranter", "That girl is vile, vile.")] * 600
    rows = forum.analyse(forum.comments(plant=0) + rant)
    assert not significant(rows)
    assert "vile" not in {row["word"] for row in rows["bias_words"]}
    assert rows["bias_summaries"][0]["trained_words"] < 0.75 * rows["bias_summaries"][0]["words"]


def test_too_few_resamples_claim_nothing(forum):
    rows = forum.analyse(forum.comments(60), resamples=2, context_test=False)
    assert not any("significant" in row for row in rows["bias_words"] + rows["bias_categories"])


def test_own_targets_nouns_and_the_papers_way(forum):
    own = {"comparisons": [], "targets": {"mine": {"women": "She, wóman, nun", "men": ["he"]}}}
    paper = {"average_models": False, "frequency_guard": False, "sweep_retrains": True, "resamples": 0}
    paper["min_mentions"] = 1
    rows = forum.analyse(
        forum.comments(60),
        word_class="both",
        min_target_words=2,
        sweep_min_counts=[10, 50, 300],
        **own,
        **paper,
    )
    words = pd.DataFrame(rows["bias_words"])
    assert set(words.side) == {"men", "women"}
    assert set(words.word_class) == {"adjective", "noun"}
    assert (words.bias == words.raw_bias).all()
    assert rows["bias_summaries"][0]["missing_words"] == ["nun"]
    assert {row["value"] for row in rows["bias_sweeps"] if row["parameter"] == "min_count"} == {10, 50}


def test_halves_split_users_and_a_cap_keeps_the_targets(forum, tmp_path):
    comments = [
        (f"u{n % 200}", f"name{n % 200} " + ("she" if n % 20 == 0 else "it") + " went") for n in range(4000)
    ]
    text = Text(forum.batches(comments), tmp_path)
    main, first, second = write_corpora(text, BiasSettings(resamples=2), seed=0)
    names = [set(re.findall(r"name\d+", corpus.path.read_text())) for corpus in (first, second)]
    assert not names[0] & names[1]
    assert min(map(len, names)) > 90
    assert (first.counts + second.counts == main.counts).all()
    assert len(main.path.read_text().split()) == main.size == 12_000
    (capped,) = write_corpora(text, BiasSettings(resamples=0), seed=0, max_words=2_000)
    assert capped.size == pytest.approx(2_000, rel=0.15)
    assert capped.counts[text.index["she"]] == 200


def test_swapping_users_sides_leaves_the_blind_model_and_finds_nothing(forum, tmp_path):
    """The corpus has a strong bias, which the swap turns into differences between users."""
    settings, runs_with_finding, blind = BiasSettings(**forum.settings | {"resamples": 0}), 0, None
    for run in range(40):
        swaps = np.random.default_rng(run).random(100) < 0.5
        comments = [(a, swapped(text) if swaps[int(a[4:])] else text) for a, text in forum.comments(100)]
        community = Community(Text(forum.batches(comments), tmp_path), settings, forum.lexicon, seed=0)
        if run < 2:
            with Trainer(settings, 1) as trainer:
                model = trainer.submit(community.main, community.blind_frequencies(), lambda m: m).result()
            blind = blind or model
            assert np.array_equal(model.vectors, blind.vectors)
        (evidence,) = community.weigh(blind)
        runs_with_finding += evidence.word_q_values().min() <= 0.05
    assert runs_with_finding <= 4
