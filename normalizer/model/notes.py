"""What the user should know of an input, where it has no one place in a file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from normalizer.model.findings import CODES

_NAMES_SHOWN = 3


class Note(NamedTuple):
    """A remark. One that `is_counted` is shown with how often it was made."""

    text: str
    is_counted: bool = False

    @classmethod
    def on_findings(cls, code: str) -> "Note":
        """The note that counts findings which the job at hand does not list."""
        meaning = CODES[code].meaning
        return cls(f"{code}: {meaning} `annonorm validate` locates them.", is_counted=True)


Notes = Counter[Note]


def note_lines(subject: str, notes: Notes) -> list[str]:
    """Each note as a line about its subject, in an order that does not depend on batches."""
    lines = []
    for note, count in sorted(notes.items()):
        if count:
            times = f"{count:,} × " if note.is_counted else ""
            lines.append(f"{subject}: {times}{note.text}")
    return lines


def joined(names: Iterable[str]) -> str:
    """Each name once, with commas between them."""
    return ", ".join(dict.fromkeys(names))


def a_few(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    """The first names, and how many more there are."""
    shown = ", ".join(names[:most])
    hidden = len(names) - most
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
