"""From WebAnno's files to a corpus."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.webanno import VERSION_1, VERSION_2
from normalizer.formats.columns.webanno.escapes import unescape_java, unescape_text
from normalizer.formats.columns.webanno.layers import (
    IDENTIFIER,
    SPAN,
    Choice,
    Layer,
    UnreadableError,
    choose,
    how_to_choose,
)
from normalizer.formats.columns.webanno.sentences import Body, BodyReader
from normalizer.formats.columns.webanno.spans import Span, count_others, spans_of
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.origin import StandoffOrigin
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.details import Attribute, Details
from normalizer.model.source import Source

_FORMAT_LINE = re.compile(rb"\s*#FORMAT=WebAnno TSV 3(?:\.(?P<minor>\d{1,3}))?[ \t]*(?![^\r\n])")
_LAYER_LINE = re.compile(rb"\s*#T_(?P<kind>SP|RL|CH)=(?P<declaration>[^\r\n]*)")
_NEXT_DOCUMENT = re.compile(rb"\n(?=#FORMAT=)")
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_FIRST_WITH_PLAIN_TEXT = 2  # the minor version since which text is not escaped as in Java
_SHOWN_BYTES = 2**13
_EXPORT_AGAIN = "Import it into INCEpTION, and export it as WebAnno TSV 3."


class _Header(NamedTuple):
    """What a document declares, and where its body lies in the source."""

    place: Range  # of its first line
    layers: list[Layer]
    has_java_escapes: bool
    body: Range

    def read_body(self, data: bytes, *, with_bare_rows: bool = False) -> Body:
        start, end = self.body
        content = _LONE_RETURN.sub(b"\n", data[start:end])
        cell_count = self.layers[-1].cells.stop if self.layers else 0
        unescape = unescape_java if self.has_java_escapes else unescape_text
        return BodyReader(content, start, cell_count, unescape).read(with_bare_rows=with_bare_rows)


@dataclass(eq=False, kw_only=True)
class WebAnnoOrigin(StandoffOrigin):
    """Each span is declared by its first row."""

    headers: Sequence[_Header]

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of each range of the text. A long gap must not lead past the end."""
        source_starts, source_ends = super().locate(starts, ends)
        last = len(self.source.data)
        return np.minimum(source_starts, last), np.minimum(source_ends, last)

    def words(self, document: int) -> list[tuple[int, int]]:
        """A document's tokens; none if any of them is not at its offsets."""
        try:
            body = self.headers[document].read_body(self.source.data, with_bare_rows=True)
        except UnreadableError:
            return []
        return [(row.start, row.end) for row in body.rows if row.is_token and row.start < row.end]


def read_webanno(source: Source, column: str | int | None) -> Corpus:
    """A document for each `#FORMAT` line. `column` names the layer or feature to read."""
    reader = _Reader(source.data, column)
    for extent in source.extents():
        for start, end in _documents_in(source.data, *extent):
            reader.read_document(start, end)
    return reader.corpus(source)


def _documents_in(data: bytes, start: int, end: int) -> Iterator[Range]:
    """Files that were joined end to end are still their own documents."""
    starts = [found.end() for found in _NEXT_DOCUMENT.finditer(data, start, end)]
    if not starts or data[start : starts[0]].strip():
        starts.insert(0, start)
    return pairwise([*starts, end])


def _header_of(data: bytes, start: int, end: int) -> _Header:
    format_line = _FORMAT_LINE.match(data, start, end)
    if format_line is None:
        beginning = data[start : min(end, start + _SHOWN_BYTES)].decode(errors="ignore")
        raise _refusal(beginning, (start, start))
    layers: list[Layer] = []
    position = format_line.end()
    while line := _LAYER_LINE.match(data, position, end):
        first_cell = layers[-1].cells.stop if layers else 0
        declaration = line["declaration"].decode().strip()
        layers.append(Layer.declared(line["kind"].decode(), declaration, first_cell))
        position = line.end()
    has_java_escapes = int(format_line["minor"] or 0) < _FIRST_WITH_PLAIN_TEXT
    return _Header(format_line.span(), layers, has_java_escapes, (position, end))


def _refusal(beginning: str, place: Range) -> UnreadableError:
    for version, sign in ((2, VERSION_2), (1, VERSION_1)):
        if sign.match(beginning):
            message = f"This is WebAnno TSV {version}. Only version 3 is read."
            return UnreadableError("unknown-format", place, message, _EXPORT_AGAIN)
    message = "The file does not start with '#FORMAT=WebAnno TSV 3' and a minor version."
    hint = "Export it from INCEpTION as WebAnno TSV 3, and keep its header."
    return UnreadableError("unknown-format", place, message, hint)


def _build_details(values: dict[str, str]) -> Details:
    attributes = tuple(
        Attribute("identifier" if feature == IDENTIFIER else "attribute", feature, value)
        for feature, value in values.items()
    )
    return Details(attributes=attributes)


class _Reader:
    def __init__(self, data: bytes, column: str | int | None) -> None:
        self._data = data
        self._column = column
        self._collector = Collector(None, _build_details)
        self._headers: list[_Header] = []
        self._beyond_spans = Counter[str]()
        self._notes: set[str] = set()

    def read_document(self, start: int, end: int) -> None:
        """Add the document in a range of the source or, if it cannot be read, its first fault."""
        collector = self._collector
        try:
            header = _header_of(self._data, start, end)
            choice = choose(header.layers, self._column, header.place)
            body = header.read_body(self._data)
            spans = spans_of(choice.layer, body) if choice else []
            others = count_others(header.layers, choice.layer if choice else None, body)
            if choice and not spans and not self._column:
                _refuse_unused_layer(header, choice, body)
        except UnreadableError as error:
            collector.faults.append(error.fault)
            return
        self._headers.append(header)
        self._beyond_spans += others
        collector.faults += body.faults[:1]
        collector.start_document(None, body.text, start)
        collector.add_piece(0, start)
        for in_text, in_source in body.sentences:
            collector.add_piece(in_text, in_source)
        if choice:
            self._add_spans(spans, choice, body.text)
        if choice and not self._column and len(header.layers) > 1:
            self._notes.add(f"the entities are those of {choice}; --column names another layer.")

    def _add_spans(self, spans: Sequence[Span], choice: Choice, text: str) -> None:
        layer_name = choice.layer.short_name
        for span in spans:
            label = span.values.pop(choice.feature or "", "").strip()
            if not label:
                self._notes.add(f"a span without a value has its layer's name, {layer_name}.")
            mention = text[span.start : span.end]  # its tokens have been found there
            stub = span.values or None
            self._collector.add_span(
                span.start, span.end, label or layer_name, mention, span.place, stub
            )

    def corpus(self, source: Source) -> Corpus:
        """All that was read."""
        corpus = self._collector.corpus(
            source, WebAnnoOrigin, beyond_spans=self._beyond_spans, headers=self._headers
        )
        starts, _ = corpus.origin.pieces
        return replace(corpus, breaks=np.unique(starts), unit="sentence", notes=sorted(self._notes))


def _refuse_unused_layer(header: _Header, choice: Choice, body: Body) -> None:
    """Older exports declare the built-in layer even in a project that has its own."""
    for layer in header.layers:
        if layer.kind == SPAN and layer.is_custom and spans_of(layer, body):
            message = f"{choice.layer.short_name} is empty, but {layer.short_name} has spans."
            hint = how_to_choose(header.layers)
            raise UnreadableError("unknown-format", header.place, message, hint)
