"""The Spark side against Lucy & Bamman's published figures, and against pandas and networkx."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from sociolect.stages.social import findings, network
from sociolect.stages.social.distinctiveness import distinctiveness, with_senses
from sociolect.stages.social.metadata import read_metadata
from sociolect.stages.social.settings import SocialSettings, common_size


@pytest.fixture(scope="module")
def published(spark, shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    files = [f"{name}.parquet" for name in ("type_npmi", "sense_npmi_embeddings", "sense_npmi_substitutes")]
    for file in files:  # Spark cannot read their byte-stream-split floats
        pq.write_table(pq.read_table(shared_data / "published" / file), folder / file)
    return [spark.read.parquet(str(folder / file)) for file in files]


@pytest.fixture(scope="module")
def profiles(published, shared_data):
    path = shared_data / "published" / "communities.csv"
    attributes = pd.read_csv(path, index_col="community")[list(findings.ATTRIBUTES)]
    return distinctiveness(with_senses(*published[:2]), SocialSettings()).join(
        [attributes, read_metadata(path)]
    )


def test_published_distinctiveness(profiles):
    assert len(profiles) == 474
    assert profiles[["word_cutoff", "sense_cutoff"]].iloc[0].round(4).tolist() == [0.3035, 0.1799]
    assert round(profiles.distinctiveness["mechanicalkeyboards"], 3) == 0.086
    assert round(findings.parts_correlation(profiles), 4) == 0.7855


def test_published_substitutes(published):
    _, embeddings, substitutes = published
    both = with_senses(embeddings, substitutes)
    assert round(distinctiveness(both, SocialSettings()).sense_cutoff.iloc[0], 4) == 0.1745
    assert round(both.agg(F.corr("npmi", "sense_npmi")).first()[0], 3) == 0.921


@pytest.mark.parametrize(
    ("model", "coefficients", "r_squared"),
    [
        ("attributes", [-0.0050, 0.0181, 0.0178, -0.0091], 0.505),
        ("with_topic", [-0.0042, 0.0179, 0.0162, -0.0091, 0.0057], 0.529),
    ],
)
def test_published_regressions(profiles, model, coefficients, r_squared):
    fitted = findings.regressions(profiles, SocialSettings().flagged_topics).set_index("model").loc[model]
    assert fitted.coefficient[1:].round(4).tolist() == coefficients
    assert round(fitted.r_squared.iloc[0], 3) == r_squared


def test_published_hypotheses(profiles):
    tests = findings.hypothesis_tests(profiles).set_index(["measure", "attribute"])
    assert (tests.p_value["distinctiveness"] < 0.001).all()
    assert tests.significant.loc[:, list(findings.ATTRIBUTES)].tolist() == [True] * 12
    means = findings.topic_means(profiles).nlargest(6, "distinctiveness")
    assert sorted(means.topic.str.lower()) == list(SocialSettings().flagged_topics)


@pytest.mark.parametrize("count", [10, 3000])
def test_the_cutoff_is_the_exact_percentile(spark, count):
    npmi = np.random.default_rng(0).random(count)
    rows = pd.DataFrame({"community": "a", "word": np.arange(count).astype(str), "npmi": npmi})
    found = distinctiveness(with_senses(spark.createDataFrame(rows), None), SocialSettings()).loc["a"]
    assert found.word_cutoff == pytest.approx(np.percentile(npmi, 98), abs=1e-12)
    assert found.distinctiveness == (npmi > np.percentile(npmi, 98)).mean()
    assert np.isnan(found.sense_part)


def test_pinned_cutoffs(spark):
    rows = [("a", "x", 0.5, None), ("a", "y", 0.1, 0.3), ("a", "z", 0.1, 0.1), ("a", "w", 0.4, 0.3)]
    scored = spark.createDataFrame(rows, "community string, word string, npmi double, sense_npmi double")
    found = distinctiveness(scored, SocialSettings(word_cutoff=0.2, sense_cutoff=0.2))
    assert found.loc["a", list(findings.MEASURES)].tolist() == [0.75, 0.5, 0.5]


def test_the_common_size_keeps_nine_in_ten():
    assert common_size(pd.Series([5, 9, 7])) == 5
    assert common_size(pd.Series(range(1, 61))) == 7


def plain_attributes(comments):
    """The four attributes from their definitions."""
    known = comments.dropna(subset="author_id")
    top_level = known[known.parent_id.str.startswith("t3_")].groupby(["author_id", "community"]).size()
    anywhere = top_level.groupby("author_id").transform("sum")
    loyalty = (top_level / anywhere >= 0.5)[anywhere >= 10].groupby("community").mean()
    rows = {}
    for name, own in known.groupby("community"):
        users = (
            own.groupby("author_id")
            .id.agg(["size", "min"])
            .sort_values(["size", "min"], ascending=[False, True])
        )
        graph = nx.empty_graph(users.index[: len(users) // 5])
        answered = own.parent_id.map(own.set_index("t1_" + own.id).author_id)
        graph.add_edges_from(
            (a, b)
            for a, b in zip(own.author_id, answered, strict=True)
            if a != b and a in graph and b in graph
        )
        rows[name] = [len(users), len(own) / len(users), loyalty.get(name, np.nan), nx.density(graph)]
    return pd.DataFrame(rows, findings.ATTRIBUTES).T


def test_attributes_equal_pandas_and_networkx(spark):
    random, count = np.random.default_rng(0), 3000
    comments = pd.DataFrame(
        {
            "id": [f"c{n}" for n in range(count)],
            "community": random.choice([*"abc"], count, p=[0.5, 0.4, 0.1]),
            "author_id": [f"u{n}" if n else None for n in random.geometric(0.02, count) - 1],
            "parent_id": [f"t1_c{n}" if n < count else "t3_p" for n in random.integers(0, 2 * count, count)],
        }
    )
    rows = spark.createDataFrame(comments)
    activity = rows.where("parent_id = 't3_p' AND author_id IS NOT NULL").withColumn(
        "top_level_comments", F.lit(1)
    )
    members = network.members(rows, activity, 0.2, 10, seed=0)
    found = network.attributes(members, network.reply_edges(rows, members))
    expected = plain_attributes(comments)
    assert expected.density.min() > 0
    pd.testing.assert_frame_equal(found.loc[expected.index, expected.columns], expected)
