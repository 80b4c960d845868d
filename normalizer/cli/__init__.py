"""The command line. Each command is a thin module over the public API."""

import gc
import os
import sys
from collections.abc import Sequence

INTERRUPTED, PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    from normalizer.cli.parser import build_parser

    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:  # argparse has printed the help or a usage error
        return int(stop.code or 0)
    from normalizer.console.output import FAILED, complain
    from normalizer.model.errors import AnnonormError

    try:
        status: int = options.run(options)
    except AnnonormError as error:
        complain(error.message, error.findings)
        return FAILED
    except MemoryError:
        complain("There is not enough memory. Split the largest file, or use --jobs 1.")
        return FAILED
    return status


def run() -> None:
    """The console script: `main`, in a process that is set up to start and stop quickly."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads only slow NumPy's import
    gc.disable()  # a command makes many objects and almost no cycles
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = PIPE_CLOSED if isinstance(error, BrokenPipeError) else 2
        if status != PIPE_CLOSED:
            print(f"error: {error}", file=sys.stderr)
    gc.freeze()
    sys.exit(status)
