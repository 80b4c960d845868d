"""Choosing among candidate pairs that compete for a span.

Ranked criteria are folded into one integer weight for each pair, so that the best choice is the
heaviest matching. Most rivalries are settled in bulk, and only the rest go to the solver.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.matching.assignment import Graph, heaviest_matching
from normalizer.model.arrays import Bools, Ints, changes, ints

_LONGEST_OVERLAP = 2**20  # that counts in full; it keeps the bulk rounds' weights within 64 bits
_GREATEST_GAIN = 4  # of any criterion
_BULK_ROUNDS = 3


class Criterion(NamedTuple):
    """Something to have the most of: what a pair adds to it, for each outcome that it can have."""

    C: int = 0
    T: int = 0
    F: int = 0
    TF: int = 0


class Rivals(NamedTuple):
    """Candidate pairs that compete for a span, sorted by reference and then by hypothesis."""

    number: Ints  # by which the caller knows each pair
    reference: Ints
    hypothesis: Ints
    outcome: Ints
    overlap: Ints  # how much the two spans share

    def only(self, kept: Bools) -> "Rivals":
        """Some of the pairs."""
        return Rivals._make(column[kept] for column in self)

    def rows(self) -> list[tuple[int, ...]]:
        """Each pair's fields as Python's integers. Named tuples would slow the solver down."""
        columns = [column.tolist() for column in self]
        return list(zip(*columns, strict=True))


class _Ranking(NamedTuple):
    """How each pair stands among those that have the same span on one side."""

    is_best: Bools
    runner_up: Ints  # for the best pair, the weight of the second best; otherwise 0


def choose(rivals: Rivals, criteria: Sequence[Criterion]) -> Ints:
    """The numbers of the pairs that make the best one-to-one matching.

    The most important criterion comes first. After the last, the longest overlaps decide.
    """
    rivals = rivals._replace(overlap=np.minimum(rivals.overlap, _LONGEST_OVERLAP))
    chosen = []
    for _ in range(_BULK_ROUNDS):
        wins = _clear_winners(rivals, criteria)
        chosen.append(rivals.number[wins])
        rivals = _still_possible(rivals, wins)
        if not len(rivals.number):
            return np.concatenate(chosen)
    chosen.append(_solve(rivals, criteria))
    return np.concatenate(chosen)


def _outcome_weights(criteria: Sequence[Criterion], pair_count: int) -> list[int]:
    """A weight for each outcome, such that sums of `pair_count` weights compare by the criteria.

    Each criterion is a digit, in a base so large that no sum carries over. The last digit is left
    free for the overlap.
    """
    base = _GREATEST_GAIN * pair_count + 1
    overlap_base = _LONGEST_OVERLAP * pair_count + 1
    weights = []
    for gains in zip(*criteria, strict=True):
        weight = 0
        for gain in gains:
            weight = weight * base + gain
        weights.append(weight * overlap_base)
    return weights


def _clear_winners(rivals: Rivals, criteria: Sequence[Criterion]) -> Bools:
    """Which pairs outweigh their two best rivals together, and so belong to an optimal matching."""
    outcome_weights = np.array(_outcome_weights(criteria, pair_count=2))
    weight = outcome_weights[rivals.outcome] + rivals.overlap
    for_reference = _ranking(rivals.reference, weight)
    for_hypothesis = _ranking(rivals.hypothesis, weight)
    is_best = for_reference.is_best & for_hypothesis.is_best
    wins: Bools = is_best & (weight >= for_reference.runner_up + for_hypothesis.runner_up)
    return wins


def _ranking(span: Ints, weight: Ints) -> _Ranking:
    """Rank pairs by weight, given the span that each has on one side. The earlier wins a tie."""
    order = np.lexsort((-weight, span))
    is_first = changes(span[order])
    is_best = np.zeros(len(span), bool)
    is_best[order] = is_first

    has_second = np.flatnonzero(is_first[:-1] & ~is_first[1:])
    runner_up = np.zeros(len(span), np.int64)
    runner_up[order[has_second]] = weight[order[has_second + 1]]
    return _Ranking(is_best, runner_up)


def _still_possible(rivals: Rivals, wins: Bools) -> Rivals:
    """The pairs that share no span with a winner."""
    reference_taken = np.isin(rivals.reference, rivals.reference[wins], kind="table")
    hypothesis_taken = np.isin(rivals.hypothesis, rivals.hypothesis[wins], kind="table")
    return rivals.only(~reference_taken & ~hypothesis_taken)


def _solve(rivals: Rivals, criteria: Sequence[Criterion]) -> Ints:
    """The numbers of the best pairs. Each group of connected pairs is solved by itself."""
    pairs = rivals.rows()
    chosen: list[int] = []
    for first, stop in pairwise(_group_bounds(rivals)):
        chosen += _solve_group(pairs[first:stop], criteria)
    return ints(chosen)


def _group_bounds(rivals: Rivals) -> list[int]:
    """Where each group of pairs starts, and where the last ends. No two groups share a span."""
    highest_so_far = np.maximum.accumulate(rivals.hypothesis)
    lowest_to_come = np.minimum.accumulate(rivals.hypothesis[::-1])[::-1]
    only_new_hypotheses = np.append(True, highest_so_far[:-1] < lowest_to_come[1:])
    starts = np.flatnonzero(changes(rivals.reference) & only_new_hypotheses)
    return [*starts.tolist(), len(rivals.number)]


def _solve_group(pairs: Sequence[tuple[int, ...]], criteria: Sequence[Criterion]) -> list[int]:
    """The numbers of a group's best pairs, from a graph that has a row for each reference."""
    outcome_weights = _outcome_weights(criteria, len(pairs))
    graph: Graph = []
    number_of_edge = {}
    previous_reference = None
    for number, reference, hypothesis, outcome, overlap in pairs:
        if reference != previous_reference:
            graph.append({})
            previous_reference = reference
        row = len(graph) - 1
        graph[row][hypothesis] = outcome_weights[outcome] + overlap
        number_of_edge[row, hypothesis] = number
    return [number_of_edge[edge] for edge in heaviest_matching(graph).items()]
