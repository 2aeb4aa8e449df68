"""Every file of a report."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sociolect.read.report import figures
from sociolect.read.report.community import community_page
from sociolect.read.report.overview import digest, overview_page, words_to_try
from sociolect.read.report.provenance import run_page
from sociolect.read.report.sheets import NUMBERS, make_sheet
from sociolect.read.report.study import Study
from sociolect.read.report.text import Links, page_of
from sociolect.read.report.words import COMMON_WORDS, word_files
from sociolect.study.stages import all_tables


def report_files(study: Study) -> Iterator[tuple[str, str]]:
    """Each file's path and content, one at a time."""
    templates = Environment(
        loader=PackageLoader("sociolect.read.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"as_" + name: show for name, show in NUMBERS.items()}
    tables = {table.name: table for table in all_tables()}
    templates.globals |= {"study": study, "figures": figures, "tables": tables}
    communities, linked_words = set(study.communities), set[str]()

    def render(template: str, root: str, page: dict[str, Any]) -> str:
        links = Links(root, communities, linked_words)
        return templates.get_template(template).render(page, links=links, sheet=partial(make_sheet, links))

    digests = []
    for name, results in study.by_community():
        page = community_page(results, name)
        digests.append(digest(page))
        yield page_of(name), render("community.html", "../", page)
    yield "index.html", render("overview.html", "", overview_page(study, digests))
    yield "run.html", render("run.html", "", run_page(study))
    yield (
        "words.html",
        render("words.html", "", {"common_words": COMMON_WORDS, "to_try": words_to_try(digests)}),
    )
    yield from word_files(study, linked_words)
    for asset in ("report.css", "report.js", "words.js"):
        yield f"static/{asset}", files("sociolect.read.report").joinpath("static", asset).read_text("utf-8")
