"""Bias in vectors that were trained elsewhere. With no text there are no users, so nothing is tested."""

from itertools import islice
from pathlib import Path
from zlib import error as ZlibError

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors

from sociolect.core.errors import SociolectError
from sociolect.stages.bias.comparison import Comparison
from sociolect.stages.bias.findings import Findings, Rows, extend, no_rows
from sociolect.stages.bias.gensim_files import load_gensim
from sociolect.stages.bias.lexicon import Lexicon
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.bias.tables import BIAS_SUMMARIES, WEAT
from sociolect.stages.bias.vocabulary import Targets, Vocabulary
from sociolect.stages.bias.weat import Weats
from sociolect.text.word_classes import classes_alone, classes_by_nltk

_LINE_BYTES = 1 << 20


def load_vectors(path: Path, limit: int | None = None) -> KeyedVectors:
    """A word2vec file (text or binary), a GloVe file, or anything that gensim saved; also as .gz or .bz2."""
    try:
        model = _load(str(path.resolve()), limit)
    except (OSError, EOFError, ValueError, ZlibError) as error:
        problem = getattr(error, "strerror", None) or error
        raise SociolectError(f"Cannot read {path} as word2vec, GloVe or gensim vectors: {problem}") from None
    if not len(model) or model.vector_size < 2:
        raise SociolectError(f"{path} holds no word vectors.")
    if not np.isfinite(model.vectors.sum(dtype=float)):
        raise SociolectError(f"{path} holds values that are not finite numbers.")
    return model


def _load(path: str, limit: int | None) -> KeyedVectors:
    with utils.open(path, "rb") as file:
        first, second = file.readline(_LINE_BYTES), file.readline(_LINE_BYTES)
    if first.startswith(b"\x80"):  # a pickle
        return load_gensim(path)
    header = first.split()
    has_header = len(header) == 2 and all(field.isdigit() for field in header)
    is_binary = has_header and not _is_text_vector(second, int(header[1]))
    if not has_header and (len(header) < 3 or not _is_text_vector(first, len(header) - 1)):
        raise ValueError("its first line is neither a header nor a word with its numbers")
    if has_header:
        return KeyedVectors.load_word2vec_format(
            path, binary=is_binary, limit=limit, unicode_errors="replace"
        )
    return _load_glove(path, len(header) - 1, limit)


def _load_glove(path: str, size: int, limit: int | None) -> KeyedVectors:
    """Split from the right, as gensim does not: some of the published files have spaces inside words."""
    vectors: dict[str, np.ndarray] = {}
    with utils.open(path, "rb") as file:
        for number, line in enumerate(islice(file, limit), 1):
            if fields := line.rsplit(None, size):
                if len(fields) <= size:
                    raise ValueError(f"line {number} has fewer than {size} numbers")
                vectors.setdefault(fields[0].decode("utf-8-sig", "replace"), np.array(fields[1:], np.float32))
    model = KeyedVectors(size)
    model.add_vectors(list(vectors), list(vectors.values()))
    return model


def _is_text_vector(line: bytes, size: int) -> bool:
    try:
        return len(np.array(line.split()[1:], float)) == size
    except ValueError:
        return False


def analyse_vectors(
    model: KeyedVectors, settings: BiasSettings, seed: int = 0, limit: int | None = None
) -> Rows:
    """The rows of every table, from the model's first `limit` words."""
    words = [str(word) for word in model.index_to_key[:limit]]
    vectors = model.vectors[: len(words)]
    if settings.tagger == "nltk":
        classes = classes_by_nltk(word for word in words if word.isalpha())
    else:
        # "Beautiful" at a sentence's start is no second word.
        classes = classes_alone(
            word for word in words if word.islower() or word.lower() not in model.key_to_index
        )
    vocabulary, lexicon = Vocabulary(words, classes, _counts(model, len(words))), Lexicon(settings.lexicon)
    rows = no_rows()
    for name, sides in settings.target_sets.items():
        comparison = Comparison(vocabulary, Targets.find(name, sides, vocabulary), lexicon, settings, seed)
        summary = comparison.targets.summary() | {"reason": comparison.shortfall()}
        if not summary["reason"]:
            findings = Findings(comparison, vectors)
            summary |= findings.summary()
            extend(rows, findings.rows())
        rows[BIAS_SUMMARIES.name].append(summary)
    rows[WEAT.name] = list(Weats(vocabulary).rows(vectors, [], seed))
    return rows


def _counts(model: KeyedVectors, size: int) -> np.ndarray | None:
    """Only real ones: for a file that has none, gensim makes up a series that falls by one."""
    counts = model.expandos.get("count", np.zeros(size))[:size]
    return counts if counts.min() > 0 and not (np.diff(counts) == -1).all() else None
