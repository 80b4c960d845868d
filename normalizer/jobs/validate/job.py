"""`validate`: every fault of every file."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Unpack

from normalizer.formats.inline import trs, xml
from normalizer.formats.inputs import Annotated, Entry, Input
from normalizer.formats.reader import Reader
from normalizer.jobs.validate.labels import label_faults
from normalizer.jobs.validate.spans import span_faults
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import CODES, Fault, Finding, Place
from normalizer.model.source import Source
from normalizer.pairing.paired import pair
from normalizer.running.batches import Matched, batches, matched
from normalizer.running.options import Options, Setup, chosen
from normalizer.running.results import Result, has_errors, joined
from normalizer.tasks.datafiles import NameOrPath
from normalizer.tasks.task import Task

if TYPE_CHECKING:
    from normalizer.formats.inline.schema_files import SchemaFiles


@dataclass(frozen=True, kw_only=True)
class ValidationResult(Result):
    files: int
    documents: int
    entities: int
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        """Whether there is no error. Warnings do not count."""
        return not has_errors(self.findings)


@dataclass
class _Checked:
    submission: int
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    ids: list[tuple[str, str, int, int]] = field(default_factory=list)  # with path, line, column
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _Job:
    submission: int
    entries: Sequence[Entry]
    task: Task
    against: Matched | None = None


@dataclass(frozen=True)
class _Worker:
    readers: tuple[Reader, Reader]
    schema: "SchemaFiles | None"
    select: Sequence[str]
    ignore: Sequence[str]

    def __call__(self, job: _Job) -> _Checked:
        reference = None
        if job.against:
            reference = self.readers[0].read(job.against.reference, job.task)
            if faults := reference.fatal_findings():
                raise AnnonormError("The reference cannot be read.", faults)
        wanted = {*(self.select or CODES.keys() - job.task.ignore)} - {*self.ignore}
        corpus, findings = self._check(job, reference, wanted)
        if reference is not None and job.against:
            compared = _against(reference, corpus, job.against.by_order[0])
            findings += [finding for finding in compared if finding.code in wanted]

        named = ints(i for i, given in enumerate(corpus.ids) if given is not None)
        ids = (corpus.names[i] for i in named.tolist())
        places = corpus.source.coordinates(corpus.anchors[named])
        counts = Counter(files=len(corpus.source.files), documents=len(corpus))
        counts["entities"] = len(corpus.spans.alive)
        listed = list(zip(ids, *places, strict=True)) if "repeated-document" in wanted else []
        return _Checked(job.submission, findings, counts, listed, corpus.notes)

    def _check(
        self, job: _Job, reference: Corpus | None, wanted: set[str]
    ) -> tuple[Corpus, list[Finding]]:
        format = job.entries[0].clues.format if job.entries else None
        violations: list[Future[list[Fault]]] = []
        with ThreadPoolExecutor(1) as background:  # libxml2 builds its tree without the GIL

            def start_validating(source: Source) -> None:
                if format in ("xml", "trs"):
                    check = (xml if format == "xml" else trs).FORMAT.schema_faults
                    violations.append(background.submit(check, source, job.task, self.schema))

            unscored = reference.unscored if reference else None
            corpus = self.readers[1].read(job.entries, job.task, unscored, start_validating)
            labels = reference.spans.labels_used() if reference else {}
            faults = [
                *corpus.faults,
                *label_faults(corpus, job.task, labels),
                *span_faults(corpus, job.task),
            ]
            findings = corpus.source.findings([fault for fault in faults if fault.code in wanted])
        broken = {corpus.source.files[file].path for file in corpus.broken_files().tolist()}
        found = corpus.source.findings(
            [f for done in violations for f in done.result() if f.code in wanted]
        )
        return corpus, findings + [finding for finding in found if finding.place.path not in broken]


def _against(reference: Corpus, corpus: Corpus, by_order: bool) -> list[Finding]:
    """A broken file's text is no guide, so its documents are neither compared nor missed."""
    findings = pair(reference, corpus, by_order=by_order, every_change=True).findings
    broken = [corpus.source.files[file] for file in corpus.broken_files().tolist()]
    paths, names = {file.path for file in broken}, {file.name for file in broken}
    paths |= {f.path for f in reference.source.files if f.name in names or (broken and by_order)}
    paths |= {f.path for f in corpus.source.files if f.name in names}
    return [finding for finding in findings if finding.place.path not in paths]


