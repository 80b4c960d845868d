"""Comparing a reference with its hypotheses, for any job that measures them."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple

from normalizer.formats.inputs import Annotated, Input
from normalizer.formats.reader import Reader
from normalizer.measures.signature import Fingerprint, signature
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.hints import findings_for_hypothesis, for_hypothesis
from normalizer.model.notes import Note, Notes, Subject, a_few, joined, said_once
from normalizer.running.folding import folded
from normalizer.running.inventory import Inventory, check_named_labels, subjects_of
from normalizer.running.paired_batches import PairedBatches, named_like, undivided
from normalizer.running.results import Failure, formats_of
from normalizer.running.settings import JobSettings
from normalizer.running.sides import ErrorCounter, Measurer, Plan, Side, Sides, Value, compare_batch
from normalizer.settings import options_of
from normalizer.tasks.task import Task

_ELEMENTS_SHOWN = 20  # an edition may use hundreds


class Compared(NamedTuple, Generic[Value]):
    """The outcome of a comparison."""

    systems: dict[str, Value]  # by name, without those that failed
    validation_errors: dict[str, Counter[str]]  # by system and code, if they were counted
    failures: list[Failure]
    notes: list[str]
    inventories: list[Inventory]  # of the reference and the systems that did not fail
    format: str
    spelling: dict[str, str]  # of each case-folded label
    fingerprint: Fingerprint
    task: str
    options: dict[str, str]  # those that changed how the sides were read and paired

    def signature(self, **job_options: str) -> str:
        """The signature, with the job's own options that change its figures."""
        return signature(self.fingerprint, {"task": self.task} | job_options | self.options)


class Comparison:
    """A reference and its hypotheses, opened. One that cannot be opened is a failure."""

    def __init__(
        self,
        reference: Annotated | Input,
        hypotheses: Sequence[Annotated | Input],
        settings: JobSettings,
        alternatives: Annotated | None = None,
        *,
        reads_alike: bool = False,  # the job has no options for a hypothesis
    ) -> None:
        if not hypotheses:
            raise AnnonormError("There is no hypothesis to compare with the reference.")
        self._settings = settings
        self._reads_alike = reads_alike
        self.reference = settings.reader.open(reference, "reference")
        self.task = settings.reader.task_of(self.reference.entries[0])
        self._alternatives = None
        if alternatives is not None:
            self._alternatives = settings.reader.open(alternatives, "alternatives")
        self._systems: list[Input] = []
        self._unopened: list[Failure] = []
        for number, given in enumerate(hypotheses, 1):
            name = "hypothesis" if len(hypotheses) == 1 else f"hypothesis {number}"
            try:
                self._systems.append(settings.hypothesis_reader.open(given, name))
            except AnnonormError as error:
                if isinstance(given, str | os.PathLike):
                    name = os.path.basename(os.path.abspath(given))
                self._unopened.append(Failure(name, error.message))

    @property
    def sides(self) -> list[Input]:
        """The reference, and the hypotheses that could be opened."""
        return [self.reference, *self._systems]

    @cached_property
    def batches(self) -> PairedBatches:
        """The division of the sides, in whole documents."""
        return self._batches(by_sentence=False)

    def _batches(self, *, by_sentence: bool) -> PairedBatches:
        """Any alternatives come last."""
        settings = self._settings
        inputs = self.sides
        readers = [settings.reader, *[settings.hypothesis_reader] * len(self._systems)]
        if self._alternatives:
            inputs.append(self._alternatives)
            readers.append(self._reader_of(self._alternatives))
        return PairedBatches(inputs, readers, self.task, settings.runner, by_sentence=by_sentence)

    def run(
        self,
        measurer: Measurer[Value],
        *,
        align: bool = False,
        tolerated: Collection[str] = (),
        count_errors: ErrorCounter | None = None,
        by_sentence: bool = False,
    ) -> Compared[Value]:
        """Measure each system in batches, whose values must add up.

        `tolerated` lists the codes of unpaired documents that do not stop a system. With
        `by_sentence`, a batch may be less than a document.
        """
        plan = self._plan(measurer, align, tolerated)._replace(count_errors=count_errors)
        if self._alternatives:
            plan = plan._replace(alternatives_reader=self._reader_of(self._alternatives))
        batches = self._batches(by_sentence=True) if by_sentence else self.batches
        return self._concluded(plan, batches.total(partial(compare_batch, plan)))

    def run_undivided(self, measurer: Measurer[Value]) -> Compared[Value]:
        """Measure each system on all documents at once, in this process."""
        plan = self._plan(measurer, align=False, tolerated=())
        systems = [named_like(self.reference, system) for system in self._systems]
        return self._concluded(plan, compare_batch(plan, undivided(self.reference, systems)))

    def _plan(self, measurer: Measurer[Any], align: bool, tolerated: Collection[str]) -> Plan:
        return Plan(
            reference_reader=self._settings.reader,
            hypothesis_reader=self._settings.hypothesis_reader,
            task=self.task,
            measurer=measurer,
            align=align,
            tolerated=frozenset(tolerated),
        )

    def _reader_of(self, alternatives: Input) -> Reader:
        """The reference's column and offsets say nothing of a file in another format."""
        reader = self._settings.reader
        if formats_of([alternatives]) == formats_of([self.reference]):
            return reader
        return replace(reader, settings=replace(reader.settings, column=None, offsets=None))

    def _concluded(self, plan: Plan, sides: Sides[Value]) -> Compared[Value]:
        reference = sides.reference
        if reference.has_failed:
            raise AnnonormError("The reference cannot be read.", reference.findings)
        on_reference = reference.inventory.all_notes + _foreign_labels(reference.labels, self.task)
        if not self.task.labels:
            on_reference += _markup(reference.inventory.markup)
        subjects = subjects_of(self.reference, self.reference.name, on_reference)
        if self._alternatives:
            subjects += _on_alternatives(self._alternatives, sides.alternatives)
        failures = list(self._unopened)
        values = {}
        validation_errors = {}
        scored = []
        scored_inputs = []
        for number, name in enumerate(distinct_names(self._systems)):
            side = sides.systems[number]
            system = self._systems[number]
            if side.has_failed or side.value is None:
                failures.append(_failure(name, side, self._settings))
                subjects += subjects_of(system, name, Notes())
                continue
            values[name] = side.value
            validation_errors[name] = side.validation_errors
            scored.append(side)
            scored_inputs.append(system)
            on_system = side.inventory.all_notes + _foreign_labels(side.labels, self.task)
            on_system += _markup(side.inventory.markup - reference.inventory.markup)
            subjects += subjects_of(system, name, on_system, is_hypothesis=True)
        if not self._reads_alike:
            failures = list(map(_with_own_options, failures))
        if not values:
            message = "\n".join(failure.message for failure in failures)
            raise AnnonormError(message, [each for own in failures for each in own.findings])

        inventories = [reference.inventory, *(side.inventory for side in scored)]
        notes = said_once(subjects)
        notes += check_named_labels(self._settings.reader, [self.task], inventories)
        spelling = _spelling(reference, scored)
        notes += _respelling_note([reference, *scored], spelling)
        options = self._settings.signature_fields()
        options["align"] = "words" if plan.align else ""
        options["missing"] = "deletions" if "missing-document" in plan.tolerated else ""
        if sides.alternatives.value is not None:
            options["alternatives"] = str(sides.alternatives.value)
        return Compared(
            systems=values,
            validation_errors=validation_errors,
            failures=failures,
            notes=notes,
            inventories=inventories,
            format=formats_of([self.reference, *scored_inputs]),
            spelling=spelling,
            fingerprint=sides.fingerprint,
            task=self.task.name,
            options=options,
        )


