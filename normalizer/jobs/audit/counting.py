"""Counting how one batch is annotated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.reader import Reader
from normalizer.jobs.audit.edges import EdgeCounts, count_edges, surroundings
from normalizer.jobs.audit.moves import moves_of
from normalizer.jobs.audit.sightings import Watch
from normalizer.jobs.audit.strings import Strings, list_strings
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED
from normalizer.model.sums import Partial
from normalizer.rules.engine import Engine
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
    strings: Strings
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
        engine = Engine(corpus, self.rules, Evidence(corpus, knowledge))
        moves = moves_of(corpus, self.rules, engine)
        beyond = surroundings(corpus)
        strings = list_strings(corpus, beyond, moves, batch.number)
        return Counted(
            documents=int(np.count_nonzero(~corpus.broken_documents())),
            lengths=_lengths(corpus, strings),
            edges=count_edges(corpus, beyond, moves, watch),
            strings=strings,
            inventories={batch.input: Inventory.of(corpus)},
            findings=corpus.fatal_findings(),
        )


def _lengths(corpus: Corpus, strings: Strings) -> Counter[tuple[str, int]]:
    words = (text.count(" ") + 1 for text in strings.texts)
    empty = corpus.spans[corpus.spans.start == corpus.spans.end]
    lengths = Counter(zip(strings.labels, words, strict=True))
    lengths.update((label, 0) for label in empty[empty.alive].names())
    return lengths


def read_for_audit(reader: Reader, batch: Batch) -> Corpus:
    """Without whitespace at spans' edges, and without the spans of broken files."""
    corpus = reader.read(batch.entries, batch.task)
    spans = corpus.spans.stripped(corpus.text)
    is_sound = corpus.spans_outside(corpus.broken_files())
    return corpus.with_spans(replace(spans, label=np.where(is_sound, spans.label, DROPPED)))
