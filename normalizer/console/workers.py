"""The processes and the progress bar of a command, neither of which a small job pays for."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from typing import Any, TypeVar

from normalizer.model import thresholds
from normalizer.model.errors import AnnonormError
from normalizer.model.threads import cores

Result = TypeVar("Result")
_PATIENCE_SECONDS = 0.7


class Workers(Executor):
    """Starts processes only for a job with enough batches."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs

    def map(
        self, fn: Callable[..., Result], *iterables: Iterable[Any], **_: Any
    ) -> Iterator[Result]:
        batches = list(iterables[0])
        jobs = min(self._jobs or cores(), len(batches))
        if jobs < 2 or (self._jobs is None and len(batches) < thresholds.BATCHES_THAT_PAY):
            yield from map(fn, batches)
            return
        from concurrent.futures import ProcessPoolExecutor

        pool = ProcessPoolExecutor(jobs, initializer=_leave_interrupts_to_parent)
        try:
            yield from pool.map(fn, batches)
        except BrokenExecutor as error:
            raise AnnonormError(
                "A worker was killed, perhaps for lack of memory. Try --jobs 1."
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)


def _leave_interrupts_to_parent() -> None:
    from multiprocessing import parent_process

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a bar that appears once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    finished, state = threading.Event(), {"completed": 0, "total": 0}

    def display() -> None:
        if finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as bar:
            task = bar.add_task("", total=None)
            while not finished.wait(0.1):
                bar.update(task, completed=state["completed"], total=state["total"] or None)

    thread = threading.Thread(target=display, daemon=True)
    thread.start()
    try:
        yield lambda done, total: state.update(completed=done, total=total)
    finally:
        finished.set()
        thread.join()
