"""What rewriting leaves of a span: its range in the ink, and its label in any letter case."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from normalizer.model.arrays import Bools, among, distinct, ints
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


def lost_in(reread: Corpus, corpus: Corpus, spans: Spans) -> Bools:
    """Which spans of a corpus its rewritten files lack. None is to blame if those are spoilt."""
    has_same_text = reread.ink.data == corpus.ink.data
    if not has_same_text or not np.array_equal(reread.broken_files(), corpus.broken_files()):
        return np.zeros(len(spans), bool)
    shapes = shapes_of(corpus, spans)
    found = rows_by_shape(reread, reread.spans, shapes)
    return np.array([shape not in found for shape in shapes], bool)
