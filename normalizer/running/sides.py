"""One batch of a comparison: read each side, pair it with the reference, and measure the pair."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from normalizer.formats.inputs import Entry
from normalizer.formats.reader import Reader
from normalizer.measures.signature import Fingerprint
from normalizer.model import thresholds
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.notes import Note
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.pairing.paired import PairedCorpora, pair
from normalizer.running.causes import with_causes
from normalizer.running.inventory import Inventory
from normalizer.running.paired_batches import PairedBatch, PairedPartial
from normalizer.tasks.task import Task

Value = TypeVar("Value")
# Given the reference's part of a batch, it prepares what all systems share, and measures each.
Measurer = Callable[[Corpus], Callable[[PairedCorpora], Value]]
ErrorCounter = Callable[[Corpus, Task], Counter[str]]  # gives a run's validation errors, by code
_LONGEST_BLANK_BYTES = 4  # longer spans are not searched for blank ones, which would take time

_UNSHARED = Note(
    "an entity is not scored, as only one side has the note, deletion or list that holds it.",
    is_counted=True,
)
_MISSING = Note(
    "a document was not submitted, and its entities are deletions. `annonorm validate --against` "
    "names them.",
    is_counted=True,
)


class Plan(NamedTuple):
    """What every batch of a comparison needs."""

    reference_reader: Reader
    hypothesis_reader: Reader
    task: Task
    measurer: Measurer[Any]
    align: bool
    tolerated: frozenset[str]  # the codes of unpaired documents that do not stop a system
    count_errors: ErrorCounter | None = None
    alternatives_reader: Reader | None = None  # if a batch's last system is the alternatives


@dataclass
class Side(Partial, Generic[Value]):
    """What became of the reference, or of one system."""

    value: Value | None = None
    documents: int = 0
    errors: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # each of which forbids scoring
    inventory: Inventory = field(default_factory=Inventory)
    labels: set[str] = field(default_factory=set)  # as they are scored
    validation_errors: Counter[str] = field(default_factory=Counter)  # none of which stopped it

    @property
    def has_failed(self) -> bool:
        """Whether it could not be scored."""
        return bool(self.errors or self.findings)

    def take_stock(self, corpus: Corpus) -> None:
        """Note what reading it showed."""
        self.documents = len(corpus)
        self.findings = with_causes(corpus.fatal_findings(), corpus)
        self.inventory = Inventory.of(corpus)
        self.inventory.notes[Note.on_findings("empty-span")] = _count_blank_spans(corpus)
        self.labels = set(corpus.spans.labels_used())


@dataclass
class Sides(PairedPartial, Generic[Value]):
    """What became of the reference and of each system."""

    reference: Side[None] = field(default_factory=Side)
    systems: dict[int, Side[Value]] = field(default_factory=dict)
    alternatives: Side[Fingerprint] = field(default_factory=Side)
    fingerprint: Fingerprint = field(default_factory=Fingerprint)  # of the reference


def compare_batch(plan: Plan, batch: PairedBatch) -> Sides[Any]:
    """Measure each system's part of a batch. One that fails does not stop the others."""
    sides = Sides[Any]()
    with ThreadPoolExecutor(1) as background:
        hypotheses = _Hypotheses(plan, batch, background)
        reference = _read(plan.reference_reader, batch.reference, plan.task, None)
        sides.reference.take_stock(reference)
        if sides.reference.has_failed:
            return sides
        alternatives = _alternatives(plan, batch, reference, sides)
        if sides.alternatives.has_failed:
            return sides
        hashing = background.submit(Fingerprint.of, reference)
        measure = plan.measurer(reference)

        def compare_system(number: int, side: Side[Any]) -> None:
            hypothesis = hypotheses.read(number, reference)
            side.take_stock(hypothesis)
            if side.has_failed:
                return
            if plan.count_errors:
                side.validation_errors = plan.count_errors(hypothesis, plan.task)
            by_order = batch.systems[number].by_order
            paired = pair(reference, hypothesis, by_order=by_order, align=plan.align)
            batch.confirm(paired.findings, may_lack_documents="missing-document" in plan.tolerated)
            differences = with_causes(paired.findings, hypothesis, reference)
            del hypothesis  # the pair may hold a lighter copy
            sides.note_unpaired(number, differences)
            _sort_findings(differences, plan.tolerated, side)
            if not side.has_failed:
                side.inventory.notes[_UNSHARED] = paired.count_unshared()
                side.value = measure(replace(paired, alternatives=alternatives))

        for number in range(len(batch.systems) - (alternatives is not None)):
            side = sides.systems[number] = Side()
            try:
                compare_system(number, side)
            except AnnonormError as error:
                side.errors = [error.message]
                side.findings = list(error.findings)
        sides.fingerprint = hashing.result()
    return sides


