"""The few array idioms that the stages are built from."""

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
    return np.fromiter(values, np.int64)


def offsets(sizes: Ints | Bools) -> Ints:
    """Where each of some consecutive pieces starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `range(start, start + size)` for each start and size."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def interleave(even: Ints, odd: Ints) -> Ints:
    both = np.empty(len(even) + len(odd), np.result_type(even, odd))
    both[0::2], both[1::2] = even, odd
    return both


def changes(values: NDArray[Any]) -> Bools:
    """Which values differ from the one before; the first always does."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Like `np.unique`, whose first call spends 15 ms on imports."""
    ordered = np.sort(values)
    return ordered[changes(ordered)]


def factorize(values: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """A code for each value, and the sorted distinct values that the codes index."""
    table = distinct(values)
    return np.searchsorted(table, values), table


def among(values: Ints, ordered: Ints) -> Bools:
    """Which values occur in a sorted array."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    found: Bools = ordered.take(piece_of(ordered, values), mode="clip") == values
    return found


def piece_of(bounds: Ints, positions: Ints) -> Ints:
    """The piece that holds each position, given where the sorted pieces start."""
    # In the type of the bounds: NumPy would otherwise widen them all, on every call.
    return (
        np.searchsorted(bounds, np.asarray(positions).astype(bounds.dtype, copy=False), "right") - 1
    )


def covered(starts: Ints, ends: Ints, positions: Ints) -> Ints:
    """How many of the half-open ranges hold each position. Starts must be sorted."""
    return piece_of(starts, positions) - piece_of(np.sort(ends, kind="stable"), positions)


def mask(size: int, indices: Ints) -> Bools:
    chosen = np.zeros(size, bool)
    chosen[indices] = True
    return chosen
