"""Items that are sometimes inside a span's edge and sometimes just outside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit import items
from normalizer.model.brackets import BRACKETS, Pairs
from normalizer.model.corpus import Corpus
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.rule import Rule

EXAMPLES = 2
Sighting = tuple[int, int]  # a batch, and a span in it
_SYMBOLS = Pairs([*BRACKETS, '""', "“”", "«»"])
OWED, OF_SENTENCE = "owed", "of the sentence"


class EdgeKey(NamedTuple):
    label: str
    edge: str
    item: str
    role: str  # of a paired symbol: owed to a partner in the span, or of the sentence
    is_inside: bool


@dataclass
class EdgeCounts:
    counts: Counter[EdgeKey] = field(default_factory=Counter)
    moved: Counter[tuple[EdgeKey, str]] = field(default_factory=Counter)  # by each rule's id
    sightings: dict[EdgeKey, list[Sighting]] = field(default_factory=dict)

    def update(self, other: "EdgeCounts") -> None:
        self.counts.update(other.counts)
        self.moved.update(other.moved)
        for key, sightings in other.sightings.items():
            self.sightings[key] = [*self.sightings.get(key, ()), *sightings][:EXAMPLES]


class Disagreement(NamedTuple):
    inside: EdgeKey
    outside: EdgeKey
    rule: str | None
    settled: int  # the spans that the rule would change
    at_stake: int


def count_edges(corpus: Corpus, rules: Sequence[Rule], batch: int) -> EdgeCounts:
    """The corpus's spans must have no whitespace at their edges."""
    spans, result = corpus.spans, EdgeCounts()
    mentions, labels = corpus.mentions(spans), spans.names()
    keys: dict[tuple[bool, bool], list[tuple[str, str]]] = {}
    for at_end, context in [(False, corpus.before), (True, corpus.after)]:
        found = {
            True: items.inner_items(mentions, at_end=at_end),
            False: items.outer_items(context(spans, items.CONTEXT_BYTES), at_end=at_end),
        }
        for is_inside, own in found.items():
            roles = (
                _role(mention, item, at_end, is_inside) if item in _SYMBOLS.symbols else ""
                for mention, item in zip(mentions, own, strict=True)
            )
            keys[at_end, is_inside] = list(zip(own, roles, strict=True))

    def key_of(row: int, at_end: bool, is_inside: bool) -> EdgeKey:
        return EdgeKey(
            labels[row], "end" if at_end else "start", *keys[at_end, is_inside][row], is_inside
        )

    for side, own_keys in keys.items():
        rows = defaultdict(list)
        for row, key in enumerate(zip(labels, own_keys, strict=True)):
            rows[key].append(row)
        for (label, (item, _)), own_rows in rows.items():
            if label and item and not item.isdigit():
                edge_key = key_of(own_rows[0], *side)
                result.counts[edge_key] = len(own_rows)
                result.sightings[edge_key] = [(batch, row) for row in own_rows[:EXAMPLES]]

    engine = Engine(corpus, rules)
    for rule in rules:
        try:
            after = engine.run([rule]).spans
        except UnsettledError:
            continue
        for at_end, outward in [(False, spans.start - after.start), (True, after.end - spans.end)]:
            moved = np.flatnonzero(outward).tolist()
            result.moved.update(
                (key_of(row, at_end, bool(outward[row] < 0)), rule.id) for row in moved
            )
    return result


def _role(mention: str, symbol: str, at_end: bool, is_inside: bool) -> str:
    """A symbol is owed if, within the span, it has or would have a partner."""
    if not is_inside:
        mention = mention + symbol if at_end else symbol + mention
    openers, closers, wrapped = _SYMBOLS.balance(mention)
    is_lone = (len(mention) - 1 if at_end else 0) in openers + closers
    return OF_SENTENCE if is_lone or wrapped else OWED


def disagreements(counted: EdgeCounts, rules: Sequence[Rule]) -> list[Disagreement]:
    """Ranked by the spans that settling them would change: the rule's, or else the minority."""
    return sorted(_disagreements(counted, rules), key=lambda found: (-found.at_stake, found.inside))


def _disagreements(counted: EdgeCounts, rules: Sequence[Rule]) -> Iterator[Disagreement]:
    for inside, count in counted.counts.items():
        outside = inside._replace(is_inside=False)
        if not inside.is_inside or outside not in counted.counts:
            continue
        best, settled = None, 0
        for rule in rules:
            for side in (inside, outside):
                moved = counted.moved[side, rule.id]
                # A rule settles a disagreement if it moves a good part of one side to the other.
                if moved > settled and 4 * moved >= counted.counts[side]:
                    best, settled = rule.id, moved
        at_stake = max(settled, min(count, counted.counts[outside]))
        yield Disagreement(inside, outside, best, settled, at_stake)
