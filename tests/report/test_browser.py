"""The report as a reader uses it: in Chromium, from a file, offline."""

import csv
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from report.made_up import EXPLICIT, FORMULA, ODD_NAME, SCRIPT

BAKERS = "communities/r-bakers.html"


@pytest.fixture(scope="module")
def context():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_context(offline=True)
        browser.close()


@pytest.fixture
def visit(context, report):
    """Opens a page. Any error, dialog or request outside the report fails the test."""
    page, problems, base = context.new_page(), [], Path(report).as_uri()
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(base) or problems.append(request.url))
    yield lambda address: page.goto(f"{base}/{address}") and page
    page.close()
    assert not problems


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def exported(page, section):
    path = downloaded(page, page.locator(section).get_by_role("button", name="Export as CSV").first)
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_the_overview_to_a_community_a_word_and_back(visit):
    page = visit("index.html")
    page.locator("#communities").get_by_role("link", name="bakers").click()
    expect(page.locator("h1")).to_have_text("r/bakers")
    expect(page.locator("#words .word a")).to_have_text(["starter"])
    page.locator("#senses").get_by_role("link", name="starter").click()
    senses = page.locator(".sense")
    expect(senses).to_contain_text(["like yeast", "like motor", "none of the known senses"])
    expect(senses.first.locator("tbody tr")).to_have_text(["bakers80%50"])
    expect(senses.last).to_contain_text("No community clearly favours it")
    senses.nth(1).get_by_role("link", name=ODD_NAME).click()
    expect(page.locator("h1")).to_have_text(f"r/{ODD_NAME}")
    expect(page.locator("#senses")).to_contain_text("No shared word clearly has a sense of its own")
    page.get_by_role("link", name="How it was made").click()
    expect(page.locator("#left-out")).to_contain_text("too few comments")


def test_the_look_up_finds_suggests_and_admits_a_miss(visit):
    page = visit("words.html")
    page.get_by_label("Word or phrase").fill(" Lévain ")
    page.keyboard.press("Enter")
    expect(page.locator("#entry h2")).to_have_text("levain")
    page.get_by_label("Word or phrase").fill("startr<b>")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_have_text("This report has no entry for “startr<b>”.")
    page.locator("#suggestions").get_by_role("link", name="starter").click()
    expect(page.locator("#entry h2")).to_have_text("starter")
    page.get_by_label("Word or phrase").fill("tw")
    expect(page.locator("#suggestions")).not_to_contain_text("twat")


@pytest.mark.parametrize("address", [BAKERS, "words.html#starter", "words.html#levain"])
def test_a_script_in_a_comment_stays_text(visit, address):
    page = visit(address)
    expect(page.get_by_text(SCRIPT).first).to_be_visible()
    assert page.locator("main script, main img").count() == 0
    assert page.title() != "run"


def test_tables_sort_filter_and_unfold(visit):
    sheet = visit(BAKERS).locator("#glossary .sheet")
    terms = sheet.locator("tbody th:visible")
    expect(terms).to_have_count(15)
    sheet.get_by_role("button", name="Users").click()
    expect(terms.first).to_have_text("term24")  # 27,000 users, which as text would sort after 9,261
    sheet.get_by_role("button", name="Users").press("Enter")
    expect(terms.first).to_have_text("levain")
    expect(sheet.locator("[aria-sort=ascending]")).to_have_text("Users")
    sheet.get_by_role("button", name="Show all").click()
    expect(terms).to_have_count(30)
    sheet.get_by_role("searchbox").fill("TERM2")
    expect(terms).to_have_text(["term2", "term20", "term21", "term22", "term23", "term24"])


