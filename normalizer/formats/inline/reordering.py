"""Reading a source with its lines in another order, for documents whose lines take turns."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.origin import Fences, Origin
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit, Splice


class _Moves(NamedTuple):
    """Where each line starts in the reordered source, and how far it came from."""

    starts: Ints
    shifts: Ints

    def back(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Ranges of the reordered source in the true one."""
        return self.origin_of(starts), self.origin_of(ends)

    def origin_of(self, positions: Ints) -> Ints:
        """Positions of the reordered source in the true one."""
        return positions + self.shifts[piece_of(self.starts, positions)]


def read_reordered(source: Source, lines: Ints, read: Callable[[Source], Corpus]) -> Corpus:
    """Read some lines in the given order, each staying in its file. Places are the true ones."""
    starts = source.lines.start.astype(np.int64)
    ends = source.lines.end.astype(np.int64)
    slots = np.sort(lines)
    order = np.arange(len(starts))
    order[slots] = lines
    texts = utf8.slices(source.data, starts[order], ends[order])
    splice = Splice(starts, ends, ints(map(len, texts)), b"".join(texts))
    # The first entry is for a byte order mark, which no line holds.
    new_starts = splice.new_starts()
    moves = _Moves(np.append(0, new_starts), np.append(0, starts[order] - new_starts))

    corpus = read(Source(source.files, splice.apply(source.data), source.bounds))
    fault_starts, fault_ends = moves.back(
        ints(fault.start for fault in corpus.faults), ints(fault.end for fault in corpus.faults)
    )
    places = zip(corpus.faults, fault_starts.tolist(), fault_ends.tolist(), strict=True)
    origin = _Reordered(
        source=source, extras=corpus.origin.extras, inner=corpus.origin, moves=moves
    )
    return replace(
        corpus,
        origin=origin,
        anchors=moves.origin_of(corpus.anchors),
        faults=[fault._replace(start=start, end=end) for fault, start, end in places],
    )


@dataclass(eq=False, kw_only=True)
class _Reordered(Origin):
    """Leads from the origin in the reordered source to the true one. No edit may span lines."""

    has_markers: bool = True
    inner: Origin
    moves: _Moves

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        return self.moves.back(*self.inner.locate(starts, ends))

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        return self.moves.back(*self.inner.locate_spans(spans, rows))

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences | None:
        return self.inner.fences(spans, rows, at_end=at_end)

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        return self.inner.can_cut(text, positions, at_end=at_end)

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        return self._moved_back(list(self.inner.edits(text, before, after)))

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        return self._moved_back(list(self.inner.replacement(text, before, spans)))

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterable[Edit]:
        return self._moved_back(list(self.inner.additions(text, own, added)))

    def annotations_beyond_spans(self) -> Counter[str]:
        return self.inner.annotations_beyond_spans()

    def _moved_back(self, edits: list[Edit]) -> Iterable[Edit]:
        starts, ends = self.moves.back(
            ints(start for start, _, _ in edits), ints(end for _, end, _ in edits)
        )
        return zip(starts.tolist(), ends.tolist(), (text for _, _, text in edits), strict=True)
