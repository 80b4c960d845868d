"""Normalizing one batch, up to the drafts of its files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.formats.rewriting import Rewritten, rewrite
from normalizer.model.arrays import Ints, ints, mask
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.findings import CODES, Finding
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.sums import Partial
from normalizer.rules.changes import changes_between, describe
from normalizer.rules.doubts import Doubts, doubts_of
from normalizer.rules.engine import Engine
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory
from normalizer.running.outputs import Destination
from normalizer.storage.staging import Staged

_MENDING = "offsets"  # what a result calls the cause, where stated offsets are put right


@dataclass
class Normalized(Partial):
    """What the rules did to some batches."""

    files: int
    entities: int
    changed_entities: int
    changed_files: list[str]
    by_rule: Counter[str]
    changes: list[Change]
    findings: list[Finding]
    doubts: Doubts
    lessons: Lessons
    inventories: dict[int, Inventory]  # by input
    presumed: Counter[str]  # the elements that nothing names as entities
    documents: list[Document] = field(default_factory=list)  # of those given in memory
    staged: list[Staged] = field(default_factory=list)


class Normalizer(NamedTuple):
    """Applies rules to batches. A file that cannot be read or rewritten stays as it is."""

    reader: Reader
    rules: Mapping[str, Sequence[Rule]]  # by the task's name
    lists_changes: bool
    destinations: Sequence[Destination] = ()  # one for each input, if files are written

    def normalize(self, knowledge: Knowledge, batch: Batch) -> Normalized:
        """Apply the rules, prove the rewritten files, and stage them if they are to be written."""
        rules = self.rules[batch.task.name]
        as_written = self.reader.read_as_written(batch.entries, batch.task)
        corpus = self.reader.with_mapped_labels(as_written, batch.task, filtered=False)
        source = corpus.source
        faults = [
            own for own in corpus.faults if CODES[own.code].fatal or own.code == "misdecoded-text"
        ]
        is_sound = corpus.spans_outside(source.files_with(faults))
        is_presumed = mask(len(corpus.spans), corpus.origin.presumed)
        is_wanted = self.reader.with_mapped_labels(as_written, batch.task).spans.label != DROPPED
        rows = np.flatnonzero(corpus.trusted_spans() & is_wanted)
        evidence = Evidence(corpus, knowledge)
        run = Engine(corpus, rules, evidence).run(rules, rows)
        after = _as_spelt(as_written.spans, corpus.spans, run.spans)
        faults += run.blocked_changes(corpus)

        is_changed = run.spans.differs_from(corpus.spans)
        changed_files = set(corpus.files[corpus.spans.document[is_changed]].tolist())
        reading = self.reader.reading(batch.task)
        rewritten = Rewritten({}, [])
        is_mended = np.zeros(len(corpus.spans), bool)
        if batch.format.is_editable:
            rewritten = rewrite(as_written, after, batch.format, reading, keep_valid=True)
            faults += rewritten.faults
            changed_files = set(rewritten.contents)
            is_sound &= corpus.spans_outside(source.files_with(rewritten.faults))
            is_mended = is_sound & mask(len(corpus.spans), ints(corpus.origin.miscounted))
        staged = []
        if self.destinations:
            destination = self.destinations[batch.input]
            staged = destination.stage_copies(batch.entries, source, rewritten.contents, reading)

        steps = [step.only(np.flatnonzero(is_sound[step.rows])) for step in run.steps]
        made = replace(run, steps=steps)
        by_rule = Counter({rule.id: len(made.changed_by(rule)) for rule in rules})
        by_rule[_MENDING] = int(np.count_nonzero(is_mended))
        changes: list[Change] = []
        if self.lists_changes:
            changes = _mendings(corpus, np.flatnonzero(is_mended)) + describe(corpus, steps)[0]
        is_in_memory = batch.entries[0].corpus is not None
        return Normalized(
            files=len(source.files),
            entities=int(np.count_nonzero(is_wanted)),
            changed_entities=int(np.count_nonzero((is_changed & is_sound) | is_mended)),
            changed_files=[source.files[file].path for file in sorted(changed_files)],
            by_rule=by_rule,
            changes=changes,
            findings=source.findings(faults),
            doubts=doubts_of(corpus, rules, run),
            lessons=Lessons.of(corpus, rules, run, rows, evidence),
            inventories={batch.input: Inventory.of(corpus)},
            presumed=Counter(corpus.spans[is_presumed & is_wanted].labels_used()),
            documents=corpus.with_spans(after).documents() if is_in_memory else [],
            staged=staged,
        )


def _mendings(corpus: Corpus, rows: Ints) -> list[Change]:
    """For each of some miscounted spans, the change from its stated offsets to the right ones."""
    spans = corpus.spans[rows]
    unchanged = changes_between(corpus, rows, spans, spans, repeat(_MENDING), repeat(""))
    changes = []
    for row, change in zip(rows.tolist(), unchanged, strict=True):
        start, end = corpus.origin.miscounted[row]
        changes.append(replace(change, before=replace(change.before, start=start, end=end)))
    return changes


def _as_spelt(written: Spans, mapped: Spans, result: Spans) -> Spans:
    """A label map tells the rules what labels mean. Only a rule changes how one is written."""
    spelt = result.renamed(str, first=written.labels)
    keeps_label = result.label == mapped.label
    return replace(spelt, label=np.where(keeps_label, written.label, spelt.label))
