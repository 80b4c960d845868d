"""What a rule would make of some spans, before the engine asks whether that is safe."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Bools, Ints, among, ints
from normalizer.model.brackets import SymbolIndex
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.balancing import balance
from normalizer.rules.rule import Rule

CONTEXT_BYTES = 200  # how far a rule can see on either side of a span


class Proposal(NamedTuple):
    """`rows` index the spans that were offered, and `spans` is what those should become."""

    rows: Ints
    spans: Spans
    reported: Ints  # rows that the rule leaves to a person


class _Verdicts(NamedTuple):
    """What a rule makes of the ranges that it has seen, sorted by a key for the range."""

    key: Ints = NONE
    start: Ints = NONE
    end: Ints = NONE
    applies: Bools = NONE > 0  # it reports, relabels or drops the span

    def at(self, rows: Ints) -> "_Verdicts":
        return _Verdicts(self.key[rows], self.start[rows], self.end[rows], self.applies[rows])


class Proposer:
    """A rule's verdict depends on the text and the range alone, so it is reached only once."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._symbols: dict[frozenset[str], SymbolIndex] = {}
        self._verdicts: dict[Rule, _Verdicts] = {}

    def propose(self, rule: Rule, spans: Spans) -> Proposal:
        rows = self._screened(rule, spans)
        old = spans[rows]
        if not len(rows):
            return Proposal(NONE, old, NONE)
        _, start, end, applies = self._recall(rule, old)
        new, reported = replace(old, start=start, end=end), rows[applies]
        if rule.action in ("relabel", "drop"):
            label = old.labels.index(rule.to) if rule.to else DROPPED
            new, reported = replace(old, label=np.where(applies, label, old.label)), NONE
        changed = np.flatnonzero(new.differs_from(old))
        return Proposal(rows[changed], new[changed], reported)

    def _recall(self, rule: Rule, spans: Spans) -> _Verdicts:
        known, keys = (
            self._verdicts.get(rule, _Verdicts()),
            (spans.start << 31) + (spans.end - spans.start),
        )
        if len(unseen := np.flatnonzero(~among(keys, known.key))):
            fresh = keys[unseen], *self._judge(rule, spans[unseen])
            columns = list(map(np.concatenate, zip(known, fresh, strict=True)))
            order = np.argsort(columns[0], kind="stable")
            known = self._verdicts[rule] = _Verdicts._make(columns).at(order)
        return known.at(np.searchsorted(known.key, keys))

    def _judge(self, rule: Rule, spans: Spans) -> tuple[Ints, Ints, Bools]:
        corpus, rows = self._corpus, self._conditions_hold(rule, spans)
        new = old = spans[rows]
        applies = np.zeros(len(spans), bool)
        if rule.action == "balance":
            new, applies[rows] = balance(rule, corpus, old, CONTEXT_BYTES)
        elif rule.action in ("trim", "extend"):
            new = self._move_edge(rule, old)
        else:
            pattern = rule.patterns.get("pattern")
            applies[rows] = pattern.found(corpus.mentions(old)) if pattern else True
        if rule.action in ("trim", "balance"):
            new = self._without_bared_whitespace(old, new)
        moved = np.flatnonzero(new.differs_from(old))
        if leaves := rule.patterns.get("leaves"):
            moved = moved[leaves.found(corpus.mentions(new[moved]))]
        start, end = spans.start.copy(), spans.end.copy()
        start[rows[moved]], end[rows[moved]] = new.start[moved], new.end[moved]
        return start, end, applies

    def _screened(self, rule: Rule, spans: Spans) -> Ints:
        """The spans that cheap tests cannot rule out."""
        corpus = self._corpus
        rows = np.flatnonzero(spans.label_passes(rule.covers))
        start, end = spans.start[rows], spans.end[rows]
        if rule.action == "balance":
            if rule.symbols.pairs not in self._symbols:
                self._symbols[rule.symbols.pairs] = SymbolIndex(corpus.text, rule.symbols)
            return rows[self._symbols[rule.symbols.pairs].doubtful(start, end)]
        if pattern := rule.patterns.get("pattern"):
            if rule.action != "extend":
                possible = pattern.screen(corpus.text, start, end)
            elif rule.edge == "end":
                possible = pattern.screen(corpus.text, end, corpus.bounds[spans.document[rows] + 1])
            else:
                possible = pattern.screen(corpus.text, corpus.bounds[spans.document[rows]], start)
            rows, start, end = rows[possible], start[possible], end[possible]
        if when := rule.patterns.get("when"):
            rows = rows[when.screen(corpus.text, start, end)]
        return rows

    def _conditions_hold(self, rule: Rule, spans: Spans) -> Ints:
        corpus, rows = self._corpus, np.arange(len(spans))
        for key, pattern in rule.patterns.items():
            if key in ("when", "unless"):
                rows = rows[pattern.found(corpus.mentions(spans[rows])) == (key == "when")]
            elif key == "preceded_by":
                rows = rows[pattern.found(corpus.before(spans[rows], CONTEXT_BYTES))]
            elif key == "followed_by":
                own = spans[rows]
                rows = rows[pattern.follows(corpus.mentions(own), corpus.after(own, CONTEXT_BYTES))]
        if rule.exceptions:
            rows = rows[ints(map(rule.excepts, corpus.mentions(spans[rows]))) == 0]
        return rows

    def _move_edge(self, rule: Rule, spans: Spans) -> Spans:
        corpus, pattern = self._corpus, rule.patterns["pattern"]
        if rule.action == "trim":
            outward = -pattern.sizes(corpus.mentions(spans))
        else:
            context = corpus.after if rule.edge == "end" else corpus.before
            outward = pattern.sizes(context(spans, CONTEXT_BYTES))
        if rule.edge == "end":
            return replace(spans, end=spans.end + outward)
        return replace(spans, start=spans.start - outward)

    def _without_bared_whitespace(self, old: Spans, new: Spans) -> Spans:
        """A trim also takes the whitespace that it would leave at the edge."""
        stripped = new.stripped(self._corpus.text)
        start = np.where(new.start > old.start, stripped.start, new.start)
        return replace(new, start=start, end=np.where(new.end < old.end, stripped.end, new.end))
