"""Corpus, words and the run record, on a warehouse with one community of each unusual kind."""

import random

import pytest

from dumps import MAY_2019, comment, write
from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.demo.corpus import generate
from sociolect.read.results import Results
from sociolect.read.status import stage_states
from sociolect.stages.corpus.tables import BOILERPLATE, COMMUNITIES, SAMPLE
from sociolect.stages.words.tables import WORD_SCORES
from sociolect.study import ingesting, runner
from sociolect.study.opening import read_state
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse

MAY = Period.parse("2019-05")
SMALL = ["corpus.min_comments=20", "corpus.sample_size=50", "corpus.top=4", "words.textrank=false"]
GERMAN = (
    "ich habe das gestern noch nicht gewusst aber wir werden morgen darüber sprechen und sehen was passiert"
)
FORM = "Your entry number {} has been counted in this week's tally, and you can see the standings here."


def run(warehouse, *overrides, only=("corpus", "words"), study=None):
    settings = load_settings(None, [*SMALL, *overrides], study=study)
    return [entry.stage for entry in runner.run(warehouse, settings, MAY, only)]


@pytest.fixture(scope="module")
def studied(spark, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpus"), random.Random(0)
    talk = [
        record["body"]
        for record in generate(100, seed=2)
        if "[" not in record["body"] and "bot" not in record["body"]
    ]
    bodies = {
        "cats": [*talk[:100], "[removed]", "I am a bot, beep.", *(FORM.format(n * 37) for n in range(6))],
        "dogs": talk[100:140],
        "german": [" ".join(rng.sample(GERMAN.split(), 14)) for _ in range(35)],
        "sparse": talk[140:145] + ["[deleted]"] * 25,
        "fifth": talk[150:175],
    }
    pairs = [(name, body) for name, texts in bodies.items() for body in texts]
    records = [comment(n, subreddit=name, body=body) for n, (name, body) in enumerate(pairs)]
    records.append(comment(900, distinguished="moderator"))
    warehouse = Warehouse(folder / "warehouse")
    ingesting.ingest(warehouse, [write(folder / "may.json", records)], load_settings())
    assert run(warehouse) == ["corpus", "words"]
    return warehouse


def test_each_community_left_out_has_its_reason(studied):
    results = Results.open(studied, "main")
    communities = results.rows(COMMUNITIES).set_index("community")
    assert communities.reason.to_dict() == {
        "cats": None,
        "dogs": None,
        "german": "under 85% English (corpus.min_english)",
        "sparse": "fewer than 20 usable comments (corpus.min_comments)",
        "fifth": "not among the 4 largest (corpus.top)",
    }
    counted = ["comments", "without_text", "by_bots", "by_moderators", "templated", "usable", "sampled"]
    assert list(communities.loc["cats", counted]) == [109, 1, 1, 1, 6, 100, 50]
    with pytest.raises(SociolectError, match=r"german was left out.*English"):
        results.community("r/German")
    with pytest.raises(SociolectError, match=r"Did you mean cats\?"):
        results.community("catz")


def test_the_sample_is_capped_and_free_of_boilerplate(studied):
    results = Results.open(studied, "main")
    sample = results.rows(SAMPLE)
    assert sample.groupby("community").position.agg(sorted).to_dict() == {
        "cats": [*range(1, 51)],
        "dogs": [*range(1, 41)],
    }
    assert not set(sample.id) & set(results.rows(BOILERPLATE).id)


def test_a_lone_community_has_no_scores_until_it_borrows_a_background(studied):
    run(studied, "corpus.communities=Cats", study="lone")
    results = Results.open(studied, "lone")
    assert results.rows(WORD_SCORES).empty
    assert "no background" in results.runs()["words"].notes[0]

    assert run(studied, "corpus.communities=Cats", "words.background=main", study="lone") == ["words"]
    together = Results.open(studied, "main").rows(WORD_SCORES, community="cats").set_index("word").npmi
    assert results.rows(WORD_SCORES).set_index("word").npmi.to_dict() == pytest.approx(together.to_dict())


def test_only_a_change_to_its_own_month_makes_a_study_stale(studied, tmp_path):
    def states():
        return list(stage_states(read_state(studied), "main").state)

    june = write(tmp_path / "june.json", [comment(901, created_utc=MAY_2019 + 31 * 86_400)])
    ingesting.ingest(studied, [june], load_settings())
    assert (states(), run(studied)) == (["current", "current"], [])

    quoted = Results.open(studied, "main").rows(SAMPLE, community="cats").id[0]
    deletion = write(tmp_path / "may.json", [comment(int(quoted[1:]), body="[deleted]")])
    ingesting.ingest(studied, [deletion], load_settings())
    assert states() == ["stale", "stale"]
    assert quoted not in set(Results.open(studied, "main").rows(SAMPLE).id)


def test_a_period_with_no_community_left_says_why(studied):
    with pytest.raises(SociolectError, match=r"Every community was left out.*fewer than 1,000 usable"):
        run(studied, "corpus.min_comments=1000", study="strict")


def test_a_failed_stage_is_recorded_and_blocks_those_after_it(studied, monkeypatch):
    monkeypatch.setattr("sociolect.stages.corpus.stage.run", lambda job, settings: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(studied, study="broken")
    (entry,) = Results.open(studied, "broken").runs().values()
    assert (entry.status, entry.error) == ("failed", "ZeroDivisionError")
    assert entry.settings["corpus"]["min_comments"] == 20
    with pytest.raises(SociolectError, match="words needs up-to-date results of corpus"):
        run(studied, only=["words"], study="broken")
