"""The statistics of the social stage, without Spark."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.proportion import proportion_confint

from sociolect.core.errors import SociolectError
from sociolect.read.results.contrast import differing_senses, separating_words
from sociolect.stages.social import findings, users
from sociolect.stages.social.closeness import UNIT, distance_sums
from sociolect.stages.social.metadata import read_metadata
from sociolect.stages.social.neighbours import nearest_neighbours
from sociolect.stages.social.profiles import NO_AUTHORS, assemble


def profiles(count):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.uniform(1, 2, (count, 5)), columns=[*findings.ATTRIBUTES, "subscribers"])
    score = 0.05 + 0.02 * rows.loyalty - 0.02 * rows["size"] + random.normal(0, 0.001, count)
    topic = random.choice(["TV", "Humor"], count)
    return rows.assign(distinctiveness=score, word_part=score, sense_part=np.nan, topic=topic)


def test_holm_passes_over_missing_p_values():
    corrected = findings.holm(pd.Series([0.04, np.nan, 0.01, 0.03]))
    assert corrected.tolist() == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
    assert findings.holm(pd.Series([np.nan])).isna().all()


def test_the_interval_is_wilsons():
    low, high = findings.share_interval(
        pd.Series([0.0, 0.03]), pd.Series([100, 2000]) * findings.DESIGN_EFFECT
    )
    assert np.array([low, high]) == pytest.approx(
        np.array(proportion_confint([0, 60], [100, 2000], method="wilson"))
    )


def test_only_planted_effects_are_found():
    tests = findings.hypothesis_tests(profiles(80)).set_index(["measure", "attribute"])
    assert tests.significant["distinctiveness"][list(findings.ATTRIBUTES)].tolist() == [
        True,
        False,
        True,
        False,
    ]
    assert set(tests.reason["sense_part"]) == {findings.NO_SENSES}
    assert (tests.p_value.isna() == tests.reason.notna()).all()


def test_regressions_and_their_collinearity():
    rows = profiles(80)
    rows["density"] += 3 * rows.activity
    fitted = findings.regressions(rows, ["tv"]).set_index(["model", "term"]).loc["attributes"]
    assert fitted.low["loyalty"] < 0.02 * rows.loyalty.std(ddof=0) < fitted.high["loyalty"]
    design = rows[list(findings.ATTRIBUTES)].assign(one=1.0).to_numpy()
    assert fitted.vif["density"] == pytest.approx(variance_inflation_factor(design, 3))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (profiles(7), "there are 7"),
        (profiles(40).assign(**dict.fromkeys(findings.ATTRIBUTES, np.nan)), "no community has a figure"),
        (profiles(40).assign(loyalty=1), "the same"),
    ],
)
def test_a_regression_that_cannot_be_made_says_why(rows, reason):
    fitted = findings.regressions(rows, ["tv"])
    assert fitted.reason.str.contains(reason).all()
    assert "coefficient" not in fitted


@pytest.mark.parametrize("lacking", [["loyalty"], ["loyalty", "density"]])
def test_an_attribute_that_no_community_has_is_left_out_of_the_regressions(lacking):
    rows = profiles(80).assign(**dict.fromkeys(lacking))
    fitted = findings.regressions(rows, ["tv"]).set_index("term")
    assert fitted.reason["loyalty"].str.contains("figure for loyalty").tolist() == [True, True]
    assert fitted.coefficient[lacking].isna().all()
    others = fitted.drop(lacking)
    assert others.reason.isna().all()
    assert (others.communities == 80).all()
    assert (others.high["size"] < 0).all()


def test_topic_means():
    rows = pd.DataFrame({"topic": ["a", "a", "a", "b", None], "distinctiveness": [0.3, 0.4, 0.5, 0.1, 0.9]})
    means = findings.topic_means(rows).set_index("topic")
    assert means.loc["a"].tolist() == pytest.approx([3, 0.4, 0.1516, 0.6484], abs=1e-4)
    assert np.isnan(means.low["b"])


def test_every_missing_figure_has_its_reason():
    scores = pd.DataFrame({"distinctiveness": 0.1, "word_part": 0.1, "scored_words": 50}, ["a", "b"])
    attributes = pd.DataFrame({"size": 30, "activity": 2.0}, ["a", "c"])
    rows = assemble(pd.Series({"a": 900, "b": 900, "c": 500}), 900, [scores, attributes], 10)
    assert "density: no reply links" in rows.reason["a"]
    assert "words only" in rows.reason["a"]
    assert NO_AUTHORS in rows.reason["b"]
    assert "fewer than the common 900" in rows.reason["c"]
    tests = users.complete_tests(pd.DataFrame(columns=users.COLUMNS), rows, None)
    assert len(tests) == 18
    assert set(tests.reason[tests.community == "b"]) == {NO_AUTHORS}


def test_loyal_users_against_the_others():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"community": "a", "member": range(90), "loyalty": [1, 0, np.nan] * 30, "sense_part": 0.0}
    )
    rows = rows.assign(word_part=random.random(90) + rows.loyalty.fillna(0), activity=random.random(90))
    tests = users.compare_users(rows.assign(closeness=rows.word_part)).set_index(["measure", "attribute"])
    assert tests.loc[("word_part", "loyalty"), ["users", "effect"]].tolist() == [60, 1]
    assert tests.effect["word_part", "closeness"] == pytest.approx(1)
    assert tests.p_value["word_part", "activity"] > 0.05
    assert tests.reason["sense_part"].notna().all()


@given(st.integers(0, 1000), st.integers(1, 4))
def test_closeness_from_every_user_is_exact_however_tasks_share_it(seed, parts):
    graph = nx.disjoint_union(nx.connected_watts_strogatz_graph(12, 4, 0.5, seed=seed), nx.path_graph(3))
    one, other = np.array(graph.edges).T
    replies = np.random.default_rng(seed).integers(1, 5, len(one))
    nx.set_edge_attributes(graph, dict(zip(graph.edges, 1 / replies, strict=True)), "length")
    members, sums, counts = zip(
        *(distance_sums(one, other, replies, 99, p, parts) for p in range(parts)), strict=True
    )
    exact = nx.closeness_centrality(graph.subgraph(range(12)), distance="length")
    assert dict(zip(members[0], UNIT * sum(counts) / sum(sums), strict=True)) == pytest.approx(
        exact, rel=1e-5
    )


def test_neighbours():
    favourites = {"cats": "fur", "dogs": "fur", "nba": "team", "nfl": "team"}
    rates = pd.DataFrame(
        [(name, word, rate) for name, own in favourites.items() for word, rate in (("the", 0.9), (own, 0.1))],
        columns=["community", "word", "rate"],
    )
    found = nearest_neighbours(rates).set_index(["rank", "community"])
    assert found.neighbour[1].to_dict() == {"cats": "dogs", "dogs": "cats", "nba": "nfl", "nfl": "nba"}
    assert found.similarity[:, "cats"].tolist() == [1, -1, -1]
    assert nearest_neighbours(rates[:2]).empty


def test_words_and_senses_that_separate():
    counts = pd.DataFrame(
        {"a": [9000, 60, 3, 500, 800], "b": [8000, 1, 0, 50, 1600]}, ["the", "tink", "rare", "xxnum", "ok"]
    )
    assert list(separating_words(counts.a, counts.b).word) == ["tink"]
    senses = pd.DataFrame(
        {
            "community": [*"ababab"],
            "word": ["frog"] * 2 + ["same"] * 2 + ["close"] * 2,
            "sense": [1, 2, 1, 1, 1, 2],
        }
    ).assign(share=[0.9] * 4 + [0.52] * 2, sampled_users=50, description="", example="")
    assert list(differing_senses(senses, "a", "b").word) == ["frog"]


def test_metadata_as_people_save_it(tmp_path):
    path = tmp_path / "about.csv"
    path.write_text(
        '\ufeffSubreddit;Subscribers;Topic\nr/Cats;"1,234,567";Pets\ndogs;1200.0;pets \n;;\nnba;;\n'
    )
    rows = read_metadata(path)
    assert rows.subscribers.dropna().to_dict() == {"cats": 1_234_567, "dogs": 1200}
    assert rows.topic.to_dict() == {"cats": "Pets", "dogs": "Pets", "nba": None}


@pytest.mark.parametrize("lines", ["cats,1.2M", "cats,-3", "cats,1\nCats,2", ",5"])
def test_bad_metadata_is_refused_with_its_line(tmp_path, lines):
    (path := tmp_path / "about.csv").write_text(f"community,subscribers\n{lines}\n")
    with pytest.raises(SociolectError, match=r"line [23]"):
        read_metadata(path)
