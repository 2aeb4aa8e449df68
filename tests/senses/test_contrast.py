"""Senses by contrast, without Spark. A word's neighbours stand in for the encoder's vector of it."""

import zlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contexts import forum
from sociolect.stages.common.context_vectors import unit
from sociolect.stages.contexts.sums import add_up, sum_contexts
from sociolect.stages.contexts.training import train
from sociolect.stages.senses.deciding import Decision
from sociolect.stages.senses.examining import Brief, Gathered
from sociolect.stages.senses.gathering import Wanted, gather
from sociolect.stages.senses.held_out import p_value
from sociolect.stages.senses.models import WordModel
from sociolect.stages.senses.phrases import fixed_phrases
from sociolect.stages.senses.screen import Totals, screen
from sociolect.stages.senses.separating import margins, prototype, separate
from sociolect.stages.senses.tables import FEWEST_HERE
from sociolect.stages.trends.own_senses import way_to_here
from sociolect.text.words import tokenise

NOUN, BOTS_NOUN, THREADS_NOUN = (forum.NOUNS[kind][0] for kind in range(3))
KIND_OF = {
    word: kind for side in (forum.BEFORE, forum.AFTER) for kind, words in enumerate(side) for word in words
}


class ByNeighbours:
    def rows(self, sentences, targets):
        words = tokenise(sentences).to_lists().to_pylist()
        return SimpleNamespace(
            ids=[
                [*each, ""][place - 1 : place + 2]
                for each, place in zip(words, targets.position, strict=True)
            ]
        )

    def features(self, rows, words):
        assert [near[1] for near in rows.ids if near] == [
            w for w, near in zip(words, rows.ids, strict=True) if near
        ]
        return np.array(
            [
                1 + sum(self._vector(w) + self._vector(KIND_OF.get(w)) for w in near[::2]) + np.zeros(40)
                for near in rows.ids
            ]
        )

    def _vector(self, name):
        return np.random.default_rng(zlib.crc32(str(name).encode())).normal(size=40)


def own(texts, noun, kind, seed):
    return [text for text in texts if noun not in text] + forum.meaning(seed, noun, kind, 30)


@pytest.fixture(scope="module")
def study():
    """a and b share a sense of NOUN, and c has another. d has a topic, and e a bot and a long thread."""
    texts = {name: forum.talk(name) for name in "abcefghijk"} | {
        "d": forum.talk("d", topic=forum.FILLER[:60])
    }
    for name, kind in (("a", 5), ("b", 5), ("c", 7)):
        texts[name] = own(texts[name], NOUN, kind, name)
    tables = {
        name: forum.comments(["Hello there. " + text for text in each], name) for name, each in texts.items()
    }
    usual = [text for text in texts["e"] if BOTS_NOUN not in text and THREADS_NOUN not in text]
    numbers = np.arange(len(usual) + 120)
    tables["e"] = forum.comments(
        forum.meaning(1, BOTS_NOUN, 8, 60) + forum.meaning(2, THREADS_NOUN, 9, 60) + usual,
        "e",
        user=np.where(numbers < 60, 0, numbers),
        thread=np.where((numbers >= 60) & (numbers < 120), 60, numbers),
    )
    vectors = train(pa.concat_tables(tables.values())["text"].combine_chunks(), 0)
    terms = pa.array(sorted(np.ravel(forum.NOUNS)))
    sums = {
        name: pa.table(sum_contexts(t, terms, np.zeros(len(terms), bool), vectors))
        for name, t in tables.items()
    }
    totals = add_up(pa.concat_tables(sums.values()).sort_by("word")).to_pandas()
    leads = pd.concat(
        screen(each.filter(pc.field("summed") >= FEWEST_HERE), Totals(totals), 5, ()).assign(community=name)
        for name, each in sums.items()
    ).sort_values("promise", ascending=False)
    wanted = Wanted.of(leads, [], totals.set_index("word").summed, 20, 60)
    rows = pa.Table.from_batches(gather(table, wanted, 0) for table in tables.values())
    by_word = {word: each.to_dict("records") for word, each in leads.groupby("word")}

    def decide(known=None, last=0, encoder=ByNeighbours):
        brief = Brief(by_word, frozenset(), vectors, {}, {NOUN: last}, 20, 60)
        gathered = Gathered(rows.sort_by([("word", "ascending"), ("draw", "ascending")]), brief)
        gathered.encode(encoder())
        models = {NOUN: known}
        return {
            word.term: Decision(word, gathered, None, models.get(word.term)).row() for word in gathered.words
        }

    return SimpleNamespace(leads=leads, decide=decide, tables=tables)


def numbers_of(row):
    return {lead["community"]: lead["sense"] for lead in row["leads"] if lead["sense"]}


def test_planted_senses_lead_the_screen_with_the_words_that_they_stand_for(study):
    best = study.leads.head(3).set_index("community")
    assert best.word.to_dict() == dict.fromkeys("abc", NOUN)
    assert set(best.used_like["a"]) <= set(forum.NOUNS[5])
    assert set(best.used_like_elsewhere["c"][:3]) <= set(forum.NOUNS[0])


def test_a_topic_a_bot_and_a_thread_make_no_sense(study):
    assert [word for word, row in study.decide().items() if row["senses"]] == [NOUN]
    assert {"d", "e"}.isdisjoint(numbers_of(study.decide()[NOUN]))


