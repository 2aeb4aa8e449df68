import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from report import made_up
from sociolect.cli.main import main
from sociolect.core.errors import SociolectError
from sociolect.read.report import figures, study, words, write_report
from sociolect.read.report.text import is_sensitive, page_of, passage
from sociolect.read.results import Results
from sociolect.study.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.store import REPORT_MARK


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def test_the_same_rows_give_the_same_bytes_in_any_order_and_batches(report, tmp_path, monkeypatch):
    monkeypatch.setattr(study, "_BATCH", 2)
    assert contents(write_report(made_up.make(tmp_path, shuffle=1))) == contents(report)


def test_entries_do_not_depend_on_how_many_words_are_read_at_once(made_up_results, tmp_path, monkeypatch):
    monkeypatch.setattr(words, "_WORDS_IN_A_FILE", 20)
    at_once = contents(write_report(made_up_results, tmp_path / "a"))
    monkeypatch.setattr(words, "_WORDS_BY_COMMUNITIES", 1)
    assert "words/1.js" in at_once
    assert contents(write_report(made_up_results, tmp_path / "b")) == at_once


def test_every_link_stays_inside_the_report(report):
    files = contents(report)
    links = [
        (name, to) for name, text in files.items() for to in re.findall(r'(?:href|src)="([^"#:]+)["#]', text)
    ]
    assert len(links) > 100
    assert all((Path(report, name).parent / to).resolve().is_file() for name, to in links)
    assert not any("://" in text for text in files.values())


def test_tables_that_grow_with_the_corpus_are_not_loaded(made_up_results, tmp_path, monkeypatch):
    read, rows = set(), Reader.rows
    monkeypatch.setattr(
        Reader, "rows", lambda self, table, *a, **k: read.add(table.name) or rows(self, table, *a, **k)
    )
    write_report(made_up_results, tmp_path)
    assert "jargon" in read
    assert not read & {"comments", "sample", "word_counts", "boilerplate", "context_sums"}


def test_the_form_without_text_replaces_every_quotation(made_up_results, tmp_path, capsys):
    arguments = ["report", "-w", str(made_up_results.reader.warehouse), "--out", str(tmp_path)]
    for flags, is_quoted in (([], True), (["--no-text"], False)):
        with pytest.raises(SystemExit, match="0"):
            main(arguments + flags)
        files = contents(tmp_path)
        assert any(made_up.QUOTED in text for text in files.values()) == is_quoted
        assert "levain" in files["communities/r-bakers.html"]
    assert str(tmp_path / "index.html") in capsys.readouterr().out


def test_no_path_of_the_machine_is_shown(tmp_path):
    (topics := tmp_path / "topics.csv").write_text("community,topic\n")
    results = made_up.make(
        tmp_path / "w", settings=Settings(social={"metadata": topics}, senses={"model": str(tmp_path)})
    )
    files = contents(write_report(results))
    assert "not in topics.csv" in files["run.html"]
    assert not any(str(tmp_path) in text for text in files.values())


def test_the_default_folder_is_replaced_whole(made_up_results):
    folder = made_up_results.reader.warehouse.files / "reports" / "main" / "all"
    folder.mkdir(parents=True)
    (folder / "old.html").write_text("old")
    assert write_report(made_up_results) == folder
    assert (folder / "index.html").exists()
    assert not (folder / "old.html").exists()


def test_out_loses_only_an_earlier_reports_files(made_up_results, tmp_path):
    out = write_report(made_up_results, tmp_path / "out")
    kept = [out / "notes.txt", out / "communities" / "mine.html", tmp_path / "beside.html"]
    for path in kept:
        path.write_text("mine")
    (out / REPORT_MARK).write_text((out / REPORT_MARK).read_text() + "\n../beside.html")
    write_report(made_up.make(tmp_path / "w", names=["bakers"], ran=["corpus"]), out)
    assert not (out / page_of("sailors")).exists()
    assert [path.read_text() for path in kept] == ["mine"] * 3


