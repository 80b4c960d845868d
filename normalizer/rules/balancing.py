"""The `balance` action: a paired symbol is inside a span with its partner, or outside."""

from dataclasses import replace

import numpy as np

from normalizer.model.arrays import Bools, ints
from normalizer.model.brackets import Balance, Pairs
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.rule import Rule

_Move = tuple[int, int]  # of the start and the end, in bytes


def balance(rule: Rule, corpus: Corpus, spans: Spans, context: int) -> tuple[Spans, Bools]:
    """One step towards balance for each span, and which ones no step can help."""
    mentions = corpus.mentions(spans)
    states = list(map(rule.symbols.balance, mentions))
    rows = [
        row
        for row, state in enumerate(states)
        if state.openers or state.closers or (state.wrapped and rule.unwrap)
    ]
    faulty = spans[ints(rows)]
    befores, afters = corpus.before(faulty, context), corpus.after(faulty, context)
    gaps = rule.patterns["gap"].sizes(afters).tolist() if rule.gap else [0] * len(rows)
    moves = np.zeros((len(spans), 2), np.int64)
    steps = [
        _step(rule, mentions[row], states[row], before, after, gap)
        for row, before, after, gap in zip(rows, befores, afters, gaps, strict=True)
    ]
    moves[rows] = np.array(steps, np.int64).reshape(-1, 2)
    stuck = np.zeros(len(spans), bool)
    stuck[rows] = ~moves[rows].any(axis=1)
    return replace(spans, start=spans.start + moves[:, 0], end=spans.end + moves[:, 1]), stuck


def _step(rule: Rule, mention: str, state: Balance, before: str, after: str, gap: int) -> _Move:
    pairs, last = rule.symbols, len(mention) - 1
    first_size, last_size = len(mention[0].encode()), len(mention[-1].encode())
    if state.wrapped and rule.unwrap:
        return first_size, -last_size

    lone = state.openers + state.closers
    if last in lone and (
        rule.trim_strays or _has_partner(pairs, mention, last, state, before, after)
    ):
        return 0, -last_size
    if 0 in lone and (rule.trim_strays or _has_partner(pairs, mention, 0, state, before, after)):
        return first_size, 0

    if state.openers:
        reach = len(after.encode()[:gap].decode()) + 1
        taken, beyond = after[:reach], after[reach : reach + 1]
        if _mends(pairs, state, mention, ("", taken), ("", beyond), state.openers[-1]):
            return 0, len(taken.encode())
    if state.closers:
        reach = len(before.rstrip(" ")) - 1
        taken, beyond = before[max(reach, 0) :], before[max(reach - 1, 0) : max(reach, 0)]
        if _mends(pairs, state, mention, (taken, ""), (beyond, ""), state.closers[0]):
            return -len(taken.encode()), 0
    return 0, 0


def _has_partner(
    pairs: Pairs, mention: str, at: int, state: Balance, before: str, after: str
) -> bool:
    if at in state.openers:
        return any(mention[at] + other in pairs.pairs for other in pairs.closers if other in after)
    return any(other + mention[at] in pairs.pairs for other in pairs.openers if other in before)


def _mends(
    pairs: Pairs,
    state: Balance,
    mention: str,
    taken: tuple[str, str],
    beyond: tuple[str, str],
    at: int,
) -> bool:
    """Whether taking in some text on the left or the right gives the symbol `at` its partner."""
    pair = taken[0][:1] + mention[at] + taken[1][-1:]
    if pair not in pairs.pairs:
        return False
    if pairs.openers.isdisjoint(pairs.closers):
        return True
    # Which way a straight quote faces depends on the characters around it.
    wider = taken[0] + mention + taken[1]
    around = [text if text.isalnum() else "" for text in beyond]
    lone = len(state.openers) + len(state.closers)
    results = map(pairs.balance, (wider, around[0] + wider + around[1]))
    return all(len(result.openers) + len(result.closers) < lone for result in results)
