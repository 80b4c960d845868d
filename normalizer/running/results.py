"""What the results of all jobs have in common."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from normalizer.formats.inputs import Input
from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES, Finding
from normalizer.model.notes import Note, Notes, joined


@dataclass(frozen=True, kw_only=True)
class Result:
    """The base of every job's result."""

    task: str  # several, joined by commas, if the files differ
    format: str
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading


@dataclass(frozen=True)
class Failure:
    """A submission that could not be scored."""

    name: str
    message: str
    findings: tuple[Finding, ...] = ()


def notes_on(corpus: Corpus) -> Notes:
    """The choices that reading made, and a count of each fault that is not fatal."""
    notes = Notes(Note(text) for text in corpus.notes)
    codes = Counter(fault.code for fault in corpus.faults if not CODES[fault.code].fatal)
    for code, count in codes.items():
        notes[Note.on_findings(code)] = count
    return notes


def formats_of(inputs: Iterable[Input]) -> str:
    """The names of the formats that some inputs were read as."""
    return joined(entry.format.name for given in inputs for entry in given.entries)


def has_errors(findings: Iterable[Finding]) -> bool:
    """Whether any finding is more than a warning."""
    return any(finding.severity == "error" for finding in findings)


def in_file_order(findings: Iterable[Finding]) -> list[Finding]:
    """By path, line and column."""
    return sorted(findings, key=lambda finding: finding.order)
