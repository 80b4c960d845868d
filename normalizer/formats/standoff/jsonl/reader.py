"""Reading JSON: records with a text and spans, or with tokens and tags."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from normalizer.formats.columns.tagging import Tagging
from normalizer.formats.columns.taglists import decode_tags
from normalizer.formats.settings import ReadingSettings
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import CODE_POINTS, COUNTINGS, Counting, Range
from normalizer.formats.standoff.jsonl.container import Unreadable, records_in
from normalizer.formats.standoff.jsonl.details import DetailsReader, listed_relations
from normalizer.formats.standoff.jsonl.entries import (
    RELATION,
    Entry,
    entries_cutting_tokens,
    has_bare_tokens,
    listing_of,
    seem_to_count_tokens,
    text_of,
    token_ranges,
)
from normalizer.formats.standoff.jsonl.layouts import Layout, value_at
from normalizer.formats.standoff.jsonl.origin import JsonOrigin
from normalizer.formats.standoff.jsonl.pieces import PieceOrigin
from normalizer.formats.standoff.jsonl.plans import (
    Column,
    Fields,
    Plan,
    Refusal,
    fields_of,
    items_of,
    plan_for,
)
from normalizer.formats.standoff.jsonl.records import Records
from normalizer.formats.standoff.jsonl.strays import without_text
from normalizer.formats.standoff.jsonl.unread import Unread
from normalizer.model.arrays import NONE, Ints, ints, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.source import Source


class _Kept(NamedTuple):
    """What the spans need of a sound record. Its tokens would fill the memory."""

    place: Range
    plan: Plan
    id: object
    text: str
    meta: object
    # Of a record with spans.
    entries: Sequence[Entry] = ()
    items: Sequence[Any] = ()  # only if they may have details
    has_relations: bool = False
    is_frozen: bool = False  # its relations repeat the offsets of their spans
    # Of a record with tags.
    tags: Sequence[str] = ()
    token_ranges: Ints = NONE


def read_records(source: Source, settings: ReadingSettings) -> Corpus:
    """A document for each record.

    `column`, unless it is a number, is the key of the annotation. `tag_names` names numbered tags.
    """
    return _read(source, _chosen_column(source, settings.column), settings)


def _read(source: Source, column: Column | None, settings: ReadingSettings) -> Corpus:
    reader = _Reader(source, column, settings)
    for file in range(len(source.files)):
        reader.read_file(file)
    return reader.corpus()


def _chosen_column(source: Source, spelling: str | int | None) -> Column | None:
    name = str(spelling or "")
    if not name or name.lstrip("-").isdigit():
        return None
    if _has_key(source, name):
        return Column(name)
    column = Column.parse(name)
    if not all(_has_key(source, key) for key in column.name.split(".")):
        raise AnnonormError(f"No record of {source.files[0].path} has the key '{name}'.")
    return column


def _has_key(source: Source, key: str) -> bool:
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    return any(spelling.encode() in source.data for spelling in spellings)


class _Reader:
    """Keeps the records until all are read, as a file's scheme shows only in all its tags.

    Finding an entry in the source is slow. So until a finding needs it, a span's place is a
    stand-in: where its record starts, and the number of its entry or of its first tag.
    """

    def __init__(self, source: Source, column: Column | None, settings: ReadingSettings) -> None:
        self._source = source
        self._column = column
        self._settings = settings
        self._details = DetailsReader()
        self._collector = Collector(settings.offsets, self._details.build)
        self._records: list[_Kept] = []
        self._first_records: list[int] = []  # of each file
        self._unread = Unread(column, entry_faults=self._collector.faults)

    def read_file(self, file: int) -> None:
        """Keep each sound record of a file, and note why each other one is refused."""
        self._first_records.append(len(self._records))
        for place, value in records_in(self._source, file):
            try:
                self._records.append(self._read_record(value, place))
            except Refusal as refusal:
                self._unread.refuse(refusal, place)
        self._unread.end_file()

    def _read_record(self, value: Any, place: Range) -> _Kept:
        if type(value) is Unreadable:
            raise Refusal(value.reason)
        fields = fields_of(value)
        plan = plan_for(fields, self._column)
        if plan is None:
            raise without_text(fields)
        id = fields.get(plan.layout.id, fields.get("id"))
        if id is not None and type(id) is not str and type(id) is not int:
            raise Refusal(
                f"A value in '{plan.layout.id}' must be of type string or integer or null."
            )
        text = text_of(fields, plan)
        meta = fields.get("meta")
        self._unread.look_beside(fields, plan, text, place)
        if plan.layout.has_tags:
            tags = self._tags(fields, plan)
            self._unread.counts[RELATION] += len(listed_relations(fields))
            if not tags:
                return _Kept(place, plan, id, text, meta)
            self._unread.add_tags(tags, plan, place)
            ranges = np.array(token_ranges(fields, plan), np.int32)
            return _Kept(place, plan, id, text, meta, tags=tags, token_ranges=ranges)

        entries, others, is_plain = listing_of(fields, plan, text)
        if entries and "tokens" in fields and plan.layout.counts_characters:
            self._add_cut_tokens(fields, entries, text, place)
            if has_bare_tokens(fields) and not (self._settings.offsets or entries[0].mention):
                seems_to = seem_to_count_tokens(entries, text, len(fields["tokens"]))
                self._unread.add_beside_tokens(place, seems_to_count_them=seems_to)
        self._unread.add_listed(fields, plan, place, others, has_entities=bool(entries))
        if is_plain and "relations" not in fields:
            return _Kept(place, plan, id, text, meta, entries)
        relations = listed_relations(fields)
        is_frozen = any(value_at(relation, ("head_span",)) for relation in relations)
        has_relations = bool(relations) or RELATION in others.values()
        items = items_of(fields, plan)
        return _Kept(place, plan, id, text, meta, entries, items, has_relations, is_frozen)

    def _add_cut_tokens(
        self, fields: Fields, entries: list[Entry], text: str, place: Range
    ) -> None:
        record_start, _ = place
        for entry in entries_cutting_tokens(fields, entries):
            message = f"The {entry.label} '{text[entry.start : entry.end]}' cuts a token."
            self._collector.faults.append(Fault("mid-token", record_start, entry.number, message))

    def _tags(self, fields: Fields, plan: Plan) -> Sequence[str]:
        """A record's tags, with each number replaced by its name."""
        tags = items_of(fields, plan)
        token_count = len(value_at(fields, plan.text))
        if plan.entries and len(tags) != token_count:
            raise Refusal(f"The record has {token_count} tokens but {len(tags)} tags.")
        types = set(map(type, tags))
        if not types <= {str, int}:
            raise Refusal(f"A value in '{plan.entries[0]}' must be of type string or integer.")
        if int not in types:
            return tags
        names = self._settings.tag_names
        if any(type(tag) is int and not 0 <= tag < len(names) for tag in tags):
            raise Refusal(
                "A tag is a number without a name. List the names in order with --tag-names.",
                "The data set's card or features list them, as in --tag-names O,B-PER,I-PER.",
            )
        return [names[tag] if type(tag) is int else tag for tag in tags]

    def corpus(self) -> Corpus:
        """All that was read."""
        kept = self._records
        sequences = [record.tags for record in kept]
        rows = offsets(ints(map(len, sequences)))
        tagging = decode_tags(sequences, rows, files=rows[ints(self._first_records)])
        self._add_tag_faults(tagging, rows)

        first_spans = []
        tagged_spans = _TaggedSpans(tagging, rows)
        for number, record in enumerate(kept):
            first_spans.append(self._collector.span_count)
            self._start_document(record)
            if record.tags:
                tagged_spans.add(number, record, self._collector)
            elif record.items:
                self._add_spans_with_details(record)
            else:
                self._add_spans(record)

        plans = [record.plan for record in kept]
        records = Records(self._source, [record.place for record in kept], plans)
        self._details.records = records
        read = partial(_read, column=self._column, settings=self._settings)
        corpus = self._collector.corpus(
            self._source,
            partial(PieceOrigin, read=read) if self._source.part else JsonOrigin,
            records=records,
            with_relations=[number for number, own in enumerate(kept) if own.has_relations],
            first_spans=first_spans,
            tagging=tagging,
            rows=rows,
            tag_names=self._settings.tag_names,
            column=self._column,
            beyond_spans=Counter(self._unread.counts),
            merges_neighbours=tagging.merges_neighbours,
            holds_nested_spans=not any(sequences),
            hides_mentions=True,
            extras=("other keys",),
        )
        origin = cast(JsonOrigin, corpus.origin)
        if not corpus.notes:  # which would say that --offsets was overruled
            origin.countings = {**self._countings_of_empty_records(), **origin.countings}
        faults = [_at_its_entry(fault, records) for fault in corpus.faults]
        notes = [*corpus.notes, *self._unread.notes]
        choices = corpus.file_choices, isinstance(origin, PieceOrigin) and self._choices(origin)
        faults = self._unread.faults + faults
        return replace(corpus, faults=faults, notes=notes, file_choices=choices)

    def _choices(self, origin: PieceOrigin) -> Hashable:
        """What reading a piece has settled as if for its whole file."""
        listing = (record for record in self._records if record.entries)
        usual_countings = {record.plan.layout.native[0].name for record in listing}
        if len(usual_countings) > 1:  # the file's first doubtful record decides between them
            raise WholeFileNeeded(self._source.files[0].path)
        return (
            self._column,
            frozenset(self._unread.notes),
            tuple(origin.tagging.schemes),
            frozenset(usual_countings),
            self._counting_of_empty_records().name,
            origin.has_model,
            origin.has_usual_shape(),
        )

    def _counting_of_empty_records(self) -> Counting:
        """Their tokens and any new spans count as the user said, where no mention is stored."""
        said = COUNTINGS.get(self._settings.offsets or "", CODE_POINTS)
        entries = (entry for record in self._records for entry in record.entries)
        if said is CODE_POINTS or any(entry.mention for entry in entries):
            return CODE_POINTS
        return said

    def _countings_of_empty_records(self) -> dict[int, Counting]:
        counting = self._counting_of_empty_records()
        if counting is CODE_POINTS:
            return {}
        return {
            number: counting
            for number, record in enumerate(self._records)
            if not record.entries and record.plan.layout.counts_characters
        }

    def _add_tag_faults(self, tagging: Tagging, rows: Ints) -> None:
        for code, row, message in tagging.faults():
            number = int(piece_of(rows, np.array(row)))
            token = row - rows.item(number)
            record_start, _ = self._records[number].place
            fault = Fault(code, record_start, token, f"Token {token + 1}: {message}")
            self._collector.faults.append(fault)

    def _start_document(self, record: _Kept) -> None:
        id = None if record.id is None else str(record.id)
        record_start, _ = record.place
        self._collector.start_document(id, record.text, record_start, record.plan.layout.native)
        if isinstance(record.meta, dict):
            self._collector.set_metadata({key: str(value) for key, value in record.meta.items()})

    def _add_spans(self, record: _Kept) -> None:
        record_start, _ = record.place
        add_span = self._collector.add_span
        for number, start, end, label, mention in record.entries:
            add_span(start, end, label, mention, (record_start, number))

    def _add_spans_with_details(self, record: _Kept) -> None:
        collector = self._collector
        layout = record.plan.layout
        record_start, _ = record.place
        first_span = collector.span_count
        for number, start, end, label, mention in record.entries:
            stand_in = record_start, number
            item = record.items[number]
            stub: object
            if record.has_relations or _may_have_attributes(item, layout):
                stub = stand_in
            else:
                stub = None if layout.has_list_entries else item.get("id")
            if layout.has_label_lists and _has_several_labels(item, layout):
                collector.frozen.append(collector.span_count)  # they share their offsets
                collector.pinned.append(collector.span_count)
            collector.add_span(start, end, label, mention, stand_in, stub)

        # A relation of an unknown layout may name any span of its record.
        if record.has_relations:
            added = range(first_span, collector.span_count)
            collector.pinned += added
            if record.is_frozen:
                collector.frozen += added


