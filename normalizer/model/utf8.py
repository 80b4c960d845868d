"""Searching UTF-8 bytes at many places at once.

Texts stay UTF-8 and offsets count bytes, so that one buffer serves Python and NumPy alike.
Code points appear only where a user or a file format sees an offset.

A *word* here is the machine's: eight bytes, read and compared as one number.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from normalizer.model import thresholds
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, factorize, ints, mask

_BYTE_BITS = 8
_BYTE_VALUES = 256
_ASCII_VALUES = 128
WORD_BYTES = 8
# For each size, the mask that keeps so many of a word's first bytes.
_FIRST_BYTES = np.array([_BYTE_VALUES**size - 1 for size in range(WORD_BYTES + 1)], np.uint64)

# The least first byte of a character of two, three and four bytes.
_LEAD_OF_TWO = 0xC0
_LEAD_OF_THREE = 0xE0
_LEAD_OF_FOUR = 0xF0
_MOST_CONTINUATIONS = 3

_SHORT_DATA_BYTES = 2**30  # twice an offset into it still fits in 32 bits

# Texts are told apart by keys: words with seven bytes of text and, in the eighth, a size.
_KEY_BYTES = WORD_BYTES - 1
_KEYED_BYTES = 4 * _KEY_BYTES  # a longer text is left to a dictionary


def view(data: bytes) -> Bytes:
    """The data as a read-only array, without a copy."""
    return np.frombuffer(data, np.uint8)


def offset_type(data: bytes) -> type[np.int32 | np.int64]:
    """For long arrays of offsets into the data, the smallest type with room to spare."""
    return np.int32 if len(data) < _SHORT_DATA_BYTES else np.int64


def blocks(data: bytes) -> Iterator[tuple[int, Bytes]]:
    """The data in blocks that fit in the processor's cache, each after its offset."""
    array = view(data)
    size = thresholds.BLOCK_BYTES
    for start in range(0, len(data), size):
        yield start, array[start : start + size]


def where(data: bytes, test: Callable[[Bytes], Bools]) -> Ints:
    """The offsets of the bytes that pass a test."""
    found = [NONE]
    for start, block in blocks(data):
        found.append(np.flatnonzero(test(block)) + start)
    return np.concatenate(found)


def find(data: bytes, needle: bytes) -> Ints:
    """The offsets at which a string of one to eight bytes occurs."""
    # The last byte is sought, since many characters of one script share their first.
    last_byte = needle[-1]
    if last_byte not in data:
        return NONE
    starts = where(data, lambda block: block == last_byte)
    if len(needle) == 1:
        return starts
    starts -= len(needle) - 1
    starts = starts[starts >= 0]
    return starts[starts_with(data, starts, needle)]


def byte_at(data: bytes, positions: Ints) -> Bytes:
    """The byte at each position; the first or last one for a position outside the data."""
    return view(data or b"\0").take(positions, mode="clip")


def one_of(characters: bytes) -> Bools:
    """A table to index with bytes, which is true for the given ones."""
    return mask(_BYTE_VALUES, ints(characters))


BLANK = one_of(b" \t\n\r")


def words(data: bytes, positions: Ints) -> NDArray[np.uint64]:
    """The eight bytes from each position as a little-endian number, zero past the end."""
    data = data.ljust(WORD_BYTES, b"\0")
    last_start = len(data) - WORD_BYTES
    word_at = np.ndarray((last_start + 1,), "<u8", data, strides=(1,))
    found: NDArray[np.uint64] = word_at[np.minimum(positions, last_start)]

    # Near the end the last whole word was read: shift out what precedes the position.
    near_end = np.flatnonzero(positions > last_start)
    surplus_bits = (positions[near_end] - last_start) * _BYTE_BITS
    found[near_end] >>= surplus_bits.astype(np.uint64)
    return found


def starts_with(data: bytes, positions: Ints, prefix: bytes) -> Bools:
    """Whether a prefix of up to eight bytes stands at each position."""
    found = words(data, positions)
    found &= _FIRST_BYTES[len(prefix)]
    same: Bools = found == int.from_bytes(prefix, "little")
    return same


