"""The `balance` action: a paired symbol is inside a span with its partner, or outside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from normalizer.model import brackets
from normalizer.model.arrays import ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Action, Screen, Verdicts, without_bared_whitespace
from normalizer.rules.keys import Anchors
from normalizer.rules.patterns import CONTEXT_BYTES, Pattern
from normalizer.tasks.datafiles import Table


class _Unbalanced(NamedTuple):
    """A mention that needs mending, and the text around it."""

    mention: str
    state: brackets.Balance
    before: str
    after: str
    gap_bytes: int  # of the text after it, which may part it from a closer


class _Shift(NamedTuple):
    """How many bytes each boundary of a span moves to the right."""

    start: int = 0
    end: int = 0


@dataclass(frozen=True, eq=False)
class Balance(Action):
    """Mends the spans in which one of the `pairs` of symbols is split, and reports the rest.

    It leaves out a lone symbol at an edge if its partner is near, or always with `trim_strays`.
    It takes in a symbol's partner if only a `gap` parts them. With `unwrap`, it leaves out a pair
    around the whole span.
    """

    name = "balance"
    moves_boundaries = True

    pairs: Sequence[str]
    gap: Pattern | None = None
    unwrap: bool = False
    trim_strays: bool = False

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The gap matches at the start of the text after a span."""
        return {"gap": "start"}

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
        rows = ints(row for row, state in enumerate(states) if self._needs_mending(state))
        faulty = spans[rows]
        befores = corpus.before(faulty, CONTEXT_BYTES)
        afters = corpus.after(faulty, CONTEXT_BYTES)
        gaps = self.gap.sizes(afters).tolist() if self.gap else [0] * len(rows)

        start_shifts = []
        end_shifts = []
        for row, before, after, gap in zip(rows.tolist(), befores, afters, gaps, strict=True):
            # By position, as this runs for every faulty span.
            shift = self._step(_Unbalanced(mentions[row], states[row], before, after, gap))
            start_shifts.append(shift.start)
            end_shifts.append(shift.end)

        moved = replace(spans, start=spans.start.copy(), end=spans.end.copy())
        moved.start[rows] += ints(start_shifts)
        moved.end[rows] += ints(end_shifts)
        is_stuck = mask(len(spans), rows) & ~moved.differs_from(spans)
        return Verdicts.of(without_bared_whitespace(corpus.text, spans, moved), reported=is_stuck)

    @cached_property
    def _symbols(self) -> brackets.Pairs:
        return brackets.Pairs(self.pairs)

    def _needs_mending(self, state: brackets.Balance) -> bool:
        return bool(state.openers or state.closers) or (state.wrapped and self.unwrap)

    def _step(self, span: _Unbalanced) -> _Shift:
        """The first remedy that applies, or no shift at all."""
        first_bytes = len(span.mention[0].encode())
        last_bytes = len(span.mention[-1].encode())
        if span.state.wrapped and self.unwrap:
            return _Shift(start=first_bytes, end=-last_bytes)
        if self._should_leave_out(span, len(span.mention) - 1):
            return _Shift(end=-last_bytes)
        if self._should_leave_out(span, 0):
            return _Shift(start=first_bytes)
        if taken := self._text_to_closer(span):
            return _Shift(end=len(taken.encode()))
        if taken := self._text_from_opener(span):
            return _Shift(start=-len(taken.encode()))
        return _Shift()

    def _should_leave_out(self, span: _Unbalanced, index: int) -> bool:
        """Whether a character of the mention is a lone symbol that belongs to the sentence."""
        symbols = self._symbols
        symbol = span.mention[index]
        if index in span.state.openers:
            nearby = (symbol + closer for closer in symbols.closers if closer in span.after)
        elif index in span.state.closers:
            nearby = (opener + symbol for opener in symbols.openers if opener in span.before)
        else:
            return False
        return self.trim_strays or not symbols.pairs.isdisjoint(nearby)

    def _text_to_closer(self, span: _Unbalanced) -> str | None:
        """The gap after the span and the next character, if that closes the last lone opener."""
        if not span.state.openers:
            return None
        opener = span.mention[span.state.openers[-1]]
        gap = span.after.encode()[: span.gap_bytes].decode()
        taken = span.after[: len(gap) + 1]
        if opener + taken[-1:] not in self._symbols.pairs:
            return None
        beyond = span.after.removeprefix(taken)[:1]
        return taken if self._is_mended(span, span.mention + taken, right=beyond) else None

    def _text_from_opener(self, span: _Unbalanced) -> str | None:
        """The character before the span, with any spaces, if it opens the first lone closer."""
        if not span.state.closers:
            return None
        closer = span.mention[span.state.closers[0]]
        untaken = span.before.rstrip(" ")[:-1]
        taken = span.before.removeprefix(untaken)
        if taken[:1] + closer not in self._symbols.pairs:
            return None
        return taken if self._is_mended(span, taken + span.mention, left=untaken[-1:]) else None

    def _is_mended(self, span: _Unbalanced, wider: str, left: str = "", right: str = "") -> bool:
        """Whether a wider mention, between two characters, has fewer lone symbols."""
        symbols = self._symbols
        if symbols.openers.isdisjoint(symbols.closers):
            return True
        # Which way a straight quote faces depends on the characters around it.
        in_context = _if_in_word(left) + wider + _if_in_word(right)
        lone_before = _count_lone(span.state)
        return all(_count_lone(symbols.balance(text)) < lone_before for text in (wider, in_context))


def _if_in_word(character: str) -> str:
    return character if character.isalnum() else ""


def _count_lone(state: brackets.Balance) -> int:
    return len(state.openers) + len(state.closers)
