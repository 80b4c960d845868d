"""Merging the systems' parts of one batch, up to the drafts of its files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader, require_sound
from normalizer.formats.rewriting import in_place_of, reannotate
from normalizer.jobs.combine.contest import Ballot
from normalizer.jobs.combine.losses import missing_from, voteless_winners
from normalizer.jobs.combine.proposals import Proposal
from normalizer.jobs.combine.uniting import unite
from normalizer.jobs.combine.voting import hold_vote
from normalizer.model.arrays import NONE, Bools, Ints
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.notes import Note
from normalizer.model.spans import DROPPED, Spans
from normalizer.pairing.paired import PairedCorpora, pair
from normalizer.rules.engine import Engine
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run
from normalizer.running.inventory import Inventory
from normalizer.running.outputs import Destination
from normalizer.running.paired_batches import PairedBatch, PairedPartial
from normalizer.running.results import has_errors
from normalizer.storage.staging import Staged
from normalizer.tasks.task import Task

_NO_VOTE = Note("a span that is empty, or lies inside a token, has no vote.", is_counted=True)
_UNSHARED = Note(
    "a span lies in a note, deletion or list that either this system or the first one lacks.",
    is_counted=True,
)


@dataclass
class Merged(PairedPartial):
    """What came of some batches. Systems go by their names."""

    mismatches: dict[str, list[Finding]] = field(default_factory=dict)  # with the first system
    proposed: Counter[str] = field(default_factory=Counter)
    inventories: dict[str, Inventory] = field(default_factory=dict)
    losses: Counter[str] = field(default_factory=Counter)  # by kind of annotation
    closing_notes: list[str] = field(default_factory=list)  # once all batches are added up
    lessons: Lessons = field(default_factory=Lessons)  # of the first system
    entities: int = 0
    staged: list[Staged] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # if nothing is written


class Merger(NamedTuple):
    """Merges batches, in which the first system has the reference's place."""

    reader: Reader
    task: Task
    rules: Sequence[Rule]
    ballot: Ballot
    names: Sequence[str]
    destination: Destination | None = None

    def merge(self, knowledge: Knowledge, batch: PairedBatch) -> Merged:
        """Vote on the spans, and put the winners in the first system's text."""
        as_written = require_sound(self.reader.read_as_written(batch.reference, self.task))
        first = self.reader.with_mapped_labels(as_written, self.task)
        merged = Merged(inventories={self.names[0]: Inventory.of(first)})
        with_itself = PairedCorpora(first, first, np.arange(len(first)))
        evidence = Evidence(first, knowledge)
        rows, run = self._run_rules(first, evidence)
        merged.lessons = Lessons.of(first, self.rules, run, rows, evidence)
        proposals = [_proposal(first, with_itself, run)]
        proposals += self._other_proposals(first, batch, evidence, merged)
        if merged.mismatches:
            return merged

        capacity = self.ballot.capacity._replace(nested_spans=first.origin.holds_nested_spans)
        ballot = self.ballot._replace(capacity=capacity)
        outcome = hold_vote(self._votes(first, proposals, merged), ballot)
        united = unite(first, proposals, outcome)
        merged.entities = len(united.spans)
        written = None
        if self.destination and batch.reference:
            merged.staged, written = self._stage(self.destination, batch, as_written, united.spans)
        else:
            merged.documents = first.with_spans(united.spans).documents()
        merged.losses += outcome.unheld + missing_from(written, united)
        return merged

    def _other_proposals(
        self, first: Corpus, batch: PairedBatch, evidence: Evidence, merged: Merged
    ) -> list[Proposal]:
        """The other systems' spans on the first one's text. What pairing finds goes in `merged`."""
        proposals = []
        for number, (name, answers) in enumerate(zip(self.names[1:], batch.systems, strict=True)):
            corpus = require_sound(self.reader.read(answers.entries, self.task))
            paired = pair(first, corpus, by_order=answers.by_order)
            batch.confirm(paired.findings)
            merged.note_unpaired(number, paired.findings)
            if has_errors(paired.findings):
                merged.mismatches[name] = list(paired.findings)
                continue
            merged.inventories[name] = Inventory.of(corpus)
            merged.inventories[name].notes[_UNSHARED] = paired.count_unshared()
            for finding in paired.findings:
                merged.inventories[name].notes[Note(f"paired by row. {finding.message}")] += 1
            _, run = self._run_rules(paired.hypothesis, evidence)
            proposals.append(_proposal(corpus, paired, run))
        return proposals

    def _run_rules(self, corpus: Corpus, evidence: Evidence) -> tuple[Ints, Run]:
        """The rows that the rules may change, and their run."""
        if not self.rules:
            return NONE, Run(corpus.spans, steps=[], notices=[], considered=NONE)
        rows = np.flatnonzero(corpus.trusted_spans())
        return rows, Engine(corpus, self.rules, evidence).run(self.rules, rows)

    def _votes(self, first: Corpus, proposals: Sequence[Proposal], merged: Merged) -> list[Spans]:
        """Each system's spans, with those dropped that have no vote. Counts go in `merged`."""
        votes = []
        voteless = []
        for name, proposal in zip(self.names, proposals, strict=True):
            spans = proposal.spans
            has_vote = _is_expressible(first, spans)
            votes.append(replace(spans, label=np.where(has_vote, spans.label, DROPPED)))
            voteless.append(spans[~has_vote & (spans.label != DROPPED)])
            merged.proposed[name] = len(votes[-1].alive)
            merged.inventories[name].notes[_NO_VOTE] = len(voteless[-1])
        merged.losses += voteless_winners(voteless, self.ballot.quorum)
        return votes

    def _stage(
        self, destination: Destination, batch: PairedBatch, first: Corpus, winners: Spans
    ) -> tuple[list[Staged], Corpus]:
        """The drafts of the new files, and what they hold when they are read back."""
        reading = self.reader.reading(self.task)
        format = batch.reference[0].format
        contents, faults, written = reannotate(first, winners, format, reading)
        if written is not None and not faults:
            faults = format.newly_invalid(
                first, in_place_of(first, winners), written.source, self.task
            )
        if faults or written is None:
            message = f"The merged spans do not fit the files of {self.names[0]}."
            raise AnnonormError(message, first.source.findings(faults))
        return destination.stage_copies(batch.reference, first.source, contents, reading), written


def _proposal(corpus: Corpus, paired: PairedCorpora, run: Run) -> Proposal:
    spans = run.spans
    return Proposal(paired.on_reference(spans), spans.document, corpus.origin, paired.partner)


def _is_expressible(corpus: Corpus, spans: Spans) -> Bools:
    return corpus.can_mark(spans) & (spans.end > spans.start)
