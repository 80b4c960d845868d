"""The one matching from which every count, breakdown and error list comes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from normalizer.matching.assignment import Graph, heaviest_matching
from normalizer.matching.overlaps import overlapping
from normalizer.model.arrays import Bools, Ints, changes, ints, mask
from normalizer.model.spans import DROPPED, Spans

OUTCOMES = ("C", "T", "F", "TF", "I", "D")
C, T, F, TF, I, D = range(6)  # noqa: E741

Objective = Literal["half", "full", "spatial"]
# What a C, T, F and TF pair adds to each criterion, most important first. The last criterion,
# not listed, is the length of the overlap.
_CRITERIA: dict[Objective, Sequence[tuple[int, int, int, int]]] = {
    # Half points saved against a deletion and an insertion; credit; C; T.
    "half": [(4, 3, 3, 2), (2, 1, 1, 0), (1, 0, 0, 0), (0, 1, 0, 0)],
    # Points saved; C; pairs with one fault only; T.
    "full": [(2, 1, 1, 1), (1, 0, 0, 0), (0, 1, 1, 0), (0, 1, 0, 0)],
    # Full matches; those of the right type; any pairs; those of the right type.
    "spatial": [(1, 1, 0, 0), (1, 0, 0, 0), (1, 1, 1, 1), (1, 0, 1, 0)],
}
_LONGEST_OVERLAP = 2**20
_SIMPLE_ROUNDS = 3


class Matching(NamedTuple):
    """A row for each pair, deletion and insertion. The absent side is -1."""

    reference: Ints
    hypothesis: Ints
    outcome: Ints

    def counts(self) -> Ints:
        return np.bincount(self.outcome, minlength=len(OUTCOMES))

    def column(self, of_reference: Ints, of_hypothesis: Ints) -> Ints:
        """For each row, a value of its reference span or, for an insertion, its hypothesis's."""
        rows = np.where(self.reference < 0, len(of_reference) + self.hypothesis, self.reference)
        return np.concatenate([of_reference, of_hypothesis])[rows]


def comparable(reference: Spans, hypothesis: Spans) -> tuple[Spans, Spans]:
    """Both with one table of labels, in which letter case does not count."""
    hypothesis = hypothesis.renamed(str.casefold, first=[n.casefold() for n in reference.labels])
    return reference.renamed(str.casefold, first=hypothesis.labels), hypothesis


def match(reference: Spans, hypothesis: Spans, objective: Objective) -> Matching:
    """Match spans that are `comparable` and lie on the same ink."""
    (wanted_rows, wanted), (given_rows, given) = _pairable(reference), _pairable(hypothesis)
    left, right = overlapping(wanted, given)
    outcome = (wanted.label[left] != given.label[right]).astype(np.int8)
    outcome[
        (wanted.start[left] != given.start[right]) | (wanted.end[left] != given.end[right])
    ] += F

    chosen = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    rivals = np.flatnonzero(~chosen)
    rivals = rivals[np.lexsort((right[rivals], left[rivals]))]
    a, b = left[rivals], right[rivals]
    shared = np.minimum(wanted.end[a], given.end[b]) - np.maximum(wanted.start[a], given.start[b])
    edges = _Edges(rivals, a, b, outcome[rivals], np.minimum(shared, _LONGEST_OVERLAP))
    chosen[_resolve(edges, objective)] = True

    left, right = wanted_rows[left[chosen]], given_rows[right[chosen]]
    deleted = np.flatnonzero(~mask(len(reference), left) & (reference.label != DROPPED))
    inserted = np.flatnonzero(~mask(len(hypothesis), right) & (hypothesis.label != DROPPED))
    return Matching(
        np.concatenate([left, deleted, np.full(len(inserted), -1)]),
        np.concatenate([right, np.full(len(deleted), -1), inserted]),
        np.concatenate([outcome[chosen], np.full(len(deleted), D), np.full(len(inserted), I)]),
    )


def _pairable(spans: Spans) -> tuple[Ints, Spans]:
    """The spans that hold something, in an order that does not depend on how they were listed."""
    rows = np.flatnonzero((spans.label != DROPPED) & (spans.end > spans.start))
    if len(rows) < len(spans):
        spans = spans[rows]
    if np.all(spans.start[1:] > spans.start[:-1]):
        return rows, spans
    order = spans.reading_order()
    return rows[order], spans[order]


class _Edges(NamedTuple):
    """Candidate pairs that compete for a span, sorted by reference and then by hypothesis."""

    number: Ints
    left: Ints
    right: Ints
    outcome: Ints
    shared: Ints

    def only(self, kept: Bools) -> "_Edges":
        return _Edges(*(column[kept] for column in self))


def _worth(objective: Objective, size: int) -> list[int]:
    """A weight for each outcome, such that sums of `size` weights compare by the criteria."""
    worth = [0, 0, 0, 0]
    for gains in _CRITERIA[objective]:
        worth = [value * (4 * size + 1) + gain for value, gain in zip(worth, gains, strict=True)]
    return [value * (_LONGEST_OVERLAP * size + 1) for value in worth]


def _resolve(edges: _Edges, objective: Objective) -> Ints:
    chosen = []
    for _ in range(_SIMPLE_ROUNDS):
        # A pair that outweighs its two best rivals together belongs to an optimal matching.
        weight = np.array(_worth(objective, 2))[edges.outcome] + edges.shared
        (best_left, next_left), (best_right, next_right) = (
            _ranking(ends, weight) for ends in (edges.left, edges.right)
        )
        safe = best_left & best_right & (weight >= next_left + next_right)
        chosen.append(edges.number[safe])
        taken = np.isin(edges.left, edges.left[safe], kind="table")
        edges = edges.only(~taken & ~np.isin(edges.right, edges.right[safe], kind="table"))
        if not len(edges.number):
            return np.concatenate(chosen)
    return np.concatenate([*chosen, _solve(edges, objective)])


def _ranking(ends: Ints, weight: Ints) -> tuple[Bools, Ints]:
    """Which edges are the best at their end, and the weight of the second best there."""
    order = np.lexsort((-weight, ends))
    is_first = changes(ends[order])
    has_second = is_first & ~np.append(is_first[1:], True)[: len(order)]
    is_best, second = np.zeros(len(ends), bool), np.zeros(len(ends), np.int64)
    is_best[order] = is_first
    second[order[has_second]] = weight[order[np.flatnonzero(has_second) + 1]]
    return is_best, second


def _solve(edges: _Edges, objective: Objective) -> Ints:
    """Solve each group of connected edges by itself."""
    reach = np.maximum.accumulate(edges.right)
    later = np.minimum.accumulate(edges.right[::-1])[::-1]
    starts_group = changes(edges.left) & np.append(True, reach[:-1] < later[1:])
    rows = list(zip(*(column.tolist() for column in edges), strict=True))
    chosen: list[int] = []
    for first, stop in pairwise([*np.flatnonzero(starts_group).tolist(), len(rows)]):
        worth = _worth(objective, stop - first)
        graph: Graph = []
        indices, previous = {}, None
        for index, left, right, outcome, shared in rows[first:stop]:
            if left != previous:
                graph.append({})
                previous = left
            graph[-1][right] = worth[outcome] + shared
            indices[len(graph) - 1, right] = index
        chosen += map(indices.__getitem__, heaviest_matching(graph).items())
    return ints(chosen)
