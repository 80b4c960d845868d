"""Replacing ranges of bytes, and following offsets through the replacement."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bools, Bytes, Ints, interleave, ints, offsets, ranges
from normalizer.model.threads import in_threads

# A start, an end and the bytes to put there. A plain tuple, since a file may take a million.
Edit = tuple[int, int, bytes]


class _Part(NamedTuple):
    """Consecutive edits that are applied at once, and the bytes that they insert."""

    edits: slice
    inserted: Bytes


@dataclass(frozen=True, eq=False)
class Splice:
    """Sorted, disjoint ranges, each replaced by the next `sizes[i]` bytes of `inserted`."""

    starts: Ints
    ends: Ints
    sizes: Ints
    inserted: bytes = b""

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "Splice":
        """The splice of edits in any order. Insertions at the same place keep theirs."""
        edits = list(edits)
        starts = ints(start for start, _, _ in edits)
        ends = ints(end for _, end, _ in edits)
        texts = [text for _, _, text in edits]

        order = np.lexsort((ends, starts))
        texts = [texts[index] for index in order.tolist()]
        return cls(
            starts=starts[order],
            ends=ends[order],
            sizes=ints(map(len, texts)),
            inserted=b"".join(texts),
        )

    @classmethod
    def coded(cls, starts: Ints, ends: Ints, codes: Ints, values: Sequence[bytes]) -> "Splice":
        """Sorted ranges, each replaced by the value that its code indexes."""
        all_values = utf8.view(b"".join(values))
        value_sizes = ints(map(len, values))
        value_starts = offsets(value_sizes)
        sizes = value_sizes[codes]
        inserted = all_values[ranges(value_starts[codes], sizes)]
        return cls(starts=starts, ends=ends, sizes=sizes, inserted=inserted.tobytes())

    @cached_property
    def _shifts(self) -> Ints:
        """How far the bytes before each edit move, and last those after all edits."""
        growth = self.sizes - (self.ends - self.starts)
        shifts = np.zeros(len(self.starts) + 1, self.starts.dtype)
        np.cumsum(growth, out=shifts[1:])
        return shifts

    def new_starts(self, edits: Ints | slice = slice(None)) -> Ints:
        """Where the replacement of each given edit starts in the result."""
        shifts = self._shifts[:-1]
        return np.add(self.starts[edits], shifts[edits], dtype=np.int64)

    def apply(self, data: bytes) -> bytes:
        """The data with every edit made."""
        if not len(self.starts):
            return data
        # A BytesIO can be filled in place, and gives its bytes without a copy once no view is left.
        size = len(data) + int(self._shifts[-1])
        result = io.BytesIO(bytes(size))
        self._write(utf8.view(data), np.frombuffer(result.getbuffer(), np.uint8))
        return result.getvalue()

    def _write(self, old: Bytes, new: Bytes) -> None:
        in_threads(partial(self._write_part, old, new), self._parts())
        tail = self.ends[-1]
        new[tail + self._shifts[-1] :] = old[tail:]

    def _parts(self) -> list[_Part]:
        step = thresholds.EDITS_AT_ONCE
        inserted = utf8.view(self.inserted)
        parts = []
        used = 0
        for first in range(0, len(self.starts), step):
            edits = slice(first, first + step)
            size = int(self.sizes[edits].sum())
            parts.append(_Part(edits, inserted[used : used + size]))
            used += size
        return parts

    def _write_part(self, old: Bytes, new: Bytes, part: _Part) -> None:
        """Write the result from where the previous part ends to the end of this one's edits."""
        first = part.edits.start
        starts = self.starts[part.edits]
        ends = self.ends[part.edits]
        old_start = self.ends[first - 1] if first else 0

        # Runs of kept and of replaced bytes take turns.
        run_sizes = np.diff(interleave(starts, ends), prepend=old_start)
        kept = old[old_start : ends[-1]][_alternate(run_sizes)]

        new_start = int(old_start + self._shifts[first])
        target = new[new_start : new_start + len(kept) + len(part.inserted)]
        if not len(part.inserted):
            target[:] = kept
            return
        run_sizes[1::2] = self.sizes[part.edits]
        is_kept = _alternate(run_sizes)
        target[is_kept] = kept
        target[~is_kept] = part.inserted

    def forward(self, positions: Ints) -> Ints:
        """Offsets in the result. One inside a replaced range goes to its replacement's start."""
        if not len(self.starts):
            return positions
        edits_passed = np.searchsorted(self.ends, positions.astype(self.ends.dtype), "right")
        next_start = self.starts.take(edits_passed, mode="clip")
        is_inside = (edits_passed < len(self.starts)) & (next_start < positions)
        return np.where(is_inside, next_start, positions) + self._shifts[edits_passed]

    def backward(self, positions: Ints, *, late: bool) -> Ints:
        """Offsets in the original: after what was deleted at that place if `late`, else before."""
        new_starts = self.new_starts()
        if late:
            edits_passed = np.searchsorted(new_starts + self.sizes, positions, "right")
        else:
            edits_passed = np.searchsorted(new_starts, positions, "left")
        return positions - self._shifts[edits_passed]


def _alternate(run_sizes: Ints) -> Bools:
    """Runs of the given sizes, the first true, the second false, and so on."""
    values = np.zeros(len(run_sizes), bool)
    values[0::2] = True
    return np.repeat(values, run_sizes)
