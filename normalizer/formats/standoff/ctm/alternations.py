"""CTM's alternations and optional words, of which only the main reading is text."""

import re
from collections.abc import Sequence

import numpy as np

from normalizer.formats.speech import main_variant
from normalizer.formats.standoff.ctm.words import Words
from normalizer.model.alternations import Alternation, Variant
from normalizer.model.findings import Fault

_BEGIN = "<ALT_BEGIN>"
_NEXT = "<ALT>"
_END = "<ALT_END>"
_SIGNS = (_BEGIN, _NEXT, _END)
_NULL_WORD = "@"
_OPTIONAL = re.compile(r"\(([^()]+)\)")


class MainReading:
    """Which words are text. It takes the parentheses off the optional ones."""

    def __init__(self, words: Words) -> None:
        self.is_text = np.ones(len(words.text), bool)
        self.alternations: list[Alternation] = []  # with their ranges in rows
        self.faults: list[Fault] = []
        self._words = words
        self._signs: list[int] = []  # the rows of those of the alternation that is open
        for row in np.flatnonzero(words.measured(_is_sign_or_optional)).tolist():
            if self._signs and words.transcript[row] != words.transcript[self._signs[0]]:
                self._end_transcript()
            self._take(row)
        self._end_transcript()

    def _take(self, row: int) -> None:
        word = self._words.text_at(row)
        if word.upper() in _SIGNS:
            self._take_sign(word.upper(), row)
        elif not self._signs:
            self._words.respell(row, word[1:-1])
            self._add_alternation([[row], []], range(row, row + 1), is_optional_word=True)

    def _take_sign(self, sign: str, row: int) -> None:
        self.is_text[row] = False
        is_open = bool(self._signs)
        if is_open == (sign == _BEGIN):
            place = "within" if is_open else "outside"
            self._add_fault(row, f"{sign} stands {place} an alternation.")
        elif sign == _END:
            branches = list(map(self._branch, self._signs, [*self._signs[1:], row]))
            self._add_alternation(branches, range(self._signs[0], row), is_optional_word=False)
            self._signs = []
        else:
            self._signs.append(row)

    def _branch(self, sign: int, next_sign: int) -> list[int]:
        rows = range(sign + 1, next_sign)
        return [row for row in rows if self.is_text[row] and self._words.text_at(row) != _NULL_WORD]

    def _add_alternation(
        self, branches: Sequence[list[int]], rows: range, *, is_optional_word: bool
    ) -> None:
        variants = list(map(self._variant, branches))
        number = main_variant(variants)
        self.is_text[rows.start : rows.stop] = False
        self.is_text[branches[number]] = True
        main = variants.pop(number)
        self.alternations.append(
            Alternation(rows.start, rows.stop, main, variants, is_optional_word)
        )

    def _variant(self, rows: Sequence[int]) -> Variant:
        words = self._words
        entities = dict.fromkeys(entity for row in rows for entity in words.entities_at(row))
        return Variant(" ".join(map(words.text_at, rows)), tuple(label for label, _ in entities))

    def _end_transcript(self) -> None:
        if self._signs:
            opening = self._signs[0]
            transcripts = self._words.transcript
            end = np.searchsorted(transcripts, transcripts[opening], "right")
            self.is_text[opening:end] = False
            self._add_fault(opening, f"{_BEGIN} has no {_END}.")
        self._signs = []

    def _add_fault(self, row: int, message: str) -> None:
        self.faults.append(Fault("malformed-line", *self._words.lines.place(row), message))


def _is_sign_or_optional(word: str) -> bool:
    return word.upper() in _SIGNS or _OPTIONAL.fullmatch(word) is not None
