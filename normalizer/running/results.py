"""What the results of all jobs have in common."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from normalizer.formats.inputs import Input
from normalizer.model.findings import Finding
from normalizer.model.notes import joined
from normalizer.model.tabular import Tabular


@dataclass(frozen=True, kw_only=True)
class Result(Tabular):
    """The base of every job's result."""

    task: str  # several, joined by commas, if the files differ
    format: str
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading


@dataclass(frozen=True)
class Failure:
    """A submission that could not be scored."""

    name: str = field(metadata={"column": "system"})
    message: str
    findings: tuple[Finding, ...] = ()


def formats_of(inputs: Iterable[Input]) -> str:
    """The names of the formats that some inputs were read as."""
    return joined(entry.format.name for given in inputs for entry in given.entries)


def has_errors(findings: Iterable[Finding]) -> bool:
    """Whether any finding is more than a warning."""
    return any(finding.severity == "error" for finding in findings)


def in_file_order(findings: Iterable[Finding]) -> list[Finding]:
    """By path, line and column."""
    return sorted(findings, key=lambda finding: finding.order)
