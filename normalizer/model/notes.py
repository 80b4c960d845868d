"""What the user should know of an input, where it has no one place in a file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from normalizer.model.findings import CODES
from normalizer.model.hints import for_hypothesis

_NAMES_SHOWN = 3
_COUNTS_SHOWN = 10


class Note(NamedTuple):
    """A remark. One that `is_counted` is shown with how often it was made."""

    text: str
    is_counted: bool = False
    place: str = ""  # notes that differ only in this are one

    @classmethod
    def on_findings(cls, code: str) -> "Note":
        """The note that counts findings which the job at hand does not list."""
        meaning = CODES[code].meaning
        return cls(f"{code}: {meaning} `annonorm validate` locates them.", is_counted=True)


Notes = Counter[Note]


class Subject(NamedTuple):
    """An input, as the notes on it name it."""

    name: str
    notes: Notes
    is_hypothesis: bool = False  # of a job with two sides


def by_kind(counts: Counter[str]) -> str:
    """Some counts as one phrase, such as `empty span: 2; link: 1,024`."""
    return "; ".join(f"{kind}: {count:,}" for kind, count in sorted(counts.items()))


def note_lines(subject: str, notes: Notes) -> list[str]:
    """Each note as a line about its subject, in an order that does not depend on batches."""
    return said_once([Subject(subject, notes)])


def said_once(subjects: Iterable[Subject]) -> list[str]:
    """A line for each note, which names all the subjects that it is about."""
    sightings: dict[Note, list[_Sighting]] = {}
    for subject in subjects:
        for note, times in sorted(subject.notes.items()):
            if times:
                sighting = _Sighting(subject, times, note.place)
                sightings.setdefault(note._replace(place=""), []).append(sighting)
    return [_line(note, own) for note, own in sightings.items()]


class _Sighting(NamedTuple):
    subject: Subject
    times: int
    place: str


def _line(note: Note, sightings: Sequence[_Sighting]) -> str:
    text = note.text
    if all(own.subject.is_hypothesis for own in sightings):  # the reference's options serve both
        text = for_hypothesis(text)
    if places := [own.place for own in sightings if own.place]:
        text += f" ({a_few(places, most=1)})"
    if not note.is_counted:
        names = dict.fromkeys(own.subject.name for own in sightings)
        return f"{a_few(list(names))}: {text}"
    most_first = sorted(sightings, key=lambda own: -own.times)
    shares = [f"{own.subject.name} ({own.times:,})" for own in most_first]
    about = a_few(shares, _COUNTS_SHOWN) if len(shares) > 1 else sightings[0].subject.name
    return f"{about}: {sum(own.times for own in sightings):,} × {text}"


def joined(names: Iterable[str]) -> str:
    """Each name once, with commas between them."""
    return ", ".join(dict.fromkeys(names))


def a_few(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    """The first names, and how many more there are."""
    shown = ", ".join(names[:most])
    hidden = len(names) - most
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
