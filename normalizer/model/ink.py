"""The ink of a text: its characters other than whitespace, with accents composed.

Two texts are the same if their ink is, and spans are compared by their offsets in it.
"""

import io
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, among, offsets
from normalizer.model.splice import Splice


class Ink:
    def __init__(self, text: bytes, bounds: Ints) -> None:
        self._composing = _composing(text, bounds)
        self._text = self._composing.apply(text)
        # One bit for each byte, and a running count for each 64, give any offset in two steps.
        bits = [np.packbits(_is_ink(b), bitorder="little") for _, b in utf8.blocks(self._text)]
        packed = np.concatenate([*bits, np.zeros(16, np.uint8)])
        self._bits = packed[: len(packed) // 8 * 8].view("<u8")
        self._counts = offsets(np.bitwise_count(self._bits).astype(np.int64))

    @cached_property
    def data(self) -> bytes:
        ink = io.BytesIO()
        for block in self.blocks():
            ink.write(block.data)
        return ink.getvalue()

    def blocks(self) -> Iterator[Bytes]:
        """The ink in parts, for a reader that need not hold it whole."""
        return (block.compress(_is_ink(block)) for _, block in utf8.blocks(self._text))

    def offsets(self, positions: Ints) -> Ints:
        """How much ink precedes each position of the text."""
        positions = self._composing.forward(positions)
        word = positions >> 6
        earlier = (np.uint64(1) << (positions & 63).astype(np.uint64)) - np.uint64(1)
        counts: Ints = self._counts[word] + np.bitwise_count(self._bits[word] & earlier)
        return counts

    def text_range(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The tightest range of the text that holds each range of ink."""
        starts_in_text = self._positions[starts]
        ends_in_text = np.where(ends > starts, self._positions[ends - 1] + 1, starts_in_text)
        back = self._composing.backward
        return back(starts_in_text, late=True), back(ends_in_text, late=False)

    @cached_property
    def _positions(self) -> Ints:
        return np.append(utf8.where(self._text, _is_ink), len(self._text))


def _is_ink(values: Bytes) -> Bools:
    return values > 32


def joins_previous(character: str) -> bool:
    is_hangul_tail = "\u1160" <= character <= "\u11ff"
    return is_hangul_tail or unicodedata.category(character).startswith("M")


def _canonical(text: str) -> str:
    return "".join(" " if c.isspace() else c for c in unicodedata.normalize("NFC", text))


def _composing(text: bytes, bounds: Ints) -> Splice:
    """The splice that composes accents and turns wide spaces into plain ones."""
    starts = NONE if text.isascii() else utf8.where(text, lambda block: block >= 0xC0)
    starts = starts[
        utf8.characters_pass(text, starts, lambda c: joins_previous(c) or _canonical(c) != c)
    ]
    if not len(starts):
        return Splice(NONE, NONE, NONE)
    ends = utf8.character_end(text, starts)
    joins = utf8.characters_pass(text, starts, joins_previous) & ~among(starts, bounds)
    joins &= _is_ink(utf8.byte_at(text, starts - 1))
    starts = np.where(joins, utf8.character_start(text, starts), starts)
    first = np.append(True, starts[1:] >= ends[:-1])
    starts, ends = starts[first], ends[np.append(first[1:], True)]
    codes, clusters = utf8.intern(text, starts, ends)
    composed = [_canonical(cluster).encode() for cluster in clusters]
    differs = np.array([new != old.encode() for new, old in zip(composed, clusters, strict=True)])
    changed = differs[codes]
    return Splice.coded(starts[changed], ends[changed], codes[changed], composed)
