"""Choosing among the spans that several systems propose on one text."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from normalizer.matching.overlaps import overlap_groups, refuse_deep_stacks
from normalizer.model.arrays import changes
from normalizer.model.spans import Spans, encode_labels

Weights = Sequence[Mapping[str, float]]  # of each system, by case-folded label; 1 if absent


class _Vote(NamedTuple):
    start: int
    end: int
    label: int
    system: int
    weight: float
    row: int


class Ballot(NamedTuple):
    """How votes are counted. A `quorum` of None is a union, in the order of the systems."""

    quorum: float | None
    weights: Weights
    nesting: bool


def merge(systems: Sequence[Spans], ballot: Ballot) -> Spans:
    """The winning spans, in reading order. Ties go to the earlier system."""
    systems = [spans[(spans.label >= 0) & (spans.end > spans.start)] for spans in systems]
    for spans in systems:
        refuse_deep_stacks(spans.in_order())
    spelling = {label.casefold(): label for spans in reversed(systems) for label in spans.labels}
    label, labels = encode_labels(name.casefold() for spans in systems for name in spans.names())
    start, end, document = (
        np.concatenate([getattr(spans, key) for spans in systems])
        for key in ("start", "end", "document")
    )
    system = np.repeat(np.arange(len(systems)), list(map(len, systems)))
    table = np.ones((len(systems), len(labels)))
    for number, weights in enumerate(ballot.weights):
        table[number] = [weights.get(name, 1) for name in labels]

    group = overlap_groups(start, end)
    order = np.lexsort((label, -end, start, group))
    columns = start, end, label, system, table[system, label], np.arange(len(start))
    votes = list(map(_Vote, *(column[order].tolist() for column in columns)))
    bounds = [*np.flatnonzero(changes(group[order])).tolist(), len(votes)]
    winners = [
        vote for first, stop in pairwise(bounds) for vote in _winners(votes[first:stop], ballot)
    ]
    start, end, label, _, _, rows = np.array(winners, np.int64).reshape(-1, 6).T
    merged = Spans(start, end, label, document[rows], tuple(spelling[name] for name in labels))
    return merged.in_order()


def _winners(votes: list[_Vote], ballot: Ballot) -> list[_Vote]:
    """The winners among spans that a chain of overlaps connects."""
    rivals: list[list[_Vote]] = [[vote] for vote in votes]
    for index, vote in enumerate(votes):
        later = index + 1
        while later < len(votes) and votes[later].start < vote.end:
            rivals[index].append(votes[later])
            rivals[later].append(vote)
            later += 1

    ranked: list[tuple[tuple[float, ...], _Vote, list[_Vote]]] = []
    for vote, others in zip(votes, rivals, strict=True):
        if ballot.quorum is None:
            ranked.append(((vote.system,), vote, others))
            continue
        # The label may come from one system and the boundaries from another.
        labelled = (vote._replace(label=label) for label in dict.fromkeys(o.label for o in others))
        support, best = max(((_agreement(v, others), v) for v in labelled), key=itemgetter(0))
        if support >= ballot.quorum:
            ranked.append(((-support, vote.system), best, others))

    accepted: dict[int, _Vote] = {}
    for _, vote, others in sorted(ranked, key=lambda entry: entry[:2]):
        taken = [accepted[other.row] for other in others if other.row in accepted]
        if all(ballot.nesting and _nests(vote, winner, others, ballot) for winner in taken):
            accepted[vote.row] = vote
    return list(accepted.values())


def _agreement(span: _Vote, votes: Sequence[_Vote]) -> float:
    """The credit that the span would earn against each system, summed.

    A system that marks something here gives half its weight for the same boundaries, and half for
    the same type.
    """
    credit: dict[int, float] = {}
    for vote in votes:
        share = ((vote[:2] == span[:2]) + (vote.label == span.label)) / 2
        credit[vote.system] = max(credit.get(vote.system, 0), vote.weight * share)
    return sum(credit.values())


def _nests(vote: _Vote, winner: _Vote, others: Sequence[_Vote], ballot: Ballot) -> bool:
    """Whether enough systems mark both, one within the other; if not, they are rivals."""
    is_within = (vote.start - winner.start) * (vote.end - winner.end) <= 0
    if not is_within or vote[:3] == winner[:3]:
        return False
    width = 3 if vote[:2] == winner[:2] else 2  # on the same text, only the label tells them apart
    mark_winner = {other.system for other in others if other[:width] == winner[:width]}
    both = [o for o in others if o[:width] == vote[:width] and o.system in mark_winner]
    return bool(both) and sum({o.system: o.weight for o in both}.values()) >= (ballot.quorum or 0)
