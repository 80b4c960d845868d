"""Normalizing one batch, up to the drafts of its files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.formats.rewriting import rewrite
from normalizer.model.changes import Change
from normalizer.model.document import Document
from normalizer.model.findings import CODES, Finding
from normalizer.model.notes import Notes
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.rules.changes import describe
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.running.batches import Batch
from normalizer.running.outputs import Destination
from normalizer.running.results import notes_on
from normalizer.storage.staging import Staged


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
    notes: dict[int, Notes]  # by input
    documents: list[Document] = field(default_factory=list)  # of those given in memory
    staged: list[Staged] = field(default_factory=list)


class Normalizer(NamedTuple):
    """Applies rules to batches. A file that cannot be read or rewritten stays as it is."""

    reader: Reader
    rules: Mapping[str, Sequence[Rule]]  # by the task's name
    lists_changes: bool
    destinations: Sequence[Destination] = ()  # one for each input, if files are written

    def normalize(self, batch: Batch) -> Normalized:
        """Apply the rules, prove the rewritten files, and stage them if they are to be written."""
        rules = self.rules[batch.task.name]
        as_written = self.reader.read_as_written(batch.entries, batch.task)
        corpus = self.reader.with_mapped_labels(as_written, batch.task)
        source = corpus.source
        # In misdecoded text, a rule would take a part of a letter for a space or a mark.
        faults = [
            own for own in corpus.faults if CODES[own.code].fatal or own.code == "misdecoded-text"
        ]
        may_change = corpus.spans_outside(source.files_with(faults))
        run = Engine(corpus, rules).run(rules, np.flatnonzero(may_change))
        is_changed = run.spans.differs_from(corpus.spans)
        after = _as_spelt(as_written.spans, corpus.spans, run.spans)
        faults += run.faults(corpus)

        changed_files = set(corpus.files[corpus.spans.document[is_changed]].tolist())
        staged = []
        if batch.format.is_editable:
            reading = self.reader.reading(batch.task)
            rewritten = rewrite(as_written, after, batch.format, reading, keep_valid=True)
            faults += rewritten.faults
            changed_files = set(rewritten.contents)
            may_change &= corpus.spans_outside(source.files_with(rewritten.faults))
            if self.destinations:
                destination = self.destinations[batch.input]
                staged = destination.stage_copies(
                    batch.entries, source, rewritten.contents, reading
                )

        steps = [step.only(np.flatnonzero(may_change[step.rows])) for step in run.steps]
        made = replace(run, steps=steps)
        changes, _ = describe(corpus, steps if self.lists_changes else [])
        is_in_memory = batch.entries[0].corpus is not None
        return Normalized(
            files=len(source.files),
            entities=len(corpus.spans),
            changed_entities=int(np.count_nonzero(is_changed & may_change)),
            changed_files=[source.files[file].path for file in sorted(changed_files)],
            by_rule=Counter({rule.id: len(made.changed_by(rule)) for rule in rules}),
            changes=changes,
            findings=source.findings(faults),
            notes={batch.input: notes_on(corpus)},
            documents=corpus.with_spans(after).documents() if is_in_memory else [],
            staged=staged,
        )


def _as_spelt(written: Spans, mapped: Spans, result: Spans) -> Spans:
    """A label map tells the rules what labels mean. Only a rule changes how one is written."""
    spelt = result.renamed(str, first=written.labels)
    keeps_label = result.label == mapped.label
    return replace(spelt, label=np.where(keeps_label, written.label, spelt.label))
