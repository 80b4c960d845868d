"""Annotations for GitHub Actions, as its workflow commands.

The runner obeys a line that starts with `::`, and `##[` anywhere in any other line. So a user's
text stands only inside a command, escaped to stay on its line.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import Literal, NamedTuple

from normalizer.model.findings import Finding
from normalizer.storage.packing import split_compression
from normalizer.storage.targets import nearest_existing
from normalizer.views.findings import finding_lines
from normalizer.views.page import Located, Paragraph, plain
from normalizer.views.safety import printable

Level = Literal["error", "warning", "notice"]

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class Annotation(NamedTuple):
    """A message for the log, which GitHub also shows at its place if it has one."""

    level: Level
    lines: Paragraph
    title: str = "annonorm"
    place: Located | None = None


def finding_annotations(findings: Iterable[Finding]) -> list[Annotation]:
    """Each finding as the terminal shows it, since the log shows only an annotation's message.

    A fault that is repeated is annotated at each of its places.
    """
    return [
        Annotation(own.severity, finding_lines(own), f"annonorm ({own.code})", own.place)
        for finding in findings
        for own in finding.repeats or [finding]
    ]


def workflow_command(annotation: Annotation) -> str:
    """The line that makes an annotation."""
    properties = {"title": annotation.title}
    if annotation.place:
        properties |= _place_properties(annotation.place)
    listed = ",".join(
        f"{key}={printable(value.translate(_PROPERTY_ESCAPES))}"
        for key, value in properties.items()
    )
    message = "\n".join(printable(plain(line)) for line in annotation.lines)
    return f"::{annotation.level} {listed}::{message.translate(_MESSAGE_ESCAPES)}\n"


def _place_properties(place: Located) -> dict[str, str]:
    """An archive or a compressed file has no lines to point at, and a stream not even a name."""
    path = os.path.abspath(place.path)
    on_disk = nearest_existing(path)
    if not os.path.isfile(on_disk):
        return {}
    file = {"file": _from_working_folder(on_disk)}
    _, compression = split_compression(path)
    if on_disk != path or compression:
        return file
    return file | {"line": str(place.line), "col": str(place.column)}


def _from_working_folder(path: str) -> str:
    with suppress(ValueError):  # it is on another of Windows' drives
        path = os.path.relpath(path)
    return PurePath(path).as_posix()
