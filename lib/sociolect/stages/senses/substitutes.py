"""Senses as clusters of the words that could stand in a word's place (Amrami & Goldberg 2019).

An occurrence's features are its representatives end to end, each a sample of substitutes' piece ids.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.special import softmax

from sociolect.stages.senses.clustering import average_link, by_size
from sociolect.stages.senses.models import WordModel

REPRESENTATIVES, SUBSTITUTES, PREDICTIONS = 15, 20, 200
_LOGIT_SCALE = 0.5
_MOST_CLUSTERS = 25
_FEWEST_WINS = 2
_MATCHED_AT_ONCE = 3000  # representatives, each compared with all of the word's


def sample(pieces: np.ndarray, logits: np.ndarray, seed: int) -> np.ndarray:
    """One occurrence's features, from its best predictions. These seed the draw, so order does not matter."""
    random = np.random.default_rng([seed, *pieces[:8].tolist()])
    chances = softmax(logits[:PREDICTIONS].astype(float) * _LOGIT_SCALE)
    return random.choice(pieces[:PREDICTIONS], REPRESENTATIVES * SUBSTITUTES, p=chances).astype(np.int32)


def induce(features: np.ndarray) -> tuple[np.ndarray, WordModel]:
    representatives = features.reshape(-1, SUBSTITUTES)
    weights = _tfidf(representatives, representatives)
    similarity = (weights @ weights.T).toarray()
    clusters = fcluster(average_link(similarity), _MOST_CLUSTERS, "maxclust")
    wins = np.bincount(_majority(clusters)[0])
    strong = np.flatnonzero(wins >= min(_FEWEST_WINS, wins.max()))
    members = (clusters[:, None] == np.arange(clusters.max() + 1)).astype(np.float32)
    products = members.T @ similarity @ members
    nearest = strong[(products[:, strong] / np.sqrt(products.diagonal()[strong])).argmax(axis=1)]
    nearest[strong] = strong
    labels = _majority(nearest[clusters])[0]
    # A sense can lose its last examples to the clusters that merged; its representatives then go too.
    kept = np.isin(nearest[clusters], labels)
    return by_size(labels), WordModel(representatives[kept], by_size(labels, nearest[clusters][kept]))


def match(model: WordModel, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each representative votes for its nearest known one's sense. Returns the winners and their shares."""
    known = _tfidf(model.prototypes, model.prototypes).T.tocsr()
    new = _tfidf(features.reshape(-1, SUBSTITUTES), model.prototypes)
    nearest = [
        (new[first : first + _MATCHED_AT_ONCE] @ known).toarray().argmax(axis=1)
        for first in range(0, new.shape[0], _MATCHED_AT_ONCE)
    ]
    return _majority(model.senses[np.concatenate(nearest)])


def _majority(votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    senses, numbered = np.unique(votes, return_inverse=True)
    counts = (numbered.reshape(-1, REPRESENTATIVES, 1) == np.arange(len(senses))).sum(axis=1)
    return senses[counts.argmax(axis=1)], counts.max(axis=1) / REPRESENTATIVES


def _tfidf(representatives: np.ndarray, known: np.ndarray) -> sparse.csr_array:
    """Unit rows, with the smoothed inverse frequencies of the known representatives."""

    def counts(pieces: np.ndarray) -> sparse.csr_array:
        rows = np.repeat(np.arange(len(pieces)), SUBSTITUTES)
        return sparse.csr_array(
            (np.ones(pieces.size, np.float32), (rows, pieces.ravel())), (len(pieces), width)
        )

    width = int(max(representatives.max(), known.max())) + 1
    holding = np.bincount(counts(known).indices, minlength=width)
    weights = counts(representatives) * (np.log((1 + len(known)) / (1 + holding)) + 1).astype(np.float32)
    return sparse.csr_array(weights / np.sqrt((weights**2).sum(axis=1))[:, None])
