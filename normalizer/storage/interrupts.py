"""Keeping a request to stop out of the few steps that must not be cut short."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
)
# Set once this process has changed a user's files, so that a later interruption can say so.
files_committed = threading.Event()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C and its kin meanwhile. Only the main thread ever receives them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A handler that was not set from Python reads as None, and could not be put back.
    handlers = {
        number: own for number in STOP_SIGNALS if (own := signal.getsignal(number)) is not None
    }
    try:
        for number in handlers:
            signal.signal(number, signal.SIG_IGN)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
