"""The output of `validate`."""

from collections import defaultdict

from normalizer.jobs.validate.job import ValidationResult
from normalizer.jobs.validate.verdicts import Verdict, is_telling
from normalizer.model.notes import a_few
from normalizer.views.findings import finding_blocks, tally
from normalizer.views.github import Annotation, finding_annotations
from normalizer.views.page import Block, Column, Line, Piece, Table, count, counted, faint


def _outcome(verdict: Verdict) -> str:
    return "accepted" if verdict.accepted else "not accepted"


_COLUMNS: list[Column[Verdict]] = [
    Column("Submission", lambda verdict: verdict.name),
    Column("Verdict", _outcome),
    Column("Errors", lambda verdict: count(verdict.errors)),
    Column("Warnings", lambda verdict: count(verdict.warnings)),
    Column("Main cause", lambda verdict: verdict.cause),
]


def validation_page(result: ValidationResult, *, every: bool) -> list[Block]:
    """The findings, any verdicts and a summary. With `every`, no finding is left out."""
    if result.is_campaign:
        blocks = _findings_by_submission(result, every=every)
    else:
        blocks = finding_blocks(result.findings, every=every)
    if not every and any(len(finding.effects) > 1 for finding in result.findings):
        blocks.append([faint("--all lists what each finding stands for.")])
    if result.is_campaign:
        blocks.append(Table.of("", _COLUMNS, result.submissions))
    closing: list[Line] = [[summary(result)]]
    if reports := [own.report for own in result.submissions if own.report]:
        closing.append([f"Wrote {counted(len(reports), 'report')}: {a_few(reports)}."])
    if result.task:
        closing.append(faint(f"Task {result.task}, read as {result.format}."))
    return [*blocks, closing]


def validation_annotations(result: ValidationResult) -> list[Annotation]:
    """An annotation for each finding, and for any verdicts."""
    annotations = finding_annotations(result.findings)
    for verdict in result.submissions if result.is_campaign else []:
        line = f"{verdict.name} is {_outcome(verdict)}"
        if verdict.accepted:
            annotations.append(Annotation("notice", [[f"{line}."]]))
        else:
            annotations.append(Annotation("error", [[f"{line}: {verdict.cause}."]]))
    return annotations


def summary(result: ValidationResult) -> str:
    """How much was found, in how much."""
    files = counted(result.files, "file")
    documents = counted(result.documents, "document")
    entities = counted(result.entities, "entity")
    return f"{tally(result.findings)} in {files}, {documents}, {entities}."


def _findings_by_submission(result: ValidationResult, *, every: bool) -> list[Block]:
    """The table counts the warnings, so that the errors of many entrants stay in sight."""
    by_name = defaultdict(list)
    for finding in result.findings:
        if every or result.strict or is_telling(finding):
            by_name[finding.submission].append(finding)
    blocks: list[Block] = []
    for name, findings in by_name.items():
        blocks.append([[Piece(f"Submission {name}", "strong")]])
        blocks += finding_blocks(findings, every=every)
    if unshown := len(result.findings) - sum(map(len, by_name.values())):
        blocks.append([faint(f"{counted(unshown, 'more warning')}; --all lists every one.")])
    return blocks
