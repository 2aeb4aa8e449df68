"""The commands that get a newcomer going."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from sociolect.cli.options import ConfigOption, SetOption
from sociolect.cli.output import print_line, print_table


def fetch(
    to: Annotated[
        str | None, Option(help="Only copy the encoder under this folder or URL, for a cluster's executors.")
    ] = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Check Java, and download Delta's jars and the encoder. A run does so too, when it needs them."""
    from transformers import AutoModelForMaskedLM

    from sociolect.stages.senses.hub import find, load_splitter, stage
    from sociolect.study.settings import load_settings
    from sociolect.warehouse.java import check_java, delta_jars

    senses = load_settings(config, overrides or []).senses
    if not to:
        check_java()
        delta_jars()
    encoder = find(senses.model, senses.revision)
    load_splitter(encoder)
    encoder.load(AutoModelForMaskedLM)
    if to:
        print_line(f"{senses.model} is staged. Use it with --set senses.model={stage(encoder, to)}")
    else:
        print_line(f"Java, Delta and {senses.model} are ready.")


def demo(
    warehouse: Annotated[Path, Option("--warehouse", "-w", help="A folder for its tables.")] = Path(
        "demo-warehouse"
    ),
) -> None:
    """Run the whole pipeline on a small synthetic forum, and show what it finds."""
    import pandas as pd

    from sociolect.cli.bars import Bars
    from sociolect.cli.show import print_findings
    from sociolect.demo import corpus
    from sociolect.demo.run import run_demo
    from sociolect.read.results import Results
    from sociolect.read.results.community import find
    from sociolect.read.results.own_senses import is_lead
    from sociolect.warehouse.session import SMALL_JOB_JVM_OPTIONS
    from sociolect.warehouse.store import Warehouse

    print_line("This corpus is synthetic: four made-up communities, with findings planted in them.", "bold")
    os.environ.setdefault("SPARK_SUBMIT_OPTS", SMALL_JOB_JVM_OPTIONS)
    store = Warehouse(warehouse)
    page = run_demo(store, Bars())

    results = Results.open(store, "demo")
    found = {name: find(results, name, top=5) for name in corpus.COMMUNITIES}
    keepers, word = corpus.PLANTED_SENSE
    print_line()
    print_findings(found[keepers])

    rows = [
        (name, "own words", words, found[name].jargon.term) for name, words in corpus.PLANTED_WORDS.items()
    ]
    senses = found[keepers].senses
    rows.append((keepers, "own sense", [word], senses.word[~is_lead(senses)][:3]))
    leaning = found[corpus.BIASED_COMMUNITY].bias_words
    for side, words in corpus.PLANTED_BIAS.items():
        significant = leaning.word[(leaning.side == side) & leaning.significant.eq(True)]
        rows.append((corpus.BIASED_COMMUNITY, f"{side} bias", words, significant))
    lists = [(name, kind, ", ".join(planted), ", ".join(top)) for name, kind, planted, top in rows]
    columns = ["community", "finding", "planted", "found on top"]
    print_table(
        pd.DataFrame(lists, columns=columns), "What was planted in the synthetic corpus, and what was found"
    )
    print_line(f"\nThe report: {page}")
    print_line(f"Or try: sociolect show {corpus.BIASED_COMMUNITY} -w {warehouse}")
