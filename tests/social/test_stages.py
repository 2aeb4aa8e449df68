"""One small run of jargon and social, with made-up senses in place of an encoder's."""

import json

import pandas as pd
import pytest

from dumps import write
from sociolect.cli.contrast import print_contrast
from sociolect.cli.main import main
from sociolect.demo.corpus import COMMUNITIES, PLANTED_WORDS, generate
from sociolect.read.results import Results
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.jargon.tables import JARGON
from sociolect.stages.senses import stage as senses_stage
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_SCORES
from sociolect.stages.social.profiles import is_whole_site
from sociolect.stages.social.tables import COMMUNITY_PROFILES, HYPOTHESIS_TESTS, USER_TESTS
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.study import ingesting, runner
from sociolect.study.settings import load_settings
from sociolect.warehouse.store import Warehouse

FIRST, SECOND, _, SMALLEST = COMMUNITIES


def made_up_senses(job, settings):
    """Python has one sense in the first community, and another in the rest."""
    rows = job.read_rows(WORD_COUNTS, word="python").assign(inventory=1, share=1.0, description="a sense")
    own = rows.community == FIRST
    rows = rows.assign(
        sense=1 + own,
        npmi=0.05 + 0.2 * own,
        share_elsewhere=0.7 * ~own,
        sampled_users=rows.users,
        example="My python",
    ).astype({"users": float})
    job.write_rows(SENSE_COUNTS, rows)
    job.write_rows(SENSE_SCORES, rows)
    job.write_rows(OWN_SENSES, rows[own].assign(rank=1, score=1.0, sampled_elsewhere=30, significant=True))


@pytest.fixture(scope="module")
def results(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    comments = list(generate(800, seed=0))[:-600]
    (folder / "about.csv").write_text(f"community,subscribers,topic\n{FIRST},1000,Food\n{SECOND},,Sports\n")
    settings = load_settings(
        None,
        [
            "corpus.min_comments=100",
            "corpus.min_english=0",
            "words.textrank=false",
            "social.common_size=600",
            f"social.metadata={folder / 'about.csv'}",
        ],
    )
    warehouse = Warehouse(folder / "warehouse")
    ingesting.ingest(warehouse, [write(folder / "dump.ndjson", comments)], settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(senses_stage, "run", made_up_senses)
        runner.run(warehouse, settings, only=["corpus", "words", "senses", "jargon", "social"])
    return Results.open(warehouse)


def test_planted_terms_lead_the_glossary(results):
    entries = results.rows(JARGON, community=FIRST).set_index("term")
    assert (entries["rank"][[*PLANTED_WORDS[FIRST], "scp"]] <= 10).all()
    assert entries.expansion["scp"] == "slow cold proofing"
    assert entries.kind[["slow cold proofing", "python"]].tolist() == ["phrase", "sense"]
    sample = results.rows(SAMPLE).set_index("id").text
    assert "SCP" in sample[entries.example_id["scp"]]


def test_profiles_are_measured_at_one_size(results):
    profiles = results.rows(COMMUNITY_PROFILES).set_index("community")
    assert "fewer than the common 600" in profiles.reason[SMALLEST]
    measured = profiles.drop(SMALLEST)
    assert (measured.common_size == 600).all()
    assert measured.distinctiveness.between(measured.distinctiveness_low, measured.distinctiveness_high).all()
    assert list(measured.index[measured.sense_part > 0]) == [FIRST]
    assert profiles[["size", "activity", "density"]].notna().all(axis=None)
    assert profiles.subscribers.dropna().to_dict() == {FIRST: 1000}


def test_loyalty_gives_way_to_its_reason_where_only_the_studys_communities_were_read(results):
    profiles = results.rows(COMMUNITY_PROFILES)
    assert profiles.loyalty.isna().all()
    assert profiles.reason.str.contains("loyalty: it would be overstated").all()
    tests = results.rows(USER_TESTS, attribute="loyalty", community=FIRST)
    assert tests.p_value.isna().all()
    assert tests.reason.str.contains("overstated").all()


@pytest.mark.parametrize(
    ("studied", "others", "said", "is_whole"),
    [
        (7, 0, None, False),
        (2, 18, None, False),
        (400, 150, None, False),
        (500, 90_000, None, True),
        (4, 0, True, True),
        (1, 0, True, False),
    ],
)
def test_a_month_counts_for_loyalty_if_it_shows_the_rest_of_the_site(studied, others, said, is_whole):
    assert is_whole_site(studied, others, said) == is_whole


def test_each_test_has_a_number_or_a_reason(results):
    tests = pd.concat([results.rows(table, ["p_holm", "reason"]) for table in (USER_TESTS, HYPOTHESIS_TESTS)])
    assert (tests.p_holm.isna() == tests.reason.notna()).all()
    assert results.rows(USER_TESTS, attribute="closeness", community=FIRST).effect.notna().any()


def test_contrast(results, capsys):
    print_contrast(results, FIRST, f"r/{SECOND}", as_json=True)
    found = json.loads(capsys.readouterr().out)
    assert set(PLANTED_WORDS[SECOND]) <= set(found["jargon"][SECOND])
    assert {word["word"] for word in found["words"][FIRST]} & set(PLANTED_WORDS[FIRST])
    assert [sense["word"] for sense in found["senses"]] == ["python"]
    print_contrast(results, FIRST, SECOND, as_json=False)
    assert "My python" in capsys.readouterr().out


def test_evaluate_glossary(results, tmp_path, capsys):
    (path := tmp_path / "terms.csv").write_text(f"community,term\n{FIRST},Slow cold proofing\nelsewhere,x\n")
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", "glossary", str(path), "-w", str(results.reader.warehouse), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert {row["score"] for row in found["scores"] if row["recall_at_50"]} == {"jargon"}
    assert found["not_in_study"] == ["elsewhere"]
