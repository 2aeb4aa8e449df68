"""Why a word has no senses, and the command that makes them."""

import shlex
import subprocess
from dataclasses import replace

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from report import made_up
from running import sociolect
from sociolect.cli.main import app
from sociolect.core.period import Period
from sociolect.read.results import Results
from sociolect.read.results.no_senses import why_no_senses
from sociolect.read.results.rerun import _as_given, watch_command
from sociolect.study.opening import read_state
from sociolect.study.settings import Settings, load_settings
from sociolect.study.stages import WORDS
from sociolect.study.step import Step
from sociolect.text.terms import as_term

RAN = ["corpus", "words", "contexts", "senses"]
SUMMED = {
    "rare": (7, 7, 7),
    "local": (100, 19),
    "plain": (8, 20),
    "homely": (100, 7),
    "oven": (50, 50),
    "proof": (50, 50),
}
# Users in each community, and how near the top of its words it is.
COUNTED = {"rare": ((20, 29), 0.01), "dull": ((50, 50), 0.11), "local": ((50,), 0.1), "late": ((25, 25), 0.1)}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    tables = {
        "context_sums": [
            {"community": name, "word": word, "summed": summed}
            for word, counts in SUMMED.items()
            for name, summed in zip(made_up.NAMES, counts, strict=False)
        ],
        "context_totals": [{"word": word, "summed": sum(counts)} for word, counts in SUMMED.items()],
        "word_counts": [
            {"community": name, "word": word, "users": users, "top_share": top_share}
            for word, (counts, top_share) in (COUNTED | {"oven": ((50, 50), 0.1)}).items()
            for name, users in zip(made_up.NAMES, counts, strict=False)
        ],
    }
    folder = tmp_path_factory.mktemp("warehouse") / "it's $HOME"
    return made_up.make(folder, ran=RAN, tables=tables, settings=Settings(watch="Red-pill"))


def having(results, stage="senses", **changes):
    """The results, with that stage's entry in the run record changed, or without changes removed."""
    planner = read_state(results.reader.warehouse)
    planner.stock, planner.runs = results.planner.stock, dict(results.planner.runs)
    run = planner.runs.pop(Step.of(results.runs()[stage]))
    if changes:
        planner.store(replace(run, **changes))
    return replace(results, planner=planner)


@pytest.mark.parametrize(
    ("term", "name", "said"),
    [
        ("the", "not_a_content_word", "a word of grammar"),
        ("w", "not_a_content_word", "not a whole, ordinary word"),
        ("rare", "too_few_here", "It takes 8, in different threads, and the most is 7"),
        ("unsummed", "too_few_here", "It takes 8"),
        ("local", "not_different", "differently enough"),  # the 19 have enough others to be compared with
        ("plain", "not_different", "differently enough"),
        ("oven", "too_slight", "stood out in r/bakers"),
        ("proof", "not_significant", "chance"),
        ("blue pill", "phrase_not_watched", "only when it is watched"),
        ("red - pill", "no_usable_uses", "it is watched"),
        ("homely", "too_few_elsewhere", "and it has 7. It is that community's own word"),
    ],
)
def test_reasons_under_contrast(results, term, name, said):
    reason = why_no_senses(results, term)
    assert (reason.name, said in reason.text) == (name, True), reason


@pytest.mark.parametrize(
    ("term", "senses", "name"),
    [
        ("🙂", {}, "not_a_content_word"),
        ("rare", {}, "too_few_users"),
        ("dull", {}, "not_frequent"),
        ("local", {}, "too_few_communities"),
        ("late", {"induction_pieces": 1000}, "budget"),
        ("late", {"induction_pieces": 1000, "max_words": 5}, "max_words"),
    ],
)
def test_reasons_under_clustering(results, term, senses, name):
    settings = Settings(senses={"method": "kmeans"} | senses).model_dump(mode="json")
    assert why_no_senses(having(results, settings=settings, counts={"words": 5}), term).name == name


