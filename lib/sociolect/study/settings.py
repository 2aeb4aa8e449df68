"""All settings: the defaults, then a preset, then a TOML file, then `--set`."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from sociolect.core.errors import SociolectError
from sociolect.core.section import Section, Terms
from sociolect.stages.bias.settings import BiasSettings
from sociolect.stages.contexts.settings import ContextSettings
from sociolect.stages.corpus.settings import CorpusSettings
from sociolect.stages.ingest.settings import IngestSettings
from sociolect.stages.jargon.settings import JargonSettings
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.social.settings import SocialSettings
from sociolect.stages.trends.settings import TrendSettings
from sociolect.stages.words.settings import WordSettings
from sociolect.study.stages import STAGES


class Settings(Section):
    study: str = Field("main", pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")
    preset: Literal["quick", "paper"] | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    watch: Terms = Field((), max_length=1000)
    ingest: IngestSettings = IngestSettings()
    corpus: CorpusSettings = CorpusSettings()
    words: WordSettings = WordSettings()
    contexts: ContextSettings = ContextSettings()
    senses: SenseSettings = SenseSettings()
    jargon: JargonSettings = JargonSettings()
    social: SocialSettings = SocialSettings()
    bias: BiasSettings = BiasSettings()
    trends: TrendSettings = TrendSettings()

    def get(self, key: str) -> Any:
        """By `section.key`, or a key outside the sections."""
        return attrgetter(key)(self)

    def replaced(self, section: str, **values: Any) -> "Settings":
        stated = getattr(self, section)
        return self.model_copy(update={section: type(stated).model_validate(dict(stated) | values)})


_SECTIONS = {
    name: type(f.default) for name, f in Settings.model_fields.items() if isinstance(f.default, Section)
}


def load_settings(
    config: Path | None = None,
    overrides: Iterable[str] = (),
    *,
    preset: str | None = None,
    study: str | None = None,
    values: Mapping[str, Any] | None = None,
) -> Settings:
    """`overrides` are `section.key=value`, with the value in TOML or as bare text. `values` are Python's."""
    given = _read_toml(config) if config else {}
    for key, value in (values or {}).items():
        given = _merged(given, _nested(key, value))
    for override in overrides:
        given = _merged(given, _parse_override(override))
    given |= {name: value.lower() for name, value in {"preset": preset, "study": study}.items() if value}
    if name := given.get("preset"):
        chosen = {stage.name: dict(stage.presets.get(str(name), {})) for stage in STAGES}
        given = _merged(chosen | {"study": name}, given)
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        problems = error.errors()
        # A bad preset would be reported again as a bad study name.
        problems = [p for p in problems if p["loc"] == ("preset",)] or problems
        raise SociolectError("\n".join(map(_explained, problems))) from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SociolectError(f"Cannot read the settings in {path}: {error}") from None


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, text = override.partition("=")
    if not equals:
        raise SociolectError(f"--set takes section.key=value, not {override!r}.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = None if text.strip().lower() == "none" else text.strip()
    return _nested(key, value)


def _nested(key: str, value: Any) -> dict[str, Any]:
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return value


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    nested = [key for key in over if isinstance(over[key], dict) and isinstance(base.get(key), dict)]
    return base | over | {key: _merged(base[key], over[key]) for key in nested}


def _explained(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"Setting {key} = {problem['input']!r}: {problem['msg']}."
    known = [f"{section}.{name}" for section, model in _SECTIONS.items() for name in model.model_fields]
    nearest = get_close_matches(key, [*Settings.model_fields, *known], n=1)
    return f"Unknown setting {key}." + (f" Did you mean {nearest[0]}?" if nearest else "")
