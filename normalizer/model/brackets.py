"""Pairing brackets and quotation marks, for the checks and the rules alike."""

import operator
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, interleave, ints, offsets

BRACKETS = ("()", "[]", "{}", "（）", "［］", "｛｝", "【】", "〔〕", "〖〗", "⟨⟩")
QUOTES = ('""', "“”", "„“", "„”", "””", "«»", "‹›", "「」", "『』", "《》", "〈〉", "＂＂", "‘’")

_APOSTROPHES = "'’"
_OPENING_PUNCTUATION = "([{"
_CLOSING_PUNCTUATION = ".,;:!?)]}"


class Balance(NamedTuple):
    """Indices of the symbols that have no partner, and whether one pair wraps the whole text."""

    openers: list[int]
    closers: list[int]
    wrapped: bool

    @property
    def lone(self) -> list[int]:
        """The openers and closers that have no partner."""
        return self.openers + self.closers

    @property
    def is_mixed(self) -> bool:
        """Whether a lone opener precedes a lone closer, which is then of another kind."""
        return bool(self.openers and self.closers) and self.openers[0] < self.closers[-1]

    @property
    def pairs_off(self) -> bool:
        """Whether every symbol has a partner, if only one of another kind, as in `(1976]`."""
        if len(self.openers) != len(self.closers):
            return False
        return all(map(operator.lt, self.openers, self.closers))


class Pairs:
    """Symbols that come in pairs, each given as an opener followed by its closer."""

    def __init__(self, pairs: Collection[str]) -> None:
        self.pairs = frozenset(pairs)
        self.openers = {pair[0] for pair in pairs}
        self.closers = {pair[1] for pair in pairs}
        self.symbols = sorted(self.openers | self.closers)
        self.face_one_way = self.openers.isdisjoint(self.closers)  # unlike straight quotes
        self._finder = re.compile("|".join(map(re.escape, self.symbols)))
        self._adjacent_pair = re.compile("|".join(map(re.escape, self.pairs)))
        self._kin: dict[str, Pairs] = {}

    def closes(self, character: str) -> bool:
        """Whether a character is the closer of any pair."""
        return character in self.closers

    def kin_of(self, symbol: str) -> "Pairs":
        """Only the pairs to which a symbol belongs."""
        if symbol not in self._kin:
            self._kin[symbol] = Pairs([pair for pair in self.pairs if symbol in pair])
        return self._kin[symbol]

    def plainly_pair_off(self, text: str) -> bool:
        """A quick test that a text has no lone symbol. It fails wherever context must decide."""
        if not self.face_one_way:
            return False
        symbols = "".join(self._finder.findall(text))
        while (fewer := self._adjacent_pair.sub("", symbols)) != symbols:
            symbols = fewer
        return not symbols

    def balance(self, text: str) -> Balance:
        """Pair off the symbols of a text from left to right, and tell which are left over."""
        openers: list[int] = []
        closers: list[int] = []
        wrapped = False
        for match in self._finder.finditer(text):
            index = match.start()
            symbol = match.group()
            if symbol in _APOSTROPHES and _is_inside_word(text, index):
                continue
            is_awaited = bool(openers) and text[openers[-1]] + symbol in self.pairs
            if not self._closes_here(text, index, is_awaited):
                openers.append(index)
            elif is_awaited:
                partner = openers.pop()
                wrapped = partner == 0 and index == len(text) - 1
            else:
                closers.append(index)
        return Balance(openers, closers, wrapped)

    def _closes_here(self, text: str, index: int, is_awaited: bool) -> bool:
        """Whether a symbol is a closer here. It is awaited if it would close the last opener."""
        symbol = text[index]
        if symbol not in self.closers:
            return False
        if symbol not in self.openers:
            return True

        # A straight quote faces the word that it touches; where that is unclear, quotes alternate.
        before, after = _neighbours(text, index)
        ends_word = bool(before.strip()) and before not in _OPENING_PUNCTUATION
        starts_word = bool(after.strip()) and after not in _CLOSING_PUNCTUATION
        if ends_word != starts_word:
            return ends_word
        return is_awaited or not after


def _neighbours(text: str, index: int) -> tuple[str, str]:
    """The characters before and after one; an empty string at an edge of the text."""
    return text[index - 1 : index], text[index + 1 : index + 2]


def _is_inside_word(text: str, index: int) -> bool:
    before, after = _neighbours(text, index)
    return before.isalpha() and after.isalpha()


class SymbolIndex:
    """Where a text's paired symbols are, to rule out the plainly balanced spans in bulk."""

    def __init__(self, text: bytes, pairs: Pairs) -> None:
        self._positions, symbols = _find_symbols(text, pairs)
        is_pair = _pair_table(pairs)
        # A symbol fails if the next one does not close it. Nothing closes the last.
        fails = np.ones(len(symbols), bool)
        fails[:-1] = ~is_pair[symbols[:-1], symbols[1:]]
        # Symbols pair off from an even or from an odd index: count the failures for both.
        self._failures_before = interleave(offsets(fails[0::2]), offsets(fails[1::2]))

    def doubtful(self, starts: Ints, ends: Ints) -> Bools:
        """Which ranges start with a symbol, or hold any but side-by-side pairs."""
        if not len(self._positions):
            return np.zeros(len(starts), bool)
        first = np.searchsorted(self._positions, starts)
        stop = np.searchsorted(self._positions, ends)

        has_symbols = stop > first
        has_odd_number = ((stop - first) & 1) == 1
        has_failure = self._failures_before[stop] != self._failures_before[first]
        starts_with_symbol = self._positions.take(first, mode="clip") == starts
        doubtful: Bools = has_symbols & (has_odd_number | has_failure | starts_with_symbol)
        return doubtful


def _find_symbols(text: bytes, pairs: Pairs) -> tuple[Ints, Ints]:
    """Where the symbols of a text are, in order, and the index of each in `pairs.symbols`."""
    found = [utf8.find(text, symbol.encode()) for symbol in pairs.symbols]
    positions = np.concatenate([NONE, *found])
    symbols = np.repeat(np.arange(len(found)), ints(map(len, found)))
    order = np.argsort(positions, kind="stable")
    return positions[order], symbols[order]


def _pair_table(pairs: Pairs) -> Bools:
    """Whether two symbols are an opener and its closer, by their indices in `pairs.symbols`."""
    rows = []
    for opener in pairs.symbols:
        rows.append([opener + closer in pairs.pairs for closer in pairs.symbols])
    return np.array(rows)
