"""A progress bar on standard error, for work that takes long enough to need one."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqltree.learn.histogram.boosting import RoundReport
from sqltree.learn.tree.fit import Report

_QUIET_SECONDS = 0.5
_USUAL_DEPTH = 20


@dataclass(frozen=True, slots=True)
class Progress:
    show: Callable[[str, float], None]
    """Takes what is being done, and the share of it that is."""

    def within(self, stage: str) -> "Progress":
        return Progress(lambda text, done: self.show(stage + text, done))

    def of_levels(self, max_depth: int | None) -> Report:
        def report(stage: str, depth: int, share: float) -> None:
            levels = depth / (max_depth or depth + _USUAL_DEPTH)
            text = f"{stage}: depth {depth}, {share:.0%} of rows still dividing" if share else stage
            self.show(text, 1 - share * (1 - levels))

        return report

    def of_rounds(self, noun: str) -> RoundReport:
        def report(done: int, most: int, loss: float | None) -> None:
            suffix = "" if loss is None else f", held-out loss {loss:.5g}"
            self.show(f"{noun} {done:,} of up to {most:,}{suffix}", done / most)

        return report


@contextmanager
def progress_bar(is_enabled: bool) -> Iterator[Progress]:
    """Drawn only in a terminal, and gone when the work is."""
    if not (is_enabled and sys.stderr and sys.stderr.isatty()):
        yield Progress(lambda text, done: None)
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = (text, progress.BarColumn(), progress.TimeElapsedColumn())
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Reading", total=None)
    started = time.monotonic()

    def show(description: str, done: float) -> None:
        bar.update(task, description=description, total=1, completed=min(0.99, done))
        if time.monotonic() - started > _QUIET_SECONDS:
            bar.start()

    try:
        yield Progress(show)
    finally:
        if bar.live.is_started:
            bar.stop()
