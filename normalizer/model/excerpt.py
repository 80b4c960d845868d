"""A corpus without some of its asides, and with others moved to the ends of their documents."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, covered, distinct, offsets, piece_of
from normalizer.model.asides import NO_ASIDES, Asides, Role
from normalizer.model.corpus import Corpus
from normalizer.model.origin import Origin
from normalizer.model.spans import DROPPED, Spans

_RUNNING = -1  # in place of the aside that holds a piece
_BEFORE_MOVED = b"\n"


class Layout(NamedTuple):
    """For each aside, whether it is left out and, if not, whether it is moved."""

    is_absent: Bools
    is_moved: Bools

    @classmethod
    def without(cls, asides: Asides, *roles: Role) -> "Layout":
        """All in its place, but for the asides with some roles."""
        is_absent = np.zeros(len(asides.role), bool)
        for role in roles:
            is_absent |= asides.role == role
        return cls(is_absent, np.zeros(len(asides.role), bool))

    @classmethod
    def for_reading(cls, asides: Asides, *, with_answers: bool = True) -> "Layout":
        """One reading of the running text, and then the notes."""
        roles = [Role.OMITTED] if with_answers else [Role.OMITTED, Role.ANSWER]
        return cls.without(asides, *roles)._replace(is_moved=asides.role == Role.NOTE)


class Excerpt:
    """A corpus's text in another layout, and the ways between the two.

    The whole text is cut into pieces at the edges of its documents and asides.
    """

    def __init__(self, whole: Corpus, layout: Layout) -> None:
        self.whole = whole
        asides = whole.asides
        is_changed = layout.is_absent | layout.is_moved
        edges = np.concatenate([whole.bounds, asides.start[is_changed], asides.end[is_changed]])
        edges = distinct(edges)
        # A last, empty piece gives the text's end, and an empty text, a piece to lie in.
        self._starts = edges
        self._ends = np.append(edges[1:], edges[-1])
        absent = layout.is_absent
        self._is_kept = covered(asides.start[absent], asides.end[absent], edges) == 0
        self._holder = np.full(len(edges), _RUNNING)
        for aside in np.flatnonzero(layout.is_moved).tolist():
            first, stop = np.searchsorted(edges, [asides.start[aside], asides.end[aside]])
            self._holder[first:stop] = aside

        document = piece_of(whole.bounds, edges)
        order = np.lexsort((self._holder, document))
        self._order = order[self._is_kept[order]]  # the pieces as the excerpt has them
        holders = self._holder[self._order]
        self._is_parted = changes(holders) & (holders != _RUNNING)
        sizes = (self._ends - self._starts)[self._order]
        places = offsets(sizes + self._is_parted)
        self._new_starts = np.zeros(len(edges), np.int64)
        self._new_starts[self._order] = places[:-1] + self._is_parted
        first_pieces = np.searchsorted(document[self._order], np.arange(len(whole.bounds)))
        self._bounds = places[first_pieces]

    @cached_property
    def corpus(self) -> Corpus:
        """The excerpt as a corpus, with the rows of the whole one's spans."""
        whole = self.whole
        pieces = utf8.slices(whole.text, self._starts[self._order], self._ends[self._order])
        for index in np.flatnonzero(self._is_parted).tolist():
            pieces[index] = _BEFORE_MOVED + pieces[index]
        piece = piece_of(self._starts, whole.breaks)
        breaks = self._moved(whole.breaks, piece)[self._is_kept[piece]]
        return replace(
            whole,
            text=b"".join(pieces),
            bounds=self._bounds,
            spans=self.carry(whole.spans),
            breaks=np.sort(breaks),
            asides=NO_ASIDES,
            origin=_ExcerptOrigin(source=whole.source, excerpt=self),
        )

    def carry(self, spans: Spans) -> Spans:
        """Spans of the whole text on the excerpt. One whose text is left out is dropped."""
        first = piece_of(self._starts, spans.start)
        last = np.maximum(piece_of(self._starts, spans.end - 1), first)
        start = self._moved(spans.start, first)
        end = self._moved(spans.end, last)
        is_kept = self._is_kept[first]
        for row in np.flatnonzero(last > first).tolist():
            pieces = np.arange(first[row], last[row] + 1)
            kept_range = self._what_is_left(int(spans.start[row]), int(spans.end[row]), pieces)
            is_kept[row] = kept_range is not None
            start[row], end[row] = kept_range or (0, 0)
        end[~is_kept] = start[~is_kept]
        # An empty span may stand at its document's end, in a piece of the next one.
        low = self._bounds[spans.document]
        high = self._bounds[spans.document + 1]
        label = np.where(is_kept, spans.label, DROPPED)
        return replace(spans, start=start.clip(low, high), end=end.clip(low, high), label=label)

    def in_whole_text(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Ranges of the excerpt in the whole text, without what is left out at their edges."""
        new_starts = self._new_starts[self._order]
        first = self._order[np.maximum(piece_of(new_starts, starts), 0)]
        last = self._order[np.maximum(piece_of(new_starts, ends - 1), 0)]
        whole_starts = starts + self._starts[first] - self._new_starts[first]
        whole_ends = ends + self._starts[last] - self._new_starts[last]
        whole_starts = whole_starts.clip(self._starts[first], self._ends[first])
        whole_ends = whole_ends.clip(self._starts[last], self._ends[last])
        return whole_starts, np.where(ends > starts, whole_ends.clip(whole_starts), whole_starts)

    def _moved(self, positions: Ints, pieces: Ints) -> Ints:
        moved: Ints = positions - self._starts[pieces] + self._new_starts[pieces]
        return moved

    def _what_is_left(self, start: int, end: int, pieces: Ints) -> tuple[int, int] | None:
        """The new range of a span over several pieces. A note within it moves out of it."""
        pieces = pieces[self._is_kept[pieces]]
        starts = np.maximum(self._starts[pieces], start)
        ends = np.minimum(self._ends[pieces], end)
        texts = utf8.slices(self.whole.text, starts, ends)
        inked = np.flatnonzero([not text.isspace() for text in texts])
        if not len(inked):
            return None
        holders = self._holder[pieces[inked]]
        outermost = inked[holders == holders.min()]
        first = outermost[0]
        last = outermost[-1]
        leading = len(texts[first]) - len(texts[first].lstrip()) if starts[first] > start else 0
        trailing = len(texts[last]) - len(texts[last].rstrip()) if ends[last] < end else 0
        new_start = self._moved(starts[first] + leading, pieces[first])
        new_end = self._moved(ends[last] - trailing, pieces[last])
        return int(new_start), int(new_end)


@dataclass(eq=False, kw_only=True)
class _ExcerptOrigin(Origin):
    """The way back to the files leads through the whole text."""

    excerpt: Excerpt

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        return self.excerpt.whole.origin.locate(*self.excerpt.in_whole_text(starts, ends))

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        whole = self.excerpt.whole
        return whole.origin.locate_spans(whole.spans, rows)
