"""The SemEval scores of every sense method. Methods that read the same layers share one pass.

python benchmarks/senses_quality.py semeval2010.tar.xz --lemmas held-out
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import torch

from sociolect.read.evaluate.wsi import encode, evaluate, select
from sociolect.read.evaluate.wsi_data import load
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.methods import make_method
from sociolect.stages.senses.recipe import Recipe
from sociolect.stages.senses.settings import SenseSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--methods", default="link,kmeans,spectral,substitutes")
    parser.add_argument("--protocol", default="cluster")
    parser.add_argument("--lemmas", default="all")
    parser.add_argument("--model", default=SenseSettings().model)
    parser.add_argument("--layers", help="for link")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--examples", type=int, default=500)
    parser.add_argument("--masked", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    dataset = select(load(options.path), options.protocol, options.lemmas)
    common = {"model": options.model, "masked": options.masked, "examples": options.examples}
    recipes = [
        Recipe.of(SenseSettings(method=name, layers=options.layers if name == "link" else None, **common), 0)
        for name in options.methods.split(",")
    ]
    encoder = Encoder(recipes[0].source, "cuda" if torch.cuda.is_available() else "cpu", options.precision)
    layers = sorted(
        {layer for recipe in recipes if recipe.method != "substitutes" for layer in recipe.layers}
    )
    if layers:
        shared = list(
            encode(dataset, make_method(replace(recipes[0], method="link", layers=layers), encoder))
        )
    for recipe in recipes:
        if recipe.method == "substitutes":
            lemmas = list(encode(dataset, make_method(recipe, encoder)))
        else:
            width = encoder.model.config.hidden_size
            columns = [layers.index(layer) * width + i for layer in recipe.layers for i in range(width)]
            lemmas = [replace(x, test=x.test[:, columns], train=x.train[:, columns]) for x in shared]
        start = time.process_time()
        result = evaluate(dataset, lemmas, make_method(recipe, encoder), options.seeds)
        figures = (f"{name} {result[name]:.3f} ± {spread:.3f}" for name, spread in result["spread"].items())
        seconds = (time.process_time() - start) / options.seeds / len(lemmas)
        print(recipe.method, *figures, f"{seconds:.3f} s a lemma", sep=", ", flush=True)
    print(f"{len(lemmas)} lemmas, {encoder.precision}; one cluster: {result['one_cluster']}")


if __name__ == "__main__":
    main()
