"""The current spans of a corpus, and which changes to them are safe.

One invariant keeps every format valid: a boundary may meet another boundary or other markup, but
never pass it.
"""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, is_increasing, mask
from normalizer.model.corpus import Corpus
from normalizer.model.ink import joins_previous
from normalizer.model.spans import DROPPED, Spans

_NO_SPAN = -1
_BEFORE_ALL = -1
_AFTER_ALL = np.iinfo(np.int64).max


class Obstacle(IntEnum):
    """Why a change is not made. Where several apply, the greatest is given."""

    NONE = 0
    NEIGHBOUR = 1
    DUPLICATE = 2
    MARKUP = 3
    TOKEN = 4
    EMPTY = 5
    FROZEN = 6
    PINNED = 7


REASONS = {
    Obstacle.NEIGHBOUR: "it would run into another entity",
    Obstacle.DUPLICATE: "it would duplicate another entity",
    Obstacle.MARKUP: "it would cross other markup",
    Obstacle.TOKEN: "a boundary cannot enter a token or a character",
    Obstacle.EMPTY: "it would leave the span empty",
    Obstacle.FROZEN: "this span's offsets or markup cannot be rewritten safely",
    Obstacle.PINNED: "other annotation or markup depends on this span",
}


class Boundaries:
    """Spans that can be changed, with all their boundaries in one line.

    Each boundary has a *slot* in that line, which it keeps as it moves, so the only boundaries that
    it could pass are those in the next slots. A sentinel stands at either end.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.spans = corpus.spans
        is_empty = self.spans.start == self.spans.end
        self._frozen = mask(len(self.spans), corpus.origin.frozen) | is_empty
        self._pinned = mask(len(self.spans), corpus.origin.pinned)
        self._linked = mask(len(self.spans), corpus.origin.linked)
        self._line_up()

    def copy(self, labels: tuple[str, ...]) -> "Boundaries":
        """A version to change, whose table of labels continues this one's."""
        twin = copy.copy(self)
        twin.spans = replace(
            self.spans,
            start=self.spans.start.copy(),
            end=self.spans.end.copy(),
            label=self.spans.label.copy(),
            labels=labels,
        )
        twin._positions = self._positions.copy()
        return twin

    def change(self, rows: Ints, new: Spans) -> Ints:
        """Give some rows new spans where that is safe, and return the Obstacle to each change."""
        old = self.spans[rows]
        obstacles = self._obstacles(rows, old, new)
        free = np.flatnonzero(obstacles == Obstacle.NONE)
        self._write(rows[free], new[free])

        # Two changes that are safe alone may clash.
        clashes = self._clashes(rows[free])
        obstacles[free] = clashes
        undone = free[clashes != Obstacle.NONE]
        self._write(rows[undone], old[undone])

        if np.any(new.label[free] == DROPPED):
            self._line_up()
        return obstacles

    def own_obstacles(self, rows: Ints, new: Spans) -> Ints:
        """What keeps some rows from becoming new spans, wherever other spans and markup stand."""
        obstacles = self._obstacles(rows, self.spans[rows], new)
        obstacles[obstacles <= Obstacle.MARKUP] = Obstacle.NONE
        return obstacles

    def _line_up(self) -> None:
        """Order all boundaries as tags would stand: ends before starts, inner spans innermost."""
        outer_first = self.spans.alive
        starts = self.spans.start[outer_first]
        if not is_increasing(starts):  # a decision may have added spans, or moved one past another
            outer_first = outer_first[np.lexsort((-self.spans.end[outer_first], starts))]
        inner_first = outer_first[::-1]
        # A key is twice the position, and one more for a start.
        keys = np.concatenate(
            [self.spans.end[inner_first] * 2, self.spans.start[outer_first] * 2 + 1]
        )
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        owners = np.concatenate([inner_first, outer_first])[order]
        self._positions = np.concatenate([[_BEFORE_ALL], keys >> 1, [_AFTER_ALL]])
        self._owners = np.concatenate([[_NO_SPAN], owners, [_NO_SPAN]])

        is_start = keys & 1 == 1
        self._start_slots = self._slots_by_span(is_start)
        self._end_slots = self._slots_by_span(~is_start)

    def _slots_by_span(self, is_chosen: Bools) -> Ints:
        """Each span's slot, given which boundaries between the sentinels are wanted."""
        slots = np.flatnonzero(is_chosen) + 1
        by_span = np.zeros(len(self.spans), np.int64)
        by_span[self._owners[slots]] = slots
        return by_span

    def _write(self, rows: Ints, spans: Spans) -> None:
        self.spans.start[rows] = spans.start
        self.spans.end[rows] = spans.end
        self.spans.label[rows] = spans.label
        self._positions[self._start_slots[rows]] = spans.start
        self._positions[self._end_slots[rows]] = spans.end

    def _obstacles(self, rows: Ints, old: Spans, new: Spans) -> Ints:
        """The obstacle to each change, if it were the only one."""
        obstacles = np.zeros(len(rows), np.int64)
        for at_end, differs in [(False, new.start != old.start), (True, new.end != old.end)]:
            moved = np.flatnonzero(differs)
            if len(moved):
                at_edge = self._edge_obstacles(rows[moved], new[moved], at_end=at_end)
                obstacles[moved] = np.maximum(obstacles[moved], at_edge)
        is_relabelled = new.label != old.label
        obstacles[is_relabelled & self._pinned[rows]] = Obstacle.PINNED
        obstacles[(new.label == DROPPED) & self._linked[rows]] = Obstacle.PINNED
        return obstacles

    def _edge_obstacles(self, rows: Ints, new: Spans, *, at_end: bool) -> Ints:
        """The obstacle to moving one edge of each span. Greater ones are written over lesser."""
        text = self._corpus.text
        origin = self._corpus.origin
        positions = new.end if at_end else new.start
        slots = self._end_slots[rows] if at_end else self._start_slots[rows]

        obstacles = np.zeros(len(rows), np.int64)
        obstacles[self._pass_neighbours(slots, positions)] = Obstacle.NEIGHBOUR
        if origin.merges_neighbours:
            obstacles[self._would_merge(slots, new, at_end=at_end)] = Obstacle.NEIGHBOUR
        if fences := origin.fences(self.spans, rows, at_end=at_end):
            obstacles[(positions < fences.low) | (positions > fences.high)] = Obstacle.MARKUP
        obstacles[utf8.characters_pass(text, positions, joins_previous)] = Obstacle.TOKEN
        obstacles[~origin.can_cut(text, positions, at_end=at_end)] = Obstacle.TOKEN
        obstacles[new.start >= new.end] = Obstacle.EMPTY
        obstacles[self._frozen[rows]] = Obstacle.FROZEN
        return obstacles

    def _clashes(self, rows: Ints) -> Ints:
        """The obstacles that show only when the changes to these rows have all been made."""
        clashes = np.zeros(len(rows), np.int64)
        clashes[self._are_duplicates(rows)] = Obstacle.DUPLICATE
        for slots in (self._start_slots[rows], self._end_slots[rows]):
            clashes[self._pass_neighbours(slots, self._positions[slots])] = Obstacle.NEIGHBOUR
        return clashes

    def _pass_neighbours(self, slots: Ints, positions: Ints) -> Bools:
        """Which boundaries, at these positions, would be beyond the one before or after them."""
        too_early: Bools = positions < self._positions[slots - 1]
        too_late: Bools = positions > self._positions[slots + 1]
        return too_early | too_late

    def _meet_neighbours(self, slots: Ints) -> Bools:
        """Which boundaries stand at the same position as another."""
        positions = self._positions[slots]
        meets_previous: Bools = positions == self._positions[slots - 1]
        meets_next: Bools = positions == self._positions[slots + 1]
        return meets_previous | meets_next

    def _would_merge(self, slots: Ints, new: Spans, *, at_end: bool) -> Bools:
        """Whether at most a space would part an edge from the next span with the same label."""
        if at_end:
            beside = slots + 1
            gap = np.abs(self._positions[beside] - new.end)
            outside = utf8.byte_at(self._corpus.text, new.end)
        else:
            beside = slots - 1
            gap = np.abs(new.start - self._positions[beside])
            outside = utf8.byte_at(self._corpus.text, new.start - 1)
        neighbours = self._owners[beside]
        is_alike: Bools = (neighbours != _NO_SPAN) & (self.spans.label[neighbours] == new.label)
        one_space_apart = (gap == 1) & (outside == ord(" "))
        touches: Bools = (gap == 0) | one_space_apart
        return is_alike & touches

    def _are_duplicates(self, rows: Ints) -> Bools:
        """Which of some spans equal another, with labels in any letter case."""
        # Only a span that meets other boundaries at both its edges can, and those are rare.
        is_suspect: Bools = self.spans.label[rows] != DROPPED
        is_suspect &= self._meet_neighbours(self._start_slots[rows])
        is_suspect &= self._meet_neighbours(self._end_slots[rows])
        if not is_suspect.any():
            return is_suspect
        folded = self.spans.renamed(str.casefold)
        suspects = folded[rows[is_suspect]]
        with_same_start = folded[np.flatnonzero(np.isin(folded.start, suspects.start))]
        counts = Counter(_identities(with_same_start))
        is_duplicate = np.zeros(len(rows), bool)
        is_duplicate[is_suspect] = [counts[identity] > 1 for identity in _identities(suspects)]
        return is_duplicate


def _identities(spans: Spans) -> Iterator[tuple[int, int, int]]:
    return zip(spans.start.tolist(), spans.end.tolist(), spans.label.tolist(), strict=True)
