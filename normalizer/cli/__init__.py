"""The command line. Each command is a thin module over the public API."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from normalizer.cli.parser import parse
from normalizer.console.output import FAILED, complain
from normalizer.model.errors import AnnonormError
from normalizer.storage import interrupts

_SIGNALLED = 128  # a shell adds the signal's number to this
_PIPE_CLOSED = 141


class _Stopped(KeyboardInterrupt):
    """A signal asked the command to stop. As an exception, it lets a job clear its drafts away."""

    def __init__(self, number: int) -> None:
        self.status = _SIGNALLED + number


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        command = parse(sys.argv[1:] if arguments is None else arguments)
        return command()
    except SystemExit as stop:  # argparse has printed the help or a usage error
        return int(stop.code or 0)
    except AnnonormError as error:
        complain(error.message, error.findings)
    except MemoryError:
        complain("There is not enough memory. Split the largest file, or use --jobs 1.")
    return FAILED


def run() -> None:
    """The console script: `main`, in a process that is set up to start and stop quickly."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads only slow NumPy's import
    gc.disable()  # a command makes many objects and almost no cycles
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    for number in interrupts.STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    try:
        status = main()
        sys.stdout.flush()
    except _Stopped as stopped:
        status = stopped.status
        if interrupts.files_committed.is_set():
            print("Interrupted after all files were written.", file=sys.stderr)
    except OSError as error:
        status = _give_up_output(error)
    if "multiprocessing" in sys.modules:  # it has its semaphores to clear away
        gc.freeze()
        sys.exit(status)
    # All is written and closed by now, and taking NumPy apart would add a tenth to a small job.
    sys.stderr.flush()
    os._exit(status)


def _stop(number: int, _frame: object) -> NoReturn:
    raise _Stopped(number)


def _give_up_output(error: OSError) -> int:
    """Python would fail again when it flushes standard output on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return _PIPE_CLOSED
    print(f"error: {error}", file=sys.stderr)
    return FAILED
