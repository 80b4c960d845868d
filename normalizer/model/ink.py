"""The ink of a text: its characters other than whitespace, with accents composed.

Two texts are the same if their ink is, and spans are compared by their offsets in it.
"""

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, among, offsets, piece_of
from normalizer.model.splice import Splice

INK_RUN = re.compile(r"[^\s\0- ]+")
_SPACE = ord(" ")
_FIRST_HANGUL_TAIL = "\u1160"  # the vowels and final consonants of a decomposed syllable
_LAST_HANGUL_TAIL = "\u11ff"

_WORD_BYTES = 8
_BIT_INDEX_WIDTH = 6  # a position's low bits tell its bit in a word of 64, the rest its word
_BIT_INDEX_MASK = 2**_BIT_INDEX_WIDTH - 1


class Ink:
    """The ink of a text, and the way between offsets in the two. Both count bytes.

    `bounds` are those of the text's documents: an accent never joins the document before it.
    """

    def __init__(self, text: bytes, bounds: Ints) -> None:
        self._composing = _composing(text, bounds)
        self._composed = self._composing.apply(text)
        # One bit for each byte, and a running count for each 64, give any offset in two steps.
        self._bits = _ink_bits(self._composed)
        self._ink_before_word = offsets(np.bitwise_count(self._bits).astype(np.int64))

    @cached_property
    def data(self) -> bytes:
        """The whole ink, in UTF-8."""
        ink = io.BytesIO()
        for block in self.blocks():
            ink.write(block.data)
        return ink.getvalue()

    def blocks(self) -> Iterator[Bytes]:
        """The ink in parts, for a reader that need not hold it whole."""
        for _, block in utf8.blocks(self._composed):
            yield block.compress(_is_ink(block))

    def offsets(self, positions: Ints) -> Ints:
        """How much ink precedes each position of the text."""
        positions = self._composing.forward(positions)
        word = positions >> _BIT_INDEX_WIDTH
        earlier_bits = _bits_below(positions & _BIT_INDEX_MASK)
        earlier_bits &= self._bits[word]
        counts: Ints = self._ink_before_word[word] + np.bitwise_count(earlier_bits)
        return counts

    def text_range(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The tightest range of the text that holds each range of ink."""
        composed_starts = self._positions(starts)
        after_last_byte = self._positions(np.maximum(ends - 1, 0)) + 1
        composed_ends = np.where(ends > starts, after_last_byte, composed_starts)
        return (
            self._composing.backward(composed_starts, late=True),
            self._composing.backward(composed_ends, late=False),
        )

    def _positions(self, inked: Ints) -> Ints:
        """Where some bytes of ink are in the composed text. The ink's end is the text's."""
        word = piece_of(self._ink_before_word[:-1], inked)
        bits = self._bits[word]
        rank = inked - self._ink_before_word[word]
        # A binary search for the last bit that has no more ink before it in its word.
        index = np.zeros(len(word), np.int64)
        for power in reversed(range(_BIT_INDEX_WIDTH)):
            further = index + 2**power
            index = np.where(np.bitwise_count(bits & _bits_below(further)) <= rank, further, index)
        return np.minimum((word << _BIT_INDEX_WIDTH) + index, len(self._composed))


def ink_of(text: str) -> bytes:
    """The ink of one short text."""
    return "".join(INK_RUN.findall(unicodedata.normalize("NFC", text))).encode()


def joins_previous(character: str) -> bool:
    """Whether a character is part of the one before it, as a combining accent is."""
    if _FIRST_HANGUL_TAIL <= character <= _LAST_HANGUL_TAIL:
        return True
    return unicodedata.category(character).startswith("M")


def _is_ink(values: Bytes) -> Bools:
    """Which bytes of a composed text are neither spaces nor control characters."""
    return values > _SPACE


def _ink_bits(composed: bytes) -> NDArray[np.uint64]:
    """A bit for each byte, set for ink, in words of 64. The text's end has a bit too."""
    parts = [np.packbits(_is_ink(block), bitorder="little") for _, block in utf8.blocks(composed)]
    packed_size = sum(map(len, parts))
    padding = np.zeros(_WORD_BYTES - packed_size % _WORD_BYTES, np.uint8)
    return np.concatenate([*parts, padding]).view("<u8")


def _bits_below(indices: Ints) -> NDArray[np.uint64]:
    """For each index, a word in which all the lower bits are set."""
    one = np.uint64(1)
    return (one << indices.astype(np.uint64)) - one


def _composing(text: bytes, bounds: Ints) -> Splice:
    """The splice that composes accents and turns wide spaces into plain ones."""
    changeable = _changeable_characters(text)
    if not len(changeable):
        return Splice(NONE, NONE, NONE)
    starts, ends = _clusters(text, changeable, bounds)
    codes, clusters = utf8.intern(text, starts, ends)
    composed = [_canonical(cluster) for cluster in clusters]
    differs = [new != old for new, old in zip(composed, clusters, strict=True)]
    changed = np.array(differs)[codes]
    return Splice.coded(
        starts=starts[changed],
        ends=ends[changed],
        codes=codes[changed],
        values=[cluster.encode() for cluster in composed],
    )


def _changeable_characters(text: bytes) -> Ints:
    """Where the characters start that composing may change."""
    if text.isascii():
        return NONE
    wide = utf8.where(text, utf8.starts_wide_character)
    return wide[utf8.characters_pass(text, wide, _may_change)]


def _may_change(character: str) -> bool:
    return joins_previous(character) or _canonical(character) != character


def _clusters(text: bytes, characters: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """The ranges that hold some characters, each together with those that it joins."""
    joins = utf8.characters_pass(text, characters, joins_previous)
    joins &= ~among(characters, bounds)
    joins &= _is_ink(utf8.byte_at(text, characters - 1))
    starts = np.where(joins, utf8.character_start(text, characters), characters)
    ends = utf8.character_end(text, characters)

    # The ranges of several accents on one letter overlap, and become one.
    is_apart = starts[1:] >= ends[:-1]
    is_first = np.append(True, is_apart)
    is_last = np.append(is_apart, True)
    return starts[is_first], ends[is_last]


def _canonical(text: str) -> str:
    """The text with accents composed, and a plain space for each kind of whitespace."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(" " if character.isspace() else character for character in composed)
