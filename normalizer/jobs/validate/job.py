"""`validate`: every fault of every file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.validate.checking import Checked, Checker
from normalizer.jobs.validate.submissions import Submission, open_submissions
from normalizer.jobs.validate.verdicts import Judgement, Verdict, judged
from normalizer.model.findings import CODES, Finding, passes
from normalizer.model.hints import for_hypothesis
from normalizer.model.notes import Subject, joined, said_once
from normalizer.running.batches import Batches
from normalizer.running.inventory import check_named_labels
from normalizer.running.paired_batches import PairedBatches
from normalizer.running.results import Result, formats_of
from normalizer.running.settings import STRICT_FLAG, JobSettings
from normalizer.settings import Flag, Scope, Takes, option
from normalizer.tasks.datafiles import NameOrPath


def _codes(help: str, opposes: str | None = None) -> Flag:
    return Flag(
        help,
        "CODES",
        Takes.NAMES,
        choices=CODES,
        noun="finding code",
        scope=Scope.SHARED,
        opposes=opposes,
    )


@dataclass(frozen=True, kw_only=True)
class ValidationSettings(JobSettings):
    """The options of `validate`."""

    against: Annotated | None = option(
        None, Flag("the reference, or the unannotated test text", "REFERENCE", is_input=True)
    )
    schema: NameOrPath | None = option(
        None,
        Flag(
            "a DTD, XSD or RELAX NG, or a folder of them",
            "FILE_OR_FOLDER",
            is_input=True,
            scope=Scope.SHARED,
        ),
    )
    select: Sequence[str] = option((), _codes("report only these codes", opposes="ignore"))
    ignore: Sequence[str] = option((), _codes("leave these codes out"))
    strict: bool = option(False, STRICT_FLAG)
    reports: NameOrPath | None = option(
        None, Flag("write a report for each submission, to send to its entrant", "FOLDER")
    )

    @property
    def expects_entries(self) -> bool:
        """Whether the options show that the inputs are a campaign's submissions."""
        return self.against is not None or self.reports is not None


@dataclass(frozen=True, kw_only=True)
class ValidationResult(Result):
    """How much was checked, and what is wrong with it."""

    files: int
    documents: int
    entities: int
    findings: list[Finding]  # by submission, with the causes first
    submissions: list[Verdict]
    strict: bool = field(default=False, metadata={"json": False})
    is_campaign: bool = field(default=False, metadata={"json": False})  # of several entrants

    glance = ("submission", "path", "line", "column", "severity", "code", "message")

    @property
    def ok(self) -> bool:
        """Whether there is no error. Warnings count only with `strict`."""
        return passes(self.findings, strict=self.strict)


def validate(*inputs: Annotated | Input, **options: Any) -> ValidationResult:
    """Check files, folders or documents; with `against`, also as answers to that text.

    Each input is a submission, with a verdict of its own. The options are the fields of
    `ValidationSettings`.
    """
    settings = ValidationSettings.layered(options)
    if settings.reports is not None:
        from normalizer.running.outputs import check_output  # 3 ms that only reports need

        check_output(os.fspath(settings.reports), inputs, settings)
    checker = _checker(settings, len(inputs))
    reference = None
    if settings.against is not None:
        reference = settings.reader.open(settings.against, "reference")
    submissions = open_submissions(inputs, reference, checker)
    opened = [own.input for own in submissions if own.input]
    by_input = dict(zip(opened, _check(opened, reference, checker, settings), strict=True))
    checks = [by_input[own.input] if own.input else Checked() for own in submissions]

    tasks = [task for checked in checks for task in checked.tasks]
    notes = said_once(Subject(given.path or given.name, given.notes) for given in opened)
    on_reading = sorted({note for checked in checks for note in checked.notes})
    notes += map(for_hypothesis, on_reading) if reference else on_reading
    if inventories := [checked.inventory for checked in checks if checked.files]:
        notes += check_named_labels(checker.reader, tasks, inventories)
    judgements = [
        judged(submission, checked, checker, strict=settings.strict, is_run=bool(reference))
        for submission, checked in zip(submissions, checks, strict=True)
    ]
    verdicts = [own.verdict for own in judgements]
    if settings.reports is not None:
        from normalizer.jobs.validate.reports import write_reports

        read = [*opened, reference] if reference else opened
        paths = write_reports(os.fspath(settings.reports), judgements, read, settings)
        verdicts = [replace(own, report=path) for own, path in zip(verdicts, paths, strict=True)]
        notes += _withheld_notes(judgements)
    return ValidationResult(
        task=joined(task.name for task in tasks),
        format=formats_of(opened),
        notes=notes,
        files=sum(own.files for own in verdicts),
        documents=sum(own.documents for own in verdicts),
        entities=sum(own.entities for own in verdicts),
        findings=_findings_of(judgements),
        submissions=verdicts,
        strict=settings.strict,
        is_campaign=len(verdicts) > 1 and _are_entries(submissions, settings),
    )


def _checker(settings: ValidationSettings, inputs: int) -> Checker:
    schema = None
    if settings.schema is not None:
        from normalizer.formats.inline.schema_files import open_schema  # lxml takes 14 ms

        schema = open_schema(settings.schema)
    return Checker(
        reference_reader=replace(settings.reader, schema=schema),
        reader=replace(settings.hypothesis_reader, schema=schema),
        select=settings.select,
        ignore=settings.ignore,
        is_tolerant=inputs > 1 or settings.expects_entries,
        is_reporting=settings.reports is not None,
    )


def _check(
    inputs: list[Input], reference: Input | None, checker: Checker, settings: JobSettings
) -> list[Checked]:
    """What each input holds, and what is wrong with it."""
    if not inputs:
        return []
    if reference is None:
        batches = Batches(inputs, checker.reader, by_sentence=True)
        by_input = settings.runner.total(checker.check_alone, batches)
        return [by_input[number] for number in range(len(inputs))]
    reference_task = checker.reference_reader.task_of(reference.entries[0])
    checks = []
    for given in inputs:
        # The unannotated test text may be in a format that tells less.
        task = reference_task if reference_task.labels else checker.reader.task_of(given.entries[0])
        readers = checker.reference_reader, checker.reader
        paired = PairedBatches([reference, given], readers, task, settings.runner, by_sentence=True)
        checks.append(paired.total(partial(checker.check_answers, task)))
    return checks


def _findings_of(judgements: Sequence[Judgement]) -> list[Finding]:
    if len(judgements) == 1:
        return judgements[0].findings
    return [
        replace(finding, submission=own.verdict.name)
        for own in judgements
        for finding in own.findings
    ]


def _are_entries(submissions: Sequence[Submission], settings: ValidationSettings) -> bool:
    """Loose files by themselves are rather the parts of one corpus."""
    are_whole = all(own.input is None or own.input.is_folder for own in submissions)
    return are_whole or settings.expects_entries


def _withheld_notes(judgements: Sequence[Judgement]) -> list[str]:
    return [
        f"{own.verdict.name}: its report leaves out what the reference's labels show."
        for own in judgements
        if own.findings != own.blind_findings
    ]
