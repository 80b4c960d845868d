"""One batch of a comparison: read both sides, pair them, and run the study on each pairing."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from normalizer.formats.format import Unscored
from normalizer.formats.inputs import Entry
from normalizer.formats.reader import Reader
from normalizer.measures.signature import fingerprint
from normalizer.model import thresholds
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.pairing.paired import PairedCorpora, pair
from normalizer.running.batches import Matched
from normalizer.running.results import remarks
from normalizer.tasks.task import Task

Value = TypeVar("Value")
Study = Callable[[Corpus], Callable[[PairedCorpora], Value]]


@dataclass
class Part(Generic[Value]):
    """One side of one batch."""

    value: Value | None = None
    error: str = ""
    findings: list[Finding] = field(default_factory=list)
    remarks: Counter[str] = field(default_factory=Counter)
    labels: set[str] = field(default_factory=set)
    markup: set[str] = field(default_factory=set)
    fingerprint: int = 0

    def note(self, corpus: Corpus) -> None:
        self.remarks, self.findings = remarks(corpus), corpus.fatal_findings()
        short = corpus.spans[corpus.spans.end - corpus.spans.start < 5].stripped(corpus.text)
        if empty := int((short.start == short.end).sum()):
            self.remarks["empty-span"] = empty  # they match nothing, which needs saying
        self.labels, self.markup = {*corpus.spans.labels_used()}, {*corpus.origin.markup}


@dataclass(frozen=True)
class Worker(Generic[Value]):
    readers: tuple[Reader, Reader]
    task: Task
    study: Study[Value]
    align: bool
    tolerated: frozenset[str]

    def __call__(self, batch: Matched) -> list[Part[Value]]:
        own: Part[Value] = Part()
        formats = {entry.clues.format for entry in batch.reference}
        with ThreadPoolExecutor(1) as background:
            # Column files are read side by side. One XML file keeps the cores busy by itself.
            early = None
            if formats == {"conll"} and batch.systems:
                early = background.submit(self._read, 1, batch.systems[0], {})
            reference = self._read(0, batch.reference, {})
            own.note(reference)
            if own.findings:
                return [own]
            hashing = background.submit(fingerprint, reference)
            measure = self.study(reference)
            parts = [own]
            for entries, by_order in zip(batch.systems, batch.by_order, strict=True):
                read = (
                    early.result if early else partial(self._read, 1, entries, reference.unscored)
                )
                parts.append(self._system(reference, read, by_order, measure))
                early = None
            own.fingerprint = hashing.result()
        return parts

    def _read(self, side: int, entries: Sequence[Entry], unscored: Unscored) -> Corpus:
        corpus = self.readers[side].read(entries, self.task, unscored)
        if len(corpus.text) > thresholds.BATCH_BYTES:
            corpus.source.release()
        return corpus

    def _system(
        self,
        reference: Corpus,
        read: Callable[[], Corpus],
        by_order: bool,
        measure: Callable[[PairedCorpora], Value],
    ) -> Part[Value]:
        part: Part[Value] = Part()
        try:
            part.note(hypothesis := read())
            if part.findings:
                return part
            pairing = pair(reference, hypothesis, by_order=by_order, align=self.align)
            del hypothesis  # the pairing may have a lighter one
            for finding in pairing.findings:
                if finding.code == "missing-document" and finding.code in self.tolerated:
                    part.remarks[f"{finding.message} Its entities are deletions."] += 1
                elif finding.severity == "warning":
                    part.remarks[f"paired by row. {finding.message} ({finding.place})"] += 1
                elif finding.code not in self.tolerated:
                    part.findings.append(finding)
            if not part.findings:
                part.value = measure(pairing)
        except AnnonormError as error:
            part.error, part.findings = error.message, list(error.findings)
        return part