def _alternatives(
    plan: Plan, batch: PairedBatch, reference: Corpus, sides: Sides[Any]
) -> Spans | None:
    """The batch's alternatives on the reference's text. A document need not have any."""
    if plan.alternatives_reader is None:
        return None
    entries, by_order = batch.systems[-1]
    corpus = _read(plan.alternatives_reader, entries, plan.task, reference)
    side = sides.alternatives
    side.take_stock(corpus)
    if side.has_failed:
        return None
    paired = pair(reference, corpus, by_order=by_order)
    batch.confirm(paired.findings, may_lack_documents=True)
    sides.note_unpaired(len(batch.systems) - 1, paired.findings)
    findings = [own for own in paired.findings if own.code != "missing-document"]
    _sort_findings(findings, frozenset(), side)
    if side.has_failed:
        return None
    placed = paired.place_hypothesis(paired.hypothesis.spans).in_order()
    start, end = reference.ink.text_range(placed.start, placed.end)
    spans = replace(placed, start=start, end=end)
    side.value = Fingerprint.of(reference.with_spans(spans))
    return spans


class _Hypotheses:
    """Reads the systems' parts of a batch: the first beside the reference, if that pays."""

    def __init__(self, plan: Plan, batch: PairedBatch, background: Executor) -> None:
        self._plan = plan
        self._systems = batch.systems
        self._ahead: dict[int, Future[Corpus]] = {}
        pays = batch.systems and batch.reference and batch.reference[0].format.leaves_cores_free
        if pays and not any(entry.format.borrows_text for entry in batch.systems[0].entries):
            self._ahead[0] = background.submit(self._read_now, 0, None)

    def read(self, number: int, reference: Corpus) -> Corpus:
        if number in self._ahead:
            return self._ahead.pop(number).result()
        return self._read_now(number, reference)

    def _read_now(self, number: int, reference: Corpus | None) -> Corpus:
        entries = self._systems[number].entries
        return _read(self._plan.hypothesis_reader, entries, self._plan.task, reference)


def _read(reader: Reader, entries: Sequence[Entry], task: Task, reference: Corpus | None) -> Corpus:
    corpus = reader.read(entries, task, reference)
    if len(corpus.text) > thresholds.BATCH_BYTES:
        corpus.source.release()
    return corpus


def _sort_findings(findings: Sequence[Finding], tolerated: frozenset[str], side: Side[Any]) -> None:
    """Put each finding of the pairing among a side's notes, or among those that stop it."""
    for finding in findings:
        if finding.severity == "warning":
            note = Note(f"paired by row. {finding.message}", place=str(finding.place))
            side.inventory.notes[note] += 1
        elif finding.code not in tolerated:
            side.findings.append(finding)
        elif finding.code == "missing-document":
            side.inventory.notes[_MISSING] += 1
            side.validation_errors[finding.code] += 1


def _count_blank_spans(corpus: Corpus) -> int:
    """They match nothing, which needs saying."""
    spans = corpus.spans
    short = spans[spans.end - spans.start <= _LONGEST_BLANK_BYTES].stripped(corpus.text)
    return int(np.count_nonzero(short.start == short.end))
