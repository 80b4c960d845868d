"""The way back into files that list spans by offset."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.formats.standoff.countings import CODE_POINTS, Counting, Ruler
from normalizer.model import utf8
from normalizer.model.arrays import Ints
from normalizer.model.details import Details, parts_of
from normalizer.model.origin import Origin
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


class Revision(NamedTuple):
    """A span as it is to be written, with offsets as its document counts them."""

    start: int
    end: int
    label: str  # empty if the span is dropped
    mention: str  # all the text from its start to its end
    document: int
    listed: int  # its number among all spans, in the order that the files list them
    details: Details
    counting: Counting

    def pieces(self) -> list["Piece"]:
        """Each fragment of a discontinuous span, or else the whole span."""
        if not self.details.fragments:
            return [Piece(self.start, self.end, self.mention)]
        return [self.piece(*part) for part in parts_of(self.mention, self.details.fragments)]

    def piece(self, start: int, end: int) -> "Piece":
        """Some code points of the mention."""
        text = self.mention[start:end]
        offset = self.start + self.counting.length(self.mention[:start])
        return Piece(offset, offset + self.counting.length(text), text)


class Piece(NamedTuple):
    """A part of a span, with offsets as its document counts them."""

    start: int
    end: int
    text: str


@dataclass(eq=False, kw_only=True)
class StandoffOrigin(Origin):
    """An editable format refines `additions`, `declare`, and `revise_line` or all of `revise`."""

    bounds: Ints  # of the documents, in the text
    listed: Ints  # each span's number in the order that the files list them
    countings: Mapping[int, Counting]  # of the documents that do not count code points
    beyond_spans: Counter[str] = field(default_factory=Counter)

    def annotations_beyond_spans(self) -> Counter[str]:
        """Counts of the annotation that hangs on no entity."""
        return +self.beyond_spans

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        """The changes to the declarations of the spans that differ, or that are miscounted."""
        is_revised = after.differs_from(before)
        is_revised[list(self.miscounted)] = True
        rows = np.flatnonzero(is_revised)
        revisions = self._revisions(text, after[rows], self.listed[rows].tolist())
        return self.revise(revisions, *self.locate_spans(before, rows))

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        """The changes that put wholly other spans in place of all the annotation."""
        return self.declare(self._by_document(text, spans))

    def _by_document(self, text: bytes, spans: Spans) -> list[list[Revision]]:
        by_document: list[list[Revision]] = [[] for _ in self.bounds[1:]]
        for span in self._revisions(text, spans, range(len(spans))):
            by_document[span.document].append(span)
        return by_document

    def _revisions(self, text: bytes, spans: Spans, listed: Sequence[int]) -> list[Revision]:
        in_code_points = utf8.CodePoints(text).from_bytes
        document_start = in_code_points(self.bounds)[spans.document]
        starts = (in_code_points(spans.start) - document_start).tolist()
        ends = (in_code_points(spans.end) - document_start).tolist()
        mentions = utf8.strings(text, spans.start, spans.end)
        documents = spans.document.tolist()
        countings = [self.countings.get(document, CODE_POINTS) for document in documents]
        rulers = {own: self._ruler(text, own) for own in self.countings.keys() & documents}
        for row, document in enumerate(documents if rulers else ()):
            if document in rulers:
                starts[row], ends[row] = rulers[document].state(starts[row], ends[row])
        columns = [starts, ends, spans.names(), mentions, documents, listed]
        return list(map(Revision, *columns, spans.each_details(), countings))

    def _ruler(self, text: bytes, document: int) -> Ruler:
        own_text = text[self.bounds[document] : self.bounds[document + 1]].decode()
        return Ruler(own_text, self.countings[document])

    def revise(self, revisions: list[Revision], starts: Ints, ends: Ints) -> Iterable[Edit]:
        """Rewrite or remove the line that declares each span, given the lines' source ranges."""
        data = self.source.data
        file_ends = self.source.ends[self.source.file_of(starts)]
        lines = zip(revisions, starts.tolist(), ends.tolist(), file_ends.tolist(), strict=True)
        for revision, start, end, file_end in lines:
            if revision.label:
                line = self.revise_line(data[start:end].decode(), revision)
                yield start, end, line.encode()
            else:
                next_line = end + len(self.line_end_at(end))
                yield start, min(next_line, file_end), b""

    def line_end_at(self, position: int) -> str:
        """CRLF if that stands at a position of the source, and otherwise LF."""
        return "\r\n" if self.source.data.startswith(b"\r\n", position) else "\n"

    def revise_line(self, line: str, revision: Revision) -> str:
        """A span's line with new offsets, mention and label, and all else as it was."""
        raise NotImplementedError

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Replace all of each document's annotation by its list of spans."""
        raise NotImplementedError