@pytest.mark.parametrize(("address", "section"), [(BAKERS, "#senses"), ("words.html#starter", "#entry")])
def test_an_own_sense_sets_here_beside_elsewhere(visit, address, section):
    page = visit(address)
    sense = page.locator(f"{section} .pairs tbody tr").first
    expect(sense.locator("mark")).to_have_text(["Starter", "starter"])
    shown = [
        "“sourdough starter”, “# g starter”",
        "75% of 32 users",
        "<u>culture</u>",
        "10% of 30 users",
        "motor",
    ]
    expect(sense.locator("td")).to_contain_text(shown)
    here, elsewhere = (quote.bounding_box() for quote in sense.locator(".quote").all())
    assert (here["y"], here["x"] + here["width"] < elsewhere["x"]) == (elsewhere["y"], True)
    row = exported(page, section)[0]
    figures = ("share", "sampled_users", "share_elsewhere", "sampled_elsewhere", "community_elsewhere")
    assert [row[name] for name in figures] == ["0.75", "32", "0.1", "30", "sailors"]
    assert row["example_elsewhere"].startswith("'=HYPERLINK")


def test_leads_stay_apart_from_findings(visit):
    page = visit(BAKERS)
    expect(page.locator("#senses tbody th:visible")).to_have_text(["starter", "red pill"])
    page.get_by_text("Show the leads that are not significant").click()
    expect(page.locator("#senses tr.weak")).to_contain_text(["Could be chance", "Topic, or too slight"])
    page = visit("words.html#starter")
    expect(page.locator("#entry")).to_contain_text("mere matter of topic: sailors.")
    expect(page.locator(".pairs tbody th")).to_have_text(["bakers"])


def test_exported_text_is_no_formula_and_numbers_are_exact(visit):
    page = visit(BAKERS)
    rows = exported(page, "#glossary")
    assert len(rows) == 30
    assert [row["example"] for row in rows[:3]] == [SCRIPT, "'" + FORMULA.replace(";+", ";'+"), EXPLICIT]
    assert [row["term"] for row in rows[3:5]] == ["twat", "'1e5"]
    assert float(rows[2]["ratio"]) == pytest.approx(40 / 3)
    assert [float(row["bias_low"]) for row in exported(page, "#bias")[:2]] == pytest.approx([0.08, -0.02])


def test_a_figure_exports_as_svg_that_stands_alone(visit):
    page = visit("index.html")
    svg = ET.parse(downloaded(page, page.get_by_role("button", name="Export as SVG: By community")))
    assert svg.getroot().tag == "{http://www.w3.org/2000/svg}svg"
    assert ODD_NAME in [text.text for text in svg.findall("{*}text")]
    assert len(svg.findall("{*}circle")) == 3


@pytest.mark.parametrize("address", [BAKERS, "words.html#starter"])
def test_offensive_text_stays_folded_until_opened(visit, address):
    page = visit(address)
    page.get_by_text("Offensive or explicit: show").first.wait_for()
    assert not [word for word in ("fucking", "twat", "slutty") if word in page.inner_text("body")]
    page.get_by_text("Offensive or explicit: show").first.click()
    assert EXPLICIT in page.inner_text("body")


def test_what_is_not_significant_looks_so(visit):
    page = visit(BAKERS)
    expect(page.locator("#bias .sheet").first.locator("tbody tr")).to_have_class(["", "weak", "weak"])
    dots = page.locator("#bias figure").first.locator("circle").all()
    assert [dot.get_attribute("fill") == "#fff" for dot in dots] == [False, True, True]
    # A small p does not count while the interval holds zero.
    expect(page.get_by_role("table", name="Association tests").locator("tbody tr")).to_have_class("weak")
    page = visit("communities/r-sailors.html")
    expect(page.locator(".verdict")).to_contain_text("None of 300 words leans significantly")
    expect(page.get_by_role("link", name="calm").first).to_be_hidden()


@pytest.mark.parametrize("address", ["index.html", BAKERS, "words.html#starter", "run.html"])
def test_pages_fit_a_phone_and_name_their_controls(visit, address):
    page = visit(address)
    page.set_viewport_size({"width": 340, "height": 700})
    page.locator("table").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("h1").count() == 1
    unnamed = {line.strip(" -:") for line in page.locator("body").aria_snapshot().splitlines()}
    assert not unnamed & {"button", "link", "searchbox", "img", "table"}
