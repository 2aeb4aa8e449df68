"""The `sociolect` command."""

import gc
import sys
from collections.abc import Callable, Sequence
from io import TextIOWrapper

import typer

from sociolect.cli import inspect, start, work
from sociolect.cli.bias import bias
from sociolect.cli.evaluate_glossary import glossary
from sociolect.cli.evaluate_senses import senses
from sociolect.cli.evaluate_wsi import wsi
from sociolect.cli.ingest import ingest
from sociolect.cli.output import console, plain
from sociolect.cli.report import report
from sociolect.cli.show import show
from sociolect.cli.word import word
from sociolect.core.errors import SociolectError, explained

app = typer.Typer(
    help="How online communities talk: their own words, senses and biases.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Start": [start.demo, start.fetch],
    "Compute": [work.run, ingest, work.update, work.forget],
    "Look": [show, word, bias, report, inspect.sql, inspect.status, inspect.plan],
}
for group, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)
evaluate = typer.Typer(
    help="Score results against outside data, or meanings planted in yours.", no_args_is_help=True
)
app.add_typer(evaluate, name="evaluate", rich_help_panel="Look")
evaluate.command()(glossary)
evaluate.command()(senses)
evaluate.command()(wsi)


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(100_000)  # importing is most of a quick answer, and makes no garbage to look for
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the characters of users' text
    try:
        with explained():
            app(arguments, prog_name="sociolect")
    except SociolectError as error:
        _fail(str(error))


@explained()
def task() -> None:
    """For a Databricks wheel task, which must return on success and raise on failure, and never exit."""
    if code := app(prog_name="sociolect", standalone_mode=False):
        raise SociolectError(f"The command was interrupted, with the code {code}.")


def _fail(message: str) -> None:
    console(stderr=True).print(plain(f"Error: {message}", "red"), soft_wrap=True)
    sys.exit(1)
