"""Own senses as `show`, `word` and the report give them."""

import shutil

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report import made_up
from running import sociolect
from sociolect import Study
from sociolect.read.report import write_report
from sociolect.read.results.contrast import differing_senses
from sociolect.read.results.marking import split_at, sql_pattern
from sociolect.read.results.own_senses import favouring
from sociolect.text.cleaning import readable
from sociolect.text.terms import as_term

RELEASED_KEYS = {
    *("word", "sense", "users", "npmi", "npmi_se", "share", "share_elsewhere", "sampled_users", "partial"),
    *("description", "example", "example_id"),
}
RAN = ["corpus", "words", "contexts", "senses"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return made_up.make(tmp_path_factory.mktemp("warehouse"), ran=RAN).reader.warehouse


def test_json_lists_findings_and_leads_by_rank_with_the_released_keys(store):
    senses = sociolect(store, "show", "bakers", "--json")["senses"]
    assert [(row["word"], row["sense"], row["significant"], row["npmi"]) for row in senses] == [
        ("starter", 1, True, 0.2),
        ("red pill", 1, True, 0.3),
        ("proof", 1, False, None),
        ("oven", None, False, None),
    ]
    assert senses[0].keys() >= RELEASED_KEYS
    assert [row["example_id"] for row in senses[:2]] == [made_up.QUOTED, None]
    assert list(Study(store.location).show("bakers", top=1).senses.word) == ["starter"]


def test_show_gives_findings_in_full_and_leads_in_a_line(store):
    shown = sociolect(store, "show", "bakers")
    for text in (
        "starter: “sourdough starter”, “# g starter”",
        "75% of 32 users mean it so; used like levain",
        "“Restarters say my verbatim *Starter* rose # cm.\ufffd[2J”",
        "10% of 30 users mean it so; used like motor",
        "*starter*” r/sailors",
        "red pill: near matrix",
        "mere matter of topic: proof, oven",
    ):
        assert text in shown
    assert "None is significant." in sociolect(store, "show", "sailors")
    assert "None was found." in sociolect(store, "show", made_up.ODD_NAME)


def test_word_gives_own_senses_and_takes_a_watched_phrase(store):
    shown = sociolect(store, "word", "starter")
    assert "r/bakers: “sourdough starter”" in shown
    assert "mere matter of topic: r/sailors" in shown
    assert "bakers (80% of 50)" in shown
    entry = sociolect(store, "word", "Red Pill", "--json")
    assert (entry["reason"], entry["command"], entry["senses"][0]["description"]) == (
        None,
        None,
        "near matrix",
    )
    assert [row["users"] for row in entry["communities"]] == [1, 1, 1]  # not the bored pillow
    assert {use["word"] for use in entry["concordance"]} == {"Red  Pill"}
    sociolect(store, "word", "pill red", code=1)


def test_a_word_that_was_not_examined_has_no_sense(store):
    assert {row["sense"] for row in sociolect(store, "word", "the", "--json")["communities"]} == {None}
    against = sociolect(store, "show", "bakers", "--against", "sailors", "--json")
    assert against["own_senses"] == {"bakers": ["starter", "red pill"], "sailors": []}
    senses = against["senses"]
    assert [repr((row["word"], row["sense"], row["sense_other"])) for row in senses] == ["('starter', 1, 2)"]
    slight = {
        "word": "oven",
        "sense": None,
        "share": 1,
        "sampled_users": 32,
        "description": None,
        "example": None,
    }
    assert differing_senses(pd.DataFrame(slight | {"community": ["a", "b"]}), "a", "b").empty


def test_an_earlier_releases_own_senses_are_listed_as_untested(tmp_path):
    results = made_up.make(tmp_path, ran=RAN, is_released=True)
    folder, store = write_report(results), results.reader.warehouse
    page = (folder / "communities/r-bakers.html").read_text("utf-8")
    assert all(
        text in page for text in ("Untested.", "80% of 50 users", "<mark>starter</mark> rose", "like yeast")
    )
    assert '"untested":true' in (folder / "words/0.js").read_text()

    shutil.rmtree(store.path("own_senses"))
    (sense,) = sociolect(store, "show", "bakers", "--json")["senses"]
    assert (sense["word"], sense["rank"], sense["npmi"], sense["significant"]) == ("starter", 1, 0.2, None)
    for command in (["show", "bakers"], ["word", "starter"]):
        shown = sociolect(store, *command)
        assert all(text in shown for text in ("Untested", "80% of 50 users", "*starter* rose"))


def test_the_report_lists_them_where_the_table_was_never_made(tmp_path):
    store = made_up.make(tmp_path, ran=RAN, is_released=True).reader.warehouse
    shutil.rmtree(store.path("own_senses"))
    made_up.add_comment(store, 2)  # stale, as it is under a later version of the method
    page = Study(store.location).report().with_name("communities") / "r-bakers.html"
    assert "Untested." in page.read_text("utf-8")


def favoured(shares, own=(), sampled=30, significant=True):
    """Of communities with 100 users each of a word with two senses, those that favour the first."""
    rows = [
        {"community": name, "word": "w", "sense": sense, "share": part, "users": 100 * part}
        for name, share in shares.items()
        for sense, part in ((1, share), (2, 1 - share))
        if part
    ]
    tested = pd.DataFrame({"community": list(own), "word": "w", "sense": 1, "significant": significant})
    found = favouring(pd.DataFrame(rows).assign(sampled_users=sampled), tested)
    return list(found.community[found.sense == 1])


def test_favoured_by_takes_a_clear_majority_or_a_significant_own_sense():
    assert favoured({"a": 0.07, "b": 0.0}) == []
    assert favoured({"a": 0.3, "b": 0.0}, own="a") == ["a"]
    assert favoured({"a": 0.7, "b": 0.9, "c": 0.0, "d": 0.1}) == ["b", "a"]
    assert favoured({"a": 0.97, "b": 0.95}, sampled=5000) == []
    assert favoured({"a": 0.8, "b": 0.6}, sampled=6) == []
    assert favoured({"a": 1.0, "b": 0.0}, own="a", sampled=4) == []
    assert favoured({"a": 1.0, "b": 0.0}, own="a", significant=False) == []
    assert favoured({"a": 1.0}) == []


@settings(max_examples=25)
@given(st.dictionaries(st.sampled_from("abcd"), st.integers(0, 20).map(lambda n: n / 20), min_size=2))
def test_whoever_favours_a_sense_has_more_of_it_than_the_others(shares):
    for name in favoured(shares, own="a"):
        assert shares[name] > (sum(shares.values()) - shares[name]) / (len(shares) - 1) - 1e-9
        assert name == "a" or shares[name] > 0.5


@pytest.mark.parametrize(
    ("text", "typed", "use"),
    [
        ("I'd rather a RAT's", "rat", "RAT"),
        ("So Red-pilled, the red-pill", "Red-pill", "red-pill"),
        ("CAFÉ au lait", "café au", "CAFÉ au"),
        ("Is C++ (or c) fast?", "c++ (", "C++ ("),
        ("我的猫咪很好", "猫咪", "猫咪"),
        ("A redpill, and red pills", "red pill", ""),
    ],
)
def test_a_term_is_found_as_it_was_written(text, typed, use):
    assert split_at(text, as_term(typed))[1] == use
    (is_found,) = (
        duckdb.connect()
        .execute("SELECT regexp_matches(?, ?)", [text, sql_pattern(as_term(typed))])
        .fetchone()
    )
    assert is_found == bool(use)


@given(st.text(), st.text(max_size=4))
def test_marking_loses_no_text(text, term):
    assert "".join(split_at(text + term, term)) == readable(text + term)
