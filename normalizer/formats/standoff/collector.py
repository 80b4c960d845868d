"""Gathering documents whose spans are listed by offset: the part that these formats share."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from normalizer.formats.standoff.countings import CODE_POINTS, Counting, Range, counts_alike
from normalizer.formats.standoff.offsets import StatedDocument, StatedSpan
from normalizer.formats.standoff.origin import StandoffOrigin
from normalizer.formats.standoff.settling import Unsettled, settle_offsets
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus, tabulate
from normalizer.model.details import NO_DETAILS, DeferredDetails, Details, Fragments
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED, Spans

_ONLY_CODE_POINTS = (CODE_POINTS,)


class _DetailsFromStubs(DeferredDetails):
    """A stub is the least that a format must keep to build a span's details. Entry 0 has none."""

    def __init__(
        self,
        stubs: Sequence[Any],
        build: Callable[[Any], Details] | None,
        fragments: Mapping[int, Fragments],
    ) -> None:
        self._stubs = stubs
        self._build = build
        self.fragments = fragments

    def __len__(self) -> int:
        return len(self._stubs)

    def build(self, code: int) -> Details:
        stub = self._stubs[code]
        details = self._build(stub) if self._build and stub is not None else NO_DETAILS
        if code in self.fragments:
            return details._replace(fragments=self.fragments[code])
        return details


