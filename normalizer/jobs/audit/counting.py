"""Counting how one batch is annotated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.jobs.audit.edges import EdgeCounts, count_edges
from normalizer.jobs.audit.moves import moves_of
from normalizer.jobs.audit.sightings import Watch
from normalizer.jobs.audit.strings import StringCounts, count_strings
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED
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
    keeps_all: bool  # of the sightings

    def survey(self, knowledge: Knowledge, batch: Batch) -> Counted:
        """Count what stands at each span's edges, and how each string is marked."""
        corpus = read_for_audit(self.reader, batch)
        watch = Watch(batch.number, self.keeps_all)
        spans = corpus.spans[corpus.spans.alive]
        words = (len(mention.split()) for mention in corpus.mentions(spans))
        moves = moves_of(corpus, self.rules, Evidence(corpus, knowledge))
        return Counted(
            documents=int(np.count_nonzero(~corpus.broken_documents())),
            lengths=Counter(zip(spans.names(), words, strict=True)),
            edges=count_edges(corpus, moves, watch),
            strings=count_strings(corpus, moves, watch),
            inventories={batch.input: Inventory.of(corpus)},
            findings=corpus.fatal_findings(),
        )


def read_for_audit(reader: Reader, batch: Batch) -> Corpus:
    """Without whitespace at spans' edges, and without the spans of broken files."""
    corpus = reader.read(batch.entries, batch.task)
    spans = corpus.spans.stripped(corpus.text)
    is_sound = corpus.spans_outside(corpus.broken_files())
    return corpus.with_spans(replace(spans, label=np.where(is_sound, spans.label, DROPPED)))