def skip(data: bytes, positions: Ints, allowed: Bools, most: int) -> Ints:
    """Advance each position over the bytes that a table allows, by `most` at the most.

    `most` is rounded down to a multiple of eight. Past its end the data reads as zero bytes.
    """
    stop_table = (~allowed).tobytes()
    reached = positions.copy()
    moving: Ints | slice = slice(None)  # all, without the cost of an index
    for _ in range(most // WORD_BYTES):
        steps = _bytes_before_stop(data, reached[moving], stop_table)
        reached[moving] += steps
        unstopped = np.flatnonzero(steps == WORD_BYTES)
        moving = unstopped if isinstance(moving, slice) else moving[unstopped]
        if not len(moving):
            break
    return reached


def _bytes_before_stop(data: bytes, positions: Ints, stop_table: bytes) -> Bytes:
    """How many of the eight bytes from each position precede one that the table turns into 1."""
    translated = words(data, positions).tobytes().translate(stop_table)
    stops = np.frombuffer(translated, "<u8")
    bits_before_stop = stops - 1
    bits_before_stop &= ~stops
    counts: Bytes = np.bitwise_count(bits_before_stop) // _BYTE_BITS
    return counts


def slices(data: bytes, starts: Ints, ends: Ints) -> list[bytes]:
    """The bytes of each range."""
    edges = zip(starts.tolist(), ends.tolist(), strict=True)
    return [data[start:end] for start, end in edges]


def strings(data: bytes, starts: Ints, ends: Ints) -> list[str]:
    """The text of each range, without any character that an edge cuts in two."""
    edges = zip(starts.tolist(), ends.tolist(), strict=True)
    return [data[start:end].decode("utf-8", "ignore") for start, end in edges]


def intern(data: bytes, starts: Ints, ends: Ints) -> tuple[Ints, list[str]]:
    """A code for the text of each range, and the distinct texts that the codes index."""
    codes = np.empty(len(starts), np.int32)
    code_of_text: dict[str, int] = {}
    for first in range(0, len(starts), thresholds.RANGES_AT_ONCE):
        part = slice(first, first + thresholds.RANGES_AT_ONCE)
        codes[part] = _intern_part(data, starts[part], ends[part], code_of_text)
    return codes, list(code_of_text)


def _intern_part(data: bytes, starts: Ints, ends: Ints, code_of_text: dict[str, int]) -> Ints:
    """The code of each range's text. New texts are added to the dictionary."""
    groups, group_count = _group_by_bytes(data, starts, ends)

    # Only one example of each group becomes a Python string.
    example = np.full(group_count, -1)
    example[groups] = np.arange(len(groups))
    used = np.flatnonzero(example >= 0)
    texts = strings(data, starts[example[used]], ends[example[used]])

    code_of_group = np.empty(group_count, np.int32)
    code_of_group[used] = [code_of_text.setdefault(text, len(code_of_text)) for text in texts]
    return code_of_group[groups]


def _group_by_bytes(data: bytes, starts: Ints, ends: Ints) -> tuple[Ints, int]:
    """A group for each range, and the number of groups, some of which may be empty.

    The ranges of a group hold the same bytes. A long range is a group by itself.
    """
    sizes = ends - starts
    groups, keys = factorize(_keys(data, starts, sizes))
    group_count = len(keys)

    # Each round divides the groups of the longer ranges by their next key.
    longer = np.flatnonzero(sizes > _KEY_BYTES)
    for done in range(_KEY_BYTES, _KEYED_BYTES, _KEY_BYTES):
        if not len(longer):
            break
        remaining = sizes[longer] - done
        next_key, keys = factorize(_keys(data, starts[longer] + done, remaining))
        subgroups, combinations = factorize(groups[longer] * len(keys) + next_key)
        groups[longer] = group_count + subgroups
        group_count += len(combinations)
        longer = longer[remaining > _KEY_BYTES]

    groups[longer] = group_count + np.arange(len(longer))
    return groups, group_count + len(longer)


def _keys(data: bytes, starts: Ints, sizes: Ints) -> Ints:
    """Each range's first seven bytes and its size as one number. Any size above seven is eight."""
    text = words(data, starts) & _FIRST_BYTES[np.minimum(sizes, _KEY_BYTES)]
    size = np.minimum(sizes, _KEY_BYTES + 1).astype(np.int64)
    return text.view(np.int64) | (size << (_KEY_BYTES * _BYTE_BITS))


def is_continuation(values: Bytes) -> Bools:
    """Which bytes continue a character."""
    # Read with a sign, 0x80 to 0xBF are the lowest bytes, so one comparison finds them.
    return values.view(np.int8) < _LEAD_OF_TWO - _BYTE_VALUES


def starts_wide_character(values: Bytes) -> Bools:
    """Which bytes start a character of several bytes."""
    return values >= _LEAD_OF_TWO


def character_end(data: bytes, positions: Ints) -> Ints:
    """Where the character that starts at each position ends."""
    lead = byte_at(data, positions)
    ends = positions + 1
    for least_lead in (_LEAD_OF_TWO, _LEAD_OF_THREE, _LEAD_OF_FOUR):
        ends += lead >= least_lead
    return np.minimum(ends, len(data))


def character_start(data: bytes, positions: Ints) -> Ints:
    """Where the character that ends at each position starts."""
    starts = positions - 1
    for _ in range(_MOST_CONTINUATIONS):
        starts -= is_continuation(byte_at(data, starts))
    return np.maximum(starts, 0)


def characters_pass(data: bytes, positions: Ints, test: Callable[[str], bool]) -> Bools:
    """Whether the character that starts at each position passes a test. At the end, none does."""
    lead = byte_at(data, positions)
    passes: Bools = _ascii_table(test)[lead]
    wide = np.flatnonzero(starts_wide_character(lead))
    if len(wide):
        starts = positions[wide]
        codes, characters = intern(data, starts, character_end(data, starts))
        verdicts = [character != "" and test(character) for character in characters]
        passes[wide] = np.array(verdicts)[codes]
    return passes & (positions < len(data))


@lru_cache(maxsize=16)
def _ascii_table(test: Callable[[str], bool]) -> Bools:
    """A table to index with bytes, which is true for the ASCII characters that pass a test."""
    table = np.zeros(_BYTE_VALUES, bool)
    table[:_ASCII_VALUES] = [test(chr(code)) for code in range(_ASCII_VALUES)]
    return table


class CodePoints:
    """Converts between offsets in bytes and in code points."""

    def __init__(self, data: bytes) -> None:
        self._continuations = NONE if data.isascii() else where(data, is_continuation)

    def from_bytes(self, positions: Ints) -> Ints:
        """How many code points precede each offset in bytes."""
        return positions - np.searchsorted(self._continuations, positions)

    def to_bytes(self, positions: Ints) -> Ints:
        """How many bytes precede each offset in code points."""
        # For each continuation byte, the offset in code points at which its character ends.
        character_ends = self._continuations - np.arange(len(self._continuations))
        return positions + np.searchsorted(character_ends, positions, "right")
