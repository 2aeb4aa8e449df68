import lzma

import numpy as np
import pandas as pd
import pytest

from sociolect.core.errors import SociolectError
from sociolect.read.evaluate.glossary import against_best, by_community, read_glossaries, summarise


def test_a_glossary_as_people_save_it(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text("\ufeffOur terms\nSubreddit;Term;Note\nr/DnD;One-Shot ;x\ndnd;one shot;\n;;\ndnd;NA;\n")
    assert read_glossaries(path).to_numpy().tolist() == [["dnd", "na"], ["dnd", "one shot"]]


def test_a_compressed_glossary_is_read_and_a_cut_one_refused(tmp_path):
    (path := tmp_path / "terms.csv.xz").write_bytes(packed := lzma.compress(b"community,term\ndnd,tpk\n"))
    assert read_glossaries(path).to_numpy().tolist() == [["dnd", "tpk"]]
    for broken in (packed[:-20], b"community,term"):
        path.write_bytes(broken)
        with pytest.raises(SociolectError, match=r"terms\.csv\.xz: \w"):
            read_glossaries(path)


@pytest.mark.parametrize("content", ["community,term\n", "community,term\n,tpk\n", "a,b\n1,2\n"])
def test_a_bad_glossary_is_refused(tmp_path, content):
    (path := tmp_path / "terms.csv").write_text(content)
    with pytest.raises(SociolectError, match=r"terms\.csv"):
        read_glossaries(path)


def test_ranks_precision_and_recall():
    scores = pd.DataFrame(
        {"community": "a", "term": [f"t{n}" for n in range(1, 61)], "score": range(60, 0, -1)}
    )
    glossaries = pd.DataFrame({"community": [*"aaaaab"], "term": ["t4", "t10", "t50", "t51", "unused", "t1"]})
    figures = by_community(scores, glossaries)
    assert figures.loc["a"].tolist() == [1 / 4, 2 / 10, 2 / 5, 3 / 50, 3 / 5]
    assert not figures.loc["b"].any()
    summary = summarise(scores, glossaries, cutoff=55)
    assert (summary["mrr"], summary["above_98th"], summary["median_in_glossary"]) == (1 / 8, 1 / 4, 31)


def test_the_interval_is_paired_and_against_the_best():
    spread = pd.DataFrame({"mrr": np.linspace(0, 0.8, 20), "recall_at_50": np.linspace(0, 0.8, 20)})
    compared = against_best({"weak": spread / 2, "strong": spread, "jargon": spread + 0.1}, "jargon")
    assert list(compared.best_score) == ["strong", "strong"]
    assert compared[["gain", "low", "high"]].to_numpy() == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("file", "cutoff", "mrr", "above"),
    [
        ("type_npmi", 0.3035, 0.4824, 0.223),
        ("sense_npmi_embeddings", 0.1799, 0.3067, 0.307),
        ("sense_npmi_substitutes", 0.1745, 0.2635, 0.287),
    ],
)
def test_the_published_figures(shared_data, file, cutoff, mrr, above):
    glossaries = read_glossaries(shared_data / "published" / "glossaries.csv")
    listed = [("community", "in", set(glossaries.community))]
    scores = pd.read_parquet(shared_data / "published" / f"{file}.parquet", filters=listed)
    summary = summarise(scores.rename(columns={"word": "term", "npmi": "score"}), glossaries, cutoff)
    assert (round(summary["mrr"], 4), round(summary["above_98th"], 3)) == (mrr, above)