class Collector:
    """Call `start_document`, then `add_span` for each of its spans, and at last `corpus`.

    `offsets` names the way in which the user says that files without mentions count. A format
    whose spans have details gives the function that builds them from a span's stub.
    """

    def __init__(
        self, offsets: str | None, build_details: Callable[[Any], Details] | None = None
    ) -> None:
        self.ids: list[str | None] = []
        self.faults: list[Fault] = []
        # Spans by their number as listed, which for the next one is `span_count`.
        self.frozen: list[int] = []
        self.pinned: list[int] = []
        self.linked: list[int] = []
        self.span_count = 0

        self._offsets = offsets
        self._texts: list[str] = []
        self._anchors: list[int] = []
        self._metadata: dict[int, Mapping[str, str]] = {}
        self._spans: list[list[tuple[int, int, str]]] = []
        self._declarations: list[int] = []  # each span's start and end in the source
        self._pieces = array("q")  # each one's document, offset in it, and offset in the source
        self._build_details = build_details
        self._detailed_spans = array("q")
        self._stubs: list[object] = [None]
        self._parts: dict[int, Sequence[Range]] = {}  # of the spans that have several
        self._unsettled: list[Unsettled] = []

        # Of the current document.
        self._native: Sequence[Counting] = _ONLY_CODE_POINTS
        self._mentions: list[str | None] = []
        self._has_parts = False

    def start_document(
        self, id: str | None, text: str, anchor: int, native: Sequence[Counting] = _ONLY_CODE_POINTS
    ) -> None:
        """Begin a document, which starts at `anchor` in the source.

        `native` are the ways of counting that are no fault in its format, the usual one first.
        """
        self._end_document()
        self.ids.append(id or None)
        self._texts.append(text)
        self._anchors.append(anchor)
        self._spans.append([])
        self._native = native

    def add_text(self, text: str) -> None:
        """Lengthen the current document, whose text comes in several lines."""
        self._texts[-1] += text

    def set_metadata(self, metadata: Mapping[str, str]) -> None:
        """Give the current document its metadata."""
        self._metadata[len(self.ids) - 1] = metadata

    def add_piece(self, byte_in_document: int, in_source: int) -> None:
        """Say where a stretch of the current document's text stands in the source."""
        self._pieces.extend((len(self.ids) - 1, byte_in_document, in_source))

    def add_pieces(self, bytes_in_document: Ints, in_source: Ints) -> None:
        """Like `add_piece`, for many."""
        pieces = np.full((len(in_source), 3), len(self.ids) - 1, np.int64)
        pieces[:, 1], pieces[:, 2] = bytes_in_document, in_source
        self._pieces.frombytes(pieces.tobytes())

    def add_span(
        self,
        start: int,
        end: int,
        label: str,
        mention: str | None,
        declaration: Range,
        stub: object = None,
    ) -> None:
        """Add a span of the current document, with its offsets as the file states them.

        `mention` is the stored one, if any, and `declaration` the span's place in the source.
        `stub` stands for its details, if it has any.
        """
        label = label.strip()
        if not label:
            self.add_malformed(*declaration, "The span has no label.")
        if stub is not None:
            self._detailed_spans.append(self.span_count)
            self._stubs.append(stub)
        self._spans[-1].append((start, end, label))
        self._mentions.append(mention)
        self._declarations += declaration
        self.span_count += 1

    def add_spans(
        self,
        spans: Iterable[tuple[int, int, str]],
        mentions: Sequence[str],
        declarations: Iterable[int],
        stubs: Iterable[object],
    ) -> None:
        """Like `add_span` for each of some spans with details, whose labels are clean.

        `declarations` has the start and the end of each in turn.
        """
        self._detailed_spans.extend(range(self.span_count, self.span_count + len(mentions)))
        self._stubs += stubs
        self._spans[-1] += spans
        self._mentions += mentions
        self._declarations += declarations
        self.span_count += len(mentions)

    def add_span_in_parts(
        self,
        parts: Sequence[Range],
        label: str,
        mention: str | None,
        declaration: Range,
        stub: object = None,
    ) -> None:
        """Like `add_span`, for a span with several ranges. Its mention may hold only those."""
        self._parts[self.span_count] = parts
        self._has_parts = True
        if stub is None:  # its fragments need an entry
            self._detailed_spans.append(self.span_count)
            self._stubs.append(None)
        self.add_span(*parts[0], label, mention, declaration, stub)

    def add_malformed(self, start: int, end: int, message: str) -> None:
        """Add the fault that a range of the source does not follow the format."""
        self.faults.append(Fault("malformed-line", start, end, message))

    def _end_document(self) -> None:
        """Keep what is stated of the current document, unless its offsets are beyond doubt."""
        mentions = self._mentions
        if not mentions:
            return
        text = self._texts[-1]
        has_mentions = mentions.count(None) < len(mentions)
        is_proven = has_mentions and self._native[0] is CODE_POINTS
        is_plain = not self._has_parts and _are_plain(text, self._spans[-1], mentions)
        if not (is_plain and (is_proven or counts_alike(text))):
            first_span = self.span_count - len(mentions)
            list_spans = partial(self._stated_spans, first_span, self._spans[-1], mentions)
            stated = StatedDocument(text, has_mentions, list_spans)
            document = len(self.ids) - 1
            self._unsettled.append(Unsettled(document, first_span, self._native, stated, is_plain))
        self._mentions = []
        self._has_parts = False

    def _stated_spans(
        self, first_span: int, spans: Sequence[tuple[int, int, str]], mentions: Sequence[str | None]
    ) -> list[StatedSpan]:
        stated = []
        listed = zip(spans, mentions, strict=True)
        for number, ((start, end, _), mention) in enumerate(listed, first_span):
            declaration = self._declarations[2 * number], self._declarations[2 * number + 1]
            parts = self._parts.get(number) or [(start, end)]
            stated.append(StatedSpan(parts, mention, declaration))
        return stated

    def corpus(
        self,
        source: Source,
        origin: Callable[..., StandoffOrigin] = StandoffOrigin,
        **origin_fields: Any,
    ) -> Corpus:
        """All that was added, with an origin of the given class that gets the other keywords."""
        self._end_document()
        anchors = ints(self._anchors)
        files = source.file_of(anchors)
        by_file = defaultdict(list)
        for unsettled in self._unsettled:
            by_file[files.item(unsettled.document)].append(unsettled)
        self._unsettled = []  # they refer to this collector, and the command collects no cycles
        settled = settle_offsets(by_file.values(), self._offsets)
        for document, ranges in settled.ranges.items():
            labels = (label for _, _, label in self._spans[document])
            self._spans[document] = [
                (*own, label) for own, label in zip(ranges, labels, strict=True)
            ]

        text, bounds, spans = tabulate(self._texts, self._spans)
        spans.label[settled.unplaced] = DROPPED
        listed = spans.reading_order()
        row_of = np.argsort(listed)
        declared_start, declared_end = _columns(self._declarations, 2)[:, listed]
        document, in_document, in_source = _columns(self._pieces, 3)
        return Corpus(
            text=text,
            bounds=bounds,
            ids=self.ids,
            anchors=anchors,
            spans=self._with_details(spans, settled.fragments)[listed],
            origin=origin(
                source=source,
                bounds=bounds,
                listed=listed,
                countings=settled.countings,
                miscounted={row_of.item(span): own for span, own in settled.miscounted.items()},
                pieces=(bounds[document] + in_document, in_source),
                declarations=(declared_start, declared_end),
                frozen=np.sort(row_of[list({*self.frozen, *settled.frozen})]),
                pinned=np.sort(row_of[list({*self.pinned, *settled.pinned})]),
                linked=np.sort(row_of[self.linked]),
                **origin_fields,
            ),
            metadata=self._metadata,
            faults=self.faults + settled.faults,
            notes=settled.notes,
            file_choices=tuple(settled.notes),
        )

    def _with_details(self, spans: Spans, fragments: Mapping[int, Fragments]) -> Spans:
        """The spans, which must be as listed, with their details."""
        if not self._detailed_spans:
            return spans
        detail = np.zeros(len(spans), np.int32)
        detail[np.asarray(self._detailed_spans)] = np.arange(1, len(self._stubs))
        by_code = {detail.item(span): own for span, own in fragments.items()}
        details = _DetailsFromStubs(self._stubs, self._build_details, by_code)
        return replace(spans, detail=detail, details=details)


def _are_plain(
    text: str, spans: Sequence[tuple[int, int, str]], mentions: Sequence[str | None]
) -> bool:
    """Whether, in code points, each span is a range of the text that holds any stored mention."""
    size = len(text)
    for (start, end, _), mention in zip(spans, mentions, strict=True):
        if not 0 <= start <= end <= size or (mention is not None and text[start:end] != mention):
            return False
    return True


def _columns(values: Sequence[int], width: int) -> Ints:
    """The columns of a table whose rows are laid end to end."""
    return np.array(values, np.int64).reshape(-1, width).T
