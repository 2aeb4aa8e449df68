"""Awkward names, and a community whose analysis fails."""

from pathlib import Path

import pytest
from gensim.models import Word2Vec
from hypothesis import given
from hypothesis import strategies as st

from sociolect.stages.bias.community import analyse
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.training import Trainer
from sociolect.stages.bias.worker import model_file


@given(st.text(min_size=1, max_size=99))
def test_any_name_gives_each_model_a_file_of_its_own(name):
    names = [name, name + ".half-1", name * 99, name * 99 + "x"]
    files = {model_file(each, number, with_halves=True) for each in names for number in (0, 1, 10)}
    assert len(files) == 12
    assert all(len(file.encode()) <= 255 and not set(file) & set("/\\*?[\0") for file in files)


def test_a_name_that_fits_is_its_models_name():
    assert model_file("bread_club", 3, with_halves=True) == "bread_club.half-3.kv"
    assert model_file("я" * 42, 0, with_halves=False) == "%D1%8F" * 42 + ".kv"


def test_a_failed_community_leaves_no_model_reading_its_deleted_text(forum, monkeypatch):
    """gensim would never return from that, and would keep the thread from the other communities."""
    ended_with_text, train = [], Word2Vec.train

    def watched(model, corpus_file, **options):
        try:
            train(model, corpus_file=corpus_file, **options)
        finally:
            ended_with_text.append(Path(corpus_file).exists())

    def full_disk(model, number):
        raise OSError("no room")

    monkeypatch.setattr(Word2Vec, "train", watched)
    settings = BiasSettings(**forum.settings | {"context_test": False, "resamples": 10})
    with Trainer(settings, threads=1) as trainer:
        with pytest.raises(OSError, match="no room"):
            analyse(forum.batches(forum.comments()), trainer, forum.lexicon, 0, full_disk)
        assert analyse(forum.batches(forum.comments(80)), trainer, forum.lexicon, 0)["bias_words"]
    assert all(ended_with_text)
