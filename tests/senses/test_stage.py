"""Senses by clustering: one warehouse, taken through two months, a forgotten model and a crash."""

import json
import math
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import typer
from scipy.stats import fisher_exact
from typer.testing import CliRunner

from sociolect.cli.word import word as word_command
from sociolect.core.errors import SociolectError
from sociolect.core.job import Job, Work
from sociolect.core.run import Run, new_run_id
from sociolect.read.results import Results
from sociolect.read.results.word import look_up
from sociolect.stages.common.counting import count_words
from sociolect.stages.contexts.tables import CONTEXT_SUMS
from sociolect.stages.corpus.tables import COMMUNITIES, SAMPLE
from sociolect.stages.senses import by_clustering, declaration, stage
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.matching import draw_sentences
from sociolect.stages.senses.methods import make_method
from sociolect.stages.senses.models import WordModel
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences, sentences_of
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import OWN_SENSES, SENSE_COUNTS, SENSE_MODELS, SENSE_SCORES, SENSES
from sociolect.stages.senses.vocabulary import choose_vocabulary
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.study.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import recorded
from sociolect.warehouse.store import Warehouse

PHRASES = {
    "pets": ["python eats {} mice [/bold].", "python bites {} fast.", "the {} cage is long."],
    "code": [
        "the {} script is a long python loop.",
        "a {} code loop runs my python.",
        "python bites {} fast.",
    ],
}


def comments(extra):
    rng = random.Random(0)
    return pd.DataFrame(
        {
            "id": f"{community}{number}",
            "community": community,
            "author_id": f"u{rng.randrange(150)}" if number % 5 else None,
            "text": " ".join(rng.choice(phrases + extra).format(rng.randrange(999)) for _ in range(2)),
        }
        for community, phrases in PHRASES.items()
        for number in range(250)
    ).assign(user=lambda rows: rows.author_id.fillna(rows.id))


def job_for(warehouse, month, watch=()):
    run = Run(new_run_id(), "senses", "main", month, "fingerprint")
    return Job(
        Reader(warehouse),
        run,
        stage=declaration.SENSES,
        settings={"seed": 0, "watch": watch},
        communities=sorted(PHRASES),
    )


def fill(job, sample):
    counts = [
        count_words(pa.array(rows.text), pd.factorize(rows.user)[0]).to_pandas().assign(community=community)
        for community, rows in sample.groupby("community")
    ]
    for table, rows in {
        SAMPLE: sample,
        WORD_COUNTS: pd.concat(counts).assign(top_share=0.1),
        COMMUNITIES: pd.DataFrame({"community": job.communities, "included": True}),
    }.items():
        job.warehouse.write_rows(table, rows.assign(study=job.study, period=str(job.period)))


@pytest.fixture(scope="module")
def settings(tiny_bert):
    return SenseSettings(method="link", model=tiny_bert, examples=40, min_users=40, precision="fp32")


@pytest.fixture(scope="module")
def january(spark, tmp_path_factory, settings):
    job = job_for(Warehouse(tmp_path_factory.mktemp("warehouse")), "2024-01")
    fill(job, comments([]))
    job.run.settings = Settings(senses=settings).model_dump(mode="json")
    with recorded(Work(job.reader, replace(job.run, stage="words"))):
        pass  # `fill` has done its work
    with recorded(job):
        stage.run(job, settings)
    return job


@pytest.fixture(scope="module")
def plain_counts(january, settings):
    """Users by community, word and sense, matching one comment at a time."""
    recipe = Recipe.of(settings, 0)
    method = make_method(recipe, Encoder(recipe.source, precision="fp32"))
    stored, users = january.read_rows(SENSE_MODELS), defaultdict(set)
    models = [
        WordModel(
            np.frombuffer(m.prototypes, np.float16).reshape(len(m.senses), -1), m.prototype_senses, m.floor
        )
        for m in stored.itertuples()
    ]
    for comment in comments([]).itertuples():
        sentences = sentences_of(pa.array([comment.text]))[0]
        found = Occurrences.find(sentences, pa.array(stored.word))
        vectors = method.encoder.vectors(method.rows(sentences, found.targets), recipe.layers)
        for word, vector in zip(found.word, vectors, strict=True):
            sense = method.match_word(models[word], vector[None])[0].item()
            users[comment.community, stored.word[word], sense].add(comment.user)
    return {key: len(of_sense) for key, of_sense in users.items()}


