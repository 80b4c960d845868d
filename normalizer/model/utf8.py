"""Searching UTF-8 bytes at many places at once.

Texts stay UTF-8 and offsets count bytes, so that one buffer serves Python and NumPy alike.
Code points appear only where a user or a file format sees an offset.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from normalizer.model import thresholds
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, factorize, ints, mask

_LOW_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)


def view(data: bytes) -> Bytes:
    return np.frombuffer(data, np.uint8)


def offset_type(data: bytes) -> type[np.int32 | np.int64]:
    """For long arrays of offsets into the data, the smallest type with room to spare."""
    return np.int32 if len(data) < 2**30 else np.int64


def blocks(data: bytes) -> Iterator[tuple[int, Bytes]]:
    array = view(data)
    return (
        (start, array[start : start + thresholds.BLOCK_BYTES])
        for start in range(0, len(data), thresholds.BLOCK_BYTES)
    )


def where(data: bytes, test: Callable[[Bytes], Bools]) -> Ints:
    """The offsets of the bytes that pass a test."""
    found = (test(block).nonzero()[0] + start for start, block in blocks(data))
    return np.concatenate([NONE, *found])


def find(data: bytes, needle: bytes) -> Ints:
    """The offsets at which a short string occurs."""
    if needle[-1:] not in data:
        return NONE
    found = where(data, lambda block: block == needle[-1]) - (len(needle) - 1)
    if len(needle) == 1:
        return found
    found = found[found >= 0]
    return found[starts_with(data, found, needle)]


def byte_at(data: bytes, positions: Ints) -> Bytes:
    """The byte at each position; the first or last one for a position outside the data."""
    return view(data or b"\0").take(positions, mode="clip")


def one_of(characters: bytes) -> Bools:
    """A table to index with bytes."""
    return mask(256, ints(characters))


BLANK = one_of(b" \t\n\r")


def words(data: bytes, positions: Ints) -> NDArray[np.uint64]:
    """The eight bytes from each position as a little-endian number, zero past the end."""
    data = data.ljust(8, b"\0")
    last = len(data) - 8
    every = np.ndarray((last + 1,), "<u8", data, strides=(1,))
    found: NDArray[np.uint64] = every[np.minimum(positions, last)]
    late = np.flatnonzero(positions > last)
    found[late] >>= (8 * (positions[late] - last)).astype(np.uint64)
    return found


def starts_with(data: bytes, positions: Ints, prefix: bytes) -> Bools:
    """Whether a prefix of up to eight bytes stands at each position."""
    same: Bools = words(data, positions) & _LOW_BYTES[len(prefix)] == int.from_bytes(
        prefix, "little"
    )
    return same


def skip(data: bytes, positions: Ints, allowed: Bools, most: int) -> Ints:
    """Advance each position over allowed bytes, by about `most` at the most."""
    stops = (~allowed).tobytes()
    reached = positions.copy()
    moving: Ints | slice = slice(None)
    for _ in range(most // 8):
        stop = np.frombuffer(words(data, reached[moving]).tobytes().translate(stops), "<u8")
        steps = np.bitwise_count(~stop & (stop - 1)) >> 3  # the bytes before the first stop
        reached[moving] += steps
        further = np.flatnonzero(steps == 8)
        moving = further if isinstance(moving, slice) else moving[further]
        if not len(moving):
            break
    return reached


def slices(data: bytes, starts: Ints, ends: Ints) -> list[bytes]:
    return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def strings(data: bytes, starts: Ints, ends: Ints) -> list[str]:
    """The text of each range, without any character that an edge cuts in two."""
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return [data[start:end].decode("utf-8", "ignore") for start, end in pairs]


def intern(data: bytes, starts: Ints, ends: Ints) -> tuple[Ints, list[str]]:
    """A code for the text of each range, and the distinct texts that the codes index."""
    codes, texts = np.empty(len(starts), np.int32), dict[str, int]()
    for first in range(0, len(starts), thresholds.RANGES_AT_ONCE):
        part = slice(first, first + thresholds.RANGES_AT_ONCE)
        codes[part] = _intern(data, starts[part], ends[part], texts)
    return codes, list(texts)


def _intern(data: bytes, starts: Ints, ends: Ints, texts: dict[str, int]) -> Ints:
    def keys(at: Ints, sizes: Ints) -> Ints:
        sizes = np.minimum(sizes, 8)  # seven bytes of text, and in the eighth how many are left
        text = words(data, at) & _LOW_BYTES[np.minimum(sizes, 7)]
        return text.view(np.int64) | sizes.astype(np.int64) << 56

    codes, table = factorize(keys(starts, ends - starts))
    count = len(table)
    longer = np.flatnonzero(ends - starts > 7)
    for done in (7, 14, 21):
        at = starts[longer] + done
        following, table = factorize(keys(at, ends[longer] - at))
        refined, table = factorize(codes[longer] * len(table) + following)
        codes[longer] = count + refined
        count += len(table)
        longer = longer[ends[longer] - at > 7]
    codes[longer] = count + np.arange(len(longer))  # the dictionary below tells these apart
    example = np.full(count + len(longer), -1)
    example[codes] = np.arange(len(codes))
    used = np.flatnonzero(example >= 0)
    found = strings(data, starts[example[used]], ends[example[used]])
    example[used] = [texts.setdefault(text, len(texts)) for text in found]
    return example[codes]


def is_continuation(values: Bytes) -> Bools:
    return values.view(np.int8) < -64


def character_end(data: bytes, positions: Ints) -> Ints:
    """Where the character that starts at each position ends."""
    lead = byte_at(data, positions)
    return np.minimum(positions + 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0), len(data))


def character_start(data: bytes, positions: Ints) -> Ints:
    """Where the character that ends at each position starts."""
    positions = positions - 1
    for _ in range(3):
        positions -= is_continuation(byte_at(data, positions))
    return np.maximum(positions, 0)


@lru_cache(maxsize=16)
def _ascii_table(test: Callable[[str], bool]) -> Bools:
    return np.array([test(chr(code)) for code in range(128)] + [False] * 128)


def characters_pass(data: bytes, positions: Ints, test: Callable[[str], bool]) -> Bools:
    """Whether the character that starts at each position passes a test."""
    lead = byte_at(data, positions)
    result: Bools = _ascii_table(test)[lead]
    wide = np.flatnonzero(lead >= 0xC0)
    if len(wide):
        codes, characters = intern(data, positions[wide], character_end(data, positions[wide]))
        result[wide] = np.array([bool(text) and test(text) for text in characters])[codes]
    return result & (positions < len(data))


class CodePoints:
    """Converts between offsets in bytes and in code points."""

    def __init__(self, data: bytes) -> None:
        self._continuations = NONE if data.isascii() else where(data, is_continuation)

    def from_bytes(self, positions: Ints) -> Ints:
        return positions - np.searchsorted(self._continuations, positions)

    def to_bytes(self, positions: Ints) -> Ints:
        follows = self._continuations - np.arange(len(self._continuations))
        return positions + np.searchsorted(follows, positions, "right")
