"""Hashes of settings and inputs."""

import hashlib
import json
from pathlib import Path
from typing import Any

from sociolect.core.errors import SociolectError
from sociolect.core.stage import Stage
from sociolect.study.settings import Settings


def hashed(*parts: Any) -> str:
    """A file among the parts counts by what it holds."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_content).encode()).hexdigest()[:20]


def method_hash(stage: Stage, settings: Settings) -> str:
    """All that decides the stage's results, beside its inputs."""
    own = getattr(settings, stage.name).model_dump(exclude=set(stage.speed_settings))
    if "watch" in stage.reads_settings:
        own["watch"] = settings.watch
    return hashed(stage.name, stage.version, own, settings.seed if "seed" in stage.reads_settings else None)


def _content(value: Any) -> str:
    if not isinstance(value, Path) or value.is_dir():
        return str(value)
    try:
        with value.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SociolectError(f"Cannot read {value}, which the settings name: {error.strerror}.") from None
