"""One stage's entry in the run record."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid4().hex[:8]}"


@dataclass
class Run:
    """Filled in as the stage goes. The table `runs` says what each field means."""

    run_id: str
    stage: str
    study: str | None = None
    period: str | None = None
    fingerprint: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)
    model_revision: str | None = None
    counts: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    status: str = "started"
    sequence: int = 0
    error: str | None = None
    sociolect_version: str | None = None
    started_at: datetime | None = None
    seconds: float | None = None
