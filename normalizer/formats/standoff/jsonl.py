"""JSON lines, in the layouts of Prodigy, doccano and Hugging Face."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from normalizer.formats.columns import taglists
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.jsonl_origin import JsonlOrigin
from normalizer.formats.standoff.records import (
    Record,
    has_tags,
    key_of,
    narrowed,
    parse,
    schema_fault,
    span_fields,
    stray_annotation,
    token_ranges,
)
from normalizer.model.arrays import Ints, ints, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_OWN_SPAN_KEYS = {"label", "text", "start", "end", "start_offset", "end_offset", "id"}
_OWN_SPAN_KEYS |= {"token_start", "token_end"}
_Line = tuple[int, int]


def _read(source: Source, reading: Reading) -> Corpus:
    column = str(reading.settings.column or "")
    key = column if column and not column.lstrip("-").isdigit() else None
    if key and json.dumps(key, ensure_ascii=False).encode() not in source.data:
        raise AnnonormError(f"No record of {source.files[0].path} has the key '{key}'.")
    reader = _Reader(reading.settings.tag_names, key)
    files = []
    for file in range(len(source.files)):
        files.append(len(reader.lines))
        for start, end, line in source.text_lines(file):
            reader.read_line(line, (start, end))
    return reader.corpus(source, ints(files))


class _Reader:
    def __init__(self, tag_names: Sequence[str], key: str | None) -> None:
        self.key = key
        self.collector, self.beyond, self.tag_names = Collector(), Counter[str](), tag_names
        self.lines: list[_Line] = []
        self.pending: list[tuple[Record, str, Sequence[str] | None]] = []

    def read_line(self, text: str, line: _Line) -> None:
        try:
            record = narrowed(parse(text), self.key)
            if "\\ud" in text or "\\uD" in text:
                json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair is no text
        except json.JSONDecodeError as error:
            at = line[0] + len(text[: error.pos].encode())
            return self.collector.malformed(at, at, f"This is not JSON: {error.msg}.")
        except (ValueError, RecursionError) as error:
            return self.collector.malformed(*line, f"This JSON cannot be read: {error}.")
        fault = schema_fault(record)
        tagged = not fault and has_tags(record)
        key = None if fault else key_of(record, tagged)
        if tagged:
            fault = self._tag_fault(record["tokens"], record[key] if key else None)
        elif not fault and "text" not in record:
            fault = "The record has no 'text'."
        if not (fault or key or self.key) and (stray := stray_annotation(record)):
            fault = f"The annotation seems to be under '{stray}'. To read it: --column {stray}."
        if fault:
            return self.collector.malformed(*line, fault)
        self.lines.append(line)
        items = record[key] if key else []
        # Only what the spans need is kept: tokens would fill the memory.
        kept = {name: record.get(name) for name in ("id", "meta", "answer", "relations")}
        if tagged:
            tags = [self.tag_names[tag] if type(tag) is int else tag for tag in items]
            kept["ranges"] = np.array(token_ranges(record), np.int32) if tags else None
            self.pending.append((kept, " ".join(record["tokens"]), tags))
        else:
            self.pending.append((kept | {"spans": items}, record["text"], None))
        return None

    def _tag_fault(self, tokens: list[Any], tags: list[Any] | None) -> str | None:
        if set(map(type, tokens)) - {str}:
            return "Tokens must all be strings."
        if tags is not None and len(tags) != len(tokens):
            return f"The record has {len(tokens)} tokens but {len(tags)} tags."
        if any(type(tag) is int and not 0 <= tag < len(self.tag_names) for tag in tags or ()):
            return "A tag is a number without a name. List the names in order with --tag-names."
        return None

    def corpus(self, source: Source, files: Ints) -> Corpus:
        collector = self.collector
        sequences = [tags or () for _, _, tags in self.pending]
        rows = offsets(ints(map(len, sequences)))
        tagging = taglists.decode_tags(sequences, rows, rows[files])
        for code, row, message in tagging.faults():
            document = int(piece_of(rows, np.array(row)))
            message = f"Token {row - rows[document] + 1}: {message}"
            collector.faults.append(Fault(code, *self.lines[document], message))
        entities = np.searchsorted(tagging.first, rows).tolist()
        first, last, label = tagging.first.tolist(), tagging.last.tolist(), tagging.label.tolist()
        first_spans = []
        for number, (record, text, tags) in enumerate(self.pending):
            line = self.lines[number]
            first_spans.append(collector.span_count)
            collector.document(None if record["id"] is None else str(record["id"]), text, line[0])
            if isinstance(record["meta"], dict):
                collector.metadata[number] = {k: str(v) for k, v in record["meta"].items()}
            if tags is None:
                self._add_spans(record, line)
            for entity in range(entities[number], entities[number + 1]):
                start = int(record["ranges"][first[entity] - rows[number], 0])
                end = int(record["ranges"][last[entity] - rows[number], 1])
                collector.span(start, end, tagging.labels[label[entity]], None, line)
        return collector.corpus(
            source,
            JsonlOrigin,
            lines=self.lines,
            first_spans=first_spans,
            tagging=tagging,
            rows=rows,
            tag_names=self.tag_names,
            key=self.key,
            beyond_spans=self.beyond,
            merges_neighbours="IO" in tagging.schemes,
            extras=("other keys",),
        )

    def _add_spans(self, record: Record, line: _Line) -> None:
        collector, first = self.collector, self.collector.span_count
        for span in record["spans"]:
            start, end, label = span_fields(span)
            mention = None
            if isinstance(span, dict):
                mention = span.get("text")
                self.beyond["attribute"] += len(span.keys() - _OWN_SPAN_KEYS)
            collector.span(span[start], span[end], span[label], mention, line)
        if record["relations"] and isinstance(record["relations"], list):
            self.beyond["relation"] += len(record["relations"])
            collector.pinned += range(first, collector.span_count)
            # Prodigy's relations repeat the offsets of their spans.
            if any(isinstance(link, dict) and "head" in link for link in record["relations"]):
                collector.frozen += range(first, collector.span_count)
        if record["spans"] and record["answer"] in ("reject", "ignore"):
            message = f"The answer to this record is '{record['answer']}'."
            collector.faults.append(Fault("unaccepted-record", *line, message))


_FIRST_LINE = re.compile(r'(?:\[\s*)?\{\s*"|[\[{]\s*$')
_UNICODE_LINE_END = re.compile("[\x85\u2028\u2029]")


def _written_line(draft: Draft) -> str:
    document = draft.document
    record: dict[str, object] = {} if draft.id is None else {"id": draft.id}
    record["text"] = document.text
    record["spans"] = [span._asdict() for span in document.spans]
    if document.metadata:
        record["meta"] = dict(document.metadata)
    return json.dumps(record, ensure_ascii=False) + "\n"


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


class JsonLines(Format):
    """A record on each line, with a text and spans or with tokens and tags."""

    name = "jsonl"
    capacity = Capacity(metadata=True)
    own_suffixes = (".jsonl", ".ndjson")
    is_editable = True
    written_suffixes = (".jsonl",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts as a JSON object or an array of them does."""
        return _FIRST_LINE.match(head.first_line) is not None

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file in Prodigy's layout."""
        content = "".join(map(_written_line, drafts))
        # Some readers take these characters for line ends.
        return [_UNICODE_LINE_END.sub(_escaped, content)]

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = JsonLines()
read = FORMAT.read
