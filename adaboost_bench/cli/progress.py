"""A run's progress on standard error: a bar in a terminal, an occasional line in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Display

from adaboost_bench.cli.messages import say, unless_stderr_fails
from adaboost_bench.experiment.results import Progress
from adaboost_bench.report.render.escaping import visible
from adaboost_bench.report.render.terminal import Terminal

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def showing_progress(name: str) -> Iterator[Callable[[Progress], None]]:
    display = Display(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[latest]}", style="dim", markup=False),
        console=Terminal(stderr=True),
        transient=True,
        refresh_per_second=4,
    )
    task = display.add_task(visible(name), latest="")
    last_line = monotonic()

    def update(progress: Progress) -> None:
        nonlocal last_line
        if display.console.is_terminal:
            latest = visible(progress.latest)
            display.update(task, completed=progress.done, total=progress.total, latest=latest)
            with unless_stderr_fails():
                display.start()  # only now, because a download before it has a bar of its own
        elif monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = monotonic()
            say(f"{name}: {progress.done:,} of {progress.total:,} fits done")

    try:
        yield update
    finally:
        if display.live.is_started:
            with unless_stderr_fails():
                display.stop()
