"""Running a study over a reference and its hypotheses, and merging what the batches give."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from normalizer.formats.inputs import Annotated, Input
from normalizer.measures.signature import signature
from normalizer.model.errors import AnnonormError
from normalizer.running.batches import matched, whole
from normalizer.running.comparison_worker import Part, Study, Value, Worker
from normalizer.running.options import Setup
from normalizer.running.results import Failure, joined, notes_from


@dataclass(frozen=True)
class Compared(Generic[Value]):
    systems: list[tuple[str, list[Value]]]  # each name, with a value for each batch
    failures: list[Failure]
    notes: list[str]
    format: str
    spelling: dict[str, str]  # of each case-folded label
    fingerprints: list[int]
    settings: dict[str, str]

    def signature(self, **settings: str) -> str:
        return signature(
            self.fingerprints, {"task": self.settings["task"]} | settings | self.settings
        )


class Comparison:
    def __init__(
        self, reference: Annotated | Input, hypotheses: Sequence[Annotated | Input], setup: Setup
    ) -> None:
        if not hypotheses:
            raise AnnonormError("There is no hypothesis to compare with the reference.")
        self.setup = setup
        self.reference = setup.reader.open(reference, "reference")
        self.task = setup.reader.task_of(self.reference.entries[0])
        self.systems: list[Input] = []
        self._unopened: list[Failure] = []
        for number, given in enumerate(hypotheses, 1):
            name = "hypothesis" if len(hypotheses) == 1 else f"hypothesis {number}"
            try:
                self.systems.append(setup.hypothesis_reader.open(given, name))
            except AnnonormError as error:
                self._unopened.append(Failure(str(given), error.message))
        self.names = distinct_names(self.systems)

    def run(
        self,
        study: Study[Value],
        *,
        align: bool = False,
        tolerated: Sequence[str] = (),
        in_batches: bool = True,
    ) -> Compared[Value]:
        """`tolerated` lists the codes of unpaired documents that do not stop a system."""
        readers = self.setup.reader, self.setup.hypothesis_reader
        worker = Worker(readers, self.task, study, align, frozenset(tolerated))
        undivided = [whole(self.reference, self.systems)]
        results = self.setup.map(
            worker, matched(self.reference, self.systems) if in_batches else undivided
        )
        if _ids_cross_batches(results):
            results = self.setup.map(worker, undivided)
        own = [result[0] for result in results]
        if faults := [finding for part in own for finding in part.findings]:
            raise AnnonormError("The reference cannot be read.", faults)

        systems, failures = [], list(self._unopened)
        notes = [*self.reference.notes, *notes_from(self.reference.name, _remarks(own))]
        labels, markup = (
            set[str]().union(*(getattr(p, k) for p in own)) for k in ("labels", "markup")
        )
        spelling = {label.casefold(): label for label in sorted(labels)}
        for index, (name, system) in enumerate(zip(self.names, self.systems, strict=True), 1):
            parts = [result[index] for result in results]
            notes += system.notes
            if any(part.value is None for part in parts):
                failures.append(_failure(name, parts))
                continue
            systems.append((name, [part.value for part in parts if part.value is not None]))
            notes += notes_from(name, _remarks(parts))
            for label in sorted({label for part in parts for label in part.labels}):
                labels.add(label)
                spelling.setdefault(label.casefold(), label)
            if foreign := sorted({name for part in parts for name in part.markup} - markup):
                notes.append(f"{name}: read as markup, not as entities: {joined(foreign)}.")
        if not systems:
            message = "\n".join(failure.message for failure in failures)
            raise AnnonormError(message, [f for failure in failures for f in failure.findings])
        if respelt := sorted(label for label in labels if spelling[label.casefold()] != label):
            same = joined(f"{label} = {spelling[label.casefold()]}" for label in respelt)
            notes.append(f"Labels that differ only in letter case are the same: {same}.")
        if markup and not self.task.labels:
            notes.append(
                f"{self.reference.name}: read as markup, not as entities: {joined(sorted(markup))}."
            )
        settings = {
            "task": self.task.name,
            **self.setup.signature_fields(),
            "align": "words" * align,
            "missing": "deletions" * ("missing-document" in tolerated),
        }
        inputs = (self.reference, *self.systems)
        format = joined(entry.clues.format for given in inputs for entry in given.entries)
        return Compared(
            systems, failures, notes, format, spelling, [p.fingerprint for p in own], settings
        )


def _remarks(parts: Sequence[Part[Value]]) -> Counter[str]:
    return sum((part.remarks for part in parts), Counter())


def _ids_cross_batches(results: Sequence[Sequence[Part[Value]]]) -> bool:
    """Whether documents that one batch lacks may be those that another has too many."""
    if len(results) == 1 or any(result[0].findings for result in results):
        return False
    for parts in list(zip(*results, strict=True))[1:]:
        codes = {finding.code for part in parts for finding in part.findings}
        if (
            "extra-document" in codes
            and sum(bool(part.findings or part.remarks) for part in parts) > 1
        ):
            return True
    return False


def _failure(name: str, parts: Sequence[Part[Value]]) -> Failure:
    findings = tuple(finding for part in parts for finding in part.findings)
    codes = {finding.code for finding in findings}
    reason = next(
        (part.error for part in parts if part.error), "It has faults that forbid scoring."
    )
    if codes == {"missing-document"}:
        reason = "It lacks documents. To count their entities as deletions: --missing deletions."
    elif codes == {"changed-text"}:
        reason = "Its text is not the reference's. If it is ASR or OCR output: --align."
    return Failure(name, f"{name} was not scored. {reason}", findings)


def distinct_names(systems: Sequence[Input]) -> list[str]:
    """A system goes by its file or folder; namesakes, by their paths and then by number."""
    names = [system.name for system in systems]
    names = [s.path or s.name if names.count(s.name) > 1 else s.name for s in systems]
    return [
        f"{name} ({names[: index + 1].count(name)})" if name in names[:index] else name
        for index, name in enumerate(names)
    ]
