"""The current spans of a corpus, and which changes to them are safe.

One invariant keeps every format valid: a boundary may meet another boundary or other markup, but
never pass it.
"""

import copy
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.ink import joins_previous
from normalizer.model.spans import DROPPED, Spans


class Obstacle(IntEnum):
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
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self.spans = corpus, corpus.spans
        self._frozen = mask(len(self.spans), corpus.origin.frozen)
        self._frozen |= self.spans.start == self.spans.end
        self._pinned = mask(len(self.spans), corpus.origin.pinned)
        self._line_up()

    def copy(self, labels: tuple[str, ...]) -> "Boundaries":
        """A version to change, whose table of labels continues this one's."""
        twin, spans = copy.copy(self), self.spans
        twin.spans = Spans(
            spans.start.copy(), spans.end.copy(), spans.label.copy(), spans.document, labels
        )
        twin._positions = self._positions.copy()
        return twin

    def _line_up(self) -> None:
        """Order all boundaries as tags would stand: ends before starts, inner spans innermost."""
        spans, alive = self.spans, self.spans.alive
        owners = np.concatenate([alive[::-1], alive])
        keys = np.concatenate([spans.end[alive[::-1]] * 2, spans.start[alive] * 2 + 1])
        order = np.argsort(keys, kind="stable")
        self._positions = np.concatenate([[-1], keys[order] >> 1, [np.iinfo(np.int64).max]])
        self._owners = np.concatenate([[-1], owners[order], [-1]])
        self._slots = np.zeros((2, len(spans)), np.int64)  # of each span's start and end
        self._slots[1 - (keys[order] & 1), owners[order]] = np.arange(1, len(order) + 1)

    def change(self, rows: Ints, new: Spans) -> Ints:
        """Make the safe changes, and return the obstacle to each of the others."""
        old = self.spans[rows]
        obstacle = self._obstacles(rows, old, new)
        free = np.flatnonzero(obstacle == Obstacle.NONE)
        self._write(rows[free], new[free])
        # Two changes that are safe alone may clash.
        clashes = np.zeros(len(free), np.int64)
        clashes[self._duplicates(rows[free])] = Obstacle.DUPLICATE
        for slots in self._slots[:, rows[free]]:
            clashes[self._out_of_line(slots, self._positions[slots])] = Obstacle.NEIGHBOUR
        obstacle[free] = clashes
        undone = free[clashes != Obstacle.NONE]
        self._write(rows[undone], old[undone])
        if np.any(new.label[free] == DROPPED):
            self._line_up()
        return obstacle

    def _write(self, rows: Ints, spans: Spans) -> None:
        self.spans.start[rows] = self._positions[self._slots[0, rows]] = spans.start
        self.spans.end[rows] = self._positions[self._slots[1, rows]] = spans.end
        self.spans.label[rows] = spans.label

    def _out_of_line(self, slots: Ints, positions: Ints) -> Bools:
        passes: Bools = (positions < self._positions[slots - 1]) | (
            positions > self._positions[slots + 1]
        )
        return passes

    def _obstacles(self, rows: Ints, old: Spans, new: Spans) -> Ints:
        text, origin = self._corpus.text, self._corpus.origin
        obstacle = np.zeros(len(rows), np.int64)

        def note(indices: Ints, kind: Obstacle) -> None:
            obstacle[indices] = np.maximum(obstacle[indices], kind)

        for at_end, was, now in [(False, old.start, new.start), (True, old.end, new.end)]:
            moved = np.flatnonzero(was != now)
            if not len(moved):
                continue
            to, slots = now[moved], self._slots[int(at_end), rows[moved]]
            note(moved[self._out_of_line(slots, to)], Obstacle.NEIGHBOUR)
            if origin.merges_neighbours:
                note(
                    moved[self._touches_like(slots, to, new.label[moved], at_end)],
                    Obstacle.NEIGHBOUR,
                )
            if fences := origin.fences(self.spans, rows[moved], at_end=at_end):
                note(moved[(to < fences.low) | (to > fences.high)], Obstacle.MARKUP)
            splits = utf8.characters_pass(text, to, joins_previous)
            note(moved[splits | ~origin.can_cut(text, to, at_end=at_end)], Obstacle.TOKEN)
            note(moved[(new.start >= new.end)[moved]], Obstacle.EMPTY)
            note(moved[self._frozen[rows[moved]]], Obstacle.FROZEN)
        note(np.flatnonzero((new.label != old.label) & self._pinned[rows]), Obstacle.PINNED)
        return obstacle

    def _touches_like(self, slots: Ints, positions: Ints, labels: Ints, at_end: bool) -> Bools:
        """Whether only a space would part a boundary from the next span with the same label."""
        beside = slots + (1 if at_end else -1)
        gap = np.abs(self._positions[beside] - positions)
        between = utf8.byte_at(self._corpus.text, positions - (not at_end))
        is_like = (self._owners[beside] >= 0) & (self.spans.label[self._owners[beside]] == labels)
        touches: Bools = is_like & ((gap == 0) | ((gap == 1) & (between == ord(" "))))
        return touches

    def _duplicates(self, rows: Ints) -> Bools:
        """Which of some spans now equal another."""
        spans, positions = self.spans, self._positions
        meets: Bools = spans.label[rows] != DROPPED
        for slots in self._slots[:, rows]:
            meets &= (positions[slots - 1] == positions[slots]) | (
                positions[slots + 1] == positions[slots]
            )
        if meets.any():
            folded = spans.renamed(str.casefold)
            near = folded[np.flatnonzero(np.isin(spans.start, spans.start[rows[meets]]))]
            counts = Counter(_keys(near))
            meets[meets] = [counts[key] > 1 for key in _keys(folded[rows[meets]])]
        return meets


def _keys(spans: Spans) -> Iterator[tuple[int, int, int]]:
    return zip(spans.start.tolist(), spans.end.tolist(), spans.label.tolist(), strict=True)
