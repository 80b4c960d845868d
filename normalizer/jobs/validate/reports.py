"""A report for each entrant, which shows nothing of the others, the machine or the reference."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from normalizer.formats.inputs import Input
from normalizer.jobs.validate.submissions import Submission
from normalizer.jobs.validate.verdicts import Judgement, main_cause
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding, Place
from normalizer.model.notes import note_lines
from normalizer.running.outputs import writing
from normalizer.settings import Settings
from normalizer.storage.resources import existing_file
from normalizer.storage.staging import cannot_write
from normalizer.views.findings import finding_lines, tally
from normalizer.views.page import Line, Paragraph, counted, plain
from normalizer.views.safety import printable

_TITLE = "Validation report for"
_NOT_IN_FILE_NAMES = re.compile(r'[\0-\x1f<>:"/\\|?*]')


def write_reports(
    folder: str, judgements: Sequence[Judgement], read: Sequence[Input], settings: Settings
) -> list[str]:
    """Write every report or none, and give their paths. Only earlier reports are replaced."""
    names = (_NOT_IN_FILE_NAMES.sub("_", own.verdict.name) for own in judgements)
    paths = [os.path.join(folder, f"{name}.txt") for name in names]
    for path in paths:
        _refuse_bystander(path)
    with writing(folder, read, settings) as transaction:
        drafts = [
            transaction.stage.put(path, _text_of(judgement, settings).encode())
            for path, judgement in zip(paths, judgements, strict=True)
        ]
        transaction.commit(drafts)
    return paths


def _refuse_bystander(path: str) -> None:
    old = existing_file(path)
    try:
        if old is None or old.read(len(_TITLE)) == _TITLE.encode():
            return
    except OSError as error:
        raise cannot_write(path, error.strerror) from error
    raise AnnonormError(
        f"{path} is in the way: it is no earlier report. "
        "Choose another folder, or remove it. No file was changed."
    )


def _text_of(judgement: Judgement, settings: Settings) -> str:
    screen = _Screen(judgement.submission, settings.input_paths())
    paragraphs = filter(None, _paragraphs(judgement, screen))
    texts = ("".join(f"{printable(plain(line))}\n" for line in own) for own in paragraphs)
    return "\n".join(texts)


def _paragraphs(judgement: Judgement, screen: "_Screen") -> Iterator[Paragraph]:
    findings = [screen.passed(finding) for finding in judgement.blind_findings]
    findings.sort(key=lambda finding: finding.severity != "error")
    yield [[f"{_TITLE} {screen.name}"]]
    yield _outcome(judgement, findings)
    if given := judgement.submission.input:
        yield [[line] for line in note_lines(screen.name, given.notes)]
    yield from map(finding_lines, findings)
    for finding in findings:
        yield _places_to_mend(finding)


def _outcome(judgement: Judgement, findings: Sequence[Finding]) -> list[Line]:
    verdict = judgement.verdict
    cause = main_cause(findings) or "ask the organiser"
    files = counted(verdict.files, "file")
    documents = counted(verdict.documents, "document")
    entities = counted(verdict.entities, "entity")
    return [
        ["Accepted." if verdict.accepted else f"Not accepted: {cause}."],
        [f"{tally(findings)} in {files}, {documents}, {entities}."],
    ]


def _places_to_mend(finding: Finding) -> list[Line]:
    """Each repeat of a finding, or each file that a cause has struck."""
    places = [f"{own.place}: {own.message}" for own in finding.repeats]
    if not places and finding.cause and finding.cause.is_of_file:
        places = list(dict.fromkeys(own.origin.path for own in finding.effects))
    if len(places) < 2:
        return []
    return [[f"Every place of {finding.code}:"], *([f"  {place}"] for place in places)]


class _Screen:
    """Lets through only what lies in one submission, under that submission's own name."""

    def __init__(self, submission: Submission, organisers_paths: Sequence[str]) -> None:
        self.name = os.path.basename(submission.name)
        self._path = submission.path or submission.name
        self._folder = os.path.dirname(os.path.abspath(self._path))
        files = submission.input.files() if submission.input else ()
        self._own_paths = {self._path, *(file.path for file in files)}
        # The paths that a message may name, the longest first.
        paths = [self._path, *organisers_paths]
        if submission.input and submission.input.is_folder:
            paths += [own for own in self._own_paths if not own.startswith(self._path)]
        self._spellings = sorted({own.rstrip(os.sep) for own in paths}, key=len, reverse=True)

    def passed(self, finding: Finding) -> Finding:
        """Even a column in the reference would tell where its tags stand."""
        whole = Place(self.name, line=1, column=1)
        cause = finding.cause
        if cause and cause.place:
            cause = replace(cause, place=self._own(cause.place))
        return replace(
            finding,
            place=self._own(finding.place) or whole,
            related=finding.related and self._own(finding.related),
            message=self._without_folders(finding.message),
            cause=cause,
            effects=tuple(map(self.passed, finding.effects)),
        )

    def _own(self, place: Place) -> Place | None:
        if place.path not in self._own_paths:
            return None
        return replace(place, path=os.path.relpath(place.path, self._folder))

    def _without_folders(self, text: str) -> str:
        for path in self._spellings:
            text = text.replace(path, os.path.basename(path))
        return text