@pytest.mark.parametrize(("out", "message"), [(".", "would be overwritten"), ("index.html", "Cannot write")])
def test_out_never_overwrites_a_file_of_the_users(made_up_results, tmp_path, out, message):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SociolectError, match=message):
        write_report(made_up_results, tmp_path / out)
    assert contents(tmp_path) == {"index.html": "mine"}


def test_out_may_be_a_url(made_up_results, report):
    folder = write_report(made_up_results, "memory://reports/one")
    assert (folder / "index.html").read_bytes() == (report / "index.html").read_bytes()


def test_pages_say_what_is_stale_failed_or_not_run(report, tmp_path):
    assert 'class="warning"' not in contents(report)["index.html"]
    results = made_up.make(tmp_path, ran=["corpus", "words", "bias"], failed=["bias"])
    made_up.add_comment(results.reader.warehouse, 2)
    files = contents(write_report(Results.open(results.reader.warehouse)))
    for name in ("index.html", "run.html", "words.html", "communities/r-bakers.html"):
        assert "Stale: corpus, words." in files[name]
        assert "Did not finish: bias." in files[name]
    assert "The jargon stage has not run." in files["communities/r-bakers.html"]
    assert "calm" not in files["communities/r-bakers.html"]  # a failed stage's tables may be half written


def test_a_months_significant_trends_stand_beside_their_coverage(report, tmp_path):
    files = contents(write_report(made_up.make(tmp_path, period="2024-01")))
    section = files[page_of("bakers")].partition('<section id="trends">')[2].partition("</section>")[0]
    assert all(text in section for text in ("2023-12", "#discard", '#starter"', "45%"))
    assert "gender, male, A1" not in section
    assert "Trends" not in files[page_of("sailors")]
    assert "trends" not in contents(report)["run.html"]


def test_a_study_whose_first_stage_failed_still_has_a_report(tmp_path):
    files = contents(write_report(made_up.make(tmp_path, names=[], ran=["corpus"], failed=["corpus"])))
    assert "The corpus stage did not finish." in files["index.html"]
    assert "too few comments" in files["run.html"]


def test_the_first_page_of_500_communities_is_under_2_mb(tmp_path):
    names = [f"a_community_named_{number}" for number in range(500)]
    folder = write_report(made_up.make(tmp_path, names, terms=5))
    assert all(page_of(name) in (folder / "index.html").read_text("utf-8") for name in names[::50])
    loaded = ("index.html", "static/report.css", "static/report.js")
    assert sum((folder / name).stat().st_size for name in loaded) < 2_000_000


@pytest.mark.parametrize(
    "text", ["gay", "Scunthorpe", "a cocktail in Japan", "analysis", "homo sapiens", "grapes"]
)
def test_ordinary_words_are_not_folded(text):
    assert not is_sensitive(text)


@pytest.mark.parametrize("text", ["What the FUCK", "those_twats", "motherfucker!"])
def test_offensive_words_are_folded(text):
    assert passage(text).startswith("<details")


@given(st.text(), st.text(max_size=3))
def test_a_passage_holds_no_markup_but_its_own(text, term):
    assert "<" not in re.sub(r"</?(mark|details|summary)[^<>]*>", "", passage(f"<{text}", term))


@given(st.text(min_size=1), st.text(min_size=1))
def test_each_community_has_its_own_safe_file(first, second):
    assert re.fullmatch(r"communities/r-[a-z0-9_-]+\.html", page_of(first))
    assert (page_of(first) == page_of(second)) == (first == second)


@given(st.lists(st.tuples(st.text(min_size=1), st.integers(-(10**6), 10**6)), min_size=1, max_size=5))
def test_a_figure_is_well_formed_with_its_dots_in_view(pairs):
    rows = [{"name": name, "value": value / 1000, "low": None, "high": None} for name, value in pairs]
    dots = ET.fromstring(figures.intervals(rows, "name value low high", "Axis")).findall("circle")
    places = [float(dot.get("cx")) for _, dot in sorted(zip(pairs, dots, strict=True), key=lambda p: p[0][1])]
    assert places == sorted(places)
    assert 0 < places[0] <= places[-1] < 420