def _on_alternatives(alternatives: Input, side: Side[Fingerprint]) -> list[Subject]:
    if side.has_failed:
        message = "The alternatives cannot be read as spans of the reference's text."
        findings = folded(side.findings, side.documents)
        raise AnnonormError(message, list(map(_without_advice_to_align, findings)))
    return subjects_of(alternatives, alternatives.name, side.inventory.all_notes)


def _without_advice_to_align(finding: Finding) -> Finding:
    if finding.code != "changed-text":
        return finding
    return replace(finding, hint="Mark the alternatives in the reference's own text.")


def distinct_names(systems: Sequence[Input]) -> list[str]:
    """A system goes by its file or folder; namesakes, by their paths and then by number."""
    short_names = [system.name for system in systems]
    uses = Counter[str]()
    names = []
    for system in systems:
        has_namesake = short_names.count(system.name) > 1
        name = system.path if has_namesake and system.path else system.name
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def _spelling(reference: Side[Any], systems: Sequence[Side[Any]]) -> dict[str, str]:
    """How each label is shown: as the reference spells it, or else the first system to use it."""
    spelling = {label.casefold(): label for label in sorted(reference.labels)}
    for system in systems:
        for label in sorted(system.labels):
            spelling.setdefault(label.casefold(), label)
    return spelling


def _respelling_note(sides: Sequence[Side[Any]], spelling: dict[str, str]) -> list[str]:
    labels = sorted({label for side in sides for label in side.labels})
    shown = {label: spelling[label.casefold()] for label in labels}
    same = joined(f"{label} = {shown[label]}" for label in labels if shown[label] != label)
    return [f"Labels that differ only in letter case are the same: {same}."] if same else []


def _foreign_labels(labels: set[str], task: Task) -> Notes:
    foreign = sorted(label for label in labels if not task.accepts(label))
    note = Note(f"these labels are not the task's, and are scored as they are: {a_few(foreign)}.")
    return Notes([note] if foreign else [])


def _markup(elements: set[str]) -> Notes:
    note = Note(f"read as markup, not as entities: {a_few(sorted(elements), _ELEMENTS_SHOWN)}.")
    return Notes([note] if elements else [])


def _with_own_options(failure: Failure) -> Failure:
    findings = tuple(findings_for_hypothesis(failure.findings))
    return replace(failure, message=for_hypothesis(failure.message), findings=findings)


def _failure(name: str, side: Side[Any], settings: JobSettings) -> Failure:
    flags = {declared.key for declared in options_of(type(settings))}
    findings = folded(side.findings, side.documents)
    codes = {finding.code for finding in findings}
    if codes == {"missing-document"}:
        reason = "It lacks documents."
        if "missing" in flags:
            reason += " To count their entities as deletions: --missing deletions."
    elif codes == {"changed-text"}:
        reason = "Its text is not the reference's."
        if "align" in flags:
            reason += " If it is ASR or OCR output: --align."
    elif side.errors:
        reason = side.errors[0]
    elif findings[0].cause or len(findings) == 1:
        reason = findings[0].message
    else:
        reason = "It has faults that forbid scoring."
    return Failure(name, f"{name} was not scored. {reason}", tuple(findings))
