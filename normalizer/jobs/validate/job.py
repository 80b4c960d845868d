"""`validate`: every fault of every file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.formats.recognition import format_under_schema
from normalizer.jobs.validate.checking import Checked, Checker
from normalizer.jobs.validate.repeats import repeated_documents
from normalizer.model.findings import CODES, Finding, Place, passes
from normalizer.model.hints import findings_for_hypothesis, for_hypothesis
from normalizer.model.notes import Subject, joined, said_once
from normalizer.running.batches import batches_of
from normalizer.running.inventory import check_named_labels
from normalizer.running.paired_batches import total_over_pairs
from normalizer.running.results import Result, formats_of, in_file_order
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


@dataclass(frozen=True, kw_only=True)
class ValidationResult(Result):
    """How much was checked, and what is wrong with it."""

    files: int
    documents: int
    entities: int
    findings: list[Finding]
    strict: bool = field(default=False, metadata={"json": False})

    @property
    def ok(self) -> bool:
        """Whether there is no error. Warnings count only with `strict`."""
        return passes(self.findings, strict=self.strict)


def validate(*inputs: Annotated, **options: Any) -> ValidationResult:
    """Check files, folders or documents; with `against`, also as answers to that text.

    The options are the fields of `ValidationSettings`.
    """
    settings = ValidationSettings.layered(options)
    schema = None
    if settings.schema is not None:
        from normalizer.formats.inline.schema_files import open_schema  # lxml takes 14 ms

        schema = open_schema(settings.schema)
    submissions = settings.hypothesis_reader.open_all(inputs)
    if schema is not None:
        submissions = [_under_schema(submission) for submission in submissions]
    checker = Checker(
        reference_reader=replace(settings.reader, schema=schema),
        reader=replace(settings.hypothesis_reader, schema=schema),
        select=settings.select,
        ignore=settings.ignore,
    )
    if settings.against is None:
        batches = batches_of(submissions, checker.reader)
        checked = settings.runner.total(checker.check_alone, batches)
    else:
        reference = settings.reader.open(settings.against, "reference")
        submissions = _whole_submissions(submissions, reference)
        checked = _check_against(reference, submissions, checker, settings)

    passed_over = said_once(Subject(own.path or own.name, own.notes) for own in submissions)
    on_labels = check_named_labels(checker.reader, checked.tasks, checked.inventories.values())
    findings = checked.findings + repeated_documents(checked.named_documents, checked.findings)
    for number, submission in enumerate(submissions):
        wanted = checker.wanted_codes(checker.reader.task_of(submission.entries[0]))
        seems_clean = number not in checked.with_errors and "no-entities" in wanted
        if seems_clean and checked.inventories[number].lacks_entities:
            findings.append(_without_entities(submission))
    notes = sorted(checked.notes)
    if settings.against is not None:
        notes = list(map(for_hypothesis, notes))
        findings = findings_for_hypothesis(findings)
    return ValidationResult(
        task=joined(task.name for task in checked.tasks),
        format=formats_of(submissions),
        notes=passed_over + notes + on_labels,
        files=checked.files,
        documents=checked.documents,
        entities=checked.entities,
        findings=in_file_order(findings),
        strict=settings.strict,
    )


def _check_against(
    reference: Input, submissions: list[Input], checker: Checker, settings: JobSettings
) -> Checked:
    task = checker.reference_reader.task_of(reference.entries[0])
    if not task.labels:  # the unannotated test text may be in a format that tells less
        task = checker.reader.task_of(submissions[0].entries[0])
    checked = Checked()
    for number, submission in enumerate(submissions):
        work = partial(checker.check_answers, number, task)
        checked += total_over_pairs(settings.runner, work, reference, [submission])
    return checked


def _without_entities(submission: Input) -> Finding:
    first_path = next((file.path for file in submission.files()), submission.name)
    message = f"{submission.path or submission.name} holds no entity."
    return Finding.at(Place(first_path, line=1, column=1), "no-entities", message)


def _under_schema(given: Input) -> Input:
    entries = [entry.read_as(format_under_schema(entry.format)) for entry in given.entries]
    return replace(given, entries=entries)


def _whole_submissions(submissions: list[Input], reference: Input) -> list[Input]:
    """Against a folder, the files that were named one by one make a single submission."""
    loose = [given for given in submissions if given.path and not given.is_folder]
    if not reference.is_folder or len(loose) < 2:
        return submissions
    entries = [entry for given in loose for entry in given.entries]
    entries.sort(key=lambda entry: entry.name)
    others = [given for given in submissions if given not in loose]
    return [*others, replace(loose[0], entries=entries, is_folder=True)]
