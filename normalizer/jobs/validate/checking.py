"""Checking one batch: its syntax, schema, labels and spans, and whether it answers its text."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from normalizer.formats.inputs import Entry
from normalizer.formats.reader import Reader
from normalizer.jobs.validate.labels import label_faults
from normalizer.jobs.validate.repeats import NamedDocuments
from normalizer.jobs.validate.spans import span_faults
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import CODES, Fault, Finding
from normalizer.model.source import Source
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory
from normalizer.running.paired_batches import PairedBatch, PairedPartial
from normalizer.running.results import has_errors
from normalizer.tasks.task import Task


@dataclass
class Checked(PairedPartial):
    """What some batches hold, and what is wrong with them."""

    tasks: list[Task] = field(default_factory=list)
    files: int = 0
    documents: int = 0
    entities: int = 0
    findings: list[Finding] = field(default_factory=list)
    named_documents: list[NamedDocuments] = field(default_factory=list)
    notes: set[str] = field(default_factory=set)
    with_errors: set[int] = field(default_factory=set)  # submissions
    inventories: dict[int, Inventory] = field(default_factory=dict)  # by submission


class Checker(NamedTuple):
    """Checks batches for the findings that the user wants."""

    reference_reader: Reader
    reader: Reader
    select: Sequence[str]
    ignore: Sequence[str]

    def check_alone(self, batch: Batch) -> Checked:
        """Check files by themselves."""
        corpus, findings = self._read(batch.entries, batch.task, reference=None)
        return self._summed_up(batch.input, batch.task, corpus, findings)

    def check_answers(self, submission: int, task: Task, batch: PairedBatch) -> Checked:
        """Check a submission's files, also against the text that they should answer."""
        reference = self.reference_reader.read(batch.reference, task)
        if fatal := reference.fatal_findings():
            raise AnnonormError("The reference cannot be read.", fatal)
        (answers,) = batch.systems
        corpus, findings = self._read(answers.entries, task, reference)
        differences = _differences(reference, corpus, by_order=answers.by_order)
        wanted = self.wanted_codes(task)
        findings += [finding for finding in differences if finding.code in wanted]
        checked = self._summed_up(submission, task, corpus, findings)
        checked.note_unpaired(submission, differences)
        return checked

    def wanted_codes(self, task: Task) -> set[str]:
        """The codes of the findings to report in files of a task."""
        selected = set(self.select) or CODES.keys() - task.ignore
        return selected - set(self.ignore)

    def _read(
        self, entries: Sequence[Entry], task: Task, reference: Corpus | None
    ) -> tuple[Corpus, list[Finding]]:
        """The files as a corpus, and the wanted findings that they have by themselves."""
        validations: list[Future[list[Fault]]] = []
        with ThreadPoolExecutor(1) as background:  # libxml2 builds its tree without the GIL

            def start_validating(source: Source) -> None:
                format = entries[0].format
                if format.has_schemas:
                    schema = self.reader.schema
                    validations.append(
                        background.submit(format.schema_faults, source, task, schema)
                    )

            corpus = self.reader.read(entries, task, reference, start_validating)
            known_labels = reference.spans.labels_used() if reference else {}
            faults = [*corpus.faults, *label_faults(corpus, task, known_labels)]
            faults += _in_well_decoded_files(corpus, list(span_faults(corpus, task)))
            findings = self._findings(corpus, task, faults)  # while the validation still runs
        for validation in validations:
            violations = _in_sound_documents(corpus, validation.result())
            findings += self._findings(corpus, task, violations)
        return corpus, findings

    def _findings(self, corpus: Corpus, task: Task, faults: Sequence[Fault]) -> list[Finding]:
        wanted = self.wanted_codes(task)
        return corpus.source.findings([fault for fault in faults if fault.code in wanted])

    def _summed_up(
        self, submission: int, task: Task, corpus: Corpus, findings: list[Finding]
    ) -> Checked:
        checked = Checked(
            tasks=[task],
            files=len(corpus.source.files),
            documents=len(corpus),
            entities=len(corpus.spans.alive),
            findings=findings,
            with_errors={submission} if has_errors(findings) else set(),
            notes=set(corpus.notes),
            inventories={submission: Inventory.of(corpus)},
        )
        if "repeated-document" in self.wanted_codes(task):
            checked.named_documents = [NamedDocuments.of(corpus, submission)]
        return checked


def _in_sound_documents(corpus: Corpus, faults: Sequence[Fault]) -> list[Fault]:
    """What a schema says of a broken XML document only repeats that it is broken."""
    # A vocabulary that is not read may still be valid or not.
    breaches = [
        own for own in corpus.faults if CODES[own.code].fatal and own.code != "unknown-format"
    ]
    if not faults or not breaches:
        return list(faults)
    from normalizer.formats.inline.concatenation import documents_in  # only XML has a schema

    documents = documents_in(corpus.source)
    broken = documents.document_of(ints(fault.start for fault in breaches))
    is_broken = np.isin(documents.document_of(ints(fault.start for fault in faults)), broken)
    return list(compress(faults, ~is_broken))


def _in_well_decoded_files(corpus: Corpus, faults: list[Fault]) -> list[Fault]:
    """In misdecoded text, a part of a letter passes for a space or the edge of a word."""
    misdecoded = [fault for fault in corpus.faults if fault.code == "misdecoded-text"]
    if not misdecoded:
        return faults
    doubtful = set(corpus.source.files_with(misdecoded).tolist())
    return corpus.source.faults_outside(doubtful, faults)


def _differences(reference: Corpus, corpus: Corpus, *, by_order: bool) -> list[Finding]:
    """A broken file's text is no guide, so its documents are neither compared nor missed."""
    from normalizer.pairing.paired import pair  # 4 ms that only --against needs

    findings = pair(reference, corpus, by_order=by_order, every_change=True).findings
    broken = {corpus.source.files[file].name for file in corpus.broken_files().tolist()}
    if not broken:
        return list(findings)
    excused = {file.path for file in corpus.source.files if file.name in broken}
    excused |= {file.path for file in reference.source.files if by_order or file.name in broken}
    return [
        finding
        for finding in findings
        if excused.isdisjoint(place.path for place in (finding.place, finding.related) if place)
    ]
