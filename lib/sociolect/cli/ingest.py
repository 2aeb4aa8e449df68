"""The `ingest` command, and its preview."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sociolect.cli.options import DEFAULT_WAREHOUSE, ConfigOption, SchemaOption, SetOption, WarehouseOption
from sociolect.cli.output import print_line
from sociolect.cli.work import INPUTS_HELP
from sociolect.core.errors import SociolectError

if TYPE_CHECKING:
    from sociolect.stages.ingest.preview import Preview
    from sociolect.stages.ingest.settings import IngestSettings
    from sociolect.warehouse.store import Warehouse

_MOST_PREVIEWED = 10
_MOST_CHARACTERS = 300


def ingest(
    inputs: Annotated[list[str], Argument(help=INPUTS_HELP)],
    communities: Annotated[str | None, Option(help="Keep only these, with commas between.")] = None,
    period: Annotated[str | None, Option(help="Keep only this month or range of months.")] = None,
    preview: Annotated[
        bool, Option("--preview", help="Only show how each file would be read, and its first rows.")
    ] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    schema: SchemaOption = None,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Merge dumps and exports into the comments table."""
    from sociolect.core.period import Period
    from sociolect.study.settings import load_settings
    from sociolect.warehouse.store import Warehouse

    filters = [f"ingest.communities={communities}"] if communities else []
    if days := Period.parse(period or "all").days():
        filters += [f"ingest.since={days[0]}", f"ingest.until={days[1]}"]
    settings = load_settings(config, [*(overrides or []), *filters])
    if preview:
        return _preview(Warehouse(warehouse, schema), inputs, settings.ingest)
    from sociolect.cli.bars import Bars
    from sociolect.study import ingesting

    ingesting.ingest(Warehouse(warehouse, schema), inputs, settings, Bars())


def _preview(warehouse: "Warehouse", inputs: list[str], settings: "IngestSettings") -> None:
    from sociolect.stages.ingest.own_output import OwnOutput
    from sociolect.stages.ingest.preview import preview
    from sociolect.stages.ingest.pseudonyms import pseudonyms_at_hand
    from sociolect.stages.ingest.rows import Rules
    from sociolect.stages.ingest.sources import find_sources

    sources, errors = find_sources(inputs, OwnOutput(warehouse, []))
    rules = Rules(settings, pseudonyms_at_hand(settings.forum))
    for source in sources[:_MOST_PREVIEWED]:
        seen = preview(source, rules)
        if seen.receipt.lines:
            print_line(source.path, "bold")
            _print_reading(seen)
            for row in seen.rows:
                _print_row(row)
            print_line()
        if seen.receipt.error:
            errors.append(f"{source.path}: {seen.receipt.error}")
    if len(sources) > _MOST_PREVIEWED:
        print_line(f"{len(sources) - _MOST_PREVIEWED:,} more files are not shown.")
    if errors:
        raise SociolectError("\n".join(errors))


def _print_reading(seen: "Preview") -> None:
    from sociolect.stages.ingest.layouts import DUMP_COLUMNS
    from sociolect.stages.ingest.receipt import CONSEQUENCES

    receipt = seen.receipt
    for name, columns in (receipt.layouts or {"a Reddit dump": DUMP_COLUMNS}).items():
        print_line(f"Layout: {name}")
        for field, column in columns.items():
            print_line(f"  {field:<11} from {column}")
    for name in receipt.missing_fields:
        print_line(f"No {name}: {CONSEQUENCES[name]}.")
    for note in receipt.notes:
        print_line(note[0].upper() + note[1:])
    fates = [f"{receipt.kept:,} kept", *(f"{n:,} left out ({why})" for why, n in receipt.filtered.items())]
    fates += [f"{receipt.rejected:,} rejected"] if receipt.rejected else []
    print_line(f"Of {'its' if seen.is_whole else 'the first'} {receipt.lines:,} records: {', '.join(fates)}.")


def _print_row(row: dict[str, Any]) -> None:
    time = row["created_at"] and f"{row['created_at']:%Y-%m-%d %H:%M:%S} UTC"
    author = " ".join(filter(None, (row["posted_as"], row["author_id"])))
    facts = {
        "in": row["community"],
        "by": author,
        "at": time,
        "under": row["parent_id"],
        "thread": row["link_id"],
    }
    print_line(
        f"\n{row['id']}  " + "  ".join(f"{name} {fact}" for name, fact in facts.items() if fact), "dim"
    )
    text = row["body"] or f"({row['body_state']})"
    print_line("  " + text[:_MOST_CHARACTERS].replace("\n", "\n  ") + "…" * (len(text) > _MOST_CHARACTERS))
