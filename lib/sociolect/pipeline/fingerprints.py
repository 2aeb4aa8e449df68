"""The rule by which a stage is skipped, or found stale."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sociolect.errors import SociolectError
from sociolect.period import Period
from sociolect.pipeline.contents import activity_digest, comments_digest
from sociolect.pipeline.stages import STAGES, Stage, choose_stages
from sociolect.settings import Settings
from sociolect.warehouse.reader import Reader
from sociolect.warehouse.runs import Run, latest_runs


class Fingerprints:
    """What a study's tables were made from, and what they would be made from now."""

    def __init__(self, reader: Reader, study: str, period: Period) -> None:
        self.reader, self.study, self.period = reader, study, period
        self.comments = comments_digest(reader, period)
        latest = latest_runs(reader, study=study, period=str(period))
        done = latest[latest.status == "done"]
        self.stored: dict[str, str] = dict(zip(done.stage, done.fingerprint, strict=True))
        self.stored_inputs = dict(zip(done.stage, map(json.loads, done.inputs), strict=True))

    def is_current(self, name: str, settings: Mapping[str, Settings]) -> bool:
        """Whether the stage and all upstream of it would be skipped, each under its `settings`."""
        (stage,) = choose_stages([name])
        try:
            inputs = self.inputs(stage, settings[name])
            unchanged = self.stored.get(name) == self.fingerprint(stage, settings[name], inputs)
        except SociolectError:
            return False
        return unchanged and all(self.is_current(s.name, settings) for s in STAGES if s.name in inputs)

    def inputs(self, stage: Stage, settings: Settings) -> dict[str, str]:
        for name in stage.needs:
            if not self._agrees_with_upstream(name):
                raise SociolectError(
                    f"{stage.name} needs up-to-date results of {name}. Add {name} to --only."
                )
        inputs = {
            name: self.stored[name] for name in stage.needs + stage.uses if self._agrees_with_upstream(name)
        }
        if stage.name == "corpus":
            inputs["comments"] = self.comments or "none"
        if stage.name == "words" and settings.words.background:
            inputs["background"] = self._background(settings.words.background)
        if stage.name == "social":
            inputs["author_activity"] = activity_digest(self.reader, self.period)
        if stage.name == "trends":
            inputs |= self._earlier_months(list(inputs), settings)
        return inputs

    def fingerprint(self, stage: Stage, settings: Settings, inputs: dict[str, str]) -> str:
        section = getattr(settings, stage.name).model_dump()
        parts = [stage.module("settings").METHOD_VERSION, settings.seed, section, inputs]
        return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_content).encode()).hexdigest()[:20]

    def store(self, run: Run) -> None:
        self.stored[run.stage], self.stored_inputs[run.stage] = str(run.fingerprint), run.inputs

    def _agrees_with_upstream(self, name: str) -> bool:
        """Whether a stage is done, and no stage that it read has been run again since."""
        return name in self.stored and all(
            self.stored.get(upstream.name) == self.stored_inputs[name][upstream.name]
            and self._agrees_with_upstream(upstream.name)
            for upstream in STAGES
            if upstream.name in self.stored_inputs[name]
        )

    def _earlier_months(self, names: list[str], settings: Settings) -> dict[str, str]:
        """Only results that are up to date under the same settings can be compared."""
        found: dict[str, str] = {}
        for_all = {stage.name: settings for stage in STAGES}
        for month in self.period.before(settings.trends.months):
            earlier = Fingerprints(self.reader, self.study, Period.parse(month))
            found |= {
                f"{name} {month}": earlier.stored[name] for name in names if earlier.is_current(name, for_all)
            }
        return found

    def _background(self, study: str) -> str:
        runs = latest_runs(self.reader, study=study, period=str(self.period), stage="words")
        if list(runs.status) != ["done"]:
            raise SociolectError(
                f"words.background: the study {study!r} has no word counts for {self.period}."
            )
        return str(runs.fingerprint.item())


def _content(value: Any) -> str:
    """A file named in the settings counts by what it holds."""
    if not isinstance(value, Path) or value.is_dir():
        return str(value)
    try:
        with value.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SociolectError(f"Cannot read {value}, which the settings name: {error.strerror}.") from None
