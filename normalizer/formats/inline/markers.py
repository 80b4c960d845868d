"""The origin of inline spans: a boundary moves by moving its marker in the source."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np

from normalizer.formats.inline.lexer import NAME, attributes
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, distinct, mask
from normalizer.model.origin import Fences, Origin
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.splice import Edit, Splice

_REFERENCE = re.compile(rb"&#?\w+;")
_IN_REFERENCE = NAME | utf8.one_of(b"#;")


@dataclass(eq=False, kw_only=True)
class InlineOrigin(Origin):
    """`cuts` turns the source into the text. The other arrays index its ranges."""

    cuts: Splice
    opening: Ints  # each span's start marker
    closing: Ints
    relabel: Callable[[str, str], str]
    markers: Callable[[str], tuple[str, str]]  # the start and end marker for a label
    # The tags of an element that wraps a span's text, and moves with it; or the markers again.
    inner: tuple[Ints, Ints] | None = None
    characters: Ints = field(default_factory=lambda: NONE)  # cuts that stand for one character
    padded: Ints = field(default_factory=lambda: NONE)  # spans whose markers hold a space each
    label_attributes: frozenset[str] = frozenset()

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        return self.cuts.backward(starts, late=True), self.cuts.backward(ends, late=False)

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        starts, ends = self.cuts.starts[self.opening[rows]], self.cuts.ends[self.closing[rows]]
        return starts.astype(np.int64), ends.astype(np.int64)

    @cached_property
    def _fences(self) -> tuple[Ints, Ints, Ints]:
        """The cuts that are other markup, and where each starts and ends in the text."""
        passable = (self.opening, self.closing, self.characters, *(self.inner or ()))
        cuts = np.flatnonzero(~mask(len(self.cuts.starts), np.concatenate(passable)))
        starts = self.cuts.new_starts(cuts)
        ends = starts + self.cuts.sizes[cuts]
        return cuts, np.append(starts, np.iinfo(np.int64).max), np.append(ends, 0)

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences | None:
        cuts, starts, ends = self._fences
        following = np.searchsorted(cuts, (self.closing if at_end else self.opening)[rows])
        return Fences(ends[following - 1], starts[following])

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Tagged text keeps a character reference as it is written, and so in one piece."""
        possible = np.ones(len(positions), bool)
        near = utf8.byte_at(text, positions)
        for index in np.flatnonzero(_IN_REFERENCE[near]).tolist() if b"&" in text else ():
            at = int(positions[index])
            found = _REFERENCE.match(text, max(text.rfind(b"&", max(at - 32, 0), at), 0))
            possible[index] = not (found and found.start() < at < found.end())
        return possible

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        rows = np.flatnonzero(after.differs_from(before))
        old, new = before[rows], after[rows]
        # Padding would put a space where the text has none.
        touches = ~is_blank(text, new.start - 1) | ~is_blank(text, new.end)
        unpadded = mask(len(before), self.padded)[rows] & touches
        placed: list[tuple[int, Edit]] = []
        for side, (was, now) in enumerate([(old.start, new.start), (old.end, new.end)]):
            target = np.where(
                now < was, self.cuts.backward(now, late=True), self.cuts.backward(now, late=False)
            )
            target[now == was] = -1
            chosen = (now != was) | (new.label != old.label) | unpadded
            labels = [
                None if label == DROPPED else "" if label == previous else after.labels[label]
                for previous, label in zip(
                    old.label[chosen].tolist(), new.label[chosen].tolist(), strict=True
                )
            ]
            markers = (self.opening, self.closing)[side][rows[chosen]]
            placed += self._moves(markers, target[chosen], labels, unpadded[chosen])
            if self.inner:
                wrappers = self.inner[side][rows[chosen]]
                kept = [label and "" for label in labels]
                moves = self._moves(wrappers, target[chosen], kept, unpadded[chosen])
                own = set(markers.tolist())
                placed += [move for move in moves if move[0] not in own]
        placed.sort(key=lambda move: move[0])  # markers that meet keep their order
        return [edit for _, edit in dict.fromkeys(placed)]  # an empty element is both markers

    def _moves(
        self, cuts: Ints, targets: Ints, labels: list[str | None], unpadded: Bools
    ) -> Iterator[tuple[int, Edit]]:
        """Edits that move markers (target -1: stay) and relabel them ("": keep; None: drop)."""
        columns = cuts, self.cuts.starts[cuts], self.cuts.ends[cuts], targets, unpadded
        rows = zip(*(column.tolist() for column in columns), labels, strict=True)
        for cut, start, end, target, unpad, label in rows:
            marker = b"" if label is None else self.source.data[start:end]
            if label:
                marker = self.relabel(marker.decode(), label).encode()
            if unpad:
                marker = marker.strip()
            if target < 0:
                yield cut, (start, end, marker)
            else:
                yield cut, (start, end, b"")
                yield cut, (target, target, marker)

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        spelt = [[marker.encode() for marker in self.markers(label)] for label in spans.labels]
        starts, ends = (places.tolist() for places in self._balanced_places(spans))
        rows = list(zip(starts, ends, spans.label.tolist(), strict=True))
        yield from ((end, end, spelt[label][1]) for _, end, label in reversed(rows))
        yield from ((start, start, spelt[label][0]) for start, _, label in rows)
        yield from self.edits(text, before, before.dropped())

    def _balanced_places(self, spans: Spans) -> tuple[Ints, Ints]:
        """Where new markers go: close to the text, but outside any element that they half hold."""
        starts, ends = self.locate(spans.start, spans.end)
        cuts = self._fences[0]
        low, high = self.cuts.starts[cuts], self.cuts.ends[cuts]
        first, stop = np.searchsorted(low, starts), np.searchsorted(low, ends)
        for row in np.flatnonzero(stop > first).tolist():
            tags = utf8.slices(
                self.source.data, low[first[row] : stop[row]], high[first[row] : stop[row]]
            )
            depths = list(accumulate(map(_depth_change, tags), initial=0))
            if (closed := -min(depths)) and first[row] >= closed:
                starts[row] = low[first[row] - closed]
            if (opened := depths[-1] + closed) and stop[row] + opened <= len(high):
                ends[row] = high[stop[row] + opened - 1]
        return starts, ends

    def annotations_beyond_spans(self) -> Counter[str]:
        cuts = distinct(self.opening)
        code, tags = utf8.intern(self.source.data, self.cuts.starts[cuts], self.cuts.ends[cuts])
        others = [
            sum(not (name in self.label_attributes or name.startswith("xmlns")) for name in found)
            for found in map(attributes, tags)
        ]
        return +Counter({"attribute": int(np.array(others, np.int64)[code].sum())})


def _depth_change(markup: bytes) -> int:
    if markup.startswith(b"</") or markup == b"]]>":
        return -1
    is_start_tag = markup[:1] == b"<" and markup[1:2] not in b"!?" and not markup.endswith(b"/>")
    return int(is_start_tag or markup == b"<![CDATA[")


def is_blank(data: bytes, positions: Ints) -> Bools:
    """Whether each position holds whitespace, or lies outside the data."""
    blank: Bools = utf8.BLANK[utf8.byte_at(data, positions)]
    return blank | (positions < 0) | (positions >= len(data))
