"""Sharing array work on one large file among the cores. NumPy releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from normalizer.model import thresholds

Part = TypeVar("Part")
Result = TypeVar("Result")

_MOST_THREADS = 4


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """The result of `work` on each part, in the parts' order. A few parts start no thread."""
    if len(parts) < thresholds.PARTS_THAT_PAY:
        return [work(part) for part in parts]
    threads = min(cores(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))
