"""The origin of inline spans: a boundary moves by moving its marker in the source."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.balancing import Markup
from normalizer.formats.inline.lexer import NAME
from normalizer.formats.inline.new_tags import NewTags
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, ints, mask
from normalizer.model.origin import Fences, Origin
from normalizer.model.proposals import NEW
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.splice import Edit, Splice

_REFERENCE = re.compile(rb"&#?\w+;")
_IN_REFERENCE = NAME | utf8.one_of(b"#;")
_LONGEST_REFERENCE = 32
_STAYS = -1  # as the target of a marker
_KEEPS_LABEL = -2  # as its new label; no label's code, and not DROPPED


class Wrappers(NamedTuple):
    """The tags of an element that wraps each span's text, and moves with it.

    A span that has none is given its own markers again.
    """

    opening: Ints
    closing: Ints


class _OtherMarkup(NamedTuple):
    """The cuts that no boundary may cross, and where each starts and ends in the text."""

    cuts: Ints
    starts: Ints  # with one more, past any text, for a boundary that no markup follows
    ends: Ints  # with a last 0, which index -1 finds for a boundary that no markup precedes


class _Moves(NamedTuple):
    """What happens to some markers."""

    cut: Ints
    target: Ints  # in the source, or _STAYS
    label: Ints  # a code, DROPPED or _KEEPS_LABEL
    loses_padding: Bools

    def where(self, is_chosen: Bools) -> "_Moves":
        return _Moves(
            cut=self.cut[is_chosen],
            target=self.target[is_chosen],
            label=self.label[is_chosen],
            loses_padding=self.loses_padding[is_chosen],
        )


@dataclass(eq=False, kw_only=True)
class InlineOrigin(Origin):
    """`cuts` turns the source into the text. The other arrays index its ranges."""

    has_markers: bool = True
    cuts: Splice
    opening: Ints  # each span's start marker
    closing: Ints
    relabel: Callable[[str, str], str]  # a marker, changed to give a label
    markers: Callable[[str], tuple[str, str]]  # the start and end marker for a label
    wrappers: Wrappers | None = None
    characters: Ints = field(default_factory=lambda: NONE)  # cuts that stand for one character
    padded: Ints = field(default_factory=lambda: NONE)  # spans whose markers hold a space each
    # Finds the edits that take all the answers out, where there are more than the markers.
    find_answers: Callable[[], Iterable[Edit]] | None = None

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of each range of the text, without the markup at its edges."""
        return self.cuts.backward(starts, late=True), self.cuts.backward(ends, late=False)

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        """The source range of each of some spans, with its markers."""
        starts = self.cuts.starts[self.opening[rows]]
        ends = self.cuts.ends[self.closing[rows]]
        return starts.astype(np.int64), ends.astype(np.int64)

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences | None:
        """The nearest markup, other than entities', on either side of each start or end marker."""
        markup = self._other_markup
        markers = self.closing if at_end else self.opening
        following = np.searchsorted(markup.cuts, markers[rows])
        return Fences(low=markup.ends[following - 1], high=markup.starts[following])

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Tagged text keeps a character reference as it is written, and so in one piece."""
        is_possible = np.ones(len(positions), bool)
        if b"&" in text:
            may_be_inside = _IN_REFERENCE[utf8.byte_at(text, positions)]
            for index in np.flatnonzero(may_be_inside).tolist():
                is_possible[index] = not _is_inside_reference(text, int(positions[index]))
        return is_possible

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        """Move, relabel or remove the markers of the spans that have changed."""
        rows = np.flatnonzero(after.differs_from(before))
        old = before[rows]
        new = after[rows]
        label = np.where(new.label == old.label, _KEEPS_LABEL, new.label)
        # Padding would put a space where the text has none.
        touches_text = ~is_blank(text, new.start - 1) | ~is_blank(text, new.end)
        loses_padding = mask(len(before), self.padded)[rows] & touches_text
        starts = _Moves(
            self.opening[rows], self._targets(old.start, new.start), label, loses_padding
        )
        ends = _Moves(self.closing[rows], self._targets(old.end, new.end), label, loses_padding)

        all_moves = [starts, ends]
        if self.wrappers:
            all_moves.append(_wrapper_moves(starts, self.wrappers.opening[rows]))
            all_moves.append(_wrapper_moves(ends, self.wrappers.closing[rows]))
        by_cut = [edit for moves in all_moves for edit in self._edits_by_cut(moves, after.labels)]
        by_cut.sort(key=itemgetter(0))  # markers that meet keep their order
        return [edit for _, edit in dict.fromkeys(by_cut)]  # an empty element is both markers

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        """A span that the files have keeps its markers. Others get new ones, or lose theirs."""
        own_rows = _rows_among(before.stripped(text), spans)
        is_new = own_rows == NEW
        kept = own_rows[~is_new]
        is_kept = mask(len(before), kept)
        removed = self.opening[~is_kept]
        tags = NewTags(self.source, self.cuts.starts[removed], self.cuts.ends[removed])
        yield from self._new_markers(spans[is_new], kept, tags)
        if spans.detail is not None:
            yield from self._added_details(spans[~is_new], kept, tags)
        label = np.where(is_kept, before.label, DROPPED)
        yield from self.edits(text, before, replace(before, label=label))

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterable[Edit]:
        """New markers among all those that the files have."""
        return self._new_markers(added, np.arange(len(own)), NewTags(self.source, NONE, NONE))

    def answer_edits(self, text: bytes, spans: Spans) -> Iterable[Edit]:
        """Remove the markers, and all else that the task counts among the answers."""
        return self.find_answers() if self.find_answers else super().answer_edits(text, spans)

    @cached_property
    def _other_markup(self) -> _OtherMarkup:
        passable = [self.opening, self.closing, self.characters, *(self.wrappers or ())]
        cuts = np.flatnonzero(~mask(len(self.cuts.starts), np.concatenate(passable)))
        starts = self.cuts.new_starts(cuts)
        ends = starts + self.cuts.sizes[cuts]
        return _OtherMarkup(cuts, np.append(starts, np.iinfo(np.int64).max), np.append(ends, 0))

    def _targets(self, old: Ints, new: Ints) -> Ints:
        """Where in the source each boundary goes. It stops short of any markup at its new place."""
        after_markup = self.cuts.backward(new, late=True)
        before_markup = self.cuts.backward(new, late=False)
        targets = np.where(new < old, after_markup, before_markup)
        targets[new == old] = _STAYS
        return targets

    def _edits_by_cut(self, moves: _Moves, labels: tuple[str, ...]) -> Iterator[tuple[int, Edit]]:
        """The edits that make some moves, each after the cut of its marker."""
        is_needed = (moves.target != _STAYS) | (moves.label != _KEEPS_LABEL) | moves.loses_padding
        moves = moves.where(is_needed)
        data = self.source.data
        rows = zip(
            moves.cut.tolist(),
            self.cuts.starts[moves.cut].tolist(),
            self.cuts.ends[moves.cut].tolist(),
            moves.target.tolist(),
            moves.label.tolist(),
            moves.loses_padding.tolist(),
            strict=True,
        )
        for cut, start, end, target, label, loses_padding in rows:
            marker = data[start:end]
            if label == DROPPED:
                marker = b""
            elif label != _KEEPS_LABEL and labels[label]:
                marker = self.relabel(marker.decode(), labels[label]).encode()
            if loses_padding:
                marker = marker.strip()
            if target == _STAYS:
                yield cut, (start, end, marker)
            else:
                yield cut, (start, end, b"")
                yield cut, (target, target, marker)

    def _new_markers(self, spans: Spans, kept: Ints, tags: NewTags) -> Iterator[Edit]:
        """The markers of some spans, with their attributes, among those of the `kept` rows."""

        @cache
        def markers_for(label: str, file: int) -> list[str]:
            return [tags.in_namespace(marker, file) for marker in self.markers(label)]

        starts, ends = self._markup_with(kept).balanced(*self.locate(spans.start, spans.end))
        files = self.source.file_of(starts).tolist()
        markers = list(map(markers_for, spans.names(), files))
        # Where markers meet, ends come before starts, and inner spans stay innermost.
        for end, (_, marker) in zip(ends[::-1].tolist(), markers[::-1], strict=True):
            yield end, end, marker.encode()
        rows = zip(starts.tolist(), markers, spans.each_details(), files, strict=True)
        for start, (marker, _), details, file in rows:
            yield start, start, tags.with_details(marker, details, file).encode()

    def _added_details(self, spans: Spans, own_rows: Ints, tags: NewTags) -> Iterator[Edit]:
        """Give the start marker of each of some rows the attributes of a span that it lacks."""
        cuts = self.opening[own_rows]
        starts = self.cuts.starts[cuts]
        rows = zip(
            starts.tolist(),
            self.cuts.ends[cuts].tolist(),
            spans.each_details(),
            self.source.file_of(starts).tolist(),
            strict=True,
        )
        for start, end, details, file in rows:
            if details.attributes:
                marker = self.source.data[start:end].decode()
                yield start, end, tags.with_details(marker, details, file).encode()

    def _markup_with(self, rows: Ints) -> Markup:
        """The markers of some spans, and all the markup that is no span's."""
        count = len(self.cuts.starts)
        is_opening = mask(count, self.opening[rows])
        is_closing = mask(count, self.closing[rows])
        if self.wrappers:
            is_opening[self.wrappers.opening[rows]] = True
            is_closing[self.wrappers.closing[rows]] = True
        cuts = np.flatnonzero(is_opening | is_closing | mask(count, self._other_markup.cuts))
        return Markup(
            data=self.source.data,
            starts=self.cuts.starts[cuts],
            ends=self.cuts.ends[cuts],
            starts_span=is_opening[cuts],
            ends_span=is_closing[cuts],
        )


