"""The planner and the manifest, against a stand-in for the stages' work."""

import random
from contextlib import suppress

import pytest

from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.core.progress import Progress
from sociolect.read.status import stage_states, unfinished_work
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.study import runner
from sociolect.study.forget import forget
from sociolect.study.opening import read_state
from sociolect.study.settings import load_settings
from sociolect.study.stages import STAGES, all_tables
from sociolect.study.update import update
from study import stand_in
from study.stand_in import FOREIGN, Clean, Killed, Memory, ingest

MONTHS = {"2024-01": 3, "2024-02": 6, "2024-03": 4}  # with the comments of each community
COMMUNITIES = ("cats", "dogs", FOREIGN)
USUAL = ("corpus.min_comments=2", "corpus.top=3")
CHANGES = (
    *(
        "seed=1",
        "corpus.top=1",
        "corpus.sample_size=2",
        "corpus.drop_markup=false",
        "corpus.communities=dogs",
    ),
    *(
        "words.scored_share=0.5",
        "words.background=other",
        "senses.top_share=0.5",
        "watch=tea",
        "senses.examples=10",
    ),
    *("jargon.entries=5", "social.percentile=95", "social.common_size=2", "bias.epochs=1", "trends.months=1"),
    "bias.train_on=executors",
)
NAMES = [stage.name for stage in STAGES]


@pytest.fixture
def warehouse(monkeypatch, tmp_path):
    stand_in.install(monkeypatch)
    filled = Memory(tmp_path)
    comments = [
        (month, name, n) for month, size in MONTHS.items() for name in COMMUNITIES for n in range(size)
    ]
    ingest(filled, *((f"{month}{name}{n}", month, name, f"user{n}") for month, name, n in comments))
    return filled


def settings(*changes, study="main"):
    return load_settings(None, [*USUAL, *changes], study=study)


def run(warehouse, *changes, period="all", only=(), study="main"):
    runs = runner.run(warehouse, settings(*changes, study=study), Period.parse(period), only)
    return [each.stage for each in runs]


def monthly(warehouse, *changes, only=(), period="all"):
    runs = update(warehouse, [], settings(*changes), Period.parse(period), only)
    return [(each.period, each.stage) for each in runs]


def outdated(warehouse):
    states = stage_states(read_state(warehouse))
    return {(row.period, row.stage): row.state for row in states.itertuples() if row.state != "current"}


def recorded(warehouse, stage, key):
    """The value of a setting in each month's last run of the stage."""
    planner = read_state(warehouse)
    return [
        planner.settings_of(each).get(key) for step, each in planner.runs.items() if step.stage.name == stage
    ]


@pytest.mark.parametrize(
    "seed", [*range(16), *(pytest.param(n, marks=pytest.mark.long) for n in range(16, 300))]
)
def test_whatever_is_called_current_equals_a_clean_run(warehouse, seed):
    rng = random.Random(seed)
    changes = rng.sample([change for change in CHANGES if "background" not in change], 4)
    droppable = [table for table in all_tables() if table.name not in ("comments", "author_activity")]
    droppable += [table for stage in STAGES for table in stage.keeps] * 5

    def study(command):
        only = rng.sample(NAMES, rng.randint(1, 3)) if rng.random() < 0.4 else ()
        given = (
            rng.sample(changes, rng.randint(0, len(changes))) if only else changes
        )  # people leave some out
        if command is run:
            name = "other" if rng.random() < 0.3 else "main"
            given = [change for change in given if name == "main" or "background" not in change]
            options = {"period": rng.choice(["all", *MONTHS]), "study": name}
        else:
            options = {"period": rng.choice(["all", "all", "2024-02..2024-03"])}
        command(warehouse, *given, only=only, **options)
        assert command(warehouse, *given, only=only, **options) == []

    def add():
        month, name = rng.choice(list(MONTHS)), rng.choice([*COMMUNITIES, "birds"])
        number = rng.randrange(8)
        ingest(
            warehouse,
            (f"{month}{name}{number}", month, name, f"user{number}", *["gone"] * (rng.random() < 0.3)),
        )

    def damage():
        if rows := warehouse.tables.get((table := rng.choice(droppable)).name):
            part = [rng.choice(rows)[name] for name in table.partitioned_by]
            if "study" in table.partitioned_by and rng.random() < 0.5:
                warehouse.damaged.add((table.name, *part))
                for row in warehouse.read(table, **dict(zip(table.partitioned_by, part, strict=True))):
                    row["value"] = "rubbish"
            else:
                del warehouse.tables[table.name]

    def change():
        chosen = rng.choice(CHANGES)
        changes.remove(chosen) if chosen in changes else changes.append(chosen)

    actions = [
        *(lambda: study(run), lambda: study(run), lambda: study(monthly), lambda: study(monthly)),
        *(add, add, damage, change, change),
        lambda: forget(warehouse, [f"user{rng.randrange(8)}"], settings(), Progress()),
    ]
    monthly(warehouse, *changes)
    for _ in range(12):
        warehouse.commits_left = rng.randrange(rng.choice((5, 15))) if rng.random() < 0.3 else float("inf")
        with suppress(SociolectError, Killed):
            rng.choice(actions)()
        assert Clean(warehouse).differences() == []

    warehouse.commits_left, changes = float("inf"), [c for c in changes if "background" not in c]
    monthly(warehouse, *changes)
    planner = read_state(warehouse)
    studied = [
        step
        for step in planner.runs
        if step.study == "main"
        and step.period.is_month
        and planner.runs[step.at(STAGES[0])].outputs["communities"]
        if step.period.first in planner.digests.comments_by_month()
    ]
    assert {planner.state(step) for step in studied} <= {"current"}
    assert (Clean(warehouse).differences(), unfinished_work(planner)) == ([], [])


