"""Replacing ranges of bytes, and following offsets through the replacement."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, interleave, ints, offsets, ranges

Edit = tuple[int, int, bytes]
_EDITS_AT_ONCE = 2**13


@dataclass(frozen=True, eq=False)
class Splice:
    """Sorted, disjoint ranges, each replaced by the next `sizes[i]` bytes of `inserted`."""

    starts: Ints
    ends: Ints
    sizes: Ints
    inserted: bytes = b""

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "Splice":
        """Insertions at the same place keep their order."""
        edits = list(edits)
        starts, ends = ints(edit[0] for edit in edits), ints(edit[1] for edit in edits)
        order = np.lexsort((ends, starts))
        texts = [edits[index][2] for index in order.tolist()]
        return cls(starts[order], ends[order], ints(map(len, texts)), b"".join(texts))

    @classmethod
    def coded(cls, starts: Ints, ends: Ints, codes: Ints, values: Sequence[bytes]) -> "Splice":
        """Sorted ranges, each replaced by the value that its code indexes."""
        sizes = ints(map(len, values))
        inserted = utf8.view(b"".join(values))[ranges(offsets(sizes)[codes], sizes[codes])]
        return cls(starts, ends, sizes[codes], inserted.tobytes())

    @cached_property
    def _shifts(self) -> Ints:
        return offsets(self.sizes - (self.ends - self.starts))

    def new_starts(self, edits: Ints | slice = slice(None)) -> Ints:
        """Where the replacement of each given edit starts in the result."""
        return self.starts[edits] + self._shifts[:-1][edits]

    def apply(self, data: bytes) -> bytes:
        if not len(self.starts):
            return data
        old, inserted, result = utf8.view(data), utf8.view(self.inserted), io.BytesIO()
        done = used = 0
        for first in range(0, len(self.starts), _EDITS_AT_ONCE):
            part = slice(first, first + _EDITS_AT_ONCE)
            lengths = np.diff(interleave(self.starts[part], self.ends[part]), prepend=done)
            end = self.ends[part][-1]
            piece = old[done:end][_alternate(lengths)]
            if size := self.sizes[part].sum():
                lengths[1::2] = self.sizes[part]
                is_kept = _alternate(lengths)
                kept, piece = piece, np.empty(len(is_kept), np.uint8)
                piece[is_kept], piece[~is_kept] = kept, inserted[used : used + size]
            result.write(piece.data)
            done, used = end, used + size
        result.write(old[done:].data)
        return result.getvalue()

    def forward(self, positions: Ints) -> Ints:
        """Offsets in the result. One inside a replaced range goes to its replacement's start."""
        if not len(self.starts):
            return positions
        passed = np.searchsorted(self.ends, positions, "right")
        next_start = self.starts.take(passed, mode="clip")
        inside = (passed < len(self.starts)) & (next_start < positions)
        return np.where(inside, next_start, positions) + self._shifts[passed]

    def backward(self, positions: Ints, *, late: bool) -> Ints:
        """Offsets in the original: after what was deleted at that place if `late`, else before."""
        starts = self.new_starts()
        if late:
            passed = np.searchsorted(starts + self.sizes, positions, "right")
        else:
            passed = np.searchsorted(starts, positions, "left")
        return positions - self._shifts[passed]


def _alternate(lengths: Ints) -> Bools:
    """Runs of the given lengths, the first true, the second false, and so on."""
    values = np.zeros(len(lengths), bool)
    values[0::2] = True
    return np.repeat(values, lengths)
