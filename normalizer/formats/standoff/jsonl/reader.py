"""Reading JSON lines: records with a text and spans, or with tokens and tags."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from normalizer.formats.columns.tagging import Tagging
from normalizer.formats.columns.taglists import decode_tags
from normalizer.formats.settings import ReadingSettings
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl.details import (
    OWN_SPAN_KEYS,
    DetailsReader,
    relations_of,
    repeats_offsets,
)
from normalizer.formats.standoff.jsonl.origin import JsonlOrigin
from normalizer.formats.standoff.jsonl.records import (
    Record,
    annotation_key,
    has_tags,
    narrowed,
    parse,
    span_keys,
    stray_annotation,
    token_ranges,
)
from normalizer.formats.standoff.jsonl.schema import schema_fault
from normalizer.model.arrays import NONE, Ints, ints, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_UNACCEPTED_ANSWERS = ("reject", "ignore")


class _Kept(NamedTuple):
    """What the spans need of a sound record. Its tokens would fill the memory."""

    line: Range
    id: object
    text: str
    meta: object
    # Of a record with a text and spans.
    spans: Sequence[Any] = ()
    relations: Sequence[Any] = ()
    answer: object = None
    # Of a record with tokens and tags.
    tags: Sequence[str] = ()
    token_ranges: Ints = NONE


class _MalformedRecord(Exception):
    """A record is in no known layout. Its argument says why."""


def read_records(source: Source, settings: ReadingSettings) -> Corpus:
    """A document for each record.

    `column`, unless it is a number, is the key of the annotation. `tag_names` names numbered tags.
    """
    reader = _Reader(source, _chosen_key(source, settings.column), settings)
    for file in range(len(source.files)):
        reader.read_file(file)
    return reader.corpus()


def _chosen_key(source: Source, column: str | int | None) -> str | None:
    key = str(column or "")
    if not key or key.lstrip("-").isdigit():
        return None
    if json.dumps(key, ensure_ascii=False).encode() not in source.data:
        raise AnnonormError(f"No record of {source.files[0].path} has the key '{key}'.")
    return key


class _Reader:
    """Keeps the records until all are read, as a file's scheme shows only in all its tags."""

    def __init__(self, source: Source, chosen_key: str | None, settings: ReadingSettings) -> None:
        self._source = source
        self._chosen_key = chosen_key
        self._tag_names = settings.tag_names
        self._details = DetailsReader(source, chosen_key)
        self._collector = Collector(settings.offsets, self._details.build)
        self._records: list[_Kept] = []
        self._first_records: list[int] = []  # of each file

    def read_file(self, file: int) -> None:
        """Keep each sound record of a file, and add a fault for each other line."""
        self._first_records.append(len(self._records))
        for start, end, text in self._source.text_lines(file):
            try:
                self._records.append(self._read_record(text, (start, end)))
            except _MalformedRecord as error:
                self._collector.add_malformed(start, end, str(error))
            except json.JSONDecodeError as error:
                place = start + len(text[: error.pos].encode())
                self._collector.add_malformed(place, place, f"This is not JSON: {error.msg}.")
            except (ValueError, RecursionError) as error:
                self._collector.add_malformed(start, end, f"This JSON cannot be read: {error}.")

    def _read_record(self, text: str, line: Range) -> _Kept:
        record = narrowed(parse(text), self._chosen_key)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair is no text
        if fault := schema_fault(record):
            raise _MalformedRecord(fault)

        is_tagged = has_tags(record)
        key = annotation_key(record, is_tagged)
        items = record[key] if key else None
        if is_tagged:
            kept = self._with_tags(record, items, line)
        else:
            kept = self._with_spans(record, items, line)
        if key is None and self._chosen_key is None and (stray := stray_annotation(record)):
            raise _MalformedRecord(
                f"The annotation seems to be under '{stray}'. To read it: --column {stray}."
            )
        return kept

    def _with_spans(self, record: Record, spans: list[Any] | None, line: Range) -> _Kept:
        if "text" not in record:
            raise _MalformedRecord("The record has no 'text'.")
        return _Kept(
            line=line,
            id=record.get("id"),
            text=record["text"],
            meta=record.get("meta"),
            spans=spans or (),
            relations=relations_of(record),
            answer=record.get("answer"),
        )

    def _with_tags(self, record: Record, tags: list[str | int] | None, line: Range) -> _Kept:
        tokens = record["tokens"]
        if set(map(type, tokens)) - {str}:
            raise _MalformedRecord("Tokens must all be strings.")
        if tags is not None and len(tags) != len(tokens):
            raise _MalformedRecord(f"The record has {len(tokens)} tokens but {len(tags)} tags.")
        return _Kept(
            line=line,
            id=record.get("id"),
            text=" ".join(tokens),
            meta=record.get("meta"),
            tags=self._named(tags or ()),
            token_ranges=np.array(token_ranges(record), np.int32) if tags else NONE,
        )

    def _named(self, tags: Sequence[Any]) -> list[str]:
        """The tags, with each number replaced by its name."""
        names = self._tag_names
        if any(type(tag) is int and not 0 <= tag < len(names) for tag in tags):
            raise _MalformedRecord(
                "A tag is a number without a name. List the names in order with --tag-names."
            )
        return [names[tag] if type(tag) is int else tag for tag in tags]

    def corpus(self) -> Corpus:
        """All that was read."""
        sequences = [record.tags for record in self._records]
        rows = offsets(ints(map(len, sequences)))
        tagging = decode_tags(sequences, rows, files=rows[ints(self._first_records)])
        self._add_tag_faults(tagging, rows)

        first_spans = []
        tagged_spans = _TaggedSpans(tagging, rows)
        for number, record in enumerate(self._records):
            first_spans.append(self._collector.span_count)
            self._start_document(record)
            if record.tags:
                tagged_spans.add(number, record, self._collector)
            elif record.spans:
                self._add_spans(record)
        return self._collector.corpus(
            self._source,
            JsonlOrigin,
            lines=[record.line for record in self._records],
            lines_with_relations=[record.line for record in self._records if record.relations],
            details=self._details,
            first_spans=first_spans,
            tagging=tagging,
            rows=rows,
            tag_names=self._tag_names,
            chosen_key=self._chosen_key,
            merges_neighbours=tagging.merges_neighbours,
            extras=("other keys",),
        )

    def _add_tag_faults(self, tagging: Tagging, rows: Ints) -> None:
        for code, row, message in tagging.faults():
            number = int(piece_of(rows, np.array(row)))
            token = row - rows[number] + 1
            line = self._records[number].line
            self._collector.faults.append(Fault(code, *line, f"Token {token}: {message}"))

    def _start_document(self, record: _Kept) -> None:
        id = None if record.id is None else str(record.id)
        line_start, _ = record.line
        self._collector.start_document(id, record.text, line_start)
        if isinstance(record.meta, dict):
            self._collector.set_metadata({key: str(value) for key, value in record.meta.items()})

    def _add_spans(self, record: _Kept) -> None:
        collector = self._collector
        line = record.line
        has_relations = bool(record.relations)
        first_span = collector.span_count
        for number, span in enumerate(record.spans):
            if isinstance(span, list):
                start, end, label = span[:3]
                stub = (line, number) if has_relations else None
                collector.add_span(start, end, label, None, line, stub)
                continue
            start_key, end_key, label_key = span_keys(span)
            has_more_than_id = has_relations or not OWN_SPAN_KEYS.issuperset(span)
            stub = (line, number) if has_more_than_id else span.get("id")
            mention = span.get("text")
            collector.add_span(span[start_key], span[end_key], span[label_key], mention, line, stub)

        # A relation of an unknown layout may name any span of its record.
        if has_relations:
            added = range(first_span, collector.span_count)
            collector.pinned += added
            if repeats_offsets(record.relations):
                collector.frozen += added
        if record.answer in _UNACCEPTED_ANSWERS:
            message = f"The answer to this record is '{record.answer}'."
            collector.faults.append(Fault("unaccepted-record", *line, message))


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
        for entity in range(self._first_entities[number], self._first_entities[number + 1]):
            start, _ = record.token_ranges[self._first_tokens[entity]].tolist()
            _, end = record.token_ranges[self._last_tokens[entity]].tolist()
            collector.add_span(start, end, self._labels[entity], None, record.line)
