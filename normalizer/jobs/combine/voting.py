"""Choosing among the spans that several systems propose on one text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.jobs.combine.contest import Ballot, Vote, Weights, decide
from normalizer.matching.overlaps import overlap_groups, refuse_deep_stacks
from normalizer.model.arrays import Bools, Floats, Ints, changes, factorize, ints, mask
from normalizer.model.details import Fragments
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.utf8 import slices

OUTVOTED = -1


class Outcome(NamedTuple):
    """Which spans win, and who proposed them."""

    winners: Spans  # in reading order, and without details
    backed: list[Ints]  # for each span of each system: the winner that it is, or OUTVOTED
    unheld: Counter[str]  # the kinds of span that would win if the format could hold them


def hold_vote(systems: Sequence[Spans], ballot: Ballot) -> Outcome:
    """The spans that win the ballot. Ties go to the earlier system.

    A winner is backed by the systems that proposed its range with its label. If none did, it is
    backed by those that agree with the earliest that proposed its range.
    """
    have_vote = [(spans.label != DROPPED) & (spans.end > spans.start) for spans in systems]
    voting = [spans[has_vote] for spans, has_vote in zip(systems, have_vote, strict=True)]
    for spans in voting:
        refuse_deep_stacks(spans.in_order())
    pool = _Pool(voting, ballot.weights)

    unheld = Counter[str]()
    contested, contested_labels = pool.contested_winners(ballot, unheld)
    unopposed = pool.unopposed_winners(ballot.quorum)
    rows = np.append(unopposed, contested)
    label = np.append(pool.spans.label[unopposed], contested_labels)
    winners = replace(pool.spans[rows], label=label)
    order = winners.reading_order()

    winner_of_vote = pool.backing(rows[order])
    backed = []
    for system, has_vote in enumerate(have_vote):
        own = np.full(len(has_vote), OUTVOTED)
        own[has_vote] = winner_of_vote[pool.system == system]
        backed.append(own)
    return Outcome(winners[order], backed, unheld)


class _Pool:
    """The votes of all the systems, one system after the other."""

    def __init__(self, systems: Sequence[Spans], weights: Weights) -> None:
        spans = self.spans = _pooled(systems)
        self.system = np.repeat(np.arange(len(systems)), [len(own) for own in systems])
        self._weight = _weight_table(weights, len(systems), spans.labels)[self.system, spans.label]
        self._shape = _shapes(systems)

        # The arrays below are in this order, in which equal spans stand together, by system.
        self._order = np.lexsort((self._shape, spans.label, -spans.end, spans.start))
        self._is_new_span = np.zeros(len(spans), bool)
        for column in (spans.start, spans.end, spans.label, self._shape):
            self._is_new_span |= changes(column[self._order])
        self._copy = _places_in_runs(self._is_new_span | changes(self.system[self._order]))
        # A chain of overlaps connects the votes of a group.
        self._group = overlap_groups(spans.start, spans.end)[self._order]
        is_rival = (self._is_new_span & ~changes(self._group)) | (self._copy > 0)
        self._is_contested = mask(len(spans), self._group[is_rival])[self._group]

    def unopposed_winners(self, quorum: float | None) -> Ints:
        """The earliest vote for each span that has no rival, and enough votes.

        Most spans have no rival, so their votes are counted as arrays.
        """
        span = np.cumsum(self._is_new_span) - 1
        support = np.bincount(span, self._weight[self._order])[span]
        wins = self._is_new_span & ~self._is_contested & (support >= (quorum or 0))
        rows: Ints = self._order[wins]
        return rows

    def contested_winners(self, ballot: Ballot, unheld: Counter[str]) -> tuple[Ints, Ints]:
        """The winners among the votes that have rivals, and the labels that they win under.

        Systems disagree in few ways, so each kind of contest is decided only once.
        """
        rows = self._order[self._is_contested]
        starts_contest = changes(self._group[self._is_contested])
        table = self._in_own_terms(rows, starts_contest)
        bounds = np.append(np.flatnonzero(starts_contest), len(rows))
        byte_bounds = bounds * table.shape[1] * table.itemsize
        contests_by_kind = defaultdict(list)
        for contest, kind in enumerate(slices(table.tobytes(), byte_bounds[:-1], byte_bounds[1:])):
            contests_by_kind[kind].append(contest)

        places: list[int] = []
        labels: list[int] = []
        edges = bounds.tolist()
        for contests in contests_by_kind.values():
            own = slice(edges[contests[0]], edges[contests[0] + 1])
            *of_span, row, copy = table[own].T.tolist()
            votes = list(map(Vote, *of_span, self._weight[rows[own]].tolist(), row, copy))
            place_of_row = {vote.row: place for place, vote in enumerate(votes)}
            lost = Counter[str]()
            for winner in decide(votes, ballot, lost):
                places += [edges[contest] + place_of_row[winner.row] for contest in contests]
                labels += [winner.label] * len(contests)
            for kind_of_loss, times in lost.items():
                unheld[kind_of_loss] += times * len(contests)
        return rows[ints(places)], ints(labels)

    def _in_own_terms(self, rows: Ints, starts_contest: Bools) -> Ints:
        """The fields of some votes but for their weights, which follow from system and label.

        Only the order of edges and of rows counts, so they are numbered within each contest.
        """
        spans = self.spans[rows]
        edges, _ = factorize(np.append(spans.start, spans.end))
        start, end = np.split(edges, 2)
        place = _places_in_runs(starts_contest)
        first = np.arange(len(rows)) - place
        row = np.empty_like(place)
        row[np.lexsort((rows, first))] = place
        copy = self._copy[self._is_contested]
        columns = [start - start[first], end - start[first], spans.label, self._shape[rows]]
        return np.stack([*columns, self.system[rows], row, copy], axis=1, dtype=np.int32)

    def backing(self, winning_rows: Ints) -> Ints:
        """For each vote: which of some winning votes is for the same span, or OUTVOTED."""
        # No system has more copies of a span than the span has votes, so these do not collide.
        span_start = np.arange(len(self._order)) - _places_in_runs(self._is_new_span)
        claim = np.empty_like(self._order)
        claim[self._order] = span_start + self._copy
        winner_of_claim = np.full(len(claim), OUTVOTED)
        winner_of_claim[claim[winning_rows]] = np.arange(len(winning_rows))
        return winner_of_claim[claim]


def _pooled(systems: Sequence[Spans]) -> Spans:
    """The ranges and labels of all the systems, one after the other.

    Labels that differ only in letter case are one, spelt as the earliest system spells it.
    """
    spelling = {label.casefold(): label for spans in reversed(systems) for label in spans.labels}
    folded = sorted(spelling)  # so that their order does not depend on the batch
    label = np.concatenate([spans.renamed(str.casefold, first=folded).label for spans in systems])
    return Spans(
        start=np.concatenate([spans.start for spans in systems], dtype=np.int64),
        end=np.concatenate([spans.end for spans in systems], dtype=np.int64),
        label=label,
        document=np.concatenate([spans.document for spans in systems]),
        labels=tuple(spelling[name] for name in folded),
    )


def _shapes(systems: Sequence[Spans]) -> Ints:
    """Like `Spans.shapes`, with numbers that hold across the systems."""
    numbers: dict[Fragments, int] = {}
    return np.concatenate([spans.shapes(numbers) for spans in systems])


def _weight_table(weights: Weights, systems: int, labels: Sequence[str]) -> Floats:
    """The weight of a vote, by system and label."""
    table = np.ones((systems, len(labels)))
    for system, by_label in enumerate(weights):
        table[system] = [by_label.get(label.casefold(), 1) for label in labels]
    return table


def _places_in_runs(starts_run: Bools) -> Ints:
    """How far each entry is from the start of its run."""
    positions = np.arange(len(starts_run))
    places: Ints = positions - np.maximum.accumulate(np.where(starts_run, positions, 0))
    return places
