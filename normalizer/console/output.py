"""Results go to standard output; notes and complaints, to standard error."""

import io
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence

from normalizer.model.findings import Finding
from normalizer.views.exports import EXPORTS
from normalizer.views.findings import finding_blocks
from normalizer.views.json_output import as_json
from normalizer.views.page import Line, Page, Piece, Table
from normalizer.views.terminal import Screen

# Exit statuses.
CLEAN = 0
FAULTY = 1
FAILED = 2


def emit(format: str, result: object, page: Callable[[], Page]) -> None:
    """Print a result's notes, and then the result: as JSON, or its page as text or an export."""
    remark(getattr(result, "notes", ()))
    if format == "json":
        write_data(as_json(result))
    elif format == "text":
        _show(page(), stderr=False)
    else:
        blocks = page()
        write_data(EXPORTS[format](blocks))
        if format == "csv":  # it has no room for the signature
            _show([block for block in blocks[-1:] if not isinstance(block, Table)], stderr=True)


def remark(notes: Sequence[str]) -> None:
    """Print notes, if there are any."""
    if notes:
        _show([[[Piece("note: ", "warning"), note] for note in notes]], stderr=True)


def complain(message: str, findings: Sequence[Finding] = ()) -> None:
    """Print an error, after the findings that locate its cause."""
    lines: list[Line] = [[Piece("error: ", "error"), line] for line in message.split("\n")]
    _show([*finding_blocks(findings), lines], stderr=True)


def write_data(parts: Iterable[str]) -> None:
    """Print in UTF-8, whatever the terminal's code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.writelines(parts)


def _show(page: Page, *, stderr: bool) -> None:
    stream = sys.stderr if stderr else sys.stdout
    Screen(stream, shutil.get_terminal_size().columns).show(page)
