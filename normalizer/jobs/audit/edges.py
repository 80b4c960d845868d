"""Items that are sometimes inside a span's edge and sometimes just outside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit import items
from normalizer.jobs.audit.moves import Move
from normalizer.jobs.audit.nesting import edges_inside_others
from normalizer.jobs.audit.sightings import Marked, Watch
from normalizer.model.brackets import BRACKETS, Pairs
from normalizer.model.corpus import Corpus
from normalizer.model.sums import Partial
from normalizer.rules.rule import Rule

OWED = "owed"
OF_SENTENCE = "of the sentence"
_EXAMPLES = 2
_SETTLING_SHARE = 0.25  # of one side of a disagreement, which a rule must move to the other
_SYMBOLS = Pairs([*BRACKETS, '""', "“”", "«»", "「」", "『』", "《》"])


class EdgeKey(NamedTuple):
    """An item at one edge of spans with one label, on one side of that edge."""

    label: str
    edge: str
    item: str
    role: str  # of a paired symbol: owed to a partner in the span, or of the sentence
    is_inside: bool


@dataclass
class EdgeCounts(Partial):
    """How often each item stands at an edge, and how often each rule would move it across."""

    counts: Counter[EdgeKey] = field(default_factory=Counter)
    moved: Counter[tuple[EdgeKey, str]] = field(default_factory=Counter)  # by each rule's id
    sightings: dict[EdgeKey, list[Marked]] = field(default_factory=dict)  # or a few of each batch

    def examples_of(self, key: EdgeKey) -> list[Marked]:
        """The first spans that have an item at their edge."""
        return self.sightings[key][:_EXAMPLES]


class Disagreement(NamedTuple):
    """An item that is on both sides of an edge, and the rule that would settle where it belongs."""

    inside: EdgeKey
    outside: EdgeKey
    rule: str | None
    settled: int  # the spans that the rule would change
    at_stake: int


class _Neighbours(NamedTuple):
    """Each span's item on one side of one edge."""

    at_end: bool
    is_inside: bool
    labels: Sequence[str]
    items: Sequence[str]
    roles: Sequence[str]

    def key_of(self, row: int) -> EdgeKey:
        edge = "end" if self.at_end else "start"
        return EdgeKey(self.labels[row], edge, self.items[row], self.roles[row], self.is_inside)

    def alike_rows(self) -> list[list[int]]:
        """The spans, grouped by their key."""
        groups = defaultdict(list)
        for row, key in enumerate(zip(self.labels, self.items, self.roles, strict=True)):
            groups[key].append(row)
        return list(groups.values())


def count_edges(corpus: Corpus, moves: Sequence[Move], watch: Watch) -> EdgeCounts:
    """The corpus's spans must have no whitespace at their edges."""
    sides = list(_neighbours(corpus, moves))
    counted = EdgeCounts()
    for neighbours in sides:
        for alike in neighbours.alike_rows():
            key = neighbours.key_of(alike[0])
            if key.label and key.item and not key.item.isdigit():
                counted.counts[key] = len(alike)
                kept = alike if watch.keeps_all else alike[:_EXAMPLES]
                counted.sightings[key] = [Marked(watch.batch, row) for row in kept]

    for rule_id, rows, before, after in moves:
        growth = {False: before.start - after.start, True: after.end - before.end}
        for neighbours in sides:
            at_edge = growth[neighbours.at_end]
            is_moved = at_edge < 0 if neighbours.is_inside else at_edge > 0
            moved = map(neighbours.key_of, rows[is_moved].tolist())
            counted.moved.update((key, rule_id) for key in moved)
    return counted


def _neighbours(corpus: Corpus, moves: Sequence[Move]) -> Iterator[_Neighbours]:
    spans = corpus.spans
    mentions = corpus.mentions(spans)
    labels = spans.names()
    for at_end in (False, True):
        beyond = corpus.after if at_end else corpus.before
        inner = items.inner_items(mentions, at_end=at_end)
        contexts = beyond(spans, items.CONTEXT_BYTES)
        for row in np.flatnonzero(edges_inside_others(spans, at_end=at_end)).tolist():
            contexts[row] = ""
        outer = items.outer_items(contexts, at_end=at_end)
        if at_end:
            inner = _without_own_periods(inner, moves)
        for is_inside, own in [(True, inner), (False, outer)]:
            roles = [
                _role(mention, item, at_end, is_inside) if item in _SYMBOLS.symbols else ""
                for mention, item in zip(mentions, own, strict=True)
            ]
            yield _Neighbours(at_end, is_inside, labels, own, roles)

        # Nothing shows how long a word is in a script without spaces, so several lengths are tried.
        no_roles = [""] * len(spans)
        for length in items.WORD_LENGTHS if items.has_unspaced(inner + outer) else ():
            to_spare = [mention if len(mention) > length else "" for mention in mentions]
            inner_runs = items.runs_at(to_spare, length, at_end=at_end)
            outer_runs = items.runs_at(contexts, length, at_end=not at_end)
            yield _Neighbours(at_end, True, labels, inner_runs, no_roles)
            yield _Neighbours(at_end, False, labels, outer_runs, no_roles)


def _without_own_periods(last_items: Sequence[str], moves: Sequence[Move]) -> list[str]:
    """A period that no rule would move belongs to its word, and says nothing of the sentence's."""
    trimmed = {
        row for move in moves for row in move.rows[move.after.end < move.before.end].tolist()
    }
    return [
        "" if item == "." and row not in trimmed else item for row, item in enumerate(last_items)
    ]


def _role(mention: str, symbol: str, at_end: bool, is_inside: bool) -> str:
    """A symbol is owed if, within the span, it has or would have a partner."""
    if not is_inside:
        mention = mention + symbol if at_end else symbol + mention
    openers, closers, wrapped = _SYMBOLS.balance(mention)
    position = len(mention) - 1 if at_end else 0
    is_lone = position in openers + closers
    return OF_SENTENCE if is_lone or wrapped else OWED


def disagreements(counted: EdgeCounts, rules: Sequence[Rule]) -> list[Disagreement]:
    """Ranked by the spans that settling them would change: the rule's, or else the minority."""
    found = []
    for inside in counted.counts:
        outside = inside._replace(is_inside=False)
        if inside.is_inside and outside in counted.counts:
            found.append(_disagreement(inside, outside, counted, rules))
    return sorted(found, key=lambda own: (-own.at_stake, own.inside))


def _disagreement(
    inside: EdgeKey, outside: EdgeKey, counted: EdgeCounts, rules: Sequence[Rule]
) -> Disagreement:
    best_rule = None
    settled = 0
    for rule in rules:
        for side in (inside, outside):
            moved = counted.moved[side, rule.id]
            if moved > settled and moved >= _SETTLING_SHARE * counted.counts[side]:
                best_rule = rule.id
                settled = moved
    minority = min(counted.counts[inside], counted.counts[outside])
    return Disagreement(inside, outside, best_rule, settled, at_stake=max(settled, minority))
