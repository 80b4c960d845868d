"""Gathering documents whose spans are listed by offset: the part that these formats share."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from normalizer.formats.standoff.offsets import Diagnosis, same_mention
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, ints
from normalizer.model.corpus import Corpus, tabulate
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


class Revision(NamedTuple):
    """A changed span, in its document's code points. An empty label means that it is dropped."""

    start: int
    end: int
    label: str
    mention: str
    document: int
    listed: int  # its number among all spans, in the order that the files list them
    declaration: tuple[int, int]


@dataclass(eq=False, kw_only=True)
class StandoffOrigin(Origin):
    bounds: Ints = field(default_factory=lambda: NONE)
    order: Ints = field(default_factory=lambda: NONE)  # each span's number as listed
    beyond_spans: Counter[str] = field(default_factory=Counter)

    def annotations_beyond_spans(self) -> Counter[str]:
        return +self.beyond_spans

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        rows = np.flatnonzero(after.differs_from(before))
        starts, ends = (edge.tolist() for edge in self.locate_spans(before, rows))
        lines = zip(starts, ends, strict=True)
        return self.revise(self._revisions(text, after[rows], self.order[rows].tolist(), lines))

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        by_document: list[list[Revision]] = [[] for _ in self.bounds[1:]]
        for span in self._revisions(text, spans, count(), repeat((0, 0))):
            by_document[span.document].append(span)
        return self.declare(by_document)

    def _revisions(
        self, text: bytes, spans: Spans, listed: Iterable[int], lines: Iterable[tuple[int, int]]
    ) -> list[Revision]:
        in_code_points = utf8.CodePoints(text).from_bytes
        base = in_code_points(self.bounds)[spans.document]
        starts, ends = ((in_code_points(edge) - base).tolist() for edge in (spans.start, spans.end))
        mentions = utf8.strings(text, spans.start, spans.end)
        return list(
            map(
                Revision,
                starts,
                ends,
                spans.names(),
                mentions,
                spans.document.tolist(),
                listed,
                lines,
            )
        )

    def revise(self, revisions: list[Revision]) -> Iterable[Edit]:
        """Rewrite or remove the line that declares each span."""
        data = self.source.data
        file_ends = self.source.ends[self.source.file_of(ints(r.declaration[0] for r in revisions))]
        for revision, file_end in zip(revisions, file_ends.tolist(), strict=True):
            start, end = revision.declaration
            if revision.label:
                yield start, end, self.revise_line(data[start:end].decode(), revision).encode()
            else:
                yield start, min(end + 1 + data.startswith(b"\r\n", end), file_end), b""

    def revise_line(self, line: str, revision: Revision) -> str:
        raise NotImplementedError

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Replace all of each document's annotation by these spans."""
        raise NotImplementedError


class Collector:
    """Call `document`, then `span` for each of its spans, and at last `corpus`."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.frozen: list[int] = []
        self.pinned: list[int] = []
        self.metadata: dict[int, Mapping[str, str]] = {}
        self._texts: list[str] = []
        self._spans: list[list[tuple[int, int, str]]] = []
        self.ids: list[str | None] = []
        self._anchors: list[int] = []
        self._declarations: list[int] = []
        self._pieces = array("q")
        self._diagnosis: Diagnosis | None = None

    @property
    def span_count(self) -> int:
        return len(self._declarations) // 2

    def document(self, id: str | None, text: str, anchor: int) -> None:
        self._texts.append(text)
        self._spans.append([])
        self.ids.append(id)
        self._anchors.append(anchor)
        self._diagnosis = None

    def add_text(self, text: str) -> None:
        """For a document whose text comes in several lines."""
        self._texts[-1] += text

    def piece(self, byte_in_document: int, in_source: int) -> None:
        """Say where a stretch of the current document's text stands in the source."""
        self._pieces.extend((len(self.ids) - 1, byte_in_document, in_source))

    def span(
        self, start: int, end: int, label: str, mention: str | None, line: tuple[int, int]
    ) -> None:
        text, spans = self._texts[-1], self._spans[-1]
        if not 0 <= start <= end <= len(text) or not (
            mention is None or same_mention(text[start:end], mention)
        ):
            self._diagnosis = self._diagnosis or Diagnosis(text)
            code, message, hint = self._diagnosis.explain(start, end, mention)
            self.faults.append(Fault(code, *line, message, hint))
            if code == "wrong-offsets":
                return
            self.frozen.append(self.span_count)  # rewriting it would lose the stored mention
        if not (label := label.strip()):
            self.malformed(*line, "The span has no label.")
        spans.append((start, end, label))
        self._declarations += line

    def malformed(self, start: int, end: int, message: str) -> None:
        self.faults.append(Fault("malformed-line", start, end, message))

    def corpus(
        self, source: Source, origin: type[StandoffOrigin] = StandoffOrigin, **details: Any
    ) -> Corpus:
        text, bounds, spans = tabulate(self._texts, self._spans)
        order = spans.reading_order()
        lines = np.array(self._declarations, np.int64).reshape(-1, 2)[order]
        document, in_document, in_source = np.array(self._pieces, np.int64).reshape(-1, 3).T
        return Corpus(
            text=text,
            bounds=bounds,
            ids=self.ids,
            anchors=ints(self._anchors),
            spans=spans[order],
            origin=origin(
                source=source,
                bounds=bounds,
                order=order,
                pieces=(bounds[document] + in_document, in_source),
                declarations=(lines[:, 0], lines[:, 1]),
                frozen=np.flatnonzero(np.isin(order, self.frozen)),
                pinned=np.flatnonzero(np.isin(order, self.pinned)),
                **details,
            ),
            metadata=self.metadata,
            faults=self.faults,
        )
