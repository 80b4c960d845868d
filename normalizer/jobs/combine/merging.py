"""Merging the systems' parts of one batch, up to the drafts of its files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader, require_sound
from normalizer.formats.rewriting import reannotate
from normalizer.jobs.combine import voting
from normalizer.model.arrays import Bools
from normalizer.model.corpus import Corpus
from normalizer.model.details import count_details
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.notes import Note, Notes
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora, pair
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.running.outputs import Destination
from normalizer.running.paired_batches import PairedBatch, PairedPartial
from normalizer.running.results import has_errors, notes_on
from normalizer.storage.staging import Staged
from normalizer.tasks.task import Task

_NO_VOTE = Note("a span that is empty, or lies inside a token, has no vote.", is_counted=True)


@dataclass
class Merged(PairedPartial):
    """What came of some batches. Systems go by their names."""

    mismatches: dict[str, list[Finding]] = field(default_factory=dict)  # with the first system
    proposed: Counter[str] = field(default_factory=Counter)
    notes: dict[str, Notes] = field(default_factory=dict)
    left_behind: set[str] = field(default_factory=set)  # kinds of annotation
    entities: int = 0
    staged: list[Staged] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # if nothing is written


class Merger(NamedTuple):
    """Merges batches, in which the first system has the reference's place."""

    reader: Reader
    task: Task
    rules: Sequence[Rule]
    ballot: voting.Ballot
    names: Sequence[str]
    destination: Destination | None = None

    def merge(self, batch: PairedBatch) -> Merged:
        """Vote on the spans, and put the winners in the first system's text."""
        as_written = require_sound(self.reader.read_as_written(batch.reference, self.task))
        first = self.reader.with_mapped_labels(as_written, self.task)
        merged = Merged(notes={self.names[0]: notes_on(first)})
        with_itself = PairedCorpora(first, first, np.arange(len(first)))
        proposals = [self._proposal(with_itself), *self._other_proposals(first, batch, merged)]
        if merged.mismatches:
            return merged

        votes = []
        for name, spans in zip(self.names, proposals, strict=True):
            own_votes = spans[_is_expressible(first, spans)]
            merged.proposed[name] = len(own_votes)
            merged.notes[name][_NO_VOTE] = len(spans) - len(own_votes)
            votes.append(own_votes)
        nesting = self.ballot.nesting and first.origin.holds_nested_spans
        winners = voting.merge(votes, self.ballot._replace(nesting=nesting))
        merged.entities = len(winners)
        merged.left_behind.update(+first.origin.annotations_beyond_spans())
        merged.left_behind.update(count_details(first.spans.each_details()))
        if self.destination:
            merged.staged = self._stage(self.destination, batch, as_written, winners)
        else:
            merged.documents = first.with_spans(winners).documents()
        return merged

    def _other_proposals(self, first: Corpus, batch: PairedBatch, merged: Merged) -> list[Spans]:
        """The other systems' spans on the first one's text. What pairing finds goes in `merged`."""
        proposals = []
        for number, (name, answers) in enumerate(zip(self.names[1:], batch.systems, strict=True)):
            corpus = require_sound(self.reader.read(answers.entries, self.task))
            paired = pair(first, corpus, by_order=answers.by_order)
            merged.note_unpaired(number, paired.findings)
            if has_errors(paired.findings):
                merged.mismatches[name] = list(paired.findings)
                continue
            merged.notes[name] = notes_on(corpus)
            for finding in paired.findings:
                merged.notes[name][Note(f"paired by row. {finding.message}")] += 1
            proposals.append(self._proposal(paired))
        return proposals

    def _proposal(self, paired: PairedCorpora) -> Spans:
        corpus = paired.hypothesis
        spans = Engine(corpus, self.rules).run(self.rules).spans if self.rules else corpus.spans
        return paired.on_reference(spans[spans.alive])

    def _stage(
        self, destination: Destination, batch: PairedBatch, first: Corpus, winners: Spans
    ) -> list[Staged]:
        if not batch.reference:
            return []
        reading = self.reader.reading(self.task)
        contents, faults = reannotate(first, winners, batch.reference[0].format, reading)
        if faults:
            message = f"The merged spans do not fit the files of {self.names[0]}."
            raise AnnonormError(message, first.source.findings(faults))
        return destination.stage_copies(batch.reference, first.source, contents, reading)


def _is_expressible(corpus: Corpus, spans: Spans) -> Bools:
    can_start = corpus.origin.can_cut(corpus.text, spans.start, at_end=False)
    can_end = corpus.origin.can_cut(corpus.text, spans.end, at_end=True)
    return can_start & can_end & (spans.end > spans.start)
