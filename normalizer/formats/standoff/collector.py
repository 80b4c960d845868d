"""Gathering documents whose spans are listed by offset: the part that these formats share."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from normalizer.formats.standoff.offsets import WRONG_OFFSETS, Diagnosis, same_mention
from normalizer.formats.standoff.origin import StandoffOrigin
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus, tabulate
from normalizer.model.details import NO_DETAILS, Details
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans

Range = tuple[int, int]  # a plain pair, as there is one for each span


class DeferredDetails(Sequence[Details]):
    """Details that are built when asked for: most jobs never ask, and building slows reading.

    A stub is the least that a format must keep to build one span's. Item 0 is NO_DETAILS.
    """

    def __init__(self, stubs: Sequence[Any], build: Callable[[Any], Details]) -> None:
        self._stubs = stubs
        self._build = build

    def __len__(self) -> int:
        return len(self._stubs) + 1

    def __getitem__(self, index: Any) -> Any:
        if index < 0:
            index = range(len(self))[index]
        return self._build(self._stubs[index - 1]) if index else NO_DETAILS


class Collector:
    """Call `start_document`, then `add_span` for each of its spans, and at last `corpus`.

    A format whose spans have details gives the function that builds them from a span's stub.
    """

    def __init__(self, build_details: Callable[[Any], Details] | None = None) -> None:
        self.ids: list[str | None] = []
        self.faults: list[Fault] = []
        # Spans by their number as listed, which for the next one is `span_count`.
        self.frozen: list[int] = []
        self.pinned: list[int] = []
        self.span_count = 0

        self._texts: list[str] = []
        self._anchors: list[int] = []
        self._metadata: dict[int, Mapping[str, str]] = {}
        self._spans: list[list[tuple[int, int, str]]] = []
        self._declarations: list[int] = []  # each span's start and end in the source
        self._pieces = array("q")  # each one's document, offset in it, and offset in the source
        self._build_details = build_details
        self._detailed_spans = array("q")
        self._stubs: list[object] = []
        self._diagnosis: Diagnosis | None = None  # of the current document

    def start_document(self, id: str | None, text: str, anchor: int) -> None:
        """Begin a document, which starts at `anchor` in the source."""
        self.ids.append(id)
        self._texts.append(text)
        self._anchors.append(anchor)
        self._spans.append([])
        self._diagnosis = None

    def add_text(self, text: str) -> None:
        """Lengthen the current document, whose text comes in several lines."""
        self._texts[-1] += text

    def set_metadata(self, metadata: Mapping[str, str]) -> None:
        """Give the current document its metadata."""
        self._metadata[len(self.ids) - 1] = metadata

    def add_piece(self, byte_in_document: int, in_source: int) -> None:
        """Say where a stretch of the current document's text stands in the source."""
        self._pieces.extend((len(self.ids) - 1, byte_in_document, in_source))

    def add_span(
        self,
        start: int,
        end: int,
        label: str,
        mention: str | None,
        declaration: Range,
        stub: object = None,
    ) -> None:
        """Add a span of the current document, in code points, or a fault for its wrong offsets.

        `mention` is the stored one, if any, and `declaration` the span's place in the source.
        `stub` stands for its details, if it has any.
        """
        text = self._texts[-1]
        is_range = 0 <= start <= end <= len(text)
        if not is_range or (mention is not None and not same_mention(text[start:end], mention)):
            fault = self._diagnose(start, end, mention, declaration)
            self.faults.append(fault)
            if fault.code == WRONG_OFFSETS:
                return
            self.frozen.append(self.span_count)  # rewriting it would lose the stored mention
        label = label.strip()
        if not label:
            self.add_malformed(*declaration, "The span has no label.")
        if stub is not None:
            self._detailed_spans.append(self.span_count)
            self._stubs.append(stub)
        self._spans[-1].append((start, end, label))
        self._declarations += declaration
        self.span_count += 1

    def _diagnose(self, start: int, end: int, mention: str | None, declaration: Range) -> Fault:
        if self._diagnosis is None:
            self._diagnosis = Diagnosis(self._texts[-1])
        code, message, hint = self._diagnosis.explain(start, end, mention)
        return Fault(code, *declaration, message, hint)

    def add_malformed(self, start: int, end: int, message: str) -> None:
        """Add the fault that a range of the source does not follow the format."""
        self.faults.append(Fault("malformed-line", start, end, message))

    def corpus(
        self, source: Source, origin: type[StandoffOrigin] = StandoffOrigin, **origin_fields: Any
    ) -> Corpus:
        """All that was added, with an origin of the given class that gets the other keywords."""
        text, bounds, spans = tabulate(self._texts, self._spans)
        listed = spans.reading_order()
        declared_start, declared_end = _columns(self._declarations, 2)[:, listed]
        document, in_document, in_source = _columns(self._pieces, 3)
        return Corpus(
            text=text,
            bounds=bounds,
            ids=self.ids,
            anchors=ints(self._anchors),
            spans=self._with_details(spans)[listed],
            origin=origin(
                source=source,
                bounds=bounds,
                listed=listed,
                pieces=(bounds[document] + in_document, in_source),
                declarations=(declared_start, declared_end),
                frozen=np.flatnonzero(np.isin(listed, self.frozen)),
                pinned=np.flatnonzero(np.isin(listed, self.pinned)),
                **origin_fields,
            ),
            metadata=self._metadata,
            faults=self.faults,
        )

    def _with_details(self, spans: Spans) -> Spans:
        """The spans, which must be as listed, with their details."""
        if not self._stubs:
            return spans
        assert self._build_details is not None
        detail = np.zeros(len(spans), np.int32)
        detail[np.asarray(self._detailed_spans)] = np.arange(1, len(self._stubs) + 1)
        details = DeferredDetails(self._stubs, self._build_details)
        return replace(spans, detail=detail, details=details)


def _columns(values: Sequence[int], width: int) -> Ints:
    """The columns of a table whose rows are laid end to end."""
    return np.array(values, np.int64).reshape(-1, width).T
