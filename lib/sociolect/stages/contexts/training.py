"""The study's word vectors: CBOW on a pooled sample of its communities."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.common.context_vectors import DIMENSIONS, WordVectors, unit
from sociolect.text.words import tokenise

_FEWEST_OCCURRENCES, _MOST_WORDS = 5, 60_000
_WORDS_SEEN = 8_000_000  # over all epochs: little text is read more often
_EPOCHS = (2, 30)
_RARITY = 0.01  # a word of this frequency has half the weight of a rare one (Arora et al. 2017)
_WHITENING = 1 / 3  # a power of the variances; 1/2 would make them equal
_TEXTS_AT_ONCE = 20_000


def comments_each(sizes: np.ndarray, total: int) -> int:
    """The most to take from a community, so that the large ones make up for the small and no more."""
    sizes = np.sort(sizes)
    shares = (total - (np.cumsum(sizes) - sizes)) // np.arange(len(sizes), 0, -1)
    return max(1, int(shares[shares < sizes][0] if (shares < sizes).any() else sizes[-1]))


def train(texts: pa.Array, seed: int) -> WordVectors:
    """One worker makes gensim repeatable. From a file it trains without the GIL."""
    from gensim.models import Word2Vec

    with TemporaryDirectory(prefix="sociolect-contexts-") as folder:
        path = Path(folder, "corpus.txt")
        counts = _write_corpus(texts, path)
        common = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_WORDS]
        kept = {word: count for word, count in common if count >= _FEWEST_OCCURRENCES}
        if len(kept) < 2:
            return WordVectors([], np.zeros((0, DIMENSIONS), np.float16))
        model = Word2Vec(
            vector_size=DIMENSIONS,
            window=2,
            sample=1e-4,
            negative=3,
            alpha=0.1,
            min_count=1,
            workers=1,
            seed=seed,
        )
        model.build_vocab_from_freq(dict(kept))
        epochs = int(np.clip(round(_WORDS_SEEN / counts.total()), *_EPOCHS))
        model.train(corpus_file=str(path), total_words=counts.total(), epochs=epochs)
    frequencies = np.array([*kept.values()]) / counts.total()
    directions = _spread_out(unit(model.wv[list(kept)]), np.sqrt(frequencies))
    weights = _RARITY / (_RARITY + frequencies)
    return WordVectors(list(kept), (directions * weights[:, None]).astype(np.float16))


def _spread_out(directions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Centred and partly whitened, or a few axes that all words share would decide every cosine."""
    centred = directions - np.average(directions, axis=0, weights=weights)
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred)
    return unit(centred @ (axes * variances.clip(1e-3 * variances.max()) ** -_WHITENING) @ axes.T)


def _write_corpus(texts: pa.Array, path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            tokens = tokenise(texts[first : first + _TEXTS_AT_ONCE])
            occurrences = np.bincount(tokens.ids, minlength=len(tokens.vocabulary))
            counts.update(dict(zip(tokens.vocabulary.to_pylist(), occurrences.tolist(), strict=True)))
            file.write("\n".join(pc.binary_join(tokens.to_lists(), " ").to_pylist()) + "\n")
    return counts
