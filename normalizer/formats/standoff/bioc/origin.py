"""The way back into BioC files: what changes in their records, whichever their syntax."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from normalizer.formats.standoff.bioc import json_editing, xml_editing
from normalizer.formats.standoff.bioc.details import link_of, refids
from normalizer.formats.standoff.bioc.layout import Layout
from normalizer.formats.standoff.bioc.records import (
    NOWHERE,
    TYPE_KEY,
    Amendment,
    Annotation,
    Annotations,
    Kind,
    Node,
    Relation,
    Unit,
    infon,
)
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.offsets import hull
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.arrays import Ints, piece_of
from normalizer.model.details import Link
from normalizer.model.origin import Fences
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit

UNTYPED = "annotation"  # the label of an annotation that states none


class LaidOut(NamedTuple):
    """A document, and where its units lie in its text as it is to be counted."""

    unit: Unit
    layout: Layout
    is_json: bool

    def locations(self, span: Revision) -> list[Range]:
        """A span's ranges as the file is to state them."""
        locations = []
        for piece in span.pieces():
            shift = self.layout.at(piece.start).shift
            locations.append((piece.start - shift, piece.end - shift))
        return locations


@dataclass(eq=False, kw_only=True)
class BiocOrigin(StandoffOrigin):
    """Each span is an annotation, and each piece of text a passage or a sentence."""

    label_key: str
    documents: Sequence[LaidOut]
    annotations: Annotations
    rows: Sequence[int]  # of each span among those, as listed
    piece_sizes: Ints
    piece_source_ends: Ints

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of each range of the text. A gap lies at the end of the text before."""
        in_text, _ = self.pieces
        limits = self.piece_source_ends[piece_of(in_text, starts)]
        source_starts, source_ends = super().locate(starts, ends)
        return np.minimum(source_starts, limits), np.minimum(source_ends, limits)

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences:
        """A boundary stays in its passage or sentence."""
        in_text, _ = self.pieces
        positions = spans.end[rows] if at_end else spans.start[rows]
        piece = np.maximum(piece_of(in_text, positions - 1 if at_end else positions), 0)
        piece_ends = in_text[piece] + self.piece_sizes[piece]
        return Fences(in_text[piece], np.maximum(piece_ends, positions))

    def revise(self, revisions: list[Revision], starts: Ints, ends: Ints) -> Iterable[Edit]:
        """Change the offsets, mention and label that differ, and remove the dropped spans."""
        dropped = defaultdict(set)
        for revision in revisions:
            document = self.documents[revision.document]
            annotation = self.annotations[self.rows[revision.listed]]
            if revision.label:
                amend = json_editing.amend if document.is_json else xml_editing.amend
                amendment = self._amendment(document, annotation, revision)
                yield from amend(self.source.data, annotation, amendment)
            else:
                dropped[revision.document].add(annotation.place)
        for number, places in dropped.items():
            document = self.documents[number]
            for unit in document.unit.all_units():
                yield from self._exchange(document, unit, "annotation", places, [])

    def _amendment(self, document: LaidOut, old: Annotation, span: Revision) -> Amendment:
        old_label = infon(old.infons, self.label_key) or UNTYPED
        label = None if span.label == old_label else (self.label_key, span.label)
        locations = document.locations(span)
        if hull(locations) == hull(old.locations):
            return Amendment(label, None, None)
        keeps_mention = len(locations) > 1 or old.mention in ("", span.mention)
        return Amendment(label, locations, None if keeps_mention else span.mention)

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Replace each document's spans, and the relations that depend on them. All else stays."""
        for document, own in zip(self.documents, spans, strict=True):
            yield from self._declare(document, own)

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterator[Edit]:
        """An annotation for each new span, with a free id, after the others of its passage."""
        for document, spans in zip(self.documents, self._by_document(text, added), strict=True):
            if not spans:
                continue
            units = list(document.unit.all_units())
            taken = {each.id for unit in units for each in unit.annotations}
            taken |= {each.id for unit in units for each in unit.relations}
            by_unit = self._annotations_by_unit(document, spans, _ids_other_than(taken))
            for unit, annotations in by_unit.items():
                yield from self._exchange(document, unit, "annotation", set(), annotations)

    def _annotations_by_unit(
        self, document: LaidOut, spans: Sequence[Revision], new_ids: Iterator[str]
    ) -> dict[Unit, list[Annotation]]:
        by_unit = defaultdict(list)
        for span in spans:
            annotation = self._annotation(document, span, span.details.id or next(new_ids))
            by_unit[document.layout.at(span.start).unit].append(annotation)
        return by_unit

    def _declare(self, document: LaidOut, spans: Sequence[Revision]) -> Iterator[Edit]:
        units = list(document.unit.all_units())
        annotations = [own for unit in units for own in unit.annotations]
        relations = [own for unit in units for own in unit.relations]
        removed = _spans_and_dependants(annotations, relations)
        taken = {own.id for own in annotations if own.place not in removed}
        taken.update(own.id for own in relations if own.place not in removed)
        taken.update(span.details.id for span in spans)
        new_ids = _ids_other_than(taken)

        added = self._annotations_by_unit(document, spans, new_ids)
        links = dict.fromkeys(link for span in spans for link in span.details.links)
        originals = {relation.place[0]: relation for relation in relations}
        new_relations = []
        for link in links:
            relation = _relation(link, originals.get(link.place))
            if relation.id is None or relation.id in taken:
                relation = relation._replace(id=next(new_ids))
            taken.add(relation.id)
            new_relations.append(relation)
        for unit in units:
            yield from self._exchange(document, unit, "annotation", removed, added[unit])
            own_relations = new_relations if unit is document.unit else []
            yield from self._exchange(document, unit, "relation", removed, own_relations)

    def _annotation(self, document: LaidOut, span: Revision, id: str) -> Annotation:
        infons: list[tuple[str, object]] = []
        if span.label != UNTYPED:
            infons.append((self.label_key, span.label))
        attributes = span.details.attributes
        infons += [(own.name, own.value) for own in attributes if own.name != self.label_key]
        mention = " ".join(piece.text for piece in span.pieces())
        return Annotation(NOWHERE, id, infons, document.locations(span), mention)

    def _exchange(
        self,
        document: LaidOut,
        unit: Unit,
        kind: Kind,
        removed: set[Range],
        added: Sequence[Annotation | Relation],
    ) -> Iterable[Edit]:
        exchange = json_editing.exchange if document.is_json else xml_editing.exchange
        return exchange(self.source.data, unit, kind, removed, added)


def _ids_other_than(taken: set[str | None]) -> Iterator[str]:
    return (id for id in map(str, count(1)) if id not in taken)


def _spans_and_dependants(
    annotations: Sequence[Annotation], relations: Sequence[Relation]
) -> set[Range]:
    """The places of the spans, and of each relation that refers to one, even through others."""
    referring = defaultdict(list)
    for relation in relations:
        for refid in refids(relation):
            referring[refid].append(relation)
    places = set()
    waiting: list[Annotation | Relation] = [own for own in annotations if own.locations]
    while waiting:
        record = waiting.pop()
        places.add(record.place)
        waiting += referring.pop(record.id or "", [])
    return places


def _relation(link: Link, original: Relation | None) -> Relation:
    """A link as a relation, with the id and the infons of the one that it was read from, if any."""
    nodes = [Node(role, refid) for role, refid in link.arguments]
    if original is not None:
        has_same_roles = [node.role for node in original.nodes] == [node.role for node in nodes]
        if has_same_roles and link_of(original).type == link.type:
            return original._replace(nodes=nodes)
    return Relation(NOWHERE, None, [(TYPE_KEY, link.type)] if link.type else [], nodes)
