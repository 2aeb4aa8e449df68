"""A warehouse of made-up results, written from the table declarations without Spark."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from sociolect.core.period import Period
from sociolect.core.run import Run
from sociolect.read.results import Results
from sociolect.study.opening import read_state
from sociolect.study.settings import Settings
from sociolect.study.stages import STAGES, all_tables
from sociolect.study.step import Step
from sociolect.warehouse.runs import record
from sociolect.warehouse.store import Warehouse

TABLES = {table.name: table for table in all_tables()}
QUOTED = "verbatim"  # in every quotation, and nowhere else
SCRIPT = f'</script><script>document.title="run"</script><img src=x onerror="alert(1)"> {QUOTED} levain'
FORMULA = f'=HYPERLINK("x", "{QUOTED}");+1 crumb'
EXPLICIT = f"What a fucking {QUOTED} loaf"
ODD_NAME = '../<i>odd</i> & "é"'
NAMES = ("bakers", "sailors", ODD_NAME)
_GLOSSARY = [("levain", SCRIPT), ("crumb", FORMULA), ("loaf", EXPLICIT), ("twat", None), ("1e5", None)]
_UNEXAMINED = {"share": 1.0, "share_elsewhere": 1.0, "sampled_users": 0}
_SIDES = {"female": ("kind", "calm", "slutty"), "male": ("loud", "tall", "<b>")}


def make(
    folder,
    names=NAMES,
    *,
    ran=None,
    failed=(),
    terms=30,
    shuffle=None,
    settings=None,
    period="all",
    tables=None,
    is_released=False,
):
    """Results for the stages that `ran`, by default all. `shuffle` seeds the order of the rows.

    `tables` has rows to use in place of the usual ones. `is_released` leaves it as 0.3.0 did.
    """
    warehouse, rows = Warehouse(folder), _rows(names, terms) | (tables or {})
    if is_released:
        rows["own_senses"] = []
    stages = [
        stage
        for stage in STAGES
        if (stage.name in ran if ran else period != "all" or not stage.reads_earlier_months)
    ]
    add_comment(warehouse, 1)
    for table in (table for stage in stages for table in stage.writes):
        if shuffle is not None:
            random.Random(shuffle).shuffle(rows[table.name])
        write(warehouse, table.name, rows[table.name], period)

    settings, planner, runs = settings or Settings(), read_state(warehouse), []
    for step in (Step("main", Period.parse(period), stage) for stage in stages):
        plan, name = planner.plan(step, settings), step.stage.name
        run = Run(
            "run", name, "main", period, plan.fingerprint, settings.model_dump(mode="json"), plan.inputs
        )
        run.outputs = {"communities": dict.fromkeys(names, 1)}
        run.outputs, run.counts, run.seconds = planner.outputs(step, plan, run), {"inventory": 2}, 2.0
        if is_released:
            run.outputs["rows"].pop("own_senses", None)
        run.notes = [f"2 communities are not in {settings.social.metadata}."] * (name == "social")
        run.status, run.started_at = "done", datetime(2024, 5, 6, tzinfo=UTC)
        planner.store(run)
        runs.append(replace(run, status="failed") if name in failed else run)
    record(planner.reader, runs)
    return Results.open(warehouse)


def add_comment(warehouse, digest):
    """Often enough for its community to be studied."""
    row = {"id": str(digest), "community": "bakers", "month": "2024-01", "digest": digest}
    write(warehouse, "comments", [row] * Settings().corpus.min_comments)


def write(warehouse, name, rows, period="all"):
    warehouse.write_rows(TABLES[name], [{"study": "main", "period": period} | row for row in rows])


def _rows(names, terms):
    rows, rng = defaultdict(list), random.Random(0)

    def add(table, **row):
        rows[table].append(row)

    add(
        "communities",
        community="tiny",
        comments=7,
        users=2,
        sampled=0,
        included=False,
        reason="too few comments",
    )
    for place, name in enumerate(names):
        own = {"community": name}
        size, share = int(10 ** rng.uniform(2, 5)), 0.08 * 0.99**place
        add("communities", **own, comments=size * 4, users=size, usable=size * 3, sampled=size, included=True)
        interval = {"distinctiveness_low": share * 0.8, "distinctiveness_high": share * 1.2}
        behaviour = {"activity": rng.uniform(2, 9), "loyalty": rng.random(), "density": rng.random() / 100}
        parts = {"word_part": share * rng.random(), "sense_part": share * rng.random(), "common_size": 100}
        add(
            "community_profiles",
            **own,
            **interval,
            **behaviour,
            **parts,
            distinctiveness=share,
            size=size,
            topic="Hobbies",
        )
        add("community_neighbours", **own, neighbour=names[place - 1], rank=1, similarity=0.2)
        add(
            "user_tests", **own, measure="word_part", attribute="activity", users=size, effect=0.1, p_holm=0.4
        )
        glossary = _GLOSSARY + [
            (f"term{n}", f"A {QUOTED} use of term{n}.") for n in range(terms - len(_GLOSSARY))
        ]
        for rank, (term, example) in enumerate(glossary, 1):
            quoted = {"example": example, "example_id": example and f"{QUOTED}{rank}"}
            add("jargon", **own, **quoted, term=term, rank=rank, kind="word", users=rank**3, ratio=40 / rank)
        for word, npmi in (("starter", 0.3 - place / 10_000), ("xxnum", 0.4), ("the", -0.01)):
            add("word_scores", **own, word=word, users=50, npmi=npmi, log_odds_z=9.0, tfidf=1.0)
        sense = {
            "inventory": 2,
            "word": "starter",
            "sense": 1 + (place > 0),
            "users": 40.0,
            "sampled_users": 50,
        }
        add("sense_counts", **own, **sense, share=0.8, npmi=0.2)
        add("sense_counts", **own, **sense | {"sense": 0}, share=0.02, npmi=0.1)
        quoted = {"description": "like yeast", "example": f"My {QUOTED} starter rose.", "example_id": QUOTED}
        add(
            "sense_scores",
            **own,
            **sense,
            **quoted,
            npmi=0.2,
            share=0.8,
            share_elsewhere=0.1 + 0.7 * (place > 0),
            partial=False,
        )
        add("sense_scores", **own, inventory=2, word="the", npmi=0.01, partial=False, **_UNEXAMINED)
        for word in ("starter", "the", "oven", "red", "pill"):
            add("word_counts", **own, word=word, users=50, top_share=0.01)
        for position, text in enumerate(("My Starter rose.", "Take the Red  Pill.", "A bored pillow."), 1):
            add("sample", **own, id=f"{place}-{position}", position=position, text=text)
        _add_bias(add, name, is_significant=place != 1)
    _add_own_senses(add)

    changes = (
        ("emerging", "discard", 40, 900),
        ("sense", "starter#1", 0.2, 0.8),
        ("bias", "gender, male, A1", 0, 0.1),
    )
    coverage = {"comments": 900, "comments_before": 400.0, "coverage": 1.0, "coverage_before": 0.45}
    for kind, term, before, now in changes:
        change = {"kind": kind, "term": term, "before": before, "now": now, "compared_with": ["2023-12"]}
        add("trends", **change, **coverage, community="bakers", q_value=0.01, significant=kind != "bias")
    for inventory, sense, description in (
        (1, 1, "like outdated"),
        (2, 1, "like yeast"),
        (2, 2, "like motor"),
    ):
        examples = [{"id": QUOTED, "text": text} for text in (SCRIPT, EXPLICIT)]
        add(
            "senses",
            inventory=inventory,
            word="starter",
            sense=sense,
            description=description,
            substitutes=[],
            examples=examples,
        )
    add("topic_means", topic="Hobbies", communities=len(names), distinctiveness=0.05, low=0.04, high=0.06)
    for attribute, p in (("size", 0.0001), ("activity", 0.6)):
        add(
            "hypothesis_tests",
            measure="distinctiveness",
            attribute=attribute,
            expected="lower",
            effect=-0.4,
            p_holm=p,
            significant=p < 0.05,
        )
        fit = {"r_squared": 0.5, "communities": len(names), "p_value": p}
        add(
            "regressions",
            **fit,
            model="attributes",
            term=attribute,
            coefficient=-0.01,
            low=-0.02,
            high=p / 50 - 0.005,
        )
    return rows


def _add_own_senses(add):
    """Two findings and two leads of bakers, and a lead of sailors. `red pill` has lost its examples."""
    seen = {"inventory": 2, "users": 40.0, "sampled_users": 32, "sampled_elsewhere": 30}
    finding = seen | {
        "community": "bakers",
        "p_value": 1e-5,
        "sense": 1,
        "share": 0.75,
        "share_elsewhere": 0.1,
    }
    add(
        "own_senses",
        **finding,
        word="starter",
        rank=1,
        q_value=0.0002,
        significant=True,
        description="like yeast",
        phrases=["sourdough starter", "xxnum g starter"],
        used_like=["levain", "<u>culture</u>"],
        used_like_elsewhere=["motor"],
        examples=[{"id": QUOTED, "text": f"Restarters say my {QUOTED} Starter rose xxnum cm.\x1b[2J"}],
        examples_elsewhere=[{"id": QUOTED, "text": f"{FORMULA} starter", "community": "sailors"}],
    )
    lists = ("phrases", "used_like", "used_like_elsewhere", "examples", "examples_elsewhere")
    empty = {name: [] for name in lists}
    described = {"word": "red pill", "description": "near matrix"}
    add("own_senses", **finding, **empty, **described, rank=2, q_value=0.01, significant=True)
    add("senses", **described, inventory=2, sense=1, substitutes=[], examples=[])
    counted = {"sense": 1, "users": 9.0, "share": 0.9, "sampled_users": 9}
    add("sense_counts", **counted, inventory=2, community="bakers", word="red pill", npmi=0.3)
    add("own_senses", **finding, **empty, word="proof", rank=3, q_value=0.4, significant=False)
    slight = seen | empty | {"q_value": 1.0, "significant": False}
    add("own_senses", **slight, community="bakers", word="oven", rank=4)
    add("own_senses", **slight, community="sailors", word="starter", rank=1)


def _add_bias(add, name, is_significant):
    own = {"community": name, "comparison": "gender"}
    counts = {"mentions_1": 900, "mentions_2": 800, "words": 100_000, "candidates": 300}
    add(
        "bias_summaries",
        **own,
        **counts,
        side_1="female",
        side_2="male",
        significant_words=2 * is_significant,
    )
    add("bias_summaries", community=name, comparison="religion", reason="too few mentions")
    add("weat", **own, test="math-arts", effect_size=0.9, effect_low=-0.2, effect_high=1.4, p_value=0.01)
    for side, words in _SIDES.items():
        for rank, word in enumerate(words, 1):
            lean = {"bias": 0.2 / rank, "bias_low": 0.2 / rank - 0.12, "bias_high": 0.2 / rank + 0.12}
            lean |= {"side": side, "rank": rank, "significant": is_significant and rank == 1}
            add(
                "bias_words",
                **own,
                **lean,
                word=word,
                examples=[{"id": QUOTED, "text": f"So {QUOTED} {word}."}],
            )
            add("bias_categories", **own, **lean, tag=f"A{rank}", label=f"Category {rank}", top_words=[word])
        add("bias_clusters", **own, side=side, cluster=1, words=words, labels=["Traits"], significant_words=0)
