"""From sentences to the users of each sense."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sociolect.stages.senses.describing import example_merit
from sociolect.stages.senses.methods import Method
from sociolect.stages.senses.models import Inventory
from sociolect.stages.senses.pieces import Rows
from sociolect.stages.senses.scanning import Occurrences
from sociolect.stages.senses.tables import ANY_SENSE, SUMS

_BATCHES_A_CHUNK = 8
_LEAST_CHUNK = 200_000  # characters


def match_sentences(method: Method, inventory: Inventory, sentences: pa.Array) -> pd.DataFrame:
    """Text in, senses out: sentence, word, sense and merit as an example, for every occurrence.

    Distinct sentences go in chunks of like length. One chunk is tokenised while the one before is encoded.
    """
    encoded = sentences.dictionary_encode()
    matches = pd.concat(_match_distinct(method, inventory, encoded.dictionary))
    copies = pd.DataFrame({"sentence": np.arange(len(sentences)), "distinct": encoded.indices.to_numpy()})
    return copies.merge(matches, on="distinct").drop(columns="distinct")


def _match_distinct(method: Method, inventory: Inventory, sentences: pa.Array) -> Iterator[pd.DataFrame]:
    def prepare(chunk: np.ndarray) -> tuple[np.ndarray, Occurrences, Rows]:
        texts = sentences.take(chunk)
        found = Occurrences.find(texts, inventory.words)
        return chunk, found, method.rows(texts, found.targets)

    lengths = pc.binary_length(sentences).to_numpy()
    order = np.argsort(lengths, kind="stable")
    size = max(_LEAST_CHUNK, 4 * _BATCHES_A_CHUNK * method.encoder.batch_pieces)
    chunks = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1)
    with ThreadPoolExecutor(2) as pool:
        for chunk, found, rows in pool.map(prepare, chunks):
            nothing = np.empty(0, int), np.empty(0)
            senses, fits = method.match(inventory, rows, found.word) if len(found.word) else nothing
            merit = example_merit(fits, np.diff(found.tokens.offsets)[found.sentence])
            yield pd.DataFrame(
                {"distinct": chunk[found.sentence], "word": found.word, "sense": senses, "merit": merit}
            )


def count_users(sentences: pa.Table, matches: pd.DataFrame, words: pa.Array) -> pa.Table:
    """Each community's sampled users of each word and sense, their weights' sums, and the best example.

    `sentences` has community, user, id, place and chance, and all of a user's drawn sentences. One number
    decides all of a user's draws, so a use is seen just when the likeliest sentence with it is drawn: the
    user's weight is one over that chance (Horvitz & Thompson 1952). `seen` estimates, in the same way,
    a sense's users among those seen with the word, and `doubt` is its variance.
    """
    about = sentences.select(["community", "user", "chance"]).to_pandas(strings_to_categorical=True)
    uses = matches.join(about, on="sentence").sort_values("merit", ascending=False, kind="stable")
    keys = ["community", "word", "sense"]
    best = {"merit": ("merit", "first"), "sentence": ("sentence", "first")}
    users = (
        pd.concat([uses, uses.assign(sense=ANY_SENSE)])
        .groupby([*keys, "user"], observed=True, sort=False, as_index=False)
        .agg(chance=("chance", "max"), **best)
    )
    # Multiples of a power of two add up exactly, in whatever order.
    users["weight"] = np.round(256 / users.chance) / 256
    users["square"] = np.round(256 * users.weight**2) / 256
    # A user who was seen with the word may have other senses in sentences that were not drawn.
    of_word = users.groupby(["community", "word", "user"], observed=True).chance.transform("max")
    users["seen"] = np.round(256 * of_word / users.chance) / 256
    users["doubt"] = users.seen * (users.seen - 1)
    counts = users.groupby(keys, observed=True, as_index=False).agg(
        **{name: (name, "sum") for name in SUMS}, **best
    )
    examples = sentences.take(counts.sentence.to_numpy())
    return pa.table(
        {
            "community": examples["community"],
            "word": words.take(counts.word.to_numpy()),
            **{name: counts[name].to_numpy() for name in ("sense", *SUMS, "merit")},
            "id": examples["id"],
            "place": examples["place"],
        }
    )
