"""What the results of all jobs have in common."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES, Finding


@dataclass(frozen=True, kw_only=True)
class Result:
    task: str  # several, joined by commas, if the files differ
    format: str
    notes: list[str] = field(default_factory=list)  # what the user should know of the reading


@dataclass(frozen=True)
class Failure:
    """A submission that could not be scored."""

    name: str
    message: str
    findings: tuple[Finding, ...] = ()


def joined(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def remarks(corpus: Corpus) -> Counter[str]:
    """A corpus's notes, and a count of each lesser fault by its code."""
    codes = Counter(fault.code for fault in corpus.faults if not CODES[fault.code].fatal)
    return Counter(corpus.notes) + codes


def notes_from(name: str, counted: Counter[str]) -> list[str]:
    return [
        f"{name}: {count:,} × {key}: {CODES[key].meaning} `annonorm validate` locates them."
        if key in CODES
        else f"{name}: {key}"
        for key, count in sorted(counted.items())
    ]


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
