from datetime import date
from pathlib import Path

import pytest

from sociolect.core.errors import SociolectError
from sociolect.core.period import UNDATED, Period
from sociolect.study.settings import Settings, load_settings
from sociolect.text.delimited import read_records


def test_set_beats_the_file_which_beats_the_preset(tmp_path):
    config = tmp_path / "study.toml"
    config.write_text('preset = "paper"\n[corpus]\ntop = 5\nsample_size = 9\ndrop_markup = true')
    settings = load_settings(config, ["corpus.top=7", "corpus.communities=r/Cats, dogs,196"])
    assert (settings.study, settings.corpus.top, settings.corpus.sample_size) == ("paper", 7, 9)
    assert (settings.corpus.drop_markup, settings.corpus.drop_boilerplate) == (True, False)
    assert settings.corpus.communities == ("196", "cats", "dogs")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("corpus.sample_sise=5", r"Unknown setting corpus.sample_sise. Did you mean corpus.sample_size\?"),
        ("corpse.top=5", "Unknown setting corpse"),
        ("corpus.top=many", "corpus.top = 'many'"),
        ("corpus.top", "section.key=value"),
        ("study=../up", "study"),
        ("preset=fast", "'quick' or 'paper'"),
        ("ingest.encoding=klingon", "ingest.encoding"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(SociolectError, match=message):
        load_settings(None, [override])


@pytest.mark.parametrize(
    "config", sorted((Path(__file__).parents[1] / "conf").glob("*.toml")), ids=lambda p: p.name
)
def test_the_example_settings_load_and_survive_the_run_record(config):
    settings = load_settings(config)
    assert Settings.model_validate_json(settings.model_dump_json()) == settings


def test_periods():
    assert [str(Period.parse(text)) for text in ("ALL", "2019-05", "2019-05..2019-05")] == [
        "all",
        "2019-05",
        "2019-05",
    ]
    assert Period.parse("2019-12..2020-02").days() == (date(2019, 12, 1), date(2020, 2, 29))
    assert UNDATED in Period.parse("all")
    assert UNDATED not in Period.parse("2019-05..2099-01")
    for text in ("2019-13", "2019-06..2019-05", "May"):
        with pytest.raises(SociolectError, match="not a period"):
            Period.parse(text)


def test_a_users_csv_is_read_by_its_header_and_a_bad_row_is_named(tmp_path):
    path = tmp_path / "topics.csv"
    path.write_text("My topics\n\nCommunity;Main Topic\ncats;Pets\n\ndogs\nfish;a;b\n")
    records = read_records(path, ["main_topic", ("subreddit", "community")])
    assert next(records) == (4, {"community": "cats", "main_topic": "Pets"})
    assert next(records) == (6, {"community": "dogs", "main_topic": ""})
    with pytest.raises(SociolectError, match=r"topics.csv: line 7: more values"):
        next(records)
