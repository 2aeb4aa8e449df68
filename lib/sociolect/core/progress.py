"""Telling the user how far a run is. This plain form logs lines; the command line draws bars."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sociolect.core.run import Run

log = logging.getLogger("sociolect")

# Polled while a step runs: the share done, or None when that is not known.
Share = Callable[[], float | None]


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def title(run: Run) -> str:
    return run.stage if run.period in (None, "all") else f"{run.stage} {run.period}"


class Progress:
    def say(self, text: str) -> None:
        log.info(text)

    @contextmanager
    def stage(self, run: Run, expected_seconds: float | None = None) -> Iterator[None]:
        self.say(
            f"{title(run)}: started" + (f", about {duration(expected_seconds)}" if expected_seconds else "")
        )
        yield
        self.ended(run)

    @contextmanager
    def step(self, label: str, share: Share) -> Iterator[None]:
        self.say(f"  {label}")
        yield

    def ended(self, run: Run) -> None:
        counts = [
            f"{name.replace('_', ' ')} {count:,.6g}"
            if isinstance(count, float)
            else f"{name.replace('_', ' ')} {count:,}"
            for name, count in run.counts.items()
            if count
        ]
        self.say(f"{title(run)}: done in {duration(run.seconds or 0)}. {', '.join(counts).capitalize()}")
        for note in run.notes:
            self.say(f"  note: {note}")
