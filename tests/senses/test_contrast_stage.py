"""Senses by contrast through Spark: two months of the demo's forum. In the second, a meaning spreads."""

import random
from datetime import UTC, datetime

import numpy as np
import pytest

from dumps import write
from running import assert_same_tables, files_holding, sociolect
from sociolect import Study
from sociolect.demo import generate
from sociolect.stages.contexts.tables import CONTEXT_SUMS, CONTEXT_TOTALS
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_SCORES
from sociolect.warehouse.store import Warehouse

MONTHS = ("2024-02", "2024-03")
SETTINGS = {"watch": "Last  Week, kettle, zebra, 20 minutes", "senses.leads": 15, "senses.examples": 30}


def month_of(record):
    return f"{datetime.fromtimestamp(record['created_utc'], UTC):%Y-%m}"


@pytest.fixture(scope="module")
def records():
    records, rng = list(generate(2400)), random.Random(0)
    bodies = (record["body"] for record in records if record["subreddit"] == "scalykeepers")
    snakes = [sentence for body in bodies for sentence in body.split(". ") if "python" in sentence]
    for record in records:
        if (record["subreddit"], month_of(record)) == ("breadclub", MONTHS[1]) and "python" in record["body"]:
            others = [sentence for sentence in record["body"].split(". ") if "python" not in sentence]
            record["body"] = ". ".join([*others, rng.choice(snakes)])
    return [record for record in records if month_of(record) in MONTHS]


@pytest.fixture(scope="module")
def study(spark, records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("months")
    study = Study(folder / "warehouse", preset="quick", settings=SETTINGS)
    study.update(write(folder / "dump.json", records), only="senses,trends")
    study.warehouse = Warehouse(folder / "warehouse")
    return study


def test_the_months_share_vectors_and_a_sense_keeps_its_number_as_it_spreads(study):
    assert len(study.table("context_models")) == 1
    before, after = (
        study.table("own_senses", m, word="python", significant=True).set_index("community") for m in MONTHS
    )
    assert before.sense["scalykeepers"] == after.sense["scalykeepers"] == after.sense["breadclub"]
    assert before.sense.get("breadclub") != after.sense["breadclub"]
    trends = study.table("trends", MONTHS[1], kind="sense")
    assert trends[["community", "term"]].to_numpy().tolist() == [
        ["breadclub", f"python#{after.sense['breadclub']}"]
    ]
    assert trends.now.item() - trends.before.item() > 0.6


def test_q_values_answer_for_every_word_that_was_screened(study):
    sums = study.table("context_sums", MONTHS[1])
    by_word, all_users = sums.groupby("word"), sums.users.sum()
    others = sums.assign(
        **{name: by_word[name].transform("sum") - sums[name] for name in ("users", "summed")}
    )
    screened = sums[(sums.summed >= 8) & (others.summed >= 20)]
    size = sums[sums.summed >= 8].groupby("community").users.transform("sum")
    lift = screened.users / size / (others.users / (all_users - size))
    screened = screened.assign(weight=lift.clip(1, np.exp(2)) ** 1.5)[["community", "word", "weight"]]
    own = study.table("own_senses", MONTHS[1]).dropna(subset="p_value").merge(screened)
    own = own.assign(weighted=own.p_value / own.weight).sort_values("weighted")
    bounds = own.weighted * screened.weight.sum() / range(1, len(own) + 1)
    assert len(own) > 1
    assert own.q_value.to_numpy() == pytest.approx(
        bounds[::-1].cummin()[::-1].clip(upper=1).to_numpy(), rel=1e-9, abs=0
    )


def test_every_scored_word_has_a_score_and_senses_divide_a_words_users(study):
    words, scores, counts = (
        study.table(name, MONTHS[1]) for name in ("word_counts", "sense_scores", "sense_counts")
    )
    words = words.set_index(["community", "word"])
    widely = words.groupby("word").users.transform("sum") >= 50
    scored = words[widely & (words.top_share <= 0.1) & (words.groupby("word").users.transform("size") > 1)]
    assert set(scored.index.drop("xxnum", level="word", errors="ignore")) == set(
        zip(scores.community, scores.word, strict=True)
    )
    assert scores.npmi.notna().all()
    users = counts[counts.word != "last week"].groupby(["community", "word"]).users.sum()
    assert users.to_numpy() == pytest.approx(words.users[users.index].to_numpy())


def test_watched_terms_always_get_senses_and_other_words_a_reason(study):
    for term in ("LAST week", "kettle"):
        assert all(sense["examples"] for sense in study.word(term)["senses"])
        assert study.word(term)["senses"]
    notes = str(study.status().notes.tolist())
    assert ("nobody in the sample: zebra." in notes, "cannot be watched: 20 minutes." in notes) == (
        True,
        True,
    )
    assert "watch=" in study.word("you")["command"]


@pytest.mark.long
def test_another_partitioning_gives_the_same_tables(spark, study, records, tmp_path):
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "97")
    try:
        other = Study(tmp_path / "warehouse", preset="quick", settings=SETTINGS, key="another key")
        other.update(write(tmp_path / "dump.json", records[::-1]), only="senses")
    finally:
        spark.conf.unset("spark.sql.execution.arrow.maxRecordsPerBatch")
    tables = [CONTEXT_SUMS, CONTEXT_TOTALS, SENSE_COUNTS, SENSE_SCORES, OWN_SENSES]
    assert_same_tables(study.warehouse, Warehouse(tmp_path / "warehouse"), tables)


@pytest.mark.long
def test_forgetting_an_author_takes_the_vectors_of_all_months(study, records):
    (trained_on,) = study.table("context_models").trained_on
    months = {record["author"]: set() for record in records}
    for record in records:
        months[record["author"]].add(month_of(record))
    author = next(name for name, active in months.items() if active == {trained_on})
    theirs = [repr(record["id"]) for record in records if record["author"] == author]
    assert "context_models" in files_holding(study.warehouse, *theirs)
    sociolect(study.warehouse, "forget", author)
    assert files_holding(study.warehouse, *theirs) == {"forgotten_authors"}
    assert set(study.status().query("stage == 'contexts'").state) == {"stale"}
    assert study.update(only="senses") == list(MONTHS)
    assert set(study.status().query("stage == 'senses'").state) == {"current"}
