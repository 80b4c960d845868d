"""`normalize`: apply rules, and write the files back with only their annotation changed."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader
from normalizer.formats.registry import FORMATS
from normalizer.formats.rewriting import rewrite
from normalizer.model.arrays import ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import CODES, Fault, Finding
from normalizer.model.spans import Spans
from normalizer.rules.changes import describe, part_of
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.rules.selection import Rules, rules_for
from normalizer.running.batches import Batch, batches
from normalizer.running.options import Options, Setup
from normalizer.running.outputs import destinations
from normalizer.running.results import Result, has_errors, joined, notes_from, remarks
from normalizer.storage.saving import save_files
from normalizer.tasks.datafiles import SCHEMAS, NameOrPath
from normalizer.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class NormalizationResult(Result):
    rule_set: str
    files: int
    entities: int
    changed_entities: int
    changed_files: list[str]
    by_rule: dict[str, int]  # how many entities each rule changed
    changes: list[Change]
    findings: list[Finding]  # what was left alone, and why
    documents: list[Document] = field(default_factory=list, metadata={"json": False})

    @property
    def ok(self) -> bool:
        """Whether every file could be read and, where it had to be, rewritten."""
        return not has_errors(self.findings)


@dataclass(frozen=True)
class _Job:
    batch: Batch
    rules: Sequence[Rule]
    targets: Mapping[str, str]  # by input path; the path itself for a change in place


@dataclass
class _Done:
    counts: Counter[str]
    by_rule: Counter[str]
    changed_files: list[str]
    changes: list[Change]
    findings: list[Finding]
    remarks: Counter[str]
    documents: list[Document]


@dataclass(frozen=True)
class _Worker:
    reader: Reader
    list_changes: bool

    def __call__(self, job: _Job) -> _Done:
        batch = job.batch
        as_written = self.reader.read_as_written(batch.entries, batch.task)
        corpus = as_written.with_spans(as_written.spans.renamed(self.reader.renamer(batch.task)))
        sound = corpus.spans_outside(corpus.broken_files())
        run = Engine(corpus, job.rules).run(job.rules, np.flatnonzero(sound))
        changed = np.flatnonzero(run.spans.differs_from(corpus.spans))
        faults = [fault for fault in corpus.faults if CODES[fault.code].fatal]
        faults += run.faults(corpus)
        files = corpus.source.files
        touched = set(corpus.files[corpus.spans.document[changed]].tolist())
        format = FORMATS.get(batch.format)
        after = _as_spelt(as_written.spans, corpus.spans, run.spans)
        if format and format.writable:
            contents, refused = rewrite(as_written, after, format, self.reader.reading(batch.task))
            if format.name == "xml" and contents:
                refused += _schema_refusals(as_written, after, contents, batch.task)
            faults += refused
            touched = set(contents)
            sound &= corpus.spans_outside(
                corpus.source.file_of(ints(fault.start for fault in refused))
            )
            save_files(corpus.source, contents, job.targets)

        steps = [part_of(step, np.flatnonzero(sound[step.rows])) for step in run.steps]
        made = replace(run, steps=steps)
        counts = Counter(files=len(files), entities=len(corpus.spans))
        counts["changed"] = int(np.count_nonzero(sound[changed]))
        return _Done(
            counts,
            Counter({rule.id: len(made.changed_by(rule)) for rule in job.rules}),
            [files[file].path for file in sorted(touched)],
            describe(corpus, steps)[0] if self.list_changes else [],
            corpus.source.findings(faults),
            remarks(corpus),
            [] if format else corpus.with_spans(after).documents(),
        )


def _as_spelt(written: Spans, mapped: Spans, result: Spans) -> Spans:
    """A label map tells the rules what labels mean. Only a rule changes how one is written."""
    spelt = result.renamed(str, first=written.labels)
    return replace(spelt, label=np.where(result.label == mapped.label, written.label, spelt.label))


def _schema_refusals(
    corpus: Corpus, after: Spans, contents: dict[int, bytes], task: Task
) -> list[Fault]:
    """Takes the files that would turn invalid out of `contents`."""
    # The built-in DTDs allow text wherever an entity may stand, so a moved boundary is safe there.
    is_foreign = b"<!ELEMENT" in corpus.source.data or (
        task.schema and task.schema.parent != SCHEMAS
    )
    if not is_foreign and np.array_equal(after.label, corpus.spans.label):
        return []
    from normalizer.formats.inline.schema_files import open_schema
    from normalizer.formats.inline.schemas import newly_invalid

    files = corpus.source.files
    changed = {file: own.decode(files[file].encoding).encode() for file, own in contents.items()}
    schema = open_schema(task.schema) if task.schema else None
    faults = newly_invalid(corpus.source, changed, schema)
    for file in corpus.source.file_of(ints(fault.start for fault in faults)).tolist():
        del contents[file]
    return faults


def normalize(
    *inputs: Annotated,
    rules: Rules = None,
    enable: Sequence[str] = (),
    disable: Sequence[str] = (),
    output: NameOrPath | None = None,
    in_place: bool = False,
    list_changes: bool = True,
    **options: Unpack[Options],
) -> NormalizationResult:
    """Apply the rules. Files are written only with `output` or `in_place`.

    Documents given in memory come back in the result's `documents`.
    """
    setup = Setup.of(options)
    if output is not None and in_place:
        raise AnnonormError("Give at most one of output and in_place.")
    if setup.reader.labels:
        raise AnnonormError("normalize takes every label; limit a rule with its `labels` key.")
    opened = setup.reader.open_all(inputs)
    parts = batches(opened, setup.reader)
    for part in parts:
        if (
            (in_place or output is not None)
            and part.format in FORMATS
            and not FORMATS[part.format].writable
        ):
            raise AnnonormError(
                f"{part.format} files are only read. Convert them, then normalize those."
            )
    targets = {} if output is None else destinations(opened, os.fspath(output))
    rule_sets = {
        task: rules_for(task, rules, enable, disable)
        for task in dict.fromkeys(p.task for p in parts)
    }
    jobs = []
    for part in parts:
        paths = [path for entry in part.entries for path in entry.paths]
        own = {path: targets.get(path, path) for path in paths} if targets or in_place else {}
        jobs.append(_Job(part, rule_sets[part.task].rules, own))
    done = setup.map(_Worker(setup.reader, list_changes), jobs)

    counts = sum((part.counts for part in done), Counter[str]())
    notes = [note for given in opened for note in given.notes]
    if one_sided := [r.id for own in rule_sets.values() for r in own.rules if r.side != "both"]:
        notes.append(
            f"These rules are meant for a system's output, not a reference: {joined(one_sided)}."
        )
    for number, given in enumerate(opened):
        own_parts = (d.remarks for d, part in zip(done, parts, strict=True) if part.input == number)
        notes += notes_from(given.name, sum(own_parts, Counter()))
    return NormalizationResult(
        task=joined(part.task.name for part in parts),
        format=joined(part.format for part in parts),
        notes=notes,
        rule_set=joined(f"{rules.name}@{rules.digest}" for rules in rule_sets.values()),
        files=counts["files"],
        entities=counts["entities"],
        changed_entities=counts["changed"],
        changed_files=[path for part in done for path in part.changed_files],
        by_rule=dict(sum((part.by_rule for part in done), Counter[str]())),
        changes=[change for part in done for change in part.changes],
        findings=sorted((f for part in done for f in part.findings), key=lambda f: f.order),
        documents=[document for part in done for document in part.documents],
    )