def test_a_stage_runs_with_the_settings_that_made_what_it_reads(warehouse):
    run(warehouse, "words.scored_share=0.5")
    assert run(warehouse, "social.percentile=95", only=["social"]) == ["social"]
    assert recorded(warehouse, "social", "words.scored_share") == [0.5]
    assert run(warehouse, "words.scored_share=0.5", "social.percentile=95") == []
    assert Clean(warehouse).differences() == []


def test_a_stage_does_not_run_on_stale_results(warehouse):
    run(warehouse)
    ingest(warehouse, ("late", "2024-01", "cats", "user0"))
    with pytest.raises(SociolectError, match="bias needs up-to-date results of corpus"):
        run(warehouse, only=["bias"])


@pytest.mark.parametrize("community", ["birds", FOREIGN])
def test_a_late_comment_outside_the_study_reruns_only_what_counts_everyone(warehouse, community):
    run(warehouse)
    monthly(warehouse)
    ingest(warehouse, ("late", "2024-03", community, "user0"))
    if community == "birds":  # too small to be a candidate, which the digests tell
        assert [name for name, work in runner.plan(warehouse, settings(), Period()) if work] == [
            "corpus",
            "social",
        ]
    assert run(warehouse) == ["corpus", "social"]
    assert monthly(warehouse) == [("2024-03", stage) for stage in ("corpus", "social", "trends")]


def test_where_and_how_fast_work_runs_is_no_change(warehouse):
    run(warehouse)
    assert run(warehouse, "bias.train_on=executors", "senses.compile=false") == []


def test_status_and_an_update_with_nothing_new_read_no_comments(warehouse):
    monthly(warehouse)
    warehouse.comments_read, warehouse.commits_left = 0, 0
    assert (outdated(warehouse), monthly(warehouse), warehouse.comments_read) == ({}, [], 0)


def test_a_single_month_of_a_monthly_study_keeps_its_fixed_values(warehouse):
    monthly(warehouse)
    assert run(warehouse, period="2024-01") == []
    ingest(warehouse, *((f"new{n}", "2024-04", name, "ann") for n, name in enumerate(["cats", "birds"] * 5)))
    run(warehouse, "social.closeness_samples=9", period="2024-04")
    assert set(recorded(warehouse, "corpus", "corpus.communities")) == {("cats", "dogs")}
    for name in ("common_size", "word_cutoff", "sense_cutoff"):
        (value,) = set(recorded(warehouse, "social", f"social.{name}"))
        assert value is not None


def test_the_sense_cutoff_is_fixed_when_senses_come_later(warehouse):
    monthly(warehouse, only=["corpus", "words", "social"])
    word_cutoffs = recorded(warehouse, "social", "social.word_cutoff")
    assert recorded(warehouse, "social", "social.sense_cutoff") == [None] * 3
    monthly(warehouse)
    (sense_cutoff,) = set(recorded(warehouse, "social", "social.sense_cutoff"))
    assert sense_cutoff is not None
    assert recorded(warehouse, "social", "social.word_cutoff") == word_cutoffs


def test_a_backfill_learns_its_senses_from_the_fullest_month_with_a_task_for_each_stage(warehouse):
    monthly(warehouse, only=["corpus"])
    monthly(warehouse, only=["words"])
    assert monthly(warehouse, only=["senses"]) == [
        (month, stage) for stage in ("contexts", "senses") for month in ("2024-02", "2024-01", "2024-03")
    ]
    assert {row["name"]: row["month"] for row in warehouse.tables["manifests"]} == {
        "corpus.communities": "2024-02",
        "contexts.new_model": "2024-02",
        "senses.new_inventory": "2024-02",
    }


def test_a_deleted_table_is_rebuilt_and_no_other(warehouse):
    run(warehouse)
    del warehouse.tables["word_scores"]
    assert outdated(warehouse)["all", "words"] == "damaged"
    assert [name for name, work in runner.plan(warehouse, settings(), Period()) if work] == ["words"]
    assert (run(warehouse), outdated(warehouse)) == (["words"], {})


def test_a_lost_inventory_leaves_no_month_counting_by_its_numbers(warehouse):
    monthly(warehouse)
    del warehouse.tables["sense_models"]
    run(warehouse, period="2024-03", only=["senses"])
    assert [outdated(warehouse).get((month, "senses")) for month in MONTHS] == ["failed", "failed", None]


@pytest.mark.parametrize("commits", range(1, 8))
def test_an_interrupted_forget_shows_and_the_next_write_finishes_it(warehouse, commits):
    monthly(warehouse, only=["corpus"])
    warehouse.commits_left = commits
    with pytest.raises(Killed):
        forget(warehouse, ["user1"], settings(), Progress())
    assert unfinished_work(read_state(warehouse))

    warehouse.commits_left = float("inf")
    monthly(warehouse, only=["corpus"])
    assert not warehouse.read(COMMENTS, author_id=stand_in.pseudonyms().of("user1"))
    assert len(warehouse.tables["forgotten_authors"][0]["comment_ids"]) == 9
    assert (unfinished_work(read_state(warehouse)), outdated(warehouse)) == ([], {})