def _may_have_attributes(item: Any, layout: Layout) -> bool:
    if layout.has_list_entries:
        return len(item) - 1 not in layout.own_keys
    return len(layout.start) > 1 or not layout.own_keys.issuperset(item)


def _has_several_labels(item: Any, layout: Layout) -> bool:
    labels = value_at(item, layout.label)
    return isinstance(labels, list) and len(labels) > 1


def _at_its_entry(fault: Fault, records: Records) -> Fault:
    """A fault with a true place instead of its stand-in."""
    start, end = records.item_places(records.document_at(fault.start))[fault.end]
    return fault._replace(start=start, end=end)


class _TaggedSpans:
    """The entities in all the records' tags, in lists, which are quicker to index singly."""

    def __init__(self, tagging: Tagging, rows: Ints) -> None:
        record = piece_of(rows, tagging.first)
        self._first_entities = np.searchsorted(tagging.first, rows).tolist()  # of each record
        self._first_tokens = (tagging.first - rows[record]).tolist()
        self._last_tokens = (tagging.last - rows[record]).tolist()
        self._labels = [tagging.labels[code] for code in tagging.label.tolist()]

    def add(self, number: int, record: _Kept, collector: Collector) -> None:
        """Give the collector the entities of the record with a number."""
        record_start, _ = record.place
        for entity in range(self._first_entities[number], self._first_entities[number + 1]):
            first_token = self._first_tokens[entity]
            start = record.token_ranges.item(first_token, 0)
            end = record.token_ranges.item(self._last_tokens[entity], 1)
            mention = record.text[start:end]  # which proves that these offsets count code points
            collector.add_span(
                start, end, self._labels[entity], mention, (record_start, first_token)
            )
