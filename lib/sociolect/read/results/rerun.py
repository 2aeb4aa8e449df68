"""The command that runs a study again as it was run, with one more term watched."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from sociolect.core.period import Period
from sociolect.read.results import Results
from sociolect.study.manifest import MANIFESTS
from sociolect.study.settings import load_settings
from sociolect.study.stages import SENSES, STAGES, needs
from sociolect.text.terms import as_term

# Text that --set takes as it stands: no commas, and nothing that TOML would read as another kind of value.
_BARE = re.compile(r"(?!(?i:true|false|inf|nan|none)$)[A-Za-z/](?:[\w ./:-]*\w)?")


def watch_command(results: Results, term: str) -> str:
    """For a POSIX shell. It leaves current all that does not depend on the senses."""
    runs, warehouse = results.runs(), results.reader.warehouse
    last = runs.get("senses") or max(runs.values(), key=lambda run: run.sequence)
    settings = results.planner.settings_of(last)
    is_month = Period.parse(results.period).is_month
    manifest = results.reader.rows(MANIFESTS, ["name", "value"], study=results.study if is_month else [])
    fixed = [(name, json.loads(value)) for name, value in manifest.itertuples(index=False)]

    options = {
        "--warehouse": warehouse.location,
        "--schema": warehouse.schema,
        "--study": results.study,
        "--preset": settings.preset,
        "--period": _months(results) if fixed else results.period,
        "--only": _only(results, with_report=bool(fixed)),
    }
    words = ["sociolect", "update" if fixed else "run"]
    words += [word for option, value in options.items() if value for word in (option, value)]
    # `update` fills in what the manifest holds. Given as settings, those values would never be found afresh.
    changed = [setting for setting in _changed(results, last.settings) if setting not in fixed]
    watch = [*settings.watch, *([] if term in map(as_term, settings.watch) else [term])]
    for key, value in (*changed, ("watch", watch)):
        words += ["--set", f"{key}={_as_given(value)}"]
    return shlex.join(words)


def _changed(results: Results, otherwise: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The settings that are not the preset's. Stages may have run apart, so each one's are of its own run."""
    usual = load_settings(preset=otherwise.get("preset")).model_dump(mode="json")
    given = {name: run.settings for name, run in results.runs().items()}
    if (seed := given.get("corpus", otherwise)["seed"]) != usual["seed"]:
        yield "seed", seed
    for stage in STAGES:
        for name, value in given.get(stage.name, otherwise).get(stage.name, {}).items():
            if value != usual[stage.name][name]:
                yield f"{stage.name}.{name}", value


def _months(results: Results) -> str:
    """All of the study's, since trends compare only months whose senses were made alike."""
    steps = (step for step in results.planner.runs if step.study == results.study)
    months = [step.period.first for step in steps if step.period.is_month]
    return str(Period(min(months), max(months)))


def _only(results: Results, with_report: bool) -> str | None:
    """A stage that the study has never run could take hours that nobody asked for."""
    wanted = {*results.runs(), SENSES.name, *(stage.name for stage in needs(SENSES))}
    possible = [s.name for s in STAGES if Period.parse(results.period).is_month or not s.reads_earlier_months]
    if wanted.issuperset(possible):
        return None
    return ",".join([name for name in possible if name in wanted] + ["report"] * with_report)


def _as_given(value: Any) -> str:
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, str) and _BARE.fullmatch(item) for item in items):
        return ",".join(items)
    return "none" if value is None else _toml(value)


def _toml(value: Any) -> str:
    if isinstance(value, str):  # escaped, so that nothing in it can steer a terminal
        safe = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in value)
        return f'"{"".join(safe)}"'
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)
