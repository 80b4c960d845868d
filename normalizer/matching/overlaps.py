"""Which spans share a character."""

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import Ints, covered, ranges
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import Spans


def overlapping(reference: Spans, hypothesis: Spans) -> tuple[Ints, Ints]:
    """Every overlapping pair of two lists of non-empty spans, each sorted by start."""
    # Either the hypothesis starts within the reference, or the reference strictly within it.
    first = np.searchsorted(hypothesis.start, reference.start)
    counts = np.searchsorted(hypothesis.start, reference.end) - first
    other_first = np.searchsorted(reference.start, hypothesis.start, "right")
    other_counts = np.searchsorted(reference.start, hypothesis.end) - other_first

    pairs = int(counts.sum() + other_counts.sum())
    spans = len(reference) + len(hypothesis)
    if pairs > spans:  # only stacked spans come to this
        refuse_deep_stacks(reference)
        refuse_deep_stacks(hypothesis)
        if pairs > (most := limits.CANDIDATE_PAIRS + limits.CANDIDATE_PAIRS_PER_SPAN * spans):
            raise AnnonormError(f"Too many spans overlap: {pairs:,} pairs; the limit is {most:,}.")
    left = np.repeat(np.arange(len(reference)), counts), ranges(other_first, other_counts)
    right = ranges(first, counts), np.repeat(np.arange(len(hypothesis)), other_counts)
    return np.concatenate(left), np.concatenate(right)


def overlap_groups(starts: Ints, ends: Ints) -> Ints:
    """A number for each range, the same for all that a chain of overlaps connects."""
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    group = np.zeros(len(starts), np.int64)
    group[order[1:]] = np.cumsum(starts[order[1:]] >= reach[:-1])
    return group


def refuse_deep_stacks(spans: Spans) -> None:
    depth = covered(spans.start, spans.end, spans.start).max(initial=0)
    if depth > limits.NESTING_DEPTH:
        raise AnnonormError(
            f"Too many spans overlap: {depth:,} cover one character; "
            f"the limit is {limits.NESTING_DEPTH}."
        )
