"""Months arriving out of order, the last of them with a new word."""

import pytest
from deltalake import DeltaTable

from dumps import write
from sociolect.core.errors import SociolectError
from sociolect.core.period import Period
from sociolect.demo.corpus import generate
from sociolect.read.results import Results
from sociolect.stages.trends.tables import TRENDS
from sociolect.study import ingesting
from sociolect.study.settings import load_settings
from sociolect.study.update import update
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import RUNS

FEBRUARY, MARCH = 1_706_745_600, 1_709_251_200
SETTINGS = load_settings(None, ["corpus.min_comments=50", "corpus.top=2", "words.textrank=false"])


def test_update_takes_late_months_keeps_its_communities_and_finds_the_new_word(warehouse, tmp_path):
    def run():
        runs = update(warehouse, [str(landing)], SETTINGS, Period(), ["corpus", "words", "trends"])
        return [(entry.period, entry.stage) for entry in runs]

    records = [record for record in generate(900, seed=3) if record["created_utc"] >= FEBRUARY]
    february = [r for r in records if r["created_utc"] < MARCH and r["subreddit"] != "nightriders"]
    march = [r for r in records if r["created_utc"] >= MARCH]
    for record in march[:120:4]:
        record["body"] = "Zibbleflop. " + record["body"]
    (landing := tmp_path / "landing").mkdir()

    write(landing / "RC_2024-03.json", march)
    run()
    assert Results.open(warehouse).rows(TRENDS).empty

    write(landing / "RC_2024-02.json", february)
    (landing / "RC_2024-04.zst").touch()
    with pytest.raises(SociolectError, match=r"RC_2024-04.zst: the file is empty"):
        run()
    (landing / "RC_2024-04.zst").unlink()
    runs = Reader(warehouse).rows(RUNS, status="done").sort_values("sequence")
    assert list(zip(runs.period, runs.stage, strict=True))[-4:] == [
        *(("2024-02", stage) for stage in ("corpus", "words", "trends")),
        ("2024-03", "trends"),
    ]
    assert Results.open(warehouse, period="2024-02").community("breadclub") == "breadclub"
    with pytest.raises(SociolectError, match=r"not listed in corpus\.communities"):
        Results.open(warehouse, period="2024-02").community("officechat")

    # All other words are drawn alike in both months.
    (trend,) = Results.open(warehouse, period="2024-03").rows(TRENDS).itertuples()
    assert (trend.community, trend.kind, trend.term, trend.before) == (
        "breadclub",
        "emerging",
        "zibbleflop",
        0,
    )
    assert (trend.coverage, trend.coverage_before, list(trend.compared_with)) == (28 / 31, 1, ["2024-02"])

    version = DeltaTable(warehouse.path(RUNS.name)).version()
    assert run() == []
    assert DeltaTable(warehouse.path(RUNS.name)).version() == version

    ingesting.ingest(warehouse, [write(tmp_path / "late.json", [february[0] | {"id": "late"}])], SETTINGS)
    states = Results.open(warehouse, period="2024-03").states()
    assert [states[name] for name in ("corpus", "words", "trends")] == ["current", "current", "stale"]
