"""Reading gensim's own files without running them.

They are pickles, which may name any function to call. Here every name becomes an inert record of its
arguments and state, and the vectors are built from those.
"""

import pickle
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors


class _Inert:
    """In place of whatever a pickle would call or build."""

    name = ""
    arguments: tuple = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        """A subclass of dict is filled after it is made."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Inert]:
        return type("Inert", (_Inert,), {"name": name})


def load_gensim(path: str) -> KeyedVectors:
    """The word vectors of a saved Word2Vec, Doc2Vec, FastText or KeyedVectors, of gensim 3 or 4."""
    try:
        with utils.open(path, "rb") as file:
            saved = _Unpickler(file, encoding="latin1").load().state
        suffix = "npz" if path.endswith((".gz", ".bz2")) else "npy"
        return (
            _vectors(saved["wv"].state, f"{path}.wv", suffix)
            if "wv" in saved
            else _vectors(saved, path, suffix)
        )
    except (pickle.UnpicklingError, AttributeError, LookupError, TypeError, MemoryError, OverflowError):
        raise ValueError("it is a pickle, but of no gensim model") from None


def _vectors(saved: dict[str, Any], prefix: str, suffix: str) -> KeyedVectors:
    apart = saved.get("__numpys", ())  # large arrays have files of their own

    def array(name: str) -> np.ndarray:
        if name not in apart:
            return _array(saved[name])
        beside = np.load(f"{prefix}.{name}.{suffix}", allow_pickle=False)
        return beside["val"] if suffix == "npz" else beside

    words = [_word(word) for word in saved.get("index_to_key") or saved["index2word"]]
    if whole := [name for name in ("vectors", "syn0") if saved.get(name) or name in apart]:
        vectors = array(whole[0])
    else:
        vectors = _with_subwords(saved, words, array("vectors_vocab"), array("vectors_ngrams"))
    model = KeyedVectors(vectors.shape[1])
    model.add_vectors(words, vectors)
    if "count" in saved.get("expandos", ()):
        model.expandos["count"] = _array(saved["expandos"]["count"])
    elif saved.get("vocab"):
        model.expandos["count"] = np.array([saved["vocab"][word].state["count"] for word in words], np.int64)
    return model


def _with_subwords(
    saved: dict[str, Any], words: list[str], own: np.ndarray, ngrams: np.ndarray
) -> np.ndarray:
    """FastText saves a word's vector in parts."""
    model = FastTextKeyedVectors(own.shape[1], int(saved["min_n"]), int(saved["max_n"]), len(ngrams))
    model.index_to_key, model.vectors_vocab, model.vectors_ngrams = words, own, ngrams
    model.recalc_char_ngram_buckets()
    model.adjust_vectors()
    return model.vectors


def _word(saved: Any) -> str:
    if not isinstance(saved, _Inert):
        return str(saved)
    kind, content = saved.arguments  # a NumPy scalar, as when the words came from an array
    return str(np.frombuffer(_bytes(content), _dtype(kind))[0])


def _array(saved: _Inert) -> np.ndarray:
    if saved.name == "_frombuffer":
        content, kind, shape, order = saved.arguments[:4]
    else:
        *_, shape, kind, is_fortran, content = saved.state
        order = "F" if is_fortran else "C"
    return np.frombuffer(_bytes(content), _dtype(kind)).reshape(shape, order=order)


def _dtype(saved: _Inert) -> np.dtype:
    """`frombuffer` refuses a type that holds objects."""
    return np.dtype(str(saved.arguments[0])).newbyteorder(saved.state[1])


def _bytes(saved: Any) -> bytes:
    """Protocol 2 has no bytes, and gives them as Latin-1 text."""
    content = saved.arguments[0] if isinstance(saved, _Inert) else saved
    return content.encode("latin1") if isinstance(content, str) else bytes(memoryview(content))