def test_reasons_of_the_run(results):
    assert why_no_senses(having(results), "oven").name == "not_run"
    assert why_no_senses(having(results, status="failed"), "oven").name == "failed"
    assert why_no_senses(having(results, status="started"), "oven").name == "unfinished"
    assert why_no_senses(having(results, inputs={"words": "earlier"}), "oven").name == "outdated"
    outputs = results.runs()["senses"].outputs | {"rows": {"own_senses": 99}}
    assert why_no_senses(having(results, outputs=outputs), "oven").name == "damaged"


def pasted(command):
    """The subcommand, options and settings that a shell makes of it."""
    script = f"sociolect() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    printed = subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout
    name, *words = printed.decode().split("\0")[:-1]
    given = typer.main.get_command(app).commands[name].make_context(name, words).params
    return name, given, load_settings(None, given["overrides"], preset=given["preset"], study=given["study"])


def test_word_prints_the_reason_and_a_command_on_one_line(results):
    store = results.reader.warehouse
    entry = sociolect(store, "word", "Oven", "--json")
    assert (entry["reason"], entry["senses"]) == ("too_slight", [])
    assert entry["note"].startswith("It has no senses: it stood out")
    assert f"\n  {entry['command']}\n" in sociolect(store, "word", "oven")
    name, given, settings = pasted(entry["command"])
    assert (name, given["warehouse"], given["period"]) == ("run", store.location, "all")
    assert given["only"] == ",".join(RAN)
    assert settings == Settings(watch="oven,red-pill")


def test_the_command_keeps_each_stages_own_settings(results):
    values = {
        "seed": 3,
        "corpus.communities": ["bakers", made_up.ODD_NAME],
        "senses.layers": [-1],
        "senses.induction_pieces": None,
        "senses.revision": "1e5",
        "senses.fdr": 1e-5,
        "social.metadata": "my topics, 2.csv",
        "bias.comparisons": [],
        "bias.targets": {"a pet": {"cat": ["cat", "it's"], "dog": ["dog"]}},
        "watch": ["a, b"],
    }
    ran = load_settings(preset="quick", study="main", values=values)
    apart = ran.replaced("words", textrank=False)
    for stage in RAN:
        results = having(
            results, stage, settings=(apart if stage == "words" else ran).model_dump(mode="json")
        )
    command = watch_command(results, "$ ( id )")
    assert pasted(command)[2].model_dump() == apart.model_dump() | {"watch": ("$ ( id )", "a, b")}
    assert "senses.examples" not in command  # the preset's


def test_a_monthly_study_of_one_community_is_updated_without_what_its_manifest_holds(tmp_path):
    settings = Settings(corpus={"communities": "bakers"})
    results = made_up.make(tmp_path, ["bakers"], ran=RAN, period="2024-01", settings=settings)
    assert why_no_senses(results, "oven").name == "one_community"
    assert "corpus.communities=bakers" in shlex.split(watch_command(results, "oven"))

    step = Step("main", Period.parse("2024-01"), WORDS)
    results.planner.fix(step, {("corpus.communities", "basis"): ["bakers"]}, "run")
    results.planner.store(replace(results.runs()["words"], period="2024-03"))
    name, given, settings = pasted(watch_command(Results(results.planner, "main", "2024-01"), "oven"))
    assert (name, given["period"], settings) == ("update", "2024-01..2024-03", Settings(watch="oven"))
    assert given["only"].endswith("senses,report")


@given(
    st.lists(st.text(min_size=1) | st.sampled_from(["true", "nan", "1e5", "none", "a,b", "[a]"]), min_size=1)
)
def test_any_watch_list_survives_the_command_line(typed):
    terms = [term for term in map(as_term, typed) if term]
    given = _as_given(terms)
    assert given.isprintable()
    assert load_settings(overrides=[f"watch={given}"]).watch == Settings(watch=terms).watch
