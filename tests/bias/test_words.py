"""Word classes, tags, sentiment and the settings that name words."""

from collections import Counter

import pyarrow as pa
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sociolect.core.errors import SociolectError
from sociolect.stages.bias.lexicon import Lexicon, label, sentiment
from sociolect.study.settings import load_settings
from sociolect.text.word_classes import RunningText, classes_by_nltk
from sociolect.text.words import tokenise


def classes(*sentences):
    running, texts = RunningText(), pa.array(sentences * 3)
    tokens = tokenise(texts)
    running.add(texts, tokens)
    return running.classes(Counter(tokens.vocabulary.take(tokens.ids).to_pylist()))


def test_a_word_takes_its_commonest_tag_in_running_text():
    found = classes(
        "Lovely people don't use OkCupid or Zoosk, lol.", "A tactician met Bill and Bill's xxnum GPA."
    )
    assert {word: found.get(word) for word in ("lovely", "people", "tactician")} == {
        "lovely": "adjective",
        "people": "noun",
        "tactician": "noun",
    }
    assert not {"don", "t", "okcupid", "zoosk", "lol", "bill", "xxnum", "gpa"} & set(found)


def test_slang_adjectives_show_in_their_frames():
    found = classes(
        "That is so cringe", "They are more woke", "Very based.", "I want more money, so students pay"
    )
    assert [found.get(word) for word in ("cringe", "woke", "based")] == ["adjective"] * 3
    assert found["money"] == found["students"] == "noun"
    found = classes("Its very nature", "There's more competition", "So very eye-opening to the eye")
    assert found["nature"] == found["competition"] == found["eye"] == "noun"


def test_nltk_tags_as_in_the_paper(shared_data, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(shared_data / "nltk_data")])
    found = classes_by_nltk(["okcupid", "unicorn", "tactician", "table", "the", "xxnum"])
    assert found == dict.fromkeys(["okcupid", "unicorn", "tactician"], "adjective") | {"table": "noun"}


def test_a_lexicon_gives_the_first_tag_of_the_lemma_in_its_class(tmp_path):
    entries = [
        "lemma pos semantic_tags",
        "Fair PROPN Z3",
        "fair NOUN K1",
        "fair ADJ G2.2+/A5,O4.3",
        "big ADJ N3.2+",
    ]
    entries += ["lady NOUN S2.1f", "run VERB M1", "odd ADJ Z99"]
    path = tmp_path / "lexicon.tsv"
    path.write_text("\n".join(entries).replace(" ", "\t").replace(",", " "))
    tag = Lexicon(path).tag
    assert [tag("fair", "adjective"), tag("fairs", "noun"), tag("biggest", "adjective")] == [
        "G2.2",
        "K1",
        "N3.2",
    ]
    assert [tag("ladies", "noun"), tag("run", "noun"), tag("odd", "adjective")] == ["S2.1", "M1", None]
    path.write_text("lemma,semantic_tags\nfair,nice\n")
    with pytest.raises(SociolectError, match="no row has a USAS tag"):
        Lexicon(path)


def test_the_built_in_lexicon_is_large_and_all_its_tags_have_names(forum):
    tags = [tag for entry in forum.lexicon._tags.values() for tag in entry.values()]
    assert len(tags) >= 5_000
    assert not {tag for tag in tags if label(tag) == tag}
    assert "Communication" in label("Q1").title()


def test_sentiment_is_vaders_compound_score():
    vader = SentimentIntensityAnalyzer()
    for word in [*filter(str.isalpha, list(vader.lexicon)[::3]), "table", "no", "kind"]:
        if word.islower():
            assert sentiment(word) == vader.polarity_scores(word)["compound"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("bias.comparisons=gendre", "gendre is none of gender"),
        ("bias.comparisons=[]", "nothing to compare"),
        ("bias.targets.age.old=old", "exactly two sides"),
        ('bias.targets.age={old=["old"], young=["Old"]}', "on both sides"),
        ("bias.resamples=3", "multiple of 2"),
        ("bias.max_words=10", "below bias.min_words"),
    ],
)
def test_bad_settings_say_what_is_wrong(override, message):
    with pytest.raises(SociolectError, match=message):
        load_settings(None, [override])
