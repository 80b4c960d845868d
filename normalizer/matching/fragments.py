"""Comparing spans of which some are discontinuous."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, among, ints
from normalizer.model.details import Fragments
from normalizer.model.spans import Spans


class FragmentedPairs(NamedTuple):
    """Those of some pairs that hold a discontinuous span."""

    numbers: Ints  # their positions among all the pairs
    shared: Ints  # how much ink the two spans have in common
    differ: Ints  # the numbers of those whose fragments are not the same


def compare_fragments(
    reference: Spans, hypothesis: Spans, reference_rows: Ints, hypothesis_rows: Ints
) -> FragmentedPairs:
    """Look closer at the pairs whose ranges alone do not tell how they overlap."""
    of_reference = reference.fragments()
    of_hypothesis = hypothesis.fragments()
    is_fragmented = among(reference_rows, ints(of_reference))
    is_fragmented |= among(hypothesis_rows, ints(of_hypothesis))
    numbers = np.flatnonzero(is_fragmented)
    shared = []
    differ = []
    for number in numbers.tolist():
        wanted = _pieces(reference, of_reference, reference_rows.item(number))
        given = _pieces(hypothesis, of_hypothesis, hypothesis_rows.item(number))
        shared.append(sum(_overlap(one, other) for one in wanted for other in given))
        if wanted != given:
            differ.append(number)
    return FragmentedPairs(numbers, ints(shared), ints(differ))


def _pieces(spans: Spans, fragments: Mapping[int, Fragments], row: int) -> list[range]:
    start = spans.start.item(row)
    if row not in fragments:
        return [range(start, spans.end.item(row))]
    return [range(start + own.start, start + own.end) for own in fragments[row]]


def _overlap(one: range, other: range) -> int:
    return len(range(max(one.start, other.start), min(one.stop, other.stop)))
