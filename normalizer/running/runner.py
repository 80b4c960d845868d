"""The one runner: it gives each batch to a job's function, and adds up what comes back."""

import gc
import os
import signal
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from normalizer.model import thresholds
from normalizer.model.errors import AnnonormError
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.sums import add
from normalizer.model.threads import cores
from normalizer.storage.interrupts import STOP_SIGNALS, uninterrupted

Batch = TypeVar("Batch")
Found = TypeVar("Found")
Progress = Callable[[int, int], None]  # given the batches that are done, and how many there are


class Division(ABC, Generic[Batch]):
    """Batches among which are pieces of files, and which change if a piece proves unfit."""

    @abstractmethod
    def listed(self) -> Sequence[Batch]:
        """The batches as they are now."""

    @abstractmethod
    def heed(self, need: WholeFileNeeded) -> None:
        """Divide otherwise, so that this need does not arise again."""


@dataclass(frozen=True)
class Runner:
    """Where batches run: on a user's executor, in processes of its own, or in this one."""

    executor: Executor | None = None
    processes: int | None = 1  # None: one a core, if there are enough batches for that to pay
    progress: Progress | None = None

    def total(
        self, work: Callable[[Batch], Found], batches: Sequence[Batch] | Division[Batch]
    ) -> Found:
        """The sum of `work`'s partial results, added in the batches' order whoever computes them.

        When this returns or fails, no worker is at work any more.
        """
        if not isinstance(batches, Division):
            return self._total(work, batches)
        while True:
            try:
                return self._total(work, batches.listed())
            except WholeFileNeeded as need:
                batches.heed(need)

    def _total(self, work: Callable[[Batch], Found], batches: Sequence[Batch]) -> Found:
        if len(batches) > 1:
            work = partial(_leaving_no_garbage, work)
        with ExitStack() as stack:
            executor = self.executor or self._own_executor(len(batches), stack)
            if executor is None:
                return self._added(map(work, batches), len(batches))
            parts = stack.enter_context(closing(_in_order(executor, work, batches)))
            try:
                return self._added(parts, len(batches))
            except BrokenExecutor as error:
                raise AnnonormError(
                    "A worker was killed, perhaps for lack of memory. Try --jobs 1."
                ) from error

    def _added(self, parts: Iterable[Found], count: int) -> Found:
        total = None
        for done, part in enumerate(parts, 1):
            total = add(total, part)
            if self.progress:
                self.progress(done, count)
        assert total is not None  # every job has a batch
        return total

    def _own_executor(self, batches: int, stack: ExitStack) -> Executor | None:
        if self.processes is None and batches < thresholds.BATCHES_THAT_PAY:
            return None
        processes = min(self.processes or cores(), batches)
        if processes < 2:
            return None
        from concurrent.futures import ProcessPoolExecutor  # 10 ms that a small job need not pay

        return stack.enter_context(ProcessPoolExecutor(processes, initializer=_follow_parent))


def _leaving_no_garbage(work: Callable[[Batch], Found], batch: Batch) -> Found:
    """One cycle of references could keep a whole batch in memory, where the collector is off."""
    found = work(batch)
    if not gc.isenabled():
        gc.collect(generation=0)
    return found


def _in_order(
    executor: Executor, work: Callable[[Batch], Found], batches: Sequence[Batch]
) -> Generator[Found, None, None]:
    """Like `Executor.map`, but it outwaits running work, which could else write after a failure."""
    futures: deque[Future[Found]] = deque()
    try:
        for batch in batches:
            futures.append(executor.submit(work, batch))
        while futures:
            part = futures[0].result()
            futures.popleft()
            yield part
    finally:
        with uninterrupted():
            wait([future for future in futures if not future.cancel()])


def _follow_parent() -> None:
    """In a worker: leave it to the parent to stop the job, and end if the parent is killed."""
    from multiprocessing import parent_process

    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # which is how a broken pool ends its workers

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
