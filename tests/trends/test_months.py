"""Several months through every stage, with changes planted in the last, and with none."""

import random
from collections import defaultdict
from datetime import UTC, datetime

import pytest

from dumps import write
from running import assert_same_tables
from sociolect import Study
from sociolect.demo import SETTINGS, generate
from sociolect.demo.corpus import COMMUNITIES
from sociolect.stages.words.tables import WORD_COUNTS, WORD_SCORES
from sociolect.warehouse.store import Warehouse

pytestmark = pytest.mark.long


def by_month(records):
    months = defaultdict(list)
    for record in records:
        months[f"{datetime.fromtimestamp(record['created_utc'], UTC):%Y-%m}"].append(record)
    return months


def test_months_added_in_any_order_give_the_scores_of_all_at_once(spark, tmp_path):
    files = [write(tmp_path / f"RC_{month}.json", rows) for month, rows in by_month(generate(600)).items()]
    settings = {"corpus.communities": ["breadclub", "officechat", "nightriders"], "corpus.min_comments": 50}
    at_once, in_turn = (Study(tmp_path / name, settings=settings) for name in ("at_once", "in_turn"))
    assert at_once.update(*files, only="words") == ["2024-01", "2024-02", "2024-03"]
    for number in (2, 0, 1):
        assert in_turn.update(files[number], only="words") == [f"2024-0{number + 1}"]
    assert_same_tables(
        Warehouse(tmp_path / "at_once"), Warehouse(tmp_path / "in_turn"), [WORD_COUNTS, WORD_SCORES]
    )


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_new_word_and_a_new_meaning_are_trends_unless_the_months_are_shuffled(spark, tmp_path, shuffled):
    months, rng = by_month(generate(3000)), random.Random(0)
    records = months["2024-02"] + months["2024-03"]
    snakes = [
        r["body"] for r in months["2024-01"] if r["subreddit"] == "scalykeepers" and "python" in r["body"]
    ]
    sentences = [s for body in snakes for s in body.split(". ") if "python" in s]
    for record in months["2024-03"]:
        if record["subreddit"] == "breadclub" and "python" in record["body"]:
            others = [s for s in record["body"].split(". ") if "python" not in s]
            record["body"] = ". ".join([*others, rng.choice(sentences)])
        if record["subreddit"] == "nightriders" and rng.random() < 0.05:
            record["body"] = "Zibbleflop. " + record["body"]
    if shuffled:
        dates = rng.sample([record["created_utc"] for record in records], len(records))
        records = [record | {"created_utc": date} for record, date in zip(records, dates, strict=True)]

    settings = {"corpus.communities": COMMUNITIES, "bias.epochs": 10, "bias.resamples": 4}
    study = Study(tmp_path / "warehouse", config=SETTINGS, settings=settings)
    study.update(write(tmp_path / "dump.json", records), only="senses,social,bias,trends")
    trends = study.table("trends", "2024-03")
    assert {"distinctiveness", "bias"} <= set(trends.kind)
    found = trends[trends.significant]
    if shuffled:
        assert found.empty
    else:
        words = found[found.kind == "emerging"]
        assert list(words.term[words.community == "nightriders"]) == ["zibbleflop"]
        assert found.term[found.kind == "sense"].str.contains("[a-z]").all()
        meanings = found[found.term.str.startswith("python#")]
        assert set(meanings.community) == {"breadclub"}
        assert meanings.now.sum() - meanings.before.sum() > 0.8
