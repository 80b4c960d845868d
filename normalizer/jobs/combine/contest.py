"""Deciding among votes that overlap."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from normalizer.formats.format import Capacity

Weights = Sequence[Mapping[str, float]]  # of each system, by case-folded label; 1 if absent

# The share of its weight that a vote gives to a span that it overlaps.
_SAME_RANGE_SHARE = 0.5
_SAME_LABEL_SHARE = 0.5

_ROW = attrgetter("row")  # of a vote; an earlier system's are lower
_SPAN = attrgetter("start", "end", "shape", "label", "copy")  # that a vote is for


class Ballot(NamedTuple):
    """How votes are counted. A `quorum` of None is a union, in the order of the systems."""

    quorum: float | None
    weights: Weights
    nesting: bool  # whether the task lets spans overlap
    capacity: Capacity = Capacity()  # of the output's format


class Vote(NamedTuple):
    """A span that one system proposes."""

    start: int
    end: int
    label: int
    shape: int  # the same for equal fragments
    system: int
    weight: float
    row: int  # its place among all the systems' spans
    copy: int  # how often its system has marked the very same span before

    def has_range_of(self, other: "Vote") -> bool:
        """Whether the two have the same edges and the same fragments."""
        return self.start == other.start and self.end == other.end and self.shape == other.shape

    def holds(self, other: "Vote") -> bool:
        """Whether the other lies between this one's edges."""
        return self.start <= other.start and other.end <= self.end


class _Candidate(NamedTuple):
    """A vote that may win, under the label that has the most support."""

    vote: Vote
    support: float
    overlapping: list[Vote]

    def precedence(self) -> tuple[float, int, Vote]:
        """Sorts the most support first, then the earlier system, the earlier and shorter span."""
        return -self.support, self.vote.system, self.vote


def decide(votes: list[Vote], ballot: Ballot, unheld: Counter[str]) -> list[Vote]:
    """The winners among some votes in reading order. Each in turn wins, unless it has a rival.

    A span that loses only because the format cannot hold it is counted in `unheld`.
    """
    winners: dict[int, Vote] = {}  # by the candidate's row
    for candidate in sorted(_candidates(votes, ballot), key=_Candidate.precedence):
        rivals = [winners[other.row] for other in candidate.overlapping if other.row in winners]
        if not all(_are_marked_together(candidate, rival, ballot) for rival in rivals):
            continue
        if kind := _beyond_capacity(candidate.vote, rivals, ballot.capacity):
            unheld[kind] += 1
        else:
            winners[candidate.vote.row] = _earliest_proposal(candidate)
    return list(winners.values())


def _candidates(votes: list[Vote], ballot: Ballot) -> Iterator[_Candidate]:
    """The earliest vote for each span, if it has enough support."""
    seen = set()
    for vote, overlapping in zip(votes, _overlapping(votes), strict=True):
        span = _SPAN(vote)
        if span in seen:
            continue
        seen.add(span)
        if ballot.quorum is None:
            yield _Candidate(vote, 0, overlapping)
            continue
        candidate = _best_labelled(vote, overlapping)
        if candidate.support >= ballot.quorum:
            yield candidate


def _earliest_proposal(candidate: _Candidate) -> Vote:
    """The candidate's span as the earliest system proposed it, for the sake of its details."""
    span = candidate.vote
    same_range = [vote for vote in candidate.overlapping if vote.has_range_of(span)]
    same_span = [vote for vote in same_range if vote.label == span.label and vote.copy == span.copy]
    if same_span:
        return min(same_span, key=_ROW)
    return min(same_range, key=_ROW)._replace(label=span.label)


def _overlapping(votes: list[Vote]) -> list[list[Vote]]:
    """For each of some votes sorted by start: itself, and then those that overlap it."""
    overlapping = [[vote] for vote in votes]
    for index, vote in enumerate(votes):
        later = index + 1
        while later < len(votes) and votes[later].start < vote.end:
            overlapping[index].append(votes[later])
            overlapping[later].append(vote)
            later += 1
    return overlapping


def _best_labelled(vote: Vote, overlapping: list[Vote]) -> _Candidate:
    """A vote's range, under the label with the most support there.

    So the label may come from one system, and the boundaries from another. Its own label wins a
    tie, and after that the earlier system's.
    """
    best = _Candidate(vote, _support(vote, overlapping), overlapping)
    others = sorted(overlapping, key=_ROW)
    other_labels = dict.fromkeys(other.label for other in others if other.label != vote.label)
    for label in other_labels:
        relabelled = vote._replace(label=label)
        support = _support(relabelled, overlapping)
        if support > best.support:
            best = _Candidate(relabelled, support, overlapping)
    return best


def _support(span: Vote, votes: Sequence[Vote]) -> float:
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


def _are_marked_together(candidate: _Candidate, winner: Vote, ballot: Ballot) -> bool:
    """Whether enough systems mark both of two spans that overlap; if not, they are rivals."""
    vote = candidate.vote
    if not ballot.nesting or _SPAN(vote) == _SPAN(winner):
        return False

    # On the same text, only the label or the copy tells the two apart.
    is_same_range = vote.has_range_of(winner)
    for_vote = _backers(vote, candidate.overlapping, exactly=is_same_range)
    for_winner = _backers(winner, candidate.overlapping, exactly=is_same_range)
    for_both = [weight for system, weight in for_vote.items() if system in for_winner]
    return bool(for_both) and sum(for_both) >= (ballot.quorum or 0)


def _backers(span: Vote, votes: list[Vote], *, exactly: bool) -> dict[int, float]:
    """The systems that mark a span's range or, if asked, the very span, with their weights."""
    return {
        vote.system: vote.weight
        for vote in votes
        if vote.has_range_of(span) and (not exactly or _SPAN(vote) == _SPAN(span))
    }


def _beyond_capacity(span: Vote, overlapping: list[Vote], capacity: Capacity) -> str | None:
    """The kind of loss, if a format cannot hold a span beside some that overlap it."""
    if overlapping and not capacity.nested_spans:
        return "nested or overlapping span"
    if capacity.crossing_spans:
        return None
    is_nested = all(span.holds(other) or other.holds(span) for other in overlapping)
    return None if is_nested else "crossing span"
