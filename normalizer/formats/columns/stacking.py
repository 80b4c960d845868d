"""Sharing out nested spans among several tag columns."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.model.spans import Spans

_NO_LAYER = -1


class _Span(NamedTuple):
    start: int
    end: int
    label: str


def choose_layers(spans: Spans, old_spans: Spans, old_layers: Ints, layer_count: int) -> Ints:
    """A layer for each of some ordered spans, given those of the files' own spans.

    A span stays in its old layer if that is free. A new one that stands alone takes the first
    layer, and any other the first free one, preferably with its label. Without a free layer it
    gets none, and reading back shows that.
    """
    if layer_count == 1:
        return np.zeros(len(spans), np.int64)
    layer_of_span: dict[_Span, int] = {}
    layers_of_label = defaultdict(set)
    for span, layer in zip(_listed(old_spans), old_layers.tolist(), strict=True):
        layer_of_span.setdefault(span, layer)
        layers_of_label[span.label].add(layer)

    listed = _listed(spans)
    taken_until = [0] * layer_count
    chosen = []
    for span, following in zip(listed, [*listed[1:], None], strict=False):
        free = [layer for layer, end in enumerate(taken_until) if end <= span.start]
        has_twin = following is not None and following._replace(label=span.label) == span
        stands_alone = len(free) == layer_count and not has_twin
        old = [layer for layer in free if layer == layer_of_span.get(span)]
        alike = (
            [] if stands_alone else [each for each in free if each in layers_of_label[span.label]]
        )
        layer = next(iter(old + alike + free), _NO_LAYER)
        if free:
            taken_until[layer] = span.end
        chosen.append(layer)
    return ints(chosen)


def free_layers(added: Spans, old_spans: Spans, old_layers: Ints, layer_count: int) -> Ints:
    """For each of some ordered spans, the first layer in which no other span is in its way."""
    chosen = np.full(len(added), _NO_LAYER)
    for layer in range(layer_count):
        own = old_spans[old_layers == layer]
        begun = np.searchsorted(own.start, added.end, "left")
        ended = np.searchsorted(own.end, added.start, "right")
        taken_until = 0
        for row in np.flatnonzero((begun == ended) & (chosen == _NO_LAYER)).tolist():
            if added.start[row] >= taken_until:
                chosen[row] = layer
                taken_until = added.end[row]
    return chosen


def _listed(spans: Spans) -> list[_Span]:
    labels = map(str.casefold, spans.names())
    return list(map(_Span, spans.start.tolist(), spans.end.tolist(), labels))
