"""`sociolect evaluate wsi`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from sociolect.cli.options import ConfigOption, JsonOption, PresetOption, SetOption
from sociolect.cli.output import console, print_json, print_line, print_table
from sociolect.stages.senses import MethodName


def wsi(
    path: Annotated[
        Path,
        Argument(
            help="SemEval-2010 or 2013, as an archive or folder, or a CSV: lemma, text, start, end, sense."
        ),
    ],
    method: Annotated[MethodName | None, Option(help="Short for --set senses.method=...")] = None,
    protocol: Annotated[
        Literal["cluster", "match"],
        Option(
            help="cluster groups the test set itself; match induces on training examples, as the paper does."
        ),
    ] = "cluster",
    lemmas: Annotated[
        Literal["all", "tuning", "held-out"],
        Option(help="The default method was tuned on one half of SemEval-2010."),
    ] = "all",
    seeds: Annotated[int, Option(min=1, help="How many seeds to average over.")] = 3,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a sense method against labelled senses."""
    from sociolect.read.evaluate.wsi_data import load
    from sociolect.study.settings import load_settings

    overrides = [*(overrides or []), *([f"senses.method={method}"] if method else [])]
    settings = load_settings(config, overrides, preset=preset)
    dataset = load(path)

    import pandas as pd
    import torch
    from rich.progress import track

    from sociolect.read.evaluate.wsi import encode, evaluate, select
    from sociolect.stages.senses.encoder import Encoder
    from sociolect.stages.senses.methods import make_method
    from sociolect.stages.senses.recipe import Recipe

    dataset, recipe = select(dataset, protocol, lemmas), Recipe.of(settings.senses, settings.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    chosen = make_method(recipe, Encoder(recipe.source, device, settings.senses.precision, compiled=False))
    errors, count = console(stderr=True), len({instance.lemma for instance in dataset.test})
    encoding = track(
        encode(dataset, chosen), "encoding", count, console=errors, disable=not errors.is_terminal
    )
    result = evaluate(dataset, list(encoding), chosen, seeds)
    made_by = {
        "protocol": protocol,
        "method": recipe.method,
        "model": recipe.source.name,
        "revision": recipe.source.revision,
        "layers": recipe.layers,
        "precision": chosen.encoder.precision,
    }
    if as_json:
        return print_json(made_by | result)
    print_line(
        f"{dataset.name}: {count} lemmas, {len(dataset.test):,} instances, protocol {protocol}", "bold"
    )
    print_line(f"{recipe.source.name}, layers {list(recipe.layers)}, {chosen.encoder.precision}\n")
    rows = {
        recipe.method: {name: result[name] for name in result["spread"]},
        f"spread over {seeds} seeds": result["spread"],
        "one cluster": result["one_cluster"],
    }
    print_table(pd.DataFrame(rows).T.reset_index(names=""))
