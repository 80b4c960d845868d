"""Results go to standard output; notes and complaints, to standard error."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import normalizer
from normalizer.console.arguments import is_resampled, measures
from normalizer.model.findings import Finding
from normalizer.views.page import Line, Page, Piece, Table

if TYPE_CHECKING:
    from normalizer.jobs.score.view import View
    from normalizer.running.results import Failure

Scores = TypeVar("Scores", "normalizer.ScoreResult", "normalizer.ImpactResult")
CLEAN, FAULTY, FAILED = 0, 1, 2


def _show(page: Page, *, stderr: bool) -> None:
    from normalizer.views.terminal import console_for, show

    show(page, console_for(stderr=stderr))


def complain(message: str, findings: Sequence[Finding] = ()) -> None:
    from normalizer.views.findings import finding_blocks

    lines: list[Line] = [[Piece("error: ", "error"), line] for line in message.split("\n")]
    _show([*finding_blocks(findings), lines], stderr=True)


def emit(format: str, result: object, page: Callable[[], Page]) -> None:
    if notes := getattr(result, "notes", None):
        _show([[[Piece("note: ", "warning"), note] for note in notes]], stderr=True)
    if format == "json":
        from normalizer.views.json_output import as_json

        sys.stdout.write(as_json(result))
    elif format == "text":
        _show(page(), stderr=False)
    else:
        from normalizer.views.exports import EXPORTS

        blocks = page()
        sys.stdout.write(EXPORTS[format](blocks))
        if format == "csv":  # it has no room for the signature
            _show([block for block in blocks[-1:] if not isinstance(block, Table)], stderr=True)


def status_of(failures: Sequence["Failure"]) -> int:
    for failure in failures:
        complain(failure.message, failure.findings)
    return FAULTY if failures else CLEAN


def present(arguments: Namespace, result: Scores, page: Callable[[Scores, "View"], Page]) -> int:
    """Write the report, if one is wanted, and print the scores."""
    from normalizer.jobs.score.view import View

    if arguments.report:
        normalizer.write_report(result, arguments.report)
    wanted = measures(arguments), arguments.by, is_resampled(arguments), arguments.errors
    emit(arguments.format, result, lambda: page(result, View(*wanted, arguments.format != "text")))
    return status_of(result.failures)


def guard_output(path: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, a report or a log that would replace an input or join one."""
    from normalizer.formats.inputs import sibling_paths
    from normalizer.storage.saving import refuse_overwriting, refuse_writing_inside

    if path:
        given = [each for each in inputs if each]
        refuse_writing_inside(path, filter(os.path.isdir, given))
        refuse_overwriting(
            [path], [other for each in given for other in (each, *sibling_paths(each))]
        )
