"""Items that are sometimes inside a span's edge and sometimes just outside it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit import items
from normalizer.jobs.audit.items import Beyond, Items
from normalizer.jobs.audit.moves import Move
from normalizer.jobs.audit.nesting import edges_inside_others
from normalizer.jobs.audit.sightings import Marked, Watch
from normalizer.model.arrays import Ints, changes, ints, mask
from normalizer.model.brackets import BRACKETS, Pairs
from normalizer.model.corpus import Corpus
from normalizer.model.sums import Partial
from normalizer.rules.rule import Rule
from normalizer.rules.run import union

OWED = "owed"
OF_SENTENCE = "of the sentence"
_ROLES = ("", OWED, OF_SENTENCE)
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
    items: Items


def surroundings(corpus: Corpus) -> dict[bool, Beyond]:
    """What is beyond the spans' starts (False) and ends (True), unless it is in another span."""
    found = {}
    for at_end in (False, True):
        outer, is_spaced = items.outer_items(corpus, corpus.spans, at_end=at_end)
        is_nested = edges_inside_others(corpus.spans, at_end=at_end)
        found[at_end] = Beyond(outer.only(~is_nested), is_spaced)
    return found


def count_edges(
    corpus: Corpus, beyond: Mapping[bool, Beyond], moves: Sequence[Move], watch: Watch
) -> EdgeCounts:
    """The corpus's spans must have no whitespace at their edges."""
    counted = EdgeCounts()
    for neighbours in _neighbours(corpus, beyond, moves):
        keys: list[EdgeKey | None] = [None]
        key_of_row = np.zeros(len(corpus.spans), np.int64)
        for key, rows in _alike_spans(corpus, neighbours):
            counted.counts[key] = len(rows)
            kept = rows if watch.keeps_all else rows[:_EXAMPLES]
            counted.sightings[key] = [Marked(watch.batch, row) for row in kept.tolist()]
            key_of_row[rows] = len(keys)
            keys.append(key)
        for move in moves:
            growth = move.growth(at_end=neighbours.at_end)
            moved = move.rows[growth < 0 if neighbours.is_inside else growth > 0]
            moved_keys = map(keys.__getitem__, key_of_row[moved].tolist())
            counted.moved.update((key, move.rule) for key in moved_keys if key)
    return counted


def _neighbours(
    corpus: Corpus, beyond: Mapping[bool, Beyond], moves: Sequence[Move]
) -> Iterator[_Neighbours]:
    for at_end, (outer, _) in beyond.items():
        inner = items.inner_items(corpus, corpus.spans, at_end=at_end)
        if at_end:
            inner = _without_own_periods(inner, moves)
        yield _Neighbours(at_end, True, inner)
        yield _Neighbours(at_end, False, outer)
        if inner.has_unspaced() or outer.has_unspaced():
            yield from _longer_words(corpus, outer, at_end=at_end)


def _longer_words(corpus: Corpus, outer: Items, *, at_end: bool) -> Iterator[_Neighbours]:
    """Nothing shows how long a word is in a script without spaces, so several lengths are tried."""
    mentions = corpus.mentions(corpus.spans)
    lengths = ints(map(len, mentions))
    contexts = (corpus.after if at_end else corpus.before)(corpus.spans, items.CONTEXT_BYTES)
    for length in items.WORD_LENGTHS:
        inner_runs = items.runs_at(mentions, length, at_end=at_end)
        outer_runs = items.runs_at(contexts, length, at_end=not at_end)
        yield _Neighbours(at_end, True, inner_runs.only(lengths > length))
        yield _Neighbours(at_end, False, outer_runs.only(outer.pass_test(bool)))


def _without_own_periods(last_items: Items, moves: Sequence[Move]) -> Items:
    """A period that no rule would move belongs to its word, and says nothing of the sentence's."""
    trimmed = union(move.rows[move.growth(at_end=True) < 0] for move in moves)
    is_period = last_items.pass_test(lambda item: item == ".")
    return last_items.only(~is_period | mask(len(is_period), trimmed))


def _alike_spans(corpus: Corpus, neighbours: _Neighbours) -> Iterator[tuple[EdgeKey, Ints]]:
    """Each key, and the rows of the spans that have it. A number says nothing of a convention."""
    at_end, is_inside, own = neighbours
    spans = corpus.spans
    is_telling = own.pass_test(lambda item: item != "" and not item.isdigit())
    rows = np.flatnonzero(is_telling & spans.label_passes(bool))
    columns = np.stack([spans.label, own.codes, _roles(corpus, neighbours)])[:, rows]
    order = np.lexsort(columns)
    rows, columns = rows[order], columns[:, order]
    firsts = np.flatnonzero(np.logical_or.reduce([changes(column) for column in columns]))
    groups = pairwise([*firsts.tolist(), len(rows)])
    edge = "end" if at_end else "start"
    for (label, item, role), (first, stop) in zip(columns.T[firsts].tolist(), groups, strict=True):
        key = EdgeKey(spans.labels[label], edge, own.table[item], _ROLES[role], is_inside)
        yield key, rows[first:stop]


def _roles(corpus: Corpus, neighbours: _Neighbours) -> Ints:
    """The role of each span's item, as an index of `_ROLES`."""
    at_end, is_inside, own = neighbours
    rows = np.flatnonzero(own.pass_test(lambda item: item in _SYMBOLS.symbols))
    cases = zip(corpus.mentions(corpus.spans[rows]), own.codes[rows].tolist(), strict=True)
    roles = np.zeros(len(corpus.spans), np.int64)
    roles[rows] = [
        _ROLES.index(_role(mention, own.table[code], at_end, is_inside)) for mention, code in cases
    ]
    return roles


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
