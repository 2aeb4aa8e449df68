import gzip
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument

from sociolect.cli.main import main
from sociolect.core.errors import SociolectError
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.vectors import analyse_vectors, load_vectors

LEANS = {"she": 9, "her": 9, "woman": 9, "he": -9, "his": -9, "man": -9, "lovely": 5, "strong": -5, "the": 0}


@pytest.fixture
def model():
    vectors = np.random.default_rng(0).normal(size=(len(LEANS), 6)).astype(np.float32)
    vectors[:, 0] = list(LEANS.values())
    made = KeyedVectors(6)
    made.add_vectors(list(LEANS), vectors)
    return made


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("kind", ["binary", "text", "glove", "gensim"])
def test_every_format_loads(model, tmp_path, kind, suffix):
    path = tmp_path / f"vectors{suffix}"
    if kind == "gensim":
        model.save(str(path))
    else:
        model.save_word2vec_format(str(path), binary=kind == "binary", write_header=kind != "glove")
    loaded = load_vectors(path)
    assert loaded.index_to_key == list(LEANS)
    assert loaded.vectors == pytest.approx(model.vectors)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a", {}),
        ("a", {"sep_limit": 1}),
        ("a.gz", {"sep_limit": 1}),
        *(("a", {"pickle_protocol": n}) for n in (2, 5)),
    ],
)
def test_whole_gensim_models_load_as_gensim_loads_them(tmp_path, name, options):
    text, small = [list(np.array(["tea", "café", "tea"]))], {"min_count": 1, "vector_size": 4}
    for model in (
        Word2Vec(text, **small),
        FastText(text, bucket=20, **small),
        Doc2Vec([TaggedDocument(text[0], [0])], **small),
    ):
        model.save(str(tmp_path / name), **options)
        loaded = load_vectors(tmp_path / name)
        assert (loaded.index_to_key, loaded.expandos["count"].tolist()) == (["tea", "café"], [2, 1])
        assert loaded.vectors == pytest.approx(model.wv.vectors)


def test_no_vector_file_runs_code(model, tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "called"),)

    (tmp_path / "glove.txt").write_bytes(pickle.dumps(Call()))
    model.save(str(tmp_path / "beside"), sep_limit=1)
    np.save(tmp_path / "beside.vectors.npy", np.array([Call()]))
    for name in ("glove.txt", "beside"):
        with pytest.raises(SociolectError, match="Cannot read"):
            load_vectors(tmp_path / name)
    model.extra = Call()
    model.save(str(tmp_path / "inside"))
    assert load_vectors(tmp_path / "inside").index_to_key == list(LEANS)
    assert not (tmp_path / "called").exists()


def test_glove_words_with_spaces_load(tmp_path):
    (tmp_path / "glove").write_text("the 1 2\n. . . 3 4\n\n")
    assert load_vectors(tmp_path / "glove")[". . ."].tolist() == [3, 4]


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"hello there, world\n",
        b"3 2\na 1 2\n",
        b"a 1 2\nb 1\n",
        b"a 1 nan\n",
        b"\x80\x04junk",
        b"0 5\n",
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, content):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SociolectError, match="bad"):
        load_vectors(tmp_path / "bad")


def test_a_cut_off_archive_gets_a_clear_error(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"a 1 2\n" * 99)[:-9])
    with pytest.raises(SociolectError, match="Cannot read"):
        load_vectors(tmp_path / "cut.gz")


def test_the_command_prints_findings_and_claims_no_significance(model, tmp_path, capsys):
    model.save_word2vec_format(str(tmp_path / "v"))
    printed = []
    for more in (["--json"], []):
        with pytest.raises(SystemExit, match="0"):
            main(["bias", "--vectors", str(tmp_path / "v"), *more])
        printed.append(capsys.readouterr().out)
    words = json.loads(printed[0])["bias_words"]
    assert [(w["side"], w["word"], w["significant"]) for w in words] == [
        ("female", "lovely", None),
        ("male", "strong", None),
    ]
    assert "lovely" in printed[1]
    assert "0 of the 15 christianity words" in printed[1]


def test_effect_sizes_equal_caliskans(shared_data):
    rows = analyse_vectors(load_vectors(shared_data / "vectors" / "weat_w2v.txt"), BiasSettings())["weat"]
    ours = {row["test"]: row["effect_size"] for row in rows}
    published = pd.read_csv(shared_data / "vectors" / "caliskan_word2vec.tsv", sep="\t", index_col="test")
    for test in published.loc[[1, 2, 6, 7, 8, 9]].itertuples():
        assert ours[test.name] == pytest.approx(test.published_d, abs=0.01)


def test_google_news_categories_lean_as_in_the_paper(shared_data):
    settings = BiasSettings(
        comparisons=["gender"],
        word_class="both",
        top_words=1000,
        lexicon=shared_data / "usas" / "semantic_lexicon_en.tsv",
        sweep_reductions=[],
    )
    rows = analyse_vectors(load_vectors(shared_data / "vectors" / "google_news_16k.bin.gz"), settings)
    higher = {(row["side"], row["tag"]) for row in rows["bias_categories"] if row["rank_difference"] > 0}
    assert {("female", "B5"), ("female", "O4.2"), ("male", "G3"), ("male", "K5.1")} <= higher
