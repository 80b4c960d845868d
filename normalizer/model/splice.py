"""Replacing ranges of bytes, and following offsets through the replacement."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bools, Ints, interleave, ints, offsets, ranges
from normalizer.model.threads import in_threads

Edit = tuple[int, int, bytes]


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
        shifts = np.zeros(len(self.starts) + 1, self.starts.dtype)
        np.cumsum(self.sizes - (self.ends - self.starts), out=shifts[1:])
        return shifts

    def new_starts(self, edits: Ints | slice = slice(None)) -> Ints:
        """Where the replacement of each given edit starts in the result."""
        return np.add(self.starts[edits], self._shifts[:-1][edits], dtype=np.int64)

    def apply(self, data: bytes) -> bytes:
        if not len(self.starts):
            return data
        firsts = np.arange(0, len(self.starts), thresholds.EDITS_AT_ONCE)
        used = offsets(np.add.reduceat(self.sizes, firsts))
        # A BytesIO can be filled in place, and then gives its bytes without a copy.
        result = io.BytesIO(bytes(len(data) + int(self._shifts[-1])))
        old, new = utf8.view(data), np.frombuffer(result.getbuffer(), np.uint8)

        def fill(number: int) -> None:
            first = firsts[number]
            part, done = (
                slice(first, first + thresholds.EDITS_AT_ONCE),
                self.ends[first - 1] if first else 0,
            )
            lengths = np.diff(interleave(self.starts[part], self.ends[part]), prepend=done)
            kept = old[done : self.ends[part][-1]][_alternate(lengths)]
            inserted = utf8.view(self.inserted)[used[number] : used[number + 1]]
            piece = new[done + self._shifts[first] :][: len(kept) + len(inserted)]
            if len(inserted):
                lengths[1::2] = self.sizes[part]
                is_kept = _alternate(lengths)
                piece[is_kept], piece[~is_kept] = kept, inserted
            else:
                piece[:] = kept

        in_threads(fill, range(len(firsts)))
        new[self.ends[-1] + self._shifts[-1] :] = old[self.ends[-1] :]
        new = old  # let go of the buffer
        return result.getvalue()

    def forward(self, positions: Ints) -> Ints:
        """Offsets in the result. One inside a replaced range goes to its replacement's start."""
        if not len(self.starts):
            return positions
        passed = np.searchsorted(self.ends, positions.astype(self.ends.dtype), "right")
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