def test_communities_that_share_a_sense_share_its_number(study):
    row = study.decide()[NOUN]
    numbers = numbers_of(row)
    assert (row["senses"], numbers["a"]) == ([1, 2, 3], numbers["b"])
    assert {numbers["a"], numbers["c"]} == {2, 3}
    texts = pa.concat_tables(study.tables.values()).to_pandas().set_index("id").text
    for lead in (lead for lead in row["leads"] if lead["community"] in "abc"):
        assert (lead["share"] > 0.9, lead["p_value"] < 1e-6) == (True, True)
        assert all(quote["community"] == lead["community"] for quote in lead["examples"])
        for quote in (*lead["examples"], *lead["examples_elsewhere"]):
            assert texts[quote["id"]].removeprefix("Hello there. ") == quote["text"]
    shares = pd.DataFrame(row["shares"]).fillna({"community": "the others"})
    assert shares.groupby("community").share.sum().to_numpy() == pytest.approx(1)
    assert shares[shares.community == "the others"].sense.tolist() == [1]


def test_senses_that_the_encoder_confuses_are_kept_apart_by_their_contexts(study):
    class Confused(ByNeighbours):
        def _vector(self, name):
            return super()._vector(5 if name == 7 else name) * (0.3 if isinstance(name, str) else 1)

    numbers = numbers_of(study.decide(encoder=Confused)[NOUN])
    assert numbers["a"] == numbers["b"] != numbers["c"]


def test_known_senses_keep_their_numbers_and_forgotten_ones_are_never_given_again(study):
    first = study.decide()[NOUN]
    prototypes = np.frombuffer(first["prototypes"], np.float16).reshape(3, -1)
    again = study.decide(WordModel(prototypes, np.array(first["senses"])), 3)[NOUN]
    assert (again["described"], again["leads"], again["shares"]) == ([], first["leads"], first["shares"])
    grown = study.decide(WordModel(prototypes[:2], np.array([1, 2])), 2)[NOUN]
    assert ([sense["sense"] for sense in grown["described"]], numbers_of(grown)) == ([3], numbers_of(first))
    assert study.decide(last=3)[NOUN]["senses"] == [4, 5, 6]


@pytest.mark.parametrize(("here", "elsewhere"), [(8, 20), (15, 180), (100, 20), (60, 60)])
def test_p_values_hold_where_the_community_makes_no_difference(here, elsewhere):
    rng = np.random.default_rng(here)
    senses = rng.normal(size=(3, 12)) * 2  # lumpy, as a word's uses are
    draws = (
        unit(senses[rng.integers(3, size=here + elsewhere)] + rng.normal(size=(here + elsewhere, 12)))
        for _ in range(3000)
    )
    found = np.array([p_value(uses[:here], uses[here:]) for uses in draws])
    assert (found <= 0.05).mean() <= 0.06
    assert (found <= 0.002).mean() <= 0.004


@given(st.integers(0, 12), st.integers(0, 12))
def test_uses_that_are_all_alike_or_too_few_show_nothing(here, elsewhere):
    assert p_value(np.ones((here, 4)), np.ones((elsewhere, 4))) >= 0.5


@pytest.mark.parametrize(("share", "share_elsewhere"), [(1, 0), (0.6, 0), (1, 0.4)])
def test_shares_come_out_near_the_true_ones(share, share_elsewhere):
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        senses = rng.normal(size=(2, 100)) * 0.5
        sides = (
            unit(senses[(np.arange(30) < 30 * s).astype(int)] + rng.normal(size=(30, 100)))
            for s in (share, share_elsewhere)
        )
        found.append([side.mean() for side in separate(*margins(*sides))])
    assert np.mean(found, axis=0) == pytest.approx([share, share_elsewhere], abs=0.08)


def test_prototypes_of_one_sense_agree_however_few_their_uses():
    rng = np.random.default_rng(0)
    sense = rng.normal(size=300)
    few, many = (prototype(unit(sense + rng.normal(size=(uses, 300)))) for uses in (4, 60))
    assert few @ many == pytest.approx(1, abs=0.03)


def test_an_earlier_month_is_placed_by_its_share_of_the_sense():
    rng = np.random.default_rng(0)
    senses = rng.normal(size=(2, 200)) * 0.5

    def summed(share, uses):
        vectors = unit(senses[(np.arange(uses) < share * uses).astype(int)] + rng.normal(size=(3, uses, 200)))
        return vectors.sum(axis=1), np.full(3, uses)

    earlier = np.array([summed(share, 100)[0][0] / 100 for share in (0, 0.5, 1)])
    assert way_to_here(earlier, summed(1, 15), summed(0, 100)) == pytest.approx([0, 0.5, 1], abs=0.1)


def test_fixed_phrases_are_whole_and_the_communitys_own():
    def neighbours(*uses):
        return [
            [*["", "", "", *before.split()][-3:], *[*after.split(), "", "", ""][:3]] for before, after in uses
        ]

    here = neighbours(
        *[(f"a{n} wisdom", f"throw b{n}") for n in range(5)], *[("of the", "and so")] * 4, *[("", "up")] * 4
    )
    here += neighbours(*[(f"c{n} death", f"- throws d{n}") for n in range(3)])
    elsewhere = neighbours(*[("", "up")] * 5, ("for", "money"))
    assert fixed_phrases("saving", here, elsewhere) == [
        "wisdom saving throw",
        "saving-throws",
        "death saving",
    ]
