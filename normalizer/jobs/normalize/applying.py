"""Normalizing one batch, up to the drafts of its files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.decisions.locating import Locator
from normalizer.decisions.orders import Tally
from normalizer.decisions.recording import Recorded
from normalizer.formats.reader import Reader
from normalizer.jobs.normalize.outcome import Outcome
from normalizer.jobs.normalize.revising import Reviser
from normalizer.model.arrays import mask
from normalizer.model.changes import Change
from normalizer.model.document import Document
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED
from normalizer.model.sums import Partial
from normalizer.rules.doubts import Doubts, doubts_of
from normalizer.rules.engine import Engine
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory
from normalizer.running.outputs import Destination
from normalizer.running.versions import Versions, new_version
from normalizer.storage.ledger import Ledger
from normalizer.storage.staging import Staged


@dataclass
class Normalized(Partial):
    """What the decisions and the rules did to some batches."""

    files: int
    entities: int
    changed_entities: int
    changed_files: list[str]
    by_rule: Counter[str]
    by_label: Counter[str]  # afterwards
    findings: list[Finding]
    doubts: Doubts
    lessons: Lessons
    inventories: dict[int, Inventory]  # by input
    presumed: Counter[str]  # the elements that nothing names as entities
    decisions: Tally
    steps: Ledger[Change] = field(default_factory=Ledger)  # each rule's own changes
    recorded: Recorded = field(default_factory=Recorded)  # each span's net change, and any doubts
    documents: list[Document] = field(default_factory=list)  # of those given in memory
    staged: list[Staged] = field(default_factory=list)
    versions: Versions = field(default_factory=dict)


class Listing(NamedTuple):
    """Which records of the changes are wanted."""

    steps: bool = False
    unmade_steps: bool = False  # doubts and blocked changes, among the steps
    net_changes: bool = False
    doubts: bool = False  # and blocked changes, among the net changes
    documents: bool = False
    versions: bool = False  # of the inputs, for a later stage to read


class Normalizer(NamedTuple):
    """Applies rules to batches. A file that cannot be read or rewritten stays as it is."""

    reader: Reader
    rules: Mapping[str, Sequence[Rule]]  # by the task's name
    listing: Listing
    locator: Locator | None = None
    destinations: Sequence[Destination] = ()  # one for each input, if files are written

    def normalize(self, knowledge: Knowledge, batch: Batch) -> Normalized:
        """Revise the spans, prove the rewritten files, and stage them if they are to be written."""
        rules = self.rules[batch.task.name]
        as_written = self.reader.read_as_written(batch.entries, batch.task)
        corpus = self.reader.with_mapped_labels(as_written, batch.task, filtered=False)
        is_wanted = self.reader.with_mapped_labels(as_written, batch.task).spans.label != DROPPED
        rows = np.flatnonzero(corpus.trusted_spans() & is_wanted)
        evidence = Evidence(corpus, knowledge)
        # Habits are counted without the decisions, so that these alter no undecided change.
        run = Engine(corpus, rules, evidence).run(rules, rows)
        lessons = Lessons.of(corpus, rules, run, rows, evidence)

        reading = self.reader.reading(batch.task)
        reviser = Reviser(as_written, corpus, batch.format, reading)
        tally = Tally()
        if self.locator is None:
            revised = reviser.by_rules(run)
        else:
            located = self.locator.locate(corpus, run.spans)
            revised = reviser.by_decisions(located, rules, rows, evidence)
            lessons.note_marks(corpus, rules, revised.decided_spans)
            tally = located.tally

        outcome = Outcome(corpus, revised, is_written=batch.format.is_editable)
        is_presumed = mask(len(corpus.spans), corpus.origin.presumed)
        done = Normalized(
            files=corpus.source.file_count,
            entities=int(np.count_nonzero(is_wanted)),
            changed_entities=outcome.count_changed(),
            changed_files=outcome.changed_files(),
            by_rule=outcome.counts_by_cause(rules),
            by_label=Counter(revised.run.spans[is_wanted].labels_used()),
            findings=outcome.findings(),
            doubts=doubts_of(corpus, rules, revised.run),
            lessons=lessons,
            inventories={batch.input: Inventory.of(corpus)},
            presumed=Counter(corpus.spans[is_presumed & is_wanted].labels_used()),
            decisions=tally,
        )
        if self.listing.steps:
            done.steps = outcome.steps(self.listing.unmade_steps)
        if self.listing.net_changes:
            done.recorded = outcome.recorded(self.listing.doubts, self.listing.documents)
        if batch.entries[0].corpus is not None and not self.listing.versions:
            done.documents = corpus.with_spans(revised.spans.in_order()).documents()
        if self.listing.versions:
            changed = as_written.with_spans(revised.spans.in_order())
            entries = new_version(batch.entries, changed, revised.rewritten.contents)
            done.versions = {batch.input: entries}
        if self.destinations:
            destination = self.destinations[batch.input]
            contents = revised.rewritten.contents
            done.staged = destination.stage_copies(batch.entries, corpus.source, contents, reading)
        return done