def _rows_among(own: Spans, spans: Spans) -> Ints:
    """For each span, the row of its like among one's own, or NEW. No row is given twice."""

    def keys(some: Spans) -> Iterator[tuple[int, int, str]]:
        return zip(some.start.tolist(), some.end.tolist(), some.names(), strict=True)

    rows: dict[tuple[int, int, str], int] = {}
    for row, key in enumerate(keys(own)):
        rows.setdefault(key, row)
    return ints(rows.pop(key, NEW) for key in keys(spans))


def _wrapper_moves(moves: _Moves, wrapper_cuts: Ints) -> _Moves:
    """A wrapper moves and goes with its entity's marker, but keeps its own name."""
    label = np.where(moves.label == DROPPED, DROPPED, _KEEPS_LABEL)
    has_wrapper = wrapper_cuts != moves.cut
    return moves._replace(cut=wrapper_cuts, label=label).where(has_wrapper)


def _is_inside_reference(text: bytes, position: int) -> bool:
    ampersand = text.rfind(b"&", max(position - _LONGEST_REFERENCE, 0), position)
    reference = _REFERENCE.match(text, max(ampersand, 0))
    return reference is not None and reference.start() < position < reference.end()


def is_blank(data: bytes, positions: Ints) -> Bools:
    """Whether each position holds whitespace, or lies outside the data."""
    is_whitespace: Bools = utf8.BLANK[utf8.byte_at(data, positions)]
    return is_whitespace | (positions < 0) | (positions >= len(data))
