"""What rewriting leaves of a span: its range in the ink, and its label in any letter case."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from normalizer.model.arrays import among, distinct, ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans

Shape = tuple[int, int, str]  # an absent span's label is empty


def shapes_of(corpus: Corpus, spans: Spans) -> list[Shape]:
    """The shape of each of some spans of a corpus."""
    inked = corpus.inked(spans)
    labels = map(str.casefold, spans.names())
    return list(zip(inked.start.tolist(), inked.end.tolist(), labels, strict=True))


def rows_by_shape(corpus: Corpus, spans: Spans, wanted: Iterable[Shape]) -> dict[Shape, list[int]]:
    """The rows of the spans that have each shape, for at least the wanted shapes."""
    starts = distinct(ints(start for start, _, _ in wanted))
    rows = np.flatnonzero(among(corpus.ink.offsets(spans.start), starts) & (spans.label != DROPPED))
    found = defaultdict(list)
    for row, shape in zip(rows.tolist(), shapes_of(corpus, spans[rows]), strict=True):
        found[shape].append(row)
    return found
