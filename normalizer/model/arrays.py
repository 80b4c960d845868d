"""The few array idioms that the stages are built from.

The timings in the comments were taken with NumPy 2.4.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]

NONE: Ints = np.empty(0, np.int64)


def ints(values: Iterable[int]) -> Ints:
    """The values as an array of 64-bit integers, even if there are none."""
    return np.fromiter(values, np.int64)


def offsets(sizes: Ints | Bools) -> Ints:
    """Where each of some consecutive pieces starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `range(start, start + size)` for each start and size."""
    bounds = offsets(sizes)
    # Each value is its own index in the result, plus a shift that is the same for its whole range.
    values = np.repeat(starts - bounds[:-1], sizes)
    values += np.arange(len(values))
    return values


def interleave(even: Ints, odd: Ints) -> Ints:
    """`even[0], odd[0], even[1], odd[1]` and so on. `even` may be longer by one."""
    both = np.empty(len(even) + len(odd), np.result_type(even, odd))
    both[0::2] = even
    both[1::2] = odd
    return both


def changes(values: NDArray[Any]) -> Bools:
    """Which values differ from the one before; the first always does."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def is_increasing(values: Ints) -> bool:
    """Whether each value is greater than the one before."""
    return bool(np.all(values[1:] > values[:-1]))


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The distinct values, sorted."""
    # np.unique and np.unique_values spend 10 to 15 ms of their first call on importing numpy.ma.
    # They then take 3 to 9 times as long on a thousand values, and 6 to 55 times on a million.
    ordered = np.sort(values)
    return ordered[changes(ordered)]


def factorize(values: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """A code for each value, and the sorted distinct values that the codes index."""
    # np.unique_inverse is as quick on a thousand values, and quicker on a million evenly mixed
    # ones. But on a text's characters it takes 4 times the time and the memory, and on tags that
    # are mostly O more than twice the time.
    table = distinct(values)
    return np.searchsorted(table, values), table


def among(values: Ints, ordered: Ints) -> Bools:
    """Which values occur in a sorted array."""
    # np.isin cannot use the order. On offsets it takes 5 times as long for a thousand values and
    # 6 times for a million, and on sparse ones its first call spends 15 ms on importing numpy.ma.
    if not len(ordered):
        return np.zeros(len(values), bool)
    nearest = ordered.take(piece_of(ordered, values), mode="clip")
    found: Bools = nearest == values
    return found


def piece_of(bounds: Ints, positions: Ints) -> Ints:
    """The piece that holds each position, given where the sorted pieces start; -1 before them."""
    # In the type of the bounds: NumPy would otherwise widen them all, on every call.
    positions = np.asarray(positions).astype(bounds.dtype, copy=False)
    return np.searchsorted(bounds, positions, "right") - 1


def covered(starts: Ints, ends: Ints, positions: Ints) -> Ints:
    """How many of the half-open ranges hold each position. Starts must be sorted."""
    depth = piece_of(starts, positions)
    depth -= piece_of(np.sort(ends, kind="stable"), positions)
    return depth


def mask(size: int, indices: Ints) -> Bools:
    """`size` flags, which are true at the given indices."""
    chosen = np.zeros(size, bool)
    chosen[indices] = True
    return chosen
