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
from normalizer.model.findings import CODES, Fault, Finding, Place
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.source import Source
from normalizer.running.batches import Batch
from normalizer.running.causes import with_causes
from normalizer.running.inventory import Inventory
from normalizer.running.paired_batches import PairedBatch, PairedPartial
from normalizer.tasks.task import Task

_NEVER_IGNORED = {"unreadable-submission"}  # or what was never checked would pass
_CAUSE_CODES = {"empty-file", "truncated-file", "wrong-encoding", "wrong-ids", "wrong-documents"}
_DIFFERENCE_CODES = {
    "missing-document",
    "extra-document",
    "repeated-document",
    "changed-text",
    "altered-rows",
}


@dataclass
class Checked(PairedPartial):
    """What some batches of one submission hold, and what is wrong with them."""

    tasks: list[Task] = field(default_factory=list)
    files: int = 0
    documents: int = 0
    entities: int = 0
    findings: list[Finding] = field(default_factory=list)  # none rests on the reference's spans
    named_documents: list[NamedDocuments] = field(default_factory=list)
    notes: set[str] = field(default_factory=set)
    inventory: Inventory = field(default_factory=Inventory)
    refusals: list[AnnonormError] = field(default_factory=list)  # of batches that were not read
    compared_documents: int = 0  # of the reference
    similar_labels: list[Finding] = field(default_factory=list)
    blind_similar_labels: list[Finding] = field(default_factory=list)  # without the reference's
    reference_labels: set[str] = field(default_factory=set)  # where the task lists none
    first_uses: dict[str, list[Place]] = field(default_factory=dict)  # of each label, in each batch


class Checker(NamedTuple):
    """Checks batches for the findings that the user wants."""

    reference_reader: Reader
    reader: Reader
    select: Sequence[str]
    ignore: Sequence[str]
    is_tolerant: bool = False  # a submission that cannot be read does not stop the job
    is_reporting: bool = False  # to the entrants

    def check_alone(self, batch: Batch) -> dict[int, Checked]:
        """Check files by themselves. The result stands under the number of their input."""
        return {batch.input: self._check(batch.entries, batch.task, reference=None)}

    def check_answers(self, task: Task, batch: PairedBatch) -> Checked:
        """Check a submission's files, also against the text that they should answer."""
        reference = self.reference_reader.read(batch.reference, task)
        if fatal := reference.fatal_findings():
            raise AnnonormError("The reference cannot be read.", fatal)
        return self._check(batch.systems[0].entries, task, reference, batch)

    def wanted_codes(self, task: Task | None) -> set[str]:
        """The codes of the findings to report in files of a task."""
        selected = set(self.select) or CODES.keys() - (task.ignore if task else ())
        return (selected - set(self.ignore)) | _NEVER_IGNORED

    def _sought_codes(self, task: Task) -> set[str]:
        """A cause shows only in its effects, whatever their codes."""
        if _CAUSE_CODES.isdisjoint(self.select):
            return self.wanted_codes(task)
        return CODES.keys() - set(self.ignore)

    def _check(
        self,
        entries: Sequence[Entry],
        task: Task,
        reference: Corpus | None,
        batch: PairedBatch | None = None,
    ) -> Checked:
        try:
            corpus, findings = self._read(entries, task, reference)
        except AnnonormError as error:
            if not self.is_tolerant:
                raise
            return Checked(tasks=[task], refusals=[error])
        checked = self._summed_up(task, corpus)
        checked.similar_labels = [own for own in findings if own.code == "similar-label"]
        checked.blind_similar_labels = list(checked.similar_labels)
        findings = [own for own in findings if own.code != "similar-label"]
        if reference is None or batch is None:
            checked.findings = with_causes(findings, corpus)
            return checked

        from normalizer.pairing.paired import pair  # 4 ms that only --against needs

        by_order = batch.systems[0].by_order
        differences = pair(reference, corpus, by_order=by_order, every_change=True).findings
        batch.confirm(differences)
        findings = with_causes([*findings, *differences], corpus, reference)
        findings = _without_excused(findings, reference, corpus, by_order=by_order)
        checked.note_unpaired(0, findings)
        sought = self._sought_codes(task)
        checked.findings = [own for own in findings if own.code in sought]
        checked.compared_documents = len(reference)
        if not task.labels:
            self._note_labels(checked, corpus, task, reference)
        return checked

    def _note_labels(self, checked: Checked, corpus: Corpus, task: Task, reference: Corpus) -> None:
        """Where the reference's labels stand in for a task's."""
        checked.reference_labels = set(reference.spans.labels_used())
        spans = corpus.spans
        for label in spans.labels_used().keys() - checked.reference_labels:
            first_row = int(np.argmax(spans.label == spans.labels.index(label)))
            checked.first_uses[label] = corpus.span_places(ints([first_row]))
        if self.is_reporting:
            blind = [own for own in label_faults(corpus, task, {}) if own.code == "similar-label"]
            checked.blind_similar_labels = self._findings(corpus, task, blind)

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
            _require_local(corpus, faults)
            faults += _in_well_decoded_files(corpus, list(span_faults(corpus, task)))
            findings = self._findings(corpus, task, faults)  # while the validation still runs
        for validation in validations:
            violations = _in_sound_documents(corpus, validation.result())
            _require_local(corpus, violations)
            findings += self._findings(corpus, task, violations)
        return corpus, findings

    def _findings(self, corpus: Corpus, task: Task, faults: Sequence[Fault]) -> list[Finding]:
        sought = self._sought_codes(task)
        return corpus.source.findings([fault for fault in faults if fault.code in sought])

    def _summed_up(self, task: Task, corpus: Corpus) -> Checked:
        checked = Checked(
            tasks=[task],
            files=corpus.source.file_count,
            documents=len(corpus) - corpus.continues_document,
            entities=len(corpus.spans.alive),
            notes=set(corpus.notes),
            inventory=Inventory.of(corpus),
        )
        if "repeated-document" in self.wanted_codes(task):
            checked.named_documents = [NamedDocuments.of(corpus)]
        return checked


def _require_local(corpus: Corpus, faults: Sequence[Fault]) -> None:
    """A piece cannot tell whether a label is rare in its file, nor what is wrong with the root."""
    if corpus.source.part is None:
        return
    for fault in faults:
        is_of_root = fault.code == "schema-violation" and fault.start < corpus.anchors[0]
        if is_of_root or fault.code == "similar-label":
            raise WholeFileNeeded(corpus.source.files[0].path)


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
    source = corpus.source
    names = {source.files[file].name for file in source.files_with(misdecoded).tolist()}
    doubtful = {number for number, file in enumerate(source.files) if file.name in names}
    return source.faults_outside(doubtful, faults)


def _without_excused(
    findings: list[Finding], reference: Corpus, corpus: Corpus, *, by_order: bool
) -> list[Finding]:
    """A broken file's text is no guide, so its documents are neither compared nor missed."""
    broken = {corpus.source.files[file].name for file in corpus.broken_files().tolist()}
    if not broken:
        return findings
    excused = {file.path for file in corpus.source.files if file.name in broken}
    wanted = {file.path: file.name for file in reference.source.files}
    # One broken file may have held any document, unless it has the name of a reference's file.
    may_hold_any = by_order and not broken <= set(wanted.values())
    excused |= {path for path, name in wanted.items() if may_hold_any or name in broken}

    def is_excused(finding: Finding) -> bool:
        paths = (place.path for place in (finding.place, finding.related) if place)
        return finding.code in _DIFFERENCE_CODES and not excused.isdisjoint(paths)

    return [finding for finding in findings if not is_excused(finding)]
