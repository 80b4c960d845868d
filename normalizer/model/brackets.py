"""Pairing brackets and quotation marks, for the checks and the rules alike."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, offsets

BRACKETS = ("()", "[]", "{}")
_APOSTROPHES = "'’"


class Balance(NamedTuple):
    """Indices of the symbols that have no partner, and whether one pair wraps the whole text."""

    openers: list[int]
    closers: list[int]
    wrapped: bool


class Pairs:
    """Symbols that come in pairs, each given as an opener followed by its closer."""

    def __init__(self, pairs: Sequence[str]) -> None:
        self.pairs = frozenset(pairs)
        self.openers = {pair[0] for pair in pairs}
        self.closers = {pair[1] for pair in pairs}
        self.symbols = sorted(self.openers | self.closers)
        self._finder = re.compile("|".join(map(re.escape, self.symbols)))

    def balance(self, text: str) -> Balance:
        openers: list[int] = []
        closers: list[int] = []
        wrapped = False
        for match in self._finder.finditer(text):
            at, symbol = match.start(), match[0]
            if (
                symbol in _APOSTROPHES
                and text[at - 1 : at].isalpha()
                and text[at + 1 :][:1].isalpha()
            ):
                continue
            awaited = bool(openers) and text[openers[-1]] + symbol in self.pairs
            if not self._closes(text, at, awaited):
                openers.append(at)
            elif awaited:
                wrapped = openers.pop() == 0 and at == len(text) - 1
            else:
                closers.append(at)
        return Balance(openers, closers, wrapped)

    def _closes(self, text: str, at: int, awaited: bool) -> bool:
        if text[at] not in self.openers or text[at] not in self.closers:
            return text[at] in self.closers
        # A straight quote faces the word that it touches; where that is unclear, quotes alternate.
        before, after = text[at - 1 : at], text[at + 1 : at + 2]
        ends_word = bool(before.strip()) and before not in "([{"
        starts_word = bool(after.strip()) and after not in ".,;:!?)]}"
        return ends_word if ends_word != starts_word else awaited or not after


class SymbolIndex:
    """Where a text's paired symbols are, to rule out the plainly balanced spans in bulk."""

    def __init__(self, text: bytes, pairs: Pairs) -> None:
        found = [utf8.find(text, symbol.encode()) for symbol in pairs.symbols]
        positions = np.concatenate([NONE, *found])
        order = np.argsort(positions, kind="stable")
        symbol = np.repeat(np.arange(len(found)), list(map(len, found)))[order]
        self._positions = positions[order]
        is_pair = np.array([[a + b in pairs.pairs for b in pairs.symbols] for a in pairs.symbols])
        unpaired = np.append(~is_pair[symbol[:-1], symbol[1:]], [True, True, True])
        # Symbols pair off from an even or from an odd index: count the failures for both.
        self._failures = np.empty(len(unpaired) + 2, np.int64)
        self._failures[0::2], self._failures[1::2] = (
            offsets(unpaired[0::2]),
            offsets(unpaired[1::2]),
        )

    def doubtful(self, starts: Ints, ends: Ints) -> Bools:
        """Which ranges start with a symbol, or hold any but side-by-side pairs."""
        if not len(self._positions):
            return np.zeros(len(starts), bool)
        first, stop = (
            np.searchsorted(self._positions, starts),
            np.searchsorted(self._positions, ends),
        )
        doubtful: Bools = (
            ((stop - first) & 1 == 1)
            | (self._failures[stop] != self._failures[first])
            | (self._positions.take(first, mode="clip") == starts)
        )
        return doubtful & (stop > first)
