"""Text in, senses out, without Spark: the tuned encoder against plain transformers, and both against fp32.

python benchmarks/senses_encoder.py WAREHOUSE --comments 200000

It runs on a GPU if there is one. The warehouse must have been run through `words`.
"""

import argparse
import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import torch
from transformers import AutoModel, AutoTokenizer

from sociolect.read.results import Results
from sociolect.stages.corpus.tables import SAMPLE
from sociolect.stages.senses.counting import match_sentences
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.methods import Method, make_method
from sociolect.stages.senses.models import Inventory
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.scanning import Occurrences, sentences_of
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import UNKNOWN
from sociolect.stages.words.tables import WORD_COUNTS
from sociolect.warehouse.store import Warehouse


def plain_transformers(
    recipe: Recipe, inventory: Inventory, device: str, dtype: torch.dtype, batch_size: int
) -> Callable[[list[str]], np.ndarray]:
    """The usual way, done well: length-sorted batches, with pooling and matching in whole-batch operations.

    The function that it returns gives the sense of every occurrence, in the order of the text.
    """
    tokenizer, model = (
        recipe.source.load(AutoTokenizer),
        recipe.source.load(AutoModel, dtype=dtype).to(device),
    )
    numbers = {word: number for number, word in enumerate(inventory.words.to_pylist())}
    most = np.diff(inventory.offsets).max()
    choices = np.minimum(inventory.offsets[:-1, None] + np.arange(most), inventory.offsets[1:, None] - 1)
    centroids = torch.tensor(inventory.prototypes[choices], device=device).float()

    @torch.inference_mode()
    def match(sentences: list[str]) -> np.ndarray:
        encoded = tokenizer(sentences, truncation=True)
        order, found = np.argsort([len(ids) for ids in encoded.input_ids]), []
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            padded = tokenizer.pad({"input_ids": [encoded.input_ids[i] for i in batch]}, return_tensors="pt")
            hidden = model(**padded.to(device), output_hidden_states=True).hidden_states
            states = torch.cat([hidden[layer] for layer in recipe.layers], dim=-1).float()
            spans = [
                (row, i, *span) for row, i in enumerate(batch) for span in _words(encoded.tokens(i), numbers)
            ]
            if spans:
                rows, sentence, starts, ends, words = np.array(spans).T
                running = states.cumsum(dim=1)
                vectors = torch.nn.functional.normalize(running[rows, ends - 1] - running[rows, starts - 1])
                fits, best = (
                    x.cpu().numpy() for x in (centroids[words] @ vectors[:, :, None])[..., 0].max(dim=1)
                )
                senses = np.where(
                    fits < inventory.floors[words], UNKNOWN, inventory.senses[choices[words, best]]
                )
                found.append(np.stack([sentence, starts, senses]))
        sentence, starts, senses = np.hstack(found)
        return senses[np.lexsort((starts, sentence))]

    return match


def _words(pieces: list[str], numbers: dict[str, int]) -> list[tuple[int, int, int]]:
    starts = [i for i, piece in enumerate(pieces) if not piece.startswith("##")]
    spans = ((a, b, "".join(pieces[a:b]).replace("##", "")) for a, b in pairwise(starts))
    return [(start, end, numbers[word]) for start, end, word in spans if word in numbers]


def load_sentences(results: Results, comments: int) -> list[str]:
    """Without the rare sentence that plain transformers would cut short, and with placeholders spelt out."""
    texts = results.rows(SAMPLE, ["text"]).text
    texts = texts.sample(min(comments, len(texts)), random_state=0).str.replace(
        r"xx(num|user|sub)", "10", regex=True
    )
    return [text for text in sentences_of(pa.array(texts))[0].to_pylist() if len(text) <= 500]


def _induce(method: Method, sentences: pa.Array, words: pa.Array) -> Inventory:
    found = Occurrences.find(sentences, words)
    features = method.features(method.rows(sentences, found.targets), np.array(words.take(found.word)))
    return Inventory(
        (words[word].as_py(), method.induce(features[found.word == word][:500])[1])
        for word in np.unique(found.word)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--comments", type=int, default=200_000)
    parser.add_argument("--checked", type=float, default=0.05, help="the share that also runs in fp32")
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    results = Results.open(Warehouse(options.warehouse))
    sentences = load_sentences(results, options.comments)
    checked = sentences[: int(options.checked * len(sentences))]
    common = results.rows(WORD_COUNTS, ["word", "users"]).groupby("word").users.sum().nlargest(13_240).index

    recipe = Recipe.of(SenseSettings(method="link"), 0)
    method = make_method(recipe, Encoder(recipe.source, device))
    # Senses come from other sentences than those checked, which would lie on their own centroids.
    inventory = _induce(method, pa.array(sentences[len(checked) :][-20_000:]), pa.array(common))
    batch_size = 512 if device == "cuda" else 32
    tuned = f"sociolect {method.encoder.precision}"
    contenders = {
        "transformers bf16": plain_transformers(recipe, inventory, device, torch.bfloat16, batch_size),
        tuned: lambda texts: match_sentences(method, inventory, pa.array(texts)).sense.to_numpy(),
    }
    reference = plain_transformers(recipe, inventory, device, torch.float32, batch_size)(checked)
    pieces, rates = method.encoder.splitter.count(pa.array(sentences)).sum(), {}
    print(
        f"{pieces:,} pieces and {len(inventory.words):,} words on {device}; {len(reference):,} uses checked"
    )
    for name, match in contenders.items():
        agreement = np.mean(match(checked) == reference)  # warms up too
        start = time.perf_counter()
        match(sentences)
        rates[name] = pieces / (time.perf_counter() - start)
        print(f"{name}: {rates[name]:,.0f} pieces/s, {agreement:.1%} of senses as in fp32")
    print(f"{rates[tuned] / rates['transformers bf16']:.2f}x")


if __name__ == "__main__":
    main()
