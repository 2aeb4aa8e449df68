import csv
import io
import json

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, v_measure_score
from typer.testing import CliRunner

from senses.tiny_encoders import save_tiny
from sociolect.cli.evaluate_wsi import wsi
from sociolect.core.errors import SociolectError
from sociolect.read.evaluate.wsi_data import load, read_files, read_key
from sociolect.read.evaluate.wsi_scores import fuzzy_scores, hard_scores, memberships, one_hot


def official(archive):
    """The official scorers' rows, and a way to read the keys that they name."""
    files = {name.split("/", 2)[2]: content for name, content in read_files(archive).items()}
    rows = csv.DictReader(io.StringIO(files["scorer_outputs.tsv"].decode()), delimiter="\t")
    return list(rows), lambda name: read_key(files[name])


def test_the_2010_scorers_agree_with_the_official_ones(shared_data):
    def strongest(key, lemma):
        labels = (key.get(lemma, {}).get(instance, {"unlabelled": 1}) for instance in gold[lemma])
        return np.array([max(weights, key=weights.get) for weights in labels])

    rows, key_named = official(shared_data / "wsi" / "semeval2010.tar.xz")
    gold = key_named("keys/gold/all.key")
    assert len(rows) == 26
    for row in rows:
        found = key_named(row["key"])
        scores = hard_scores([(strongest(gold, lemma), strongest(found, lemma)) for lemma in gold])
        assert scores["v_measure"] == pytest.approx(float(row["jar_v_measure"]), abs=0.002)
        assert scores["paired_f"] == pytest.approx(float(row["jar_paired_f"]), abs=0.002)


def test_the_2013_scorers_agree_with_the_official_ones(shared_data):
    rows, key_named = official(shared_data / "wsi" / "semeval2013.tar.xz")
    rows = [row for row in rows if row["fuzzy_nmi"] != "NA"]
    assert len(rows) == 26
    for row in rows:
        gold, found = key_named(row["gold"]), key_named(row["key"])
        scores = fuzzy_scores(
            [
                tuple(
                    memberships([key[lemma].get(i, {}) for i in gold[lemma] | found[lemma]])
                    for key in (gold, found)
                )
                for lemma in gold
            ]
        )
        assert scores["fuzzy_nmi"] == pytest.approx(float(row["fuzzy_nmi"]), abs=1e-6)
        assert scores["fuzzy_b_cubed"] == pytest.approx(float(row["fuzzy_bcubed_f"]), abs=1e-6)


@pytest.mark.parametrize(("year", "lemmas", "instances"), [(2010, 100, 8915), (2013, 50, 4664)])
def test_the_archives_load_with_their_targets(shared_data, year, lemmas, instances):
    test = load(shared_data / "wsi" / f"semeval{year}.tar.xz").test
    assert (len({i.lemma for i in test}), len(test)) == (lemmas, instances)
    assert (
        np.mean([i.text[i.start].lower() == i.lemma[0] and " " not in i.text[i.start : i.end] for i in test])
        > 0.995
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_hard_scores_equal_scikit_learns_and_fuzzy_ones_stay_in_range(pairs):
    gold, found = np.array(pairs).T
    scores = hard_scores([(gold, found)])
    assert scores["ari"] == pytest.approx(adjusted_rand_score(gold, found))
    assert scores["v_measure"] == pytest.approx(v_measure_score(gold, found), abs=1e-9)
    assert all(
        -1e-9 <= score <= 1 + 1e-9 for score in fuzzy_scores([(one_hot(gold), one_hot(found))]).values()
    )


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    model, app = save_tiny(tmp_path_factory.mktemp("bert"), "bert"), typer.Typer()
    app.command()(wsi)

    def invoke(path, *options):
        arguments = [str(path), "--set", f"senses.model={model}", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return invoke


@pytest.mark.parametrize("protocol", ["cluster", "match"])
def test_a_csv_from_a_spreadsheet_is_scored(evaluate, tmp_path, protocol):
    rows = [f"python;my python bites;3;9;{sense}" for sense in ["snake"] * 6 + [""] * 6]
    rows += [f"python;the script is a long Python loop;20.0;27;{sense}" for sense in ["code"] * 6 + [""] * 6]
    path = tmp_path / "mine.csv"
    path.write_text("\r\n".join(["Lemma;Text;Start;End;Sense", *rows, ";;;;"]), encoding="utf-8-sig")
    # With random weights a word's vectors hardly differ, so only a method that must split them does.
    result = json.loads(evaluate(path, "--protocol", protocol, "--method", "kmeans", "--json"))
    assert (result["ari"], result["instances"], result["one_cluster"]["ari"], result["spread"]["ari"]) == (
        1,
        12,
        0,
        0,
    )
    assert "one cluster" in evaluate(path, "--protocol", protocol)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,my a,3,9,x", "line 2: start '3' and end '9'"),
        ("a,my a,2,3,x", "mark no word"),
        ("a,my a,three,4,x", "mark no word"),
        (",my a,3,4,x", "no lemma"),
        ("a,my a,3,4,", "no row with a sense"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "bad.csv").write_text(f"lemma,text,start,end,sense\n{row}\n")
    with pytest.raises(SociolectError, match=message):
        load(tmp_path / "bad.csv")


def test_other_paths_are_explained(tmp_path):
    (tmp_path / "cut.tar.xz").write_bytes(b"\xfd7zXZ\0")
    for path, message in (
        (tmp_path / "cut.tar.xz", "damaged"),
        (tmp_path, "neither"),
        (tmp_path / "x", "not exist"),
    ):
        with pytest.raises(SociolectError, match=message):
            load(path)
