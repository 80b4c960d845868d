"""Spans inside other spans. What stands beyond their edges is the outer span's, by design."""

import numpy as np

from normalizer.model.arrays import Bools, Ints
from normalizer.model.spans import DROPPED, Spans


def edges_inside_others(spans: Spans, *, at_end: bool) -> Bools:
    """Whether another span goes on past each span's start, or its end."""
    others = spans[(spans.label != DROPPED) & (spans.end > spans.start)]
    edges = spans.end if at_end else spans.start
    begun = np.searchsorted(np.sort(others.start), edges, "left")
    ended = np.searchsorted(np.sort(others.end), edges, "right")
    is_inside: Bools = begun > ended
    return is_inside


def stand_alone(spans: Spans) -> Bools:
    """Which of some live spans lie in no other, and share their range with none."""
    is_inner = edges_inside_others(spans, at_end=False) | edges_inside_others(spans, at_end=True)
    order: Ints = np.lexsort((spans.end, spans.start))
    is_twin = (np.diff(spans.start[order]) == 0) & (np.diff(spans.end[order]) == 0)
    is_inner[order[1:][is_twin]] = True
    is_inner[order[:-1][is_twin]] = True
    return ~is_inner
