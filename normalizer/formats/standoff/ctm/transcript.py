"""The words of one channel in a CTM file, with their entities and alternations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from normalizer.formats.speech import Channel, main_variant
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import Range
from normalizer.model.alternations import Alternation, Variant
from normalizer.model.findings import Fault

_BEGIN = "<ALT_BEGIN>"
_NEXT = "<ALT>"
_END = "<ALT_END>"
_NULL_WORD = "@"
_OPTIONAL = re.compile(r"\(([^()]+)\)")

_Entity = tuple[str, str]  # a label, and the number that tells it from a neighbour with that label


class _Word(NamedTuple):
    text: str
    entities: Sequence[_Entity]
    line_start: int
    line_end: int


class Transcript:
    """A document whose text is its words, with a space after each."""

    def __init__(self, channel: Channel, anchor: int) -> None:
        self.channel = channel
        self.anchor = anchor
        self.size = 0  # of the text, in bytes
        self.alternations: list[Alternation] = []
        self._words: list[str] = []
        self._characters = 0
        self._word_starts: list[int] = []
        self._line_starts: list[int] = []
        # Where each entity that the last word is part of starts, and the line of its first word.
        self._running: dict[_Entity, tuple[int, Range]] = {}
        self._spans: list[tuple[int, int, str, Range]] = []
        self._branches: list[list[_Word]] = []  # of the alternation that is open
        self._opening: Range = (anchor, anchor)
        self._faults: list[Fault] = []

    def take(self, word: str, entities: Sequence[_Entity], line_start: int, line_end: int) -> None:
        """Take the next line's word, or the sign of an alternation that stands for one."""
        if word[0] not in "<(" and not self._branches:
            self._add_word(word, entities, line_start, line_end)
        elif word.upper() in (_BEGIN, _NEXT, _END):
            self._take_sign(word.upper(), (line_start, line_end))
        elif self._branches:
            if word != _NULL_WORD:
                self._branches[-1].append(_Word(word, entities, line_start, line_end))
        elif optional := _OPTIONAL.fullmatch(word):
            said = _Word(optional[1], entities, line_start, line_end)
            self._add_alternation([[said], []], is_optional_word=True)
        else:
            self._add_word(word, entities, line_start, line_end)

    def give_to(self, collector: Collector, id: str) -> None:
        """Add the document, once all its lines are taken."""
        self._end_entities_besides(())
        collector.start_document(id, " ".join([*self._words, ""]), self.anchor)
        for word_start, line_start in zip(self._word_starts, self._line_starts, strict=True):
            collector.add_piece(word_start, line_start)
        for start, end, label, line in self._spans:
            collector.add_span(start, end, label, None, line)
        collector.faults += self._faults
        if self._branches:
            collector.add_malformed(*self._opening, f"{_BEGIN} has no {_END}.")

    def _take_sign(self, sign: str, line: Range) -> None:
        is_open = bool(self._branches)
        if is_open == (sign == _BEGIN):
            place = "within" if is_open else "outside"
            message = f"{sign} stands {place} an alternation."
            self._faults.append(Fault("malformed-line", *line, message))
        elif sign == _END:
            self._add_alternation(self._branches, is_optional_word=False)
            self._branches = []
        else:
            self._branches.append([])
            if sign == _BEGIN:
                self._opening = line

    def _add_alternation(self, branches: list[list[_Word]], *, is_optional_word: bool) -> None:
        variants = [_variant(branch) for branch in branches]
        number = main_variant(variants)
        start = self.size
        for word in branches[number]:
            self._add_word(*word)
        main = variants.pop(number)
        self.alternations.append(Alternation(start, self.size, main, variants, is_optional_word))

    def _add_word(
        self, word: str, entities: Sequence[_Entity], line_start: int, line_end: int
    ) -> None:
        """Add a word, which starts or continues the given entities and ends all others."""
        if self._running:
            self._end_entities_besides(entities)
        for entity in entities:
            if entity not in self._running:
                self._running[entity] = self._characters, (line_start, line_end)
        self._word_starts.append(self.size)
        self._line_starts.append(line_start)
        self._words.append(word)
        self._characters += len(word) + 1
        self.size += len(word.encode()) + 1

    def _end_entities_besides(self, continued: Sequence[_Entity]) -> None:
        for entity in list(self._running):
            if entity not in continued:
                label, _ = entity
                start, line = self._running.pop(entity)
                self._spans.append((start, self._characters - 1, label, line))


def _variant(words: Sequence[_Word]) -> Variant:
    entities = dict.fromkeys(entity for word in words for entity in word.entities)
    return Variant(" ".join(word.text for word in words), tuple(label for label, _ in entities))