def validate(
    *inputs: Annotated,
    against: Annotated | None = None,
    schema: NameOrPath | None = None,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    **options: Unpack[Options],
) -> ValidationResult:
    """Check files, folders or documents; with `against`, also as answers to that text."""
    setup = Setup.of(options)
    schema_files = None
    if schema is not None:
        from normalizer.formats.inline.schema_files import open_schema  # lxml takes 14 ms

        schema_files = open_schema(schema)
    submissions = setup.hypothesis_reader.open_all(inputs)
    if schema is not None:  # a schema says that the files are meant to be XML
        submissions = list(map(_as_xml, submissions))
    notes = [note for submission in submissions for note in submission.notes]
    if against is None:
        jobs = [_Job(*batch) for batch in batches(submissions, setup.hypothesis_reader)]
    else:
        reference = setup.reader.open(against, "reference")
        task = setup.reader.task_of(reference.entries[0])
        if not task.labels:  # the unannotated test text may be in a format that tells less
            task = setup.hypothesis_reader.task_of(submissions[0].entries[0])
        jobs = [
            _Job(number, batch.systems[0], task, batch)
            for number, submission in enumerate(_whole_submissions(submissions, reference))
            for batch in matched(reference, [submission])
        ]
    codes = (chosen(names, list(CODES), "finding code") for names in (select, ignore))
    readers = setup.reader, setup.hypothesis_reader
    checked = setup.map(_Worker(readers, schema_files, *codes), jobs)

    findings = [finding for part in checked for finding in part.findings]
    findings += _repeated(checked, findings)
    counts = sum((part.counts for part in checked), Counter[str]())
    return ValidationResult(
        task=joined(job.task.name for job in jobs),
        format=joined(entry.clues.format for given in submissions for entry in given.entries),
        notes=notes + sorted({note for part in checked for note in part.notes}),
        files=counts["files"],
        documents=counts["documents"],
        entities=counts["entities"],
        findings=sorted(findings, key=lambda finding: finding.order),
    )


def _as_xml(given: Input) -> Input:
    entries = [
        entry._replace(clues=entry.clues._replace(format="xml"))
        if entry.clues.format == "tagged"
        else entry
        for entry in given.entries
    ]
    return replace(given, entries=entries)


def _whole_submissions(submissions: list[Input], reference: Input) -> list[Input]:
    """Against a folder, the files that were named one by one make a single submission."""
    loose = [given for given in submissions if given.path and not given.is_folder]
    if not reference.is_folder or len(loose) < 2:
        return submissions
    entries = sorted({entry for given in loose for entry in given.entries}, key=lambda e: e.name)
    rest = [given for given in submissions if given not in loose]
    return [*rest, replace(loose[0], entries=entries, is_folder=True)]


def _repeated(checked: Sequence[_Checked], known: Iterable[Finding]) -> list[Finding]:
    """Documents whose id was used before in their file or, with one to a file, their folder."""
    reported = {finding.order[:3] for finding in known if finding.code == "repeated-document"}
    sizes = Counter(path for part in checked for _, path, _, _ in part.ids)
    first: dict[tuple[int, str, str], tuple[str, int, int]] = {}
    findings = []
    for part in checked:
        for name, path, line, column in part.ids:
            place = path, line, column
            key = (
                part.submission,
                path if sizes[path] > 1 else os.path.dirname(path),
                name,
            )
            if key in first and place not in reported:
                message = f"Document '{name}' occurs more than once."
                here, there = Place(*place, name, (0, len(name))), Place(*first[key])
                findings.append(Finding.at(here, "repeated-document", message, related=there))
            first.setdefault(key, place)
    return findings
