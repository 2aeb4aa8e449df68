"""`sociolect bias`: the findings in a file of vectors, in one community, or in two side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sociolect.cli.options import (
    DEFAULT_WAREHOUSE,
    ConfigOption,
    JsonOption,
    PeriodOption,
    PresetOption,
    SchemaOption,
    SetOption,
    StudyOption,
    WarehouseOption,
)
from sociolect.cli.output import print_json, print_line, print_table, warn_if_outdated
from sociolect.core.errors import SociolectError

if TYPE_CHECKING:
    import pandas as pd

    from sociolect.read.results import Results
    from sociolect.study.settings import Settings

Frames = dict[str, "pd.DataFrame"]  # by the table's name

_UNCERTAINTY = ["bias", "bias_low", "bias_high", "stability", "significant"]
_WORD_COLUMNS = ["rank", "word", *_UNCERTAINTY, "frequency", "sentiment"]
_CATEGORY_COLUMNS = ["rank", "other_rank", "label", "clusters", "stability", "significant", "top_words"]
_WEAT_COLUMNS = ["test", "effect_size", "effect_low", "effect_high", "p_value", "missing", "reason"]


def bias(
    communities: Annotated[
        list[str] | None, Argument(help="One community of a study, or two to compare.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="A word2vec, GloVe or gensim file.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Use only the file's first so many words.")] = None,
    top: Annotated[int, Option(min=1, help="Rows to print in each list. --json has them all.")] = 10,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    study: StudyOption = None,
    period: PeriodOption = None,
    preset: PresetOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Biased words and categories: in pre-trained vectors, in a community, or in two side by side."""
    from sociolect.read.results import Results
    from sociolect.study.settings import load_settings
    from sociolect.warehouse.store import Warehouse

    names = communities or []
    if bool(vectors) == bool(names) or len(names) > 2:
        raise SociolectError("Give either --vectors FILE, or one or two communities.")
    if vectors:
        frames = _of_vectors(vectors, limit, load_settings(config, overrides or (), preset=preset))
    elif config or overrides or limit:
        raise SociolectError(
            "A community's findings are stored. To change settings, pass them to `sociolect run`."
        )
    else:
        results = Results.open(Warehouse(warehouse, schema), study or preset, period)
        warn_if_outdated(results)
        names = list(dict.fromkeys(map(results.community, names)))
        frames = _of_communities(results, names)
    if len(names) == 2:
        _compare(frames, (names[0], names[1]), top, as_json)
    elif as_json:
        print_json(frames)
    else:
        _print_findings(frames, top)


def _of_vectors(path: Path, limit: int | None, settings: "Settings") -> Frames:
    import pandas as pd

    from sociolect.stages.bias.tables import TABLES
    from sociolect.stages.bias.vectors import analyse_vectors, load_vectors

    rows = analyse_vectors(load_vectors(path, limit), settings.bias, settings.seed, limit)
    return {
        table.name: pd.DataFrame(
            rows[table.name], columns=[name for name in table.own_columns if name != "community"]
        )
        for table in TABLES
    }


def _of_communities(results: "Results", names: list[str]) -> Frames:
    from sociolect.stages.bias.tables import TABLES

    frames = {t.name: results.rows(t, community=names).sort_values(list(t.key[2:])) for t in TABLES}
    if frames["bias_summaries"].empty:
        raise SociolectError(
            f"The study {results.study} has no bias results. Run `sociolect run --only bias`."
        )
    return frames


def _print_findings(frames: Frames, top: int) -> None:
    summaries, weat = frames["bias_summaries"], frames["weat"]
    for summary in summaries[summaries.reason.isna()].itertuples():
        print_line(f"\n{summary.comparison}: {summary.side_1} against {summary.side_2}", "bold underline")
        if len(summary.missing_words):
            print_line(f"Target words that are missing: {', '.join(summary.missing_words)}.")
        for side in (summary.side_1, summary.side_2):
            words, categories = (
                rows[(rows.comparison == summary.comparison) & (rows.side == side)]
                for rows in (frames["bias_words"], frames["bias_categories"])
            )
            categories = categories.assign(top_words=[", ".join(found[:4]) for found in categories.top_words])
            _print(_surest_first(words).head(top), _WORD_COLUMNS, f"Words that lean {side}")
            _print(
                categories.sort_values("rank").head(top), _CATEGORY_COLUMNS, f"Categories that lean {side}"
            )
        themes = frames["bias_themes"][frames["bias_themes"].comparison == summary.comparison]
        print_table(
            themes.pivot(index="side", columns="theme", values="clusters").reset_index(), "Clusters by theme"
        )
        if 0 <= (summary.sentiment_p or -1) <= 1:
            print_line(
                f"\nMean sentiment: {summary.side_1} {summary.sentiment_1:.3f}, "
                f"{summary.side_2} {summary.sentiment_2:.3f} (p = {summary.sentiment_p:.3g})."
            )
        if not (summary.significant_words or 0) > 0:
            print_line(
                "No word is shown to be significant: any model gives such lists, so read them as leads."
            )
    _print(weat.assign(missing=weat.missing_words.map(len)), _WEAT_COLUMNS, "Association tests (WEAT)")
    _print(summaries.dropna(subset="reason"), ["comparison", "reason"], "Comparisons that could not be made")


def _compare(frames: Frames, names: tuple[str, str], top: int, as_json: bool) -> None:
    from sociolect.stages.bias.contrast import contrast, contrast_ranks

    found: dict[str, Frames] = {}
    for name, summaries in frames["bias_summaries"].groupby("comparison"):
        found[name] = {"summaries": summaries}
        if summaries.reason.isna().all():
            words, categories = (
                frames[t][frames[t].comparison == name] for t in ("bias_words", "bias_categories")
            )
            side = summaries.side_1.iloc[0]
            found[name] |= {
                "ranks": contrast_ranks(categories, names),
                "categories": contrast(categories, ["tag", "label"], names, side),
                "words": contrast(words, ["word"], names, side),
            }
    if as_json:
        print_json({"a": names[0], "b": names[1], "comparisons": found, "weat": frames["weat"]})
        return
    print_line(f"a is {names[0]}, and b is {names[1]}. Intervals are for each row alone, not for the list.")
    for name, parts in found.items():
        if "ranks" not in parts:
            continue
        side = parts["summaries"].side_1.iloc[0]
        columns = ["community", "trained_words", "significant_words", "side_1", "sentiment_1", "sentiment_2"]
        _print(parts["summaries"], columns, name)
        print_table(parts["ranks"].groupby("side").head(top), "Leading categories")
        print_table(parts["categories"].head(top), f"Categories that differ most, by their lean to {side}")
        print_table(parts["words"].head(top), f"Words that differ most, by their lean to {side}")
    weat = frames["weat"].dropna(subset="effect_size").sort_values(["test", "community"])
    _print(weat, ["community", *_WEAT_COLUMNS[:-2]], "Association tests (WEAT)")
    failed = frames["bias_summaries"].dropna(subset="reason")
    _print(failed, ["community", "comparison", "reason"], "Comparisons that could not be made")


def _surest_first(words: "pd.DataFrame") -> "pd.DataFrame":
    return words.assign(unsure=~words.significant.isin([True])).sort_values(["unsure", "rank"])


def _print(rows: "pd.DataFrame", columns: list[str], title: str) -> None:
    """Without the columns that are all null, and not at all without rows."""
    if len(rows):
        whole = [c for c in ("rank", "other_rank", "significant_words", "trained_words") if c in columns]
        print_table(rows[columns].astype(dict.fromkeys(whole, "Int64")).dropna(axis=1, how="all"), title)
