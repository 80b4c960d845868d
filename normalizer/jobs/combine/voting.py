"""Choosing among the spans that several systems propose on one text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from normalizer.matching.overlaps import overlap_groups, refuse_deep_stacks
from normalizer.model.arrays import Floats, Ints, changes, ints
from normalizer.model.details import NO_DETAILS, DeferredDetails, Details
from normalizer.model.spans import DROPPED, Spans, encode_labels

Weights = Sequence[Mapping[str, float]]  # of each system, by case-folded label; 1 if absent

# The share of its weight that a vote gives to a span that it overlaps.
_SAME_RANGE_SHARE = 0.5
_SAME_LABEL_SHARE = 0.5

_ROW = attrgetter("row")  # of a vote; an earlier system's are lower


class Ballot(NamedTuple):
    """How votes are counted. A `quorum` of None is a union, in the order of the systems."""

    quorum: float | None
    weights: Weights
    nesting: bool


class _Vote(NamedTuple):
    """A span that one system proposes. `row` is its place among all the systems' spans."""

    start: int
    end: int
    label: int
    system: int
    weight: float
    row: int

    def has_range_of(self, other: "_Vote") -> bool:
        return self.start == other.start and self.end == other.end

    def holds(self, other: "_Vote") -> bool:
        return self.start <= other.start and other.end <= self.end


class _Candidate(NamedTuple):
    """A vote that may win, under the label that has the most support."""

    vote: _Vote
    support: float
    overlapping: list[_Vote]

    def precedence(self) -> tuple[float, int, _Vote]:
        """Sorts the most support first, then the earlier system, the earlier and shorter span."""
        return -self.support, self.vote.system, self.vote


def merge(systems: Sequence[Spans], ballot: Ballot) -> Spans:
    """The spans that win the ballot, in reading order. Ties go to the earlier system.

    A winner keeps the details of the earliest system that proposed its range with its label. If no
    system did, they come from the earliest that proposed its range.
    """
    systems = [spans[(spans.label != DROPPED) & (spans.end > spans.start)] for spans in systems]
    for spans in systems:
        refuse_deep_stacks(spans.in_order())
    proposed = _pooled(systems)
    system = np.repeat(np.arange(len(systems)), [len(spans) for spans in systems])
    weight = _weight_table(ballot.weights, len(systems), proposed.labels)[system, proposed.label]

    winners = []
    for votes in _contests(proposed, system, weight):
        winners += _winners(votes, ballot)
    rows = ints(winner.row for winner in winners)
    merged = replace(proposed[rows], label=ints(winner.label for winner in winners))
    if any(spans.detail is not None for spans in systems):
        details = _ChosenDetails(systems, system, rows)
        merged = replace(merged, detail=np.arange(len(rows)), details=details)
    return merged.in_order()


def _pooled(systems: Sequence[Spans]) -> Spans:
    """The ranges and labels of all the systems, one after the other.

    Labels that differ only in letter case are one, spelt as the earliest system spells it.
    """
    spelling = {label.casefold(): label for spans in reversed(systems) for label in spans.labels}
    label, folded = encode_labels(name.casefold() for spans in systems for name in spans.names())
    return Spans(
        start=np.concatenate([spans.start for spans in systems], dtype=np.int64),
        end=np.concatenate([spans.end for spans in systems], dtype=np.int64),
        label=label,
        document=np.concatenate([spans.document for spans in systems]),
        labels=tuple(spelling[name] for name in folded),
    )


def _weight_table(weights: Weights, systems: int, labels: Sequence[str]) -> Floats:
    """The weight of a vote, by system and label."""
    table = np.ones((systems, len(labels)))
    for system, by_label in enumerate(weights):
        table[system] = [by_label.get(label.casefold(), 1) for label in labels]
    return table


def _contests(proposed: Spans, system: Ints, weight: Floats) -> Iterator[list[_Vote]]:
    """The votes in groups that a chain of overlaps connects, each group in reading order."""
    group = overlap_groups(proposed.start, proposed.end)
    rows = np.lexsort((proposed.label, -proposed.end, proposed.start, group))
    columns = proposed.start, proposed.end, proposed.label, system, weight
    votes = list(map(_Vote, *(column[rows].tolist() for column in columns), rows.tolist()))
    group_starts = np.flatnonzero(changes(group[rows])).tolist()
    for first, stop in pairwise([*group_starts, len(votes)]):
        yield votes[first:stop]


