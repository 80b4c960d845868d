"""`audit`: where a corpus's annotation disagrees with itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Unpack

import numpy as np

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader
from normalizer.jobs.audit.edges import EdgeCounts, count_edges, disagreements
from normalizer.jobs.audit.inconsistencies import (
    EdgeInconsistency,
    Example,
    LabelProfile,
    Marking,
    StringConflict,
)
from normalizer.jobs.audit.strings import Conflict, StringCounts, Way, conflicts, count_strings
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document, Span
from normalizer.model.findings import Finding
from normalizer.model.mentions import mentions_in_context
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import boundary_rules
from normalizer.running.batches import Batch, batches
from normalizer.running.options import Options, Setup
from normalizer.running.results import Result, joined, notes_from, remarks

TOP = 200
KINDS = ("boundaries", "labels", "unmarked")


@dataclass(frozen=True, kw_only=True)
class AuditResult(Result):
    documents: int
    entities: int
    labels: list[LabelProfile]
    totals: dict[str, int]  # of each kind of inconsistency, of which the lists hold the top ones
    edges: list[EdgeInconsistency]
    strings: list[StringConflict]
    findings: list[Finding]  # of the files that could not be read


@dataclass
class _Counted:
    edges: EdgeCounts = field(default_factory=EdgeCounts)
    strings: StringCounts = field(default_factory=StringCounts)
    lengths: Counter[tuple[str, int]] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    documents: int = 0


@dataclass(frozen=True)
class _Worker:
    reader: Reader
    rules: Sequence[Rule]

    def read(self, batch: Batch) -> Corpus:
        corpus = self.reader.read(batch.entries, batch.task)
        spans = corpus.spans.stripped(corpus.text)
        is_sound = corpus.spans_outside(corpus.broken_files())
        return corpus.with_spans(replace(spans, label=np.where(is_sound, spans.label, DROPPED)))

    def __call__(self, job: tuple[int, Batch]) -> _Counted:
        corpus = self.read(job[1])
        spans = corpus.spans[corpus.spans.alive]
        lengths = Counter(
            zip(spans.names(), (len(m.split()) for m in corpus.mentions(spans)), strict=True)
        )
        edges, strings = count_edges(corpus, self.rules, job[0]), count_strings(corpus, job[0])
        return _Counted(
            edges, strings, lengths, remarks(corpus), corpus.fatal_findings(), len(corpus)
        )


def audit(*inputs: Annotated, top: int = TOP, **options: Unpack[Options]) -> AuditResult:
    """Profile a corpus, and list its `top` inconsistencies of each kind."""
    setup = Setup.of(options)
    opened = setup.reader.open_all(inputs)
    parts = batches(opened, setup.reader)
    worker = _Worker(setup.reader, boundary_rules(parts[0].task).rules)
    whole, *others = setup.map(worker, list(enumerate(parts)))
    for part in others:
        whole.edges.update(part.edges)
        whole.strings.update(part.strings)
        whole.lengths.update(part.lengths)
        whole.remarks.update(part.remarks)
        whole.findings += part.findings
        whole.documents += part.documents

    all_edges, all_strings = disagreements(whole.edges, worker.rules), conflicts(whole.strings)
    edges = all_edges[:top]
    strings = [c for kind in KINDS for c in islice((c for c in all_strings if c.kind == kind), top)]
    wanted = [
        s
        for found in edges
        for key in (found.inside, found.outside)
        for s in whole.edges.sightings[key]
    ]
    ways = {way: _sighting(whole.strings, way) for found in strings for way, _ in found.ways}
    examples = _examples(worker, parts, [*wanted, *ways.values()])
    return AuditResult(
        task=joined(part.task.name for part in parts),
        format=joined(part.format for part in parts),
        notes=[
            *(n for given in opened for n in given.notes),
            *notes_from(opened[0].name, whole.remarks),
        ],
        documents=whole.documents,
        entities=whole.lengths.total(),
        labels=_profile(whole.lengths),
        totals={"edges": len(all_edges)}
        | {k: sum(c.kind == k for c in all_strings) for k in KINDS},
        edges=[
            EdgeInconsistency(
                label=inside.label,
                edge=inside.edge,
                item=inside.item,
                role=inside.role,
                inside=whole.edges.counts[inside],
                outside=whole.edges.counts[outside],
                at_stake=at_stake,
                rule=rule,
                settled=settled,
                inside_examples=[examples[sighting] for sighting in whole.edges.sightings[inside]],
                outside_examples=[
                    examples[sighting] for sighting in whole.edges.sightings[outside]
                ],
            )
            for inside, outside, rule, settled, at_stake in edges
        ],
        strings=[
            StringConflict(
                found.kind,
                found.text,
                found.at_stake,
                rule,
                [Marking(*way, count, examples[ways[way]]) for way, count in found.ways],
            )
            for found, rule in zip(strings, _settling_rules(strings, worker.rules), strict=True)
        ],
        findings=whole.findings,
    )


_Sighting = tuple[int, ...]  # a batch, and a span or an unmarked range in it


def _sighting(counted: StringCounts, way: Way) -> _Sighting:
    if not way.marked:
        return counted.omissions[way.left]
    return counted.sightings[way if way.left or way.right else (way.marked, way.label)]


def _examples(
    worker: _Worker, parts: Sequence[Batch], wanted: Sequence[_Sighting]
) -> dict[_Sighting, Example]:
    """Only the examples that are shown are located, by reading their batches again."""
    by_batch = defaultdict(list)
    for sighting in dict.fromkeys(wanted):
        by_batch[sighting[0]].append(sighting)
    examples: dict[_Sighting, Example] = {}
    for batch, sightings in by_batch.items():
        corpus = worker.read(parts[batch])
        marked, unmarked = ([s for s in sightings if len(s) == size] for size in (2, 4))
        rows = ints(sighting[1] for sighting in marked)
        start, end, document = (ints(sighting[i] for sighting in unmarked) for i in (1, 2, 3))
        for own, spans, positions in [
            (marked, corpus.spans[rows], corpus.origin.locate_spans(corpus.spans, rows)[0]),
            (
                unmarked,
                Spans(start, end, start * 0 + DROPPED, document, ()),
                corpus.origin.locate(start, end)[0],
            ),
        ]:
            found = map(
                Example, *corpus.source.coordinates(positions), mentions_in_context(corpus, spans)
            )
            examples.update(zip(own, found, strict=True))
    return examples


def _settling_rules(found: Sequence[Conflict], rules: Sequence[Rule]) -> list[str | None]:
    """For each conflict of boundaries, the first rule that makes all of its ways the same."""
    documents = [
        Document(
            str(number), conflict.text, [Span(len(way.left), len(way.left + way.marked), way.label)]
        )
        for number, conflict in enumerate(found)
        for way, _ in conflict.ways
        if conflict.kind == "boundaries"
    ]
    corpus = Corpus.of(documents)
    engine = Engine(corpus, rules)
    settling: dict[str, str] = {}
    for rule in reversed(rules):
        outcomes = defaultdict(set)
        for document in corpus.with_spans(engine.run([rule]).spans).documents():
            outcomes[str(document.id)].add(document.spans[0][:2])
        settling |= {number: rule.id for number, extents in outcomes.items() if len(extents) == 1}
    return [settling.get(str(number)) for number in range(len(found))]


def _profile(lengths: Counter[tuple[str, int]]) -> list[LabelProfile]:
    by_label = defaultdict(list)
    for (label, length), count in sorted(lengths.items()):
        by_label[label].append((length, count))
    profiles = []
    for label, rows in by_label.items():
        sizes = np.repeat(*np.array(rows).T)
        middle, mean = int(sizes[len(sizes) // 2]), float(sizes.mean())
        profiles.append(LabelProfile(label, len(sizes), middle, mean, int(sizes[-1])))
    return sorted(profiles, key=lambda profile: -profile.entities)
