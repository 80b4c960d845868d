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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    if len(parts) < thresholds.PARTS_THAT_PAY:
        return list(map(work, parts))
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as pool:
        return list(pool.map(work, parts))
