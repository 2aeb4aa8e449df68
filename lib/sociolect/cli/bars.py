"""Progress for a person: bars on a terminal, and plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from sociolect.cli.output import console, plain
from sociolect.core.progress import Progress, Share, duration, title
from sociolect.core.run import Run


class Bars(Progress):
    def __init__(self) -> None:
        self.console = console(stderr=True)
        self.current: tuple[str, Share, float] | None = None

    def say(self, text: str) -> None:
        self.console.print(plain(text), soft_wrap=True)

    @contextmanager
    def stage(self, run: Run, expected_seconds: float | None = None) -> Iterator[None]:
        if not self.console.is_terminal:
            with super().stage(run, expected_seconds):
                yield
            return
        started = time.monotonic()
        with Live(
            console=self.console,
            get_renderable=lambda: self._bar(title(run), time.monotonic() - started, expected_seconds),
            refresh_per_second=2,
            transient=True,
        ):
            yield
        self.ended(run)

    @contextmanager
    def step(self, label: str, share: Share) -> Iterator[None]:
        if not self.console.is_terminal:
            self.say(f"  {label}")
        outer, self.current = self.current, (label, share, time.monotonic())
        try:
            yield
        finally:
            self.current = outer

    def _bar(self, stage: str, elapsed: float, expected: float | None) -> Table:
        label, share_of_step, step_started = self.current or ("", lambda: None, 0.0)
        if expected and elapsed < expected:
            share, left = elapsed / expected, expected - elapsed
        elif share := share_of_step() or 0.0:
            left = (time.monotonic() - step_started) * (1 - share) / share
        else:
            left = 0.0
        times = duration(elapsed) + (f", about {duration(left)} left" if left >= 1 else "")
        row = Table.grid(padding=(0, 1))
        row.add_row(
            plain(stage, "bold"), ProgressBar(1, share, width=24, pulse=not share), plain(times), plain(label)
        )
        return row
