"""The changes that would settle each inconsistency by its majority."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit.edges import OWED, Disagreement, EdgeCounts
from normalizer.jobs.audit.sightings import Sighting, rows_of, spans_at
from normalizer.jobs.audit.strings import Conflict, Variant
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.ink import ink_of
from normalizer.model.notes import joined
from normalizer.model.proposals import Proposals
from normalizer.model.spans import DROPPED, encode_labels


class Wish(NamedTuple):
    """What one inconsistency asks of one occurrence. Edges move to the right, by bytes of ink."""

    kind: str
    reason: str
    start: int = 0
    end: int = 0
    label: str | None = None  # None if it stays, and empty if the span is to go


Wishes = dict[Sighting, list[Wish]]


def majority_wishes(
    edges: Sequence[Disagreement], strings: Sequence[Conflict], edge_counts: EdgeCounts
) -> Wishes:
    """For each occurrence in a minority, its wishes. Those about its own string come first."""
    wishes = defaultdict(list)
    for conflict in strings:
        for variant, wish in _string_wishes(conflict):
            for sighting in conflict.sightings[variant]:
                wishes[sighting].append(wish)
    for edge in edges:
        inside, outside = edge_counts.counts[edge.inside], edge_counts.counts[edge.outside]
        is_owed = edge.inside.role == OWED  # no majority makes a split pair right
        if inside == outside and not is_owed:
            continue
        goes_in = is_owed or inside > outside
        moved = edge.outside if goes_in else edge.inside
        growth = len(ink_of(moved.item)) * (1 if goes_in else -1)
        reason = f"'{moved.item}' is inside {inside:,} times, and outside {outside:,}"
        wish = Wish("edges", reason)
        wish = wish._replace(end=growth) if moved.edge == "end" else wish._replace(start=-growth)
        for marked in edge_counts.sightings[moved]:
            wishes[marked].append(wish)
    return wishes


def _string_wishes(conflict: Conflict) -> Iterator[tuple[Variant, Wish]]:
    """A tie settles nothing, except that a repeat is marked as its like is."""
    counts = conflict.variants
    unmarked = Variant.unmarked(conflict.text)
    left_out = counts.get(unmarked, 0)
    marked = {variant: count for variant, count in counts.items() if variant.marked}
    total = sum(counts.values())
    if left_out > total - left_out:
        wish = Wish(conflict.kind, f"it is unmarked {left_out:,} times in {total:,}", label="")
        yield from ((variant, wish) for variant in marked)
        return

    leader, *others = marked
    form = f"{leader.left}⟦{leader.marked}⟧{leader.right}"
    reason = f"it is {form}, {leader.label}, {marked[leader]:,} times in {total:,}"
    if left_out:
        yield unmarked, Wish(conflict.kind, reason, label=leader.label)
    elif marked[leader] > marked[others[0]]:
        for variant in others:
            start = len(ink_of(leader.left)) - len(ink_of(variant.left))
            end = len(ink_of(variant.right)) - len(ink_of(leader.right))
            if conflict.kind == "labels":
                yield variant, Wish(conflict.kind, reason, label=leader.label)
            elif start or end:
                yield variant, Wish(conflict.kind, reason, start, end)


def proposals_for(corpus: Corpus, wishes: Mapping[Sighting, Sequence[Wish]]) -> Proposals:
    """One change for each occurrence in a batch, as far as its wishes leave a span."""
    rows = rows_of(wishes)
    net = [_together(own) for own in wishes.values()]
    before = spans_at(corpus, list(wishes))
    names = [
        old if own.label is None else own.label
        for own, old in zip(net, before.names(), strict=True)
    ]
    codes, labels = encode_labels([*before.labels, *filter(None, names)])
    label = np.full(len(net), DROPPED)
    label[[bool(name) for name in names]] = codes[len(before.labels) :]

    inked = corpus.inked(before)
    ink_starts = inked.start + ints(own.start for own in net)
    ink_ends = inked.end + ints(own.end for own in net)
    is_left = ink_starts < ink_ends
    start, end = corpus.ink.text_range(
        np.where(is_left, ink_starts, inked.start), np.where(is_left, ink_ends, inked.end)
    )
    after = replace(before, start=start, end=end, label=label, labels=labels)
    causes = [own.kind for own in net]
    reasons = [own.reason for own in net]
    proposals = Proposals(rows, before, after, causes, reasons, kind="proposal")
    return proposals.only(np.flatnonzero(after.differs_from(before) & is_left))


def _together(wishes: Sequence[Wish]) -> Wish:
    """The first wish for each of start, end and label. A span that is to go needs no other."""
    granted: list[Wish] = []
    start = end = 0
    label = None
    removals = [wish for wish in wishes if wish.label == ""]
    for wish in removals[:1] or wishes:
        is_moot = (wish.start and start) or (wish.end and end) or (wish.label and label)
        if not is_moot:
            granted.append(wish)
            start, end = start or wish.start, end or wish.end
            label = label if wish.label is None else wish.label
    causes = joined(f"audit-{wish.kind}" for wish in granted)
    return Wish(causes, "; ".join(wish.reason for wish in granted), start, end, label)
