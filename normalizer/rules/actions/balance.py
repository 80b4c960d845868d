"""The `balance` action: a paired symbol is inside a span with its partner, or outside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model import brackets, utf8
from normalizer.model.arrays import Bools, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import (
    Action,
    Screen,
    Verdicts,
    dropped_if_futile,
    past_a_space,
    without_bared_whitespace,
)
from normalizer.rules.actions.paragraph import Paragraph, paragraphs_around
from normalizer.rules.conditions import Conditions
from normalizer.rules.keys import Anchors
from normalizer.rules.patterns import CONTEXT_BYTES, Pattern
from normalizer.tasks.datafiles import Table

_CHARACTER_BYTES = 4  # at the most


class _Step(NamedTuple):
    """The range that a span should have, in characters of its paragraph."""

    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Balance(Action):
    """Mends the spans in which one of the `pairs` of symbols is split, and reports the rest.

    It leaves out a lone symbol at an edge if its partner is in the paragraph, or always with
    `trim_strays`. It takes in a symbol's partner if only a `gap` parts them, and no other symbol
    of the paragraph needs that partner. With `unwrap`, it leaves out a pair around the whole span.
    A closer that ends an `enumerator` needs no partner.
    """

    name = "balance"
    moves_boundaries = True

    pairs: Sequence[str]
    gap: Pattern | None = None
    enumerator: Pattern | None = None
    unwrap: bool = False
    trim_strays: bool = False

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The gap matches at the start of the text after a span, an enumerator up to its closer."""
        return {"gap": "start", "enumerator": "end"}

    def report_text(self, why: str) -> str:
        """A rule's reason explains its changes, not the spans that it cannot mend."""
        return "a symbol here has no partner in the span or next to it."

    def screen_for(self, corpus: Corpus) -> Screen:
        """Rule out the plainly balanced spans, with an index of the corpus's symbols."""
        index = brackets.SymbolIndex(corpus.text, self._symbols)
        return lambda spans: index.doubtful(spans.start, spans.end)

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """One step towards balance for each span. Those that no step can help are reported."""
        mentions = corpus.mentions(spans)
        states = list(map(self._symbols.balance, mentions))
        rows = [row for row, state in enumerate(states) if self._needs_mending(state)]
        paragraphs = paragraphs_around(corpus, spans[ints(rows)], self._symbols, self.enumerator)

        moved = replace(spans, start=spans.start.copy(), end=spans.end.copy())
        stuck = []
        for row, paragraph in zip(rows, paragraphs, strict=True):
            state = paragraph.without_enumerators(states[row])
            if step := self._first_safe_step(paragraph, state):
                moved.start[row] += paragraph.bytes_between(paragraph.start, step.start)
                moved.end[row] += paragraph.bytes_between(paragraph.end, step.end)
            elif not state.pairs_off:
                stuck.append(row)
        is_stuck = mask(len(spans), ints(stuck))
        return Verdicts.of(without_bared_whitespace(corpus.text, spans, moved), reported=is_stuck)

    def settle(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Reach out to the lone symbol's partner or, if it has none, stop short of the symbol."""
        moved = replace(spans, start=spans.start.copy(), end=spans.end.copy())
        paragraphs = paragraphs_around(corpus, spans, self._symbols, self.enumerator)
        for row, paragraph in enumerate(paragraphs):
            step = self._bold_step(paragraph)
            moved.start[row] += paragraph.bytes_between(paragraph.start, step.start)
            moved.end[row] += paragraph.bytes_between(paragraph.end, step.end)
        return dropped_if_futile(spans, without_bared_whitespace(corpus.text, spans, moved))

    def are_conventions(self, corpus: Corpus, old: Spans, new: Spans) -> Bools:
        """A pair around the whole span is a choice. A split pair is a fault."""
        is_unwrapped: Bools = (new.start > old.start) & (new.end < old.end)
        return is_unwrapped

    def conform(self, corpus: Corpus, spans: Spans, conditions: Conditions) -> Bools:
        """Which spans stand between the two symbols of a pair."""
        spaced = past_a_space(corpus.text, spans)
        rows = np.flatnonzero(utf8.characters_pass(corpus.text, spaced.end, self._symbols.closes))
        lefts = corpus.before(spaced[rows], _CHARACTER_BYTES)
        rights = corpus.after(spaced[rows], _CHARACTER_BYTES)
        around = (left[-1:] + right[:1] for left, right in zip(lefts, rights, strict=True))
        is_enclosed = np.array([pair in self._symbols.pairs for pair in around], bool)
        return mask(len(spans), rows[is_enclosed])

    @cached_property
    def _symbols(self) -> brackets.Pairs:
        return brackets.Pairs(self.pairs)

    def _needs_mending(self, state: brackets.Balance) -> bool:
        return bool(state.openers or state.closers) or (state.wrapped and self.unwrap)

    def _first_safe_step(self, paragraph: Paragraph, state: brackets.Balance) -> _Step | None:
        for step in self._steps(paragraph, state):
            if self._symbols.face_one_way or self._helps(paragraph, state, step):
                return step
        return None

    def _steps(self, paragraph: Paragraph, state: brackets.Balance) -> Iterator[_Step]:
        """The remedies that apply, the best first."""
        start, end = paragraph.start, paragraph.end
        if state.wrapped and self.unwrap and not state.is_mixed:
            yield _Step(start + 1, end - 1)
        lone = [start + index for index in state.lone]
        if end - 1 in lone and self._belongs_outside(paragraph, state, end - 1):
            yield _Step(start, end - 1)
        if start in lone and self._belongs_outside(paragraph, state, start):
            yield _Step(start + 1, end)
        if state.is_mixed:  # which of its symbols belong together is anyone's guess
            return
        if state.openers:
            closer = self._next_after_gap(paragraph)
            if paragraph.can_spare_closer(start + state.openers[-1], closer):
                yield _Step(start, closer + 1)
        if state.closers:
            opener = len(paragraph.text[:start].rstrip(" ")) - 1
            if paragraph.can_spare_opener(opener, start + state.closers[0]):
                yield _Step(opener, end)

    def _bold_step(self, paragraph: Paragraph) -> _Step:
        text, start, end = paragraph.text, paragraph.start, paragraph.end
        state = paragraph.without_enumerators(self._symbols.balance(text[start:end]))
        if state.openers:
            opener = start + state.openers[-1]
            wider = (_Step(start, index + 1) for index in paragraph.kin_after_span(opener))
            narrower = _Step(start, opener) if opener > start else _Step(start + 1, end)
        else:
            closer = start + state.closers[0]
            wider = (_Step(index, end) for index in paragraph.kin_before_span(closer))
            narrower = _Step(closer + 1, end) if closer + 1 < end else _Step(start, closer)
        return next((step for step in wider if self._helps(paragraph, state, step)), narrower)

    def _belongs_outside(self, paragraph: Paragraph, state: brackets.Balance, index: int) -> bool:
        if state.is_mixed:
            return paragraph.has_partner_outside(index)
        return self.trim_strays or paragraph.has_partner(index)

    def _next_after_gap(self, paragraph: Paragraph) -> int:
        """The index of the first character after the span that is no part of a gap."""
        if self.gap is None:
            return paragraph.end
        following = paragraph.text[paragraph.end : paragraph.end + CONTEXT_BYTES]
        return paragraph.end + self.gap.length(following)

    def _helps(self, paragraph: Paragraph, state: brackets.Balance, step: _Step) -> bool:
        """Which way a straight quote faces depends on its neighbours, so a step may turn one."""
        start, end = step
        if start < paragraph.start and paragraph.is_in_word(start - 1):
            start -= 1
        if end > paragraph.end and paragraph.is_in_word(end):
            end += 1
        versions = {paragraph.text[step.start : step.end], paragraph.text[start:end]}
        most_lone = max(len(state.lone) - 1, 0)
        return all(len(self._symbols.balance(own).lone) <= most_lone for own in versions)
