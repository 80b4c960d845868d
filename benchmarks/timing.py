"""Running a process, with its wall time and peak memory."""

import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small, fresh parent does the measuring.
_PARENT = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""
_PATIENCE_SECONDS = 10


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0  # of the largest process


def measure(command: Sequence[object], runs: int) -> Timing:
    """The best of several runs; a slow command runs only once."""
    timings: list[Timing] = []
    while len(timings) < runs and sum(timing.seconds for timing in timings) < _PATIENCE_SECONDS:
        arguments = [sys.executable, "-S", "-c", _PARENT, *map(str, command)]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        seconds, peak, status = done.stdout.split()
        if status not in ("0", "1") or "Traceback" in done.stderr:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        timings.append(
            Timing(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))
        )
    return min(timings)
