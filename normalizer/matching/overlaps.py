"""Which spans share a character."""

from typing import Literal, NamedTuple

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import Ints, covered, ranges
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import Spans


class _Runs(NamedTuple):
    """For each span of one side, a run of consecutive rows of the other."""

    first: Ints
    size: Ints

    def own_rows(self) -> Ints:
        """The row of each span, once for each row of its run."""
        return np.repeat(np.arange(len(self.size)), self.size)

    def other_rows(self) -> Ints:
        """The rows of all the runs, end to end."""
        return ranges(self.first, self.size)


def overlapping(reference: Spans, hypothesis: Spans) -> tuple[Ints, Ints]:
    """Every overlapping pair of two lists of non-empty spans, each sorted by start.

    Gives each pair's row in the reference, and its row in the hypothesis.
    """
    # Either the hypothesis starts within the reference, or the reference strictly within it.
    in_reference = _starting_within(reference, hypothesis.start, strictly=False)
    in_hypothesis = _starting_within(hypothesis, reference.start, strictly=True)
    pair_count = int(in_reference.size.sum() + in_hypothesis.size.sum())
    _refuse_too_many_pairs(pair_count, span_count=len(reference) + len(hypothesis))

    reference_rows = np.concatenate([in_reference.own_rows(), in_hypothesis.other_rows()])
    hypothesis_rows = np.concatenate([in_reference.other_rows(), in_hypothesis.own_rows()])
    return reference_rows, hypothesis_rows


def _starting_within(spans: Spans, starts: Ints, *, strictly: bool) -> _Runs:
    """The sorted starts that lie within each span; if `strictly`, not those at its own start."""
    side: Literal["left", "right"] = "right" if strictly else "left"
    first = np.searchsorted(starts, spans.start, side)
    size = np.searchsorted(starts, spans.end) - first
    return _Runs(first, size)


def _refuse_too_many_pairs(pair_count: int, span_count: int) -> None:
    most = limits.CANDIDATE_PAIRS + limits.CANDIDATE_PAIRS_PER_SPAN * span_count
    if pair_count > most:
        raise AnnonormError(f"Too many spans overlap: {pair_count:,} pairs; the limit is {most:,}.")


def overlap_groups(starts: Ints, ends: Ints) -> Ints:
    """A number for each range, the same for all that a chain of overlaps connects."""
    order = np.argsort(starts, kind="stable")
    furthest_end = np.maximum.accumulate(ends[order])
    followers = order[1:]
    starts_group = starts[followers] >= furthest_end[:-1]
    group = np.zeros(len(starts), np.int64)
    group[followers] = np.cumsum(starts_group)
    return group


def refuse_deep_stacks(spans: Spans) -> None:
    """Raise an error if more spans cover one character than the limit. They must be sorted."""
    depth = covered(spans.start, spans.end, spans.start).max(initial=0)
    if depth > limits.NESTING_DEPTH:
        raise AnnonormError(
            f"Too many spans overlap: {depth:,} cover one character; "
            f"the limit is {limits.NESTING_DEPTH}."
        )
