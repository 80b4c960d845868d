"""The way back into JSON: only the values that hold the annotation are rewritten."""

from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from normalizer.formats.columns.tagging import Entities, Tagging
from normalizer.formats.standoff.countings import Range, Ruler
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.details import relations_of
from normalizer.formats.standoff.jsonl.entries import UNACCEPTED_ANSWERS, text_of
from normalizer.formats.standoff.jsonl.layouts import DEFAULT_LAYOUT
from normalizer.formats.standoff.jsonl.plans import Column
from normalizer.formats.standoff.jsonl.records import Record, Records
from normalizer.formats.standoff.jsonl.replacing import Addition, Model, Replacement, own_model
from normalizer.formats.standoff.jsonl.revising import entry_edits
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED, Spans, encode_labels
from normalizer.model.splice import Edit

_Entity = tuple[int, int, str]  # its first and last row in the column of tags, and its label


@dataclass(eq=False, kw_only=True)
class JsonOrigin(StandoffOrigin):
    """Each document is a record, which is parsed again when it is needed.

    `declarations` holds stand-ins: where a span's record starts, and the number of its entry.
    """

    records: Records
    with_relations: list[int]  # the documents that have any
    first_spans: list[int]  # the number of each document's first span, as listed
    tagging: Tagging  # of the records that have tags, laid end to end
    rows: Ints  # where each document starts in that column
    tag_names: Sequence[str]
    column: Column | None

    def annotations_beyond_spans(self) -> Counter[str]:
        """All that was passed over, and the relations that name no span."""
        relations = (
            own for each in self.with_relations for own in relations_of(self.records[each])
        )
        return self.beyond_spans + Counter(relation=sum(not own.entries for own in relations))

    def has_usual_shape(self) -> bool:
        """Whether each record has a line to itself."""
        data = self.source.data
        previous_end = 0
        for start, end in self.records.places:
            between = data[previous_end:start].replace(BOM_UTF8, b"")
            if between.strip() or b"\n" in data[start:end]:
                return False
            previous_end = end
        return True

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """For each range of the text, the empty range at the start of its record."""
        documents = piece_of(self.bounds[:-1], starts).tolist()
        record_starts, _ = _in_two_columns([self.records.places[own] for own in documents])
        return record_starts, record_starts

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        """The source range of each span's own entry, or of its first tag."""
        _, numbers = super().locate_spans(spans, rows)
        entries = zip(spans.document[rows].tolist(), numbers.tolist(), strict=True)
        item_places = self.records.item_places
        return _in_two_columns([item_places(document)[number] for document, number in entries])

    def words(self, document: int) -> list[Range]:
        """A document's tokens in code points, if its record has any."""
        record = self.records[document]
        if not record.tokens or document not in self.countings:
            return record.tokens
        ruler = Ruler(text_of(record.fields, record.plan), self.countings[document])
        return [own for token in record.tokens if (own := ruler.read(*token))]

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Whether a token starts or ends at each position; without tokens, any position will do."""
        inner_positions = np.maximum(positions - 1, 0) if at_end else positions
        by_document = _grouped(piece_of(self.bounds[:-1], inner_positions).tolist())
        possible = np.ones(len(positions), bool)
        in_document = None
        for document, indices in by_document.items():
            edges = {end if at_end else start for start, end in self.words(document)}
            if not edges:
                continue
            if in_document is None:
                in_code_points = utf8.CodePoints(text).from_bytes
                document_starts = self.bounds[piece_of(self.bounds[:-1], inner_positions)]
                in_document = (in_code_points(positions) - in_code_points(document_starts)).tolist()
            possible[indices] = [in_document[index] in edges for index in indices]
        return possible

    def revise(self, revisions: list[Revision], starts: Ints, ends: Ints) -> Iterable[Edit]:
        """Rewrite the entries or tags that have changed, given the entries' source ranges."""
        places = list(zip(starts.tolist(), ends.tolist(), strict=True))
        entities = self._entities_as_read()
        changed_entities = []
        for document, indices in _grouped([span.document for span in revisions]).items():
            record = self.records[document]
            if not record.layout.has_tags:
                # An entry with several labels is several spans.
                own = {places[index]: revisions[index] for index in indices}
                yield from self._entry_edits(document, record, own)
                continue
            first_entity = int(np.searchsorted(self.tagging.first, self.rows[document]))
            for index in indices:
                entity = first_entity + revisions[index].listed - self.first_spans[document]
                entities[entity] = self._entity(record, revisions[index])
                changed_entities.append(entity)
        tags = self.tagging.retag(_in_columns(entities), ints(changed_entities))
        yield from self._tag_edits(tags)

    def _entry_edits(
        self, document: int, record: Record, spans: dict[Range, Revision]
    ) -> Iterator[Edit]:
        dropped = set()
        for place, span in spans.items():
            if span.label:
                yield from entry_edits(span, record, place)
            else:
                dropped.add(place)
        if dropped:
            items = self.records.item_places(document)
            numbers = [number for number, place in enumerate(items) if place in dropped]
            yield from jsonedit.remove(items, numbers)

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Replace each record's entities. New ones take the layout of the first old one."""
        usual = self._usual_model()
        entities = []
        for document, own in enumerate(spans):
            record = self.records[document]
            if record.layout.has_tags:
                entities += [self._entity(record, span) for span in own]
                continue
            if own:
                self._require_accepted(record)
            yield from Replacement(record, own, self._model_for(record, usual)).edits()
        yield from self._tag_edits(self.tagging.replace(_in_columns(entities)))

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterator[Edit]:
        """New entries after each record's others, or new tags among them."""
        usual = self._usual_model()
        entities = []
        for document, new in enumerate(self._by_document(text, added)):
            if not new:
                continue
            record = self.records[document]
            if record.layout.has_tags:
                entities += [self._entity(record, span) for span in new]
                continue
            self._require_accepted(record)
            yield from Addition(record, new, self._model_for(record, usual)).edits()
        yield from self._tag_edits(self.tagging.add(_in_columns(entities)))

    def _require_accepted(self, record: Record) -> None:
        if record.fields.get("answer") in UNACCEPTED_ANSWERS:
            fault = Fault("unaccepted-record", *record.place, "This record was not accepted.")
            message = "A record that was not accepted can hold no span. Put another system first."
            raise AnnonormError(message, self.source.findings([fault]))

    def _usual_model(self) -> Model | None:
        """The files' first entry."""
        plans = enumerate(self.records.plans)
        listed = (document for document, plan in plans if not plan.layout.has_tags)
        return next(filter(None, (own_model(self.records[each]) for each in listed)), None)

    def _model_for(self, record: Record, usual: Model | None) -> Model:
        """What a record with no entry of its own imitates."""
        layout = record.layout
        if usual and (usual.layout is layout or record.plan.text in usual.layout.texts):
            return usual
        if not record.plan.entries and record.plan.text == ("text",):
            layout = DEFAULT_LAYOUT
        return Model(layout, self.column.name if self.column else layout.keys[0], None)

    def _entities_as_read(self) -> list[_Entity]:
        tagging = self.tagging
        labels = [tagging.labels[code] for code in tagging.label.tolist()]
        return list(zip(tagging.first.tolist(), tagging.last.tolist(), labels, strict=True))

    def _entity(self, record: Record, span: Revision) -> _Entity:
        first_row = int(self.rows[span.document])
        first_token, last_token = record.tokens_of(span.start, span.end)
        return first_row + first_token, first_row + last_token, span.label

    def _tag_edits(self, tags: dict[int, str]) -> Iterator[Edit]:
        """The edits that write some tags, given by row."""
        rows = list(tags)
        for document, indices in _grouped(piece_of(self.rows[:-1], ints(rows)).tolist()).items():
            record = self.records[document]
            old_tags = record.items
            for index in indices:
                token = rows[index] - self.rows.item(document)
                if token >= len(old_tags):
                    continue  # the record has no tags, which reading it back will show
                tag = self._spelt_like(tags[rows[index]], old_tags[token])
                if tag != old_tags[token]:
                    start, end = self.records.item_places(document)[token]
                    yield start, end, jsonedit.spelt(tag, escapes=record.escapes)

    def _spelt_like(self, tag: str, old: object) -> str | int:
        """A tag, or its number if it replaces a number."""
        if type(old) is not int:
            return tag
        if tag not in self.tag_names:
            raise AnnonormError(f"The tag {tag} has no number: add it to --tag-names.")
        return self.tag_names.index(tag)


def _grouped(documents: Sequence[int]) -> dict[int, list[int]]:
    """The indices at which each document occurs."""
    indices = defaultdict(list)
    for index, document in enumerate(documents):
        indices[document].append(index)
    return indices


def _in_two_columns(ranges: Sequence[Range]) -> tuple[Ints, Ints]:
    return ints(start for start, _ in ranges), ints(end for _, end in ranges)


def _in_columns(entities: list[_Entity]) -> Entities:
    """An entity with an empty label is dropped."""
    label, labels = encode_labels(name for _, _, name in entities)
    if "" in labels:
        label[label == labels.index("")] = DROPPED
    return Entities(
        first=ints(first for first, _, _ in entities),
        last=ints(last for _, last, _ in entities),
        label=label,
        labels=labels,
    )
