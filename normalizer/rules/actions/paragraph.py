"""A span's paragraph, in which the `balance` action seeks each symbol's partner."""

from collections.abc import Iterator
from typing import NamedTuple

from normalizer.model.brackets import Balance, Pairs
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.words import is_in_word
from normalizer.rules import context
from normalizer.rules.patterns import CONTEXT_BYTES, Pattern

_REACH_BYTES = 2_000  # on either side of the span, as a file may mark no paragraphs at all
_ENUMERATOR_CHARACTERS = 16
_BALANCED = Balance([], [], wrapped=False)


class Paragraph(NamedTuple):
    """A text, of which the span is the characters from `start` to `end`."""

    text: str
    start: int
    end: int
    symbols: Pairs
    enumerator: Pattern | None

    def has_partner(self, index: int) -> bool:
        """Whether the symbol at an index has a partner anywhere in the paragraph."""
        return index not in self._balance_of(index).lone

    def has_partner_outside(self, index: int) -> bool:
        """Whether the symbol at an index of the span has a partner, and that is not in the span."""
        kin = self.symbols.kin_of(self.text[index])
        is_lone_in_span = index - self.start in kin.balance(self.text[self.start : self.end]).lone
        return is_lone_in_span and self.has_partner(index)

    def can_spare_closer(self, opener: int, closer: int) -> bool:
        """Whether two symbols are a pair, and no earlier opener is left without the closer."""
        if not self._are_pair(opener, closer):
            return False
        return not any(index < self.start for index in self._balance_of(opener).openers)

    def can_spare_opener(self, opener: int, closer: int) -> bool:
        """Whether two symbols are a pair, and no later closer is left without the opener."""
        return self._are_pair(opener, closer) and not self._has_rival(closer)

    def without_enumerators(self, state: Balance) -> Balance:
        """The span's balance, less the closers that end an enumerator such as `1)`."""
        if not state.closers or state.is_mixed or self.enumerator is None:
            return state
        closers = [
            index for index in state.closers if not self._ends_enumerator(self.start + index)
        ]
        return state._replace(closers=closers)

    def kin_after_span(self, index: int) -> list[int]:
        """Where symbols of the same kind as one stand after the span, the nearest first."""
        return self._kin_among(index, range(self.end, len(self.text)))

    def kin_before_span(self, index: int) -> list[int]:
        """Where symbols of the same kind as one stand before the span, the nearest first."""
        return self._kin_among(index, range(self.start - 1, -1, -1))

    def is_in_word(self, index: int) -> bool:
        """Whether there is a character at an index, and it belongs to a word."""
        return 0 <= index < len(self.text) and is_in_word(self.text[index])

    def bytes_between(self, old: int, new: int) -> int:
        """How far a boundary moves to the right in the corpus's text, from one index to another."""
        if new >= old:
            return len(self.text[old:new].encode())
        return -len(self.text[new:old].encode())

    def _kin_among(self, index: int, places: range) -> list[int]:
        kin = self.symbols.kin_of(self.text[index]).symbols
        return [place for place in places[:CONTEXT_BYTES] if self.text[place] in kin]

    def _ends_enumerator(self, closer: int) -> bool:
        """It must look like one, and the paragraph must have no opener to spare for it."""
        if not self._looks_like_enumerator(closer):
            return False
        return not self.has_partner(closer) or self._has_rival(closer)

    def _looks_like_enumerator(self, closer: int) -> bool:
        before = self.text[max(closer - _ENUMERATOR_CHARACTERS, 0) : closer + 1]
        return self.enumerator is not None and self.enumerator.length(before) > 0

    def _has_rival(self, closer: int) -> bool:
        """Whether a closer after the span lacks an opener, and is no enumerator's."""
        later = (index for index in self._balance_of(closer).closers if index >= self.end)
        return not all(map(self._looks_like_enumerator, later))

    def _are_pair(self, opener: int, closer: int) -> bool:
        is_inside = opener >= 0 and closer < len(self.text)
        return is_inside and self.text[opener] + self.text[closer] in self.symbols.pairs

    def _balance_of(self, index: int) -> Balance:
        """The paragraph's balance in one kind of symbol, which a stray of another cannot upset."""
        kin = self.symbols.kin_of(self.text[index])
        return _BALANCED if kin.plainly_pair_off(self.text) else kin.balance(self.text)


def paragraphs_around(
    corpus: Corpus, spans: Spans, symbols: Pairs, enumerator: Pattern | None
) -> Iterator[Paragraph]:
    """The paragraph of each span, made only as it is needed."""
    text = corpus.text
    edges = zip(
        context.starts(corpus, spans, _REACH_BYTES).tolist(),
        spans.start.tolist(),
        spans.end.tolist(),
        context.ends(corpus, spans, _REACH_BYTES).tolist(),
        strict=True,
    )
    for first, start, end, last in edges:
        before = context.last_paragraph(text[first:start].decode(errors="ignore"))
        mention = text[start:end].decode(errors="ignore")
        after = context.first_paragraph(text[end:last].decode(errors="ignore"))
        whole = before + mention + after
        yield Paragraph(whole, len(before), len(before) + len(mention), symbols, enumerator)