def test_counts_and_scores_equal_a_plain_computation(january, plain_counts):
    counts = january.read_rows(SENSE_COUNTS).set_index(["community", "word", "sense"])
    assert counts.users.to_dict() == plain_counts
    assert not counts.users_se.any()

    total, in_community, overall = sum(plain_counts.values()), Counter(), Counter()
    for (community, *sense), users in plain_counts.items():
        in_community[community] += users
        overall[tuple(sense)] += users
    scores = january.read_rows(SENSE_SCORES)
    assert {(s.community, s.word) for s in scores.itertuples()} == {key[:2] for key in plain_counts}
    texts = comments([]).set_index("id").text
    for score in scores.itertuples():
        users = plain_counts[score.community, score.word, score.sense]
        assert users == max(n for key, n in plain_counts.items() if key[:2] == (score.community, score.word))
        pmi = math.log(users / in_community[score.community] / (overall[score.word, score.sense] / total))
        assert score.npmi == pytest.approx(pmi / -math.log(users / total), abs=1e-9)
        assert score.example_id.startswith(score.community)
        assert score.word in score.example
        assert score.example in texts[score.example_id]
        assert not score.partial


def test_an_own_sense_has_fishers_p_value(january, plain_counts):
    users = january.read_rows(SENSE_COUNTS).groupby(["word", "community"]).sampled_users.first()
    own = january.read_rows(OWN_SENSES)
    assert own.significant.any()
    for row in own.itertuples():
        (other,) = PHRASES.keys() - {row.community}
        table = [
            [hits := plain_counts.get((name, row.word, row.sense), 0), users[row.word, name] - hits]
            for name in (row.community, other)
        ]
        assert row.p_value == pytest.approx(fisher_exact(table, "greater").pvalue, rel=1e-6)


def test_word_shows_senses_and_who_favours_them(january, plain_counts):
    app, where = typer.Typer(), ["-w", january.warehouse.location, "--period", "2024-01"]
    app.command()(word_command)
    entry = json.loads(CliRunner().invoke(app, ["Python", *where, "--json"], catch_exceptions=False).stdout)
    assert {s["sense"] for s in entry["senses"]} == {s for _, word, s in plain_counts if word == "python"}
    assert all(sense["substitutes"] and sense["examples"] for sense in entry["senses"] if sense["sense"])
    own = january.read_rows(OWN_SENSES, significant=True).iloc[0]
    printed = CliRunner().invoke(app, [own.word, *where], catch_exceptions=False).stdout
    assert re.search(f"Favoured by.*{own.community}", printed)

    results = Results.open(january.warehouse, period="2024-01")
    assert look_up(results, "mice")["senses"] == []
    for typed in ("two words", "zebra"):
        with pytest.raises(SociolectError, match="Nobody"):
            look_up(results, typed)


def test_a_budget_draws_the_same_sentences_under_another_key(january, settings, tmp_path):
    other, sample = job_for(Warehouse(tmp_path), "2024-01"), comments([])
    fill(other, sample.assign(author_id=sample.author_id.str[::-1]))

    def drawn(job):
        vocabulary = choose_vocabulary(job, settings)
        sentences = draw_sentences(job, vocabulary, {"python": 2}, Recipe.of(settings, 0), 2000).sentences
        return sorted(sentences.select("id", "place", "chance").collect())

    assert 0 < len(first := drawn(january)) < len(sample)
    assert first == drawn(other)


def test_a_later_month_keeps_numbers_adds_words_and_resumes_within_its_budget(january, settings, monkeypatch):
    warehouse, before = january.warehouse, january.read_rows(SENSES)
    warehouse.delete(SENSE_MODELS, warehouse.read(SENSE_MODELS).where("word = 'python'"))  # as forget does
    budgeted = settings.model_copy(update={"matching_pieces": 4000})
    first, second = (job_for(warehouse, "2024-02", ["Mice", "python eats"]) for _ in range(2))
    fill(first, sample := comments(["my {} snake prints python."]))
    phrase = {
        "community": "pets",
        "word": "python eats",
        "users": sample.user[sample.text.str.contains("python eats")].nunique(),
    }
    warehouse.write_rows(CONTEXT_SUMS, [phrase | {"study": "main", "period": "2024-02"}])
    with monkeypatch.context() as patch:
        patch.setattr(by_clustering, "_write_scores", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            stage.run(first, budgeted)
    monkeypatch.setattr(
        "sociolect.stages.senses.matching.load_method", None
    )  # the second run must not encode
    stage.run(second, budgeted)
    assert second.run.counts["parts_resumed"] == 1
    assert 3000 < second.run.counts["matching_pieces"] <= 4000

    after = second.read_rows(SENSES)
    assert not after.duplicated(["inventory", "word", "sense"]).any()
    added = after.merge(before[["inventory", "word", "sense", "description"]], how="left", indicator=True)
    assert (added._merge == "both").sum() == len(before)
    assert set(added.word[added._merge == "left_only"]) == {
        "python",
        "snake",
        "prints",
        "my",
        "mice",
        "python eats",
    }
    scores = second.read_rows(SENSE_SCORES)
    assert scores.sense[scores.word == "python"].min() > before.sense[before.word == "python"].max()
    assert scores.partial.all()
    assert {"mice", "python eats"} <= set(second.read_rows(SENSE_COUNTS).word) - set(scores.word)
    assert (scores.npmi_se[scores.word == "python"] > 0).all()