def _winners(votes: list[_Vote], ballot: Ballot) -> list[_Vote]:
    """The winners of one contest. Each candidate in turn wins, unless it clashes with a winner."""
    candidates = []
    for vote, overlapping in zip(votes, _overlapping(votes), strict=True):
        if ballot.quorum is None:
            candidates.append(_Candidate(vote, 0, overlapping))
            continue
        candidate = _best_labelled(vote, overlapping)
        if candidate.support >= ballot.quorum:
            candidates.append(candidate)

    winners: dict[int, _Vote] = {}  # by the candidate's row
    for candidate in sorted(candidates, key=_Candidate.precedence):
        rivals = [winners[other.row] for other in candidate.overlapping if other.row in winners]
        if all(_may_nest(candidate, rival, ballot) for rival in rivals):
            winners[candidate.vote.row] = _earliest_proposal(candidate)
    return list(winners.values())


def _earliest_proposal(candidate: _Candidate) -> _Vote:
    """The candidate's span as the earliest system proposed it, for the sake of its details."""
    span = candidate.vote
    same_range = [vote for vote in candidate.overlapping if vote.has_range_of(span)]
    same_span = [vote for vote in same_range if vote.label == span.label]
    if same_span:
        return min(same_span, key=_ROW)
    return min(same_range, key=_ROW)._replace(label=span.label)


def _overlapping(votes: list[_Vote]) -> list[list[_Vote]]:
    """For each of some votes sorted by start: itself, and then those that overlap it."""
    overlapping = [[vote] for vote in votes]
    for index, vote in enumerate(votes):
        later = index + 1
        while later < len(votes) and votes[later].start < vote.end:
            overlapping[index].append(votes[later])
            overlapping[later].append(vote)
            later += 1
    return overlapping


def _best_labelled(vote: _Vote, overlapping: list[_Vote]) -> _Candidate:
    """A vote's range, under the label with the most support there. Its own label wins a tie.

    So the label may come from one system, and the boundaries from another.
    """
    best = _Candidate(vote, _support(vote, overlapping), overlapping)
    other_labels = dict.fromkeys(other.label for other in overlapping if other.label != vote.label)
    for label in other_labels:
        relabelled = vote._replace(label=label)
        support = _support(relabelled, overlapping)
        if support > best.support:
            best = _Candidate(relabelled, support, overlapping)
    return best


def _support(span: _Vote, votes: Sequence[_Vote]) -> float:
    """The credit that a span would earn against each system, summed.

    A system that marks something here gives half its weight for the same boundaries, and half for
    the same type.
    """
    credit: dict[int, float] = {}
    for vote in votes:
        share = 0.0
        if vote.has_range_of(span):
            share += _SAME_RANGE_SHARE
        if vote.label == span.label:
            share += _SAME_LABEL_SHARE
        credit[vote.system] = max(credit.get(vote.system, 0), vote.weight * share)
    return sum(credit.values())


def _may_nest(candidate: _Candidate, winner: _Vote, ballot: Ballot) -> bool:
    """Whether enough systems mark both, one within the other; if not, they are rivals."""
    if not ballot.nesting:
        return False
    vote = candidate.vote
    is_same_range = vote.has_range_of(winner)
    if is_same_range and vote.label == winner.label:
        return False
    if not vote.holds(winner) and not winner.holds(vote):
        return False

    # On the same text, only the label tells the two apart.
    for_vote = _backers(vote, candidate.overlapping, by_label=is_same_range)
    for_winner = _backers(winner, candidate.overlapping, by_label=is_same_range)
    for_both = [weight for system, weight in for_vote.items() if system in for_winner]
    return bool(for_both) and sum(for_both) >= (ballot.quorum or 0)


def _backers(span: _Vote, votes: list[_Vote], *, by_label: bool) -> dict[int, float]:
    """The systems that mark a span's range, and if asked its label, with their votes' weights."""
    return {
        vote.system: vote.weight
        for vote in votes
        if vote.has_range_of(span) and (not by_label or vote.label == span.label)
    }


class _ChosenDetails(DeferredDetails):
    """The details of some `rows` of the pooled spans, given the `system` of every row.

    A system's details may be dear to read, so each is read only when it is asked for.
    """

    def __init__(self, systems: Sequence[Spans], system: Ints, rows: Ints) -> None:
        self._tables: list[Sequence[Details]] = []
        codes: list[Ints] = []
        for spans in systems:
            if spans.detail is None:
                self._tables.append([NO_DETAILS])
                codes.append(np.zeros(len(spans), np.int64))
            else:
                self._tables.append(spans.details)
                codes.append(spans.detail)
        self._system = system[rows]
        self._code = np.concatenate(codes)[rows]

    def __len__(self) -> int:
        return len(self._code)

    def build(self, code: int) -> Details:
        table = self._tables[self._system.item(code)]
        return table[self._code.item(code)]
