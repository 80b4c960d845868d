"""What the commands that serve as checks in CI share: `--format github`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import chain
from typing import TypeVar

from normalizer.console.command import FORMAT_HELP, Call, Display
from normalizer.console.output import FAILED, write_data
from normalizer.model.errors import AnnonormError
from normalizer.settings import Flag, option
from normalizer.views.github import Annotation, finding_annotations, workflow_command


@dataclass(frozen=True, kw_only=True)
class CheckDisplay(Display):
    """For a result whose parts have places in files."""

    format: str = option("text", Flag(FORMAT_HELP, choices=("text", "json", "github")))


Shown = TypeVar("Shown", bound=CheckDisplay)


def emit_annotations(notes: Sequence[str], annotations: Iterable[Annotation], summary: str) -> None:
    """Print a result for GitHub Actions. The summary, a plain line, must hold no user's text."""
    notices = [Annotation("notice", [[note]]) for note in notes]
    _write_commands(chain(notices, annotations))
    write_data([f"{summary}\n"])


def annotating_failure(run: Callable[[Call[Shown]], int]) -> Callable[[Call[Shown]], int]:
    """Make a command's failure an annotation too, as GitHub obeys standard error as well."""

    @wraps(run)
    def guarded(call: Call[Shown]) -> int:
        try:
            return run(call)
        except AnnonormError as error:
            if call.display.format != "github":
                raise
            reasons = [Annotation("error", [[line]]) for line in error.message.split("\n")]
            _write_commands([*finding_annotations(error.findings), *reasons])
            return FAILED

    return guarded


def _write_commands(annotations: Iterable[Annotation]) -> None:
    write_data(map(workflow_command, annotations))
