"""Judging one submission, from what its batches showed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from normalizer.jobs.validate.checking import Checked, Checker
from normalizer.jobs.validate.repeats import repeated_documents
from normalizer.jobs.validate.submissions import Submission
from normalizer.model.findings import Finding, Place, passes
from normalizer.model.hints import findings_for_hypothesis
from normalizer.model.notes import a_few
from normalizer.model.spans import top_level
from normalizer.running.folding import folded
from normalizer.running.results import has_errors

_LABELS_SHOWN = 12
# Warnings that concern a whole run, where the others concern one span.
_TELLING_CODES = {
    "foreign-label",
    "similar-label",
    "misdecoded-text",
    "altered-rows",
    "no-entities",
}
_SUMMARIES = {"undecodable": "wrong encoding", "untouched-text": "untouched test text"}


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether one submission is accepted. A cause with all its effects counts as one finding."""

    name: str
    path: str | None  # None for documents in memory
    accepted: bool
    errors: int
    warnings: int
    cause: str  # in a few words: why it is not accepted, or else what looks amiss
    files: int
    documents: int
    entities: int
    report: str | None = None  # the path of its report, if one was written


class Judgement(NamedTuple):
    """A submission's verdict, with its grounds."""

    submission: Submission
    verdict: Verdict
    findings: list[Finding]
    # For a report: the findings as they would be if the reference had no annotation.
    blind_findings: list[Finding]


def judged(
    submission: Submission, checked: Checked, checker: Checker, *, strict: bool, is_run: bool
) -> Judgement:
    """Add what only the whole submission shows, fold effects into causes, and give the verdict.

    A run is read beside a reference, and so with the options for a hypothesis.
    """
    task = checked.tasks[0] if checked.tasks else None
    wanted = checker.wanted_codes(task)

    def concluded(findings: list[Finding]) -> list[Finding]:
        if is_run:
            findings = findings_for_hypothesis(findings)
        named = folded(findings, checked.documents, wanted)
        return [own for own in named if own.code in wanted] if checker.select else named

    found = [*_once_a_file(checked.findings), *_of_the_whole(submission, checked, wanted)]
    labels_used = _foreign_labels(checked) if "foreign-label" in wanted else []
    findings = concluded([*found, *checked.similar_labels, *labels_used])
    blind_findings = concluded(found + checked.blind_similar_labels) if checker.is_reporting else []
    errors = sum(own.severity == "error" for own in findings)
    accepted = passes(findings, strict=strict)
    verdict = Verdict(
        name=submission.name,
        path=submission.path,
        accepted=accepted,
        errors=errors,
        warnings=len(findings) - errors,
        cause=main_cause(list(filter(is_telling, findings)) if accepted else findings),
        files=checked.files,
        documents=checked.documents,
        entities=checked.entities,
    )
    return Judgement(submission, verdict, findings, blind_findings)


def is_telling(finding: Finding) -> bool:
    """Whether an organiser should see a finding even among those of many entrants."""
    return finding.severity == "error" or finding.code in _TELLING_CODES


def main_cause(findings: Sequence[Finding]) -> str:
    """In a few words, what lies behind the most errors or, without any, the most warnings."""
    errors = [own for own in findings if own.severity == "error"]
    weights = Counter[str]()
    for finding in errors or findings:
        summary = finding.cause.summary if finding.cause and finding.effects else ""
        summary = summary or _SUMMARIES.get(finding.code, finding.code.replace("-", " "))
        weights[summary] += len(finding.effects) or 1
    return max(weights, key=weights.__getitem__, default="")


def _once_a_file(findings: Sequence[Finding]) -> Iterator[Finding]:
    """The thousands of documents in a weekly file all lack the same DTD."""
    warned = set()
    for finding in findings:
        warning = finding.place.path, finding.message
        if warning not in warned:
            yield finding
        if finding.code == "schema-missing":
            warned.add(warning)


def _of_the_whole(
    submission: Submission, checked: Checked, wanted: Collection[str]
) -> Iterator[Finding]:
    start = Place(submission.path or submission.name, line=1, column=1)
    refusals = [submission.refusal] if submission.refusal else checked.refusals
    for message in dict.fromkeys(refusal.message for refusal in refusals):
        yield Finding.at(start, "unreadable-submission", message)
    if refusals or submission.input is None:
        return
    repeated = repeated_documents(checked.named_documents, checked.findings)
    yield from repeated
    if has_errors(checked.findings) or repeated or not checked.inventory.lacks_entities:
        return
    files = list(submission.input.files())
    place = Place(files[0].path, line=1, column=1) if files else start
    if checked.compared_documents and "untouched-text" in wanted:
        yield Finding.at(place, "untouched-text", "This is the test text without any entity.")
    elif "no-entities" in wanted:
        state = "is empty" if files and not any(own.size for own in files) else "holds no entity"
        yield Finding.at(place, "no-entities", f"{start.path} {state}.")


def _foreign_labels(checked: Checked) -> Iterator[Finding]:
    """Without a task's list, an annotated reference shows which labels can be right."""
    if not checked.reference_labels:
        return
    known = {top_level(label).casefold() for label in checked.reference_labels}
    misspelt = {own.cause.subject for own in checked.similar_labels if own.cause}
    hint = f"Its labels: {a_few(sorted(checked.reference_labels), _LABELS_SHOWN)}."
    for label, places in checked.first_uses.items():
        if top_level(label).casefold() not in known and label not in misspelt:
            message = f"The reference never uses the label '{label}'."
            yield Finding.at(min(places, key=_position), "foreign-label", message, hint)


def _position(place: Place) -> tuple[str, int, int]:
    return place.path, place.line, place.column
