"""Counting how one batch is annotated, and afterwards finding the examples in it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.jobs.audit.edges import EdgeCounts, count_edges
from normalizer.jobs.audit.inconsistencies import Example
from normalizer.jobs.audit.moves import moves_of
from normalizer.jobs.audit.sightings import Marked, Sighting, Unmarked
from normalizer.jobs.audit.strings import StringCounts, count_strings
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.mentions import mentions_in_context
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.sums import Partial
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.rule import Rule
from normalizer.running.batches import Batch
from normalizer.running.inventory import Inventory


@dataclass
class Counted(Partial):
    """How some batches are annotated."""

    documents: int
    lengths: Counter[tuple[str, int]]  # the spans, by label and number of words
    edges: EdgeCounts
    strings: StringCounts
    inventories: dict[int, Inventory]  # by input
    findings: list[Finding]


class Surveyor(NamedTuple):
    """Reads batches for an audit. `rules` are those that might settle an inconsistency."""

    reader: Reader
    rules: Sequence[Rule]

    def survey(self, knowledge: Knowledge, batch: Batch) -> Counted:
        """Count what stands at each span's edges, and how each string is marked."""
        corpus = self._read(batch)
        spans = corpus.spans[corpus.spans.alive]
        words = (len(mention.split()) for mention in corpus.mentions(spans))
        moves = moves_of(corpus, self.rules, Evidence(corpus, knowledge))
        return Counted(
            documents=len(corpus),
            lengths=Counter(zip(spans.names(), words, strict=True)),
            edges=count_edges(corpus, moves, batch.number),
            strings=count_strings(corpus, moves, batch.number),
            inventories={batch.input: Inventory.of(corpus)},
            findings=corpus.fatal_findings(),
        )

    def examples(
        self, batches: Sequence[Batch], sightings: Iterable[Sighting]
    ) -> dict[Sighting, Example]:
        """Only the examples that are shown are located, by reading their batches again."""
        by_batch = defaultdict(list)
        for sighting in dict.fromkeys(sightings):
            by_batch[sighting.batch].append(sighting)
        examples: dict[Sighting, Example] = {}
        for number, own in by_batch.items():
            corpus = self._read(batches[number])
            marked = [sighting for sighting in own if isinstance(sighting, Marked)]
            unmarked = [sighting for sighting in own if isinstance(sighting, Unmarked)]
            examples.update(zip(marked, _marked_examples(corpus, marked), strict=True))
            examples.update(zip(unmarked, _unmarked_examples(corpus, unmarked), strict=True))
        return examples

    def _read(self, batch: Batch) -> Corpus:
        """Without whitespace at spans' edges, and without the spans of broken files."""
        corpus = self.reader.read(batch.entries, batch.task)
        spans = corpus.spans.stripped(corpus.text)
        is_sound = corpus.spans_outside(corpus.broken_files())
        return corpus.with_spans(replace(spans, label=np.where(is_sound, spans.label, DROPPED)))


def _marked_examples(corpus: Corpus, sightings: Sequence[Marked]) -> Iterator[Example]:
    rows = ints(sighting.row for sighting in sightings)
    positions, _ = corpus.origin.locate_spans(corpus.spans, rows)
    return _examples_at(corpus, corpus.spans[rows], positions)


def _unmarked_examples(corpus: Corpus, sightings: Sequence[Unmarked]) -> Iterator[Example]:
    spans = Spans(
        start=ints(sighting.start for sighting in sightings),
        end=ints(sighting.end for sighting in sightings),
        label=np.full(len(sightings), DROPPED),
        document=ints(sighting.document for sighting in sightings),
        labels=(),
    )
    positions, _ = corpus.origin.locate(spans.start, spans.end)
    return _examples_at(corpus, spans, positions)


def _examples_at(corpus: Corpus, spans: Spans, positions: Ints) -> Iterator[Example]:
    paths, lines, columns = corpus.source.coordinates(positions)
    return map(Example, paths, lines, columns, mentions_in_context(corpus, spans))
