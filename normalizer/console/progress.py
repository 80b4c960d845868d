"""The progress bar, which a quick job does not pay for."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 0.7
_REFRESH_SECONDS = 0.1


class _Bar(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._done = 0
        self._total: int | None = None

    def update(self, done: int, total: int) -> None:
        self._done = done
        self._total = total

    def run(self) -> None:
        if self.finished.wait(_PATIENCE_SECONDS):
            return
        # These take 30 ms to import.
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while not self.finished.wait(_REFRESH_SECONDS):
                bar.update(task, completed=self._done, total=self._total)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a bar that appears once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = _Bar()
    bar.start()
    try:
        yield bar.update
    finally:
        bar.finished.set()
        bar.join()
