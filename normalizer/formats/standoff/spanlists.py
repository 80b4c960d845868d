"""Lists of spans in memory, without their texts."""

from collections.abc import Mapping, Sequence
from itertools import chain
from operator import index, itemgetter

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans, encode_labels

SpanLists = Sequence[Sequence[tuple[int, int, str]]]


def read_span_lists(sides: Mapping[str, SpanLists]) -> dict[str, Corpus]:
    """Each side on one placeholder text, in which every document is as long as its spans need."""
    tables = {name: _table(lists, name) for name, lists in sides.items()}
    sizes = np.zeros(max(map(len, sides.values())), np.int64)
    for spans in tables.values():
        np.maximum.at(sizes, spans.document, spans.end)
    if sizes.sum(dtype=float) > limits.FILE_BYTES:
        raise AnnonormError(f"The spans need a text of more than {limits.FILE_BYTES:,} characters.")
    bounds = offsets(sizes)
    text, zero = b"x" * int(bounds[-1]), np.zeros(1, np.int64)
    corpora = {}
    for name, spans in tables.items():
        base = bounds[spans.document]
        spans = Spans(
            spans.start + base, spans.end + base, spans.label, spans.document, spans.labels
        )
        corpora[name] = Corpus(
            text=text,
            bounds=bounds,
            ids=list(map(str, range(len(sizes)))),
            anchors=bounds[:-1],
            spans=spans.in_order(),
            origin=Origin(source=Source.of([File(name, name)], [text]), pieces=(zero, zero)),
        )
    return corpora


def _table(lists: SpanLists, name: str) -> Spans:
    try:
        sizes, rows = ints(map(len, lists)), list(chain.from_iterable(lists))
        start, end = (ints(map(index, map(itemgetter(edge), rows))) for edge in (0, 1))
        label, labels = encode_labels(map(itemgetter(2), rows))
    except (TypeError, LookupError, OverflowError) as error:
        raise AnnonormError(
            f"The {name} must list (start, end, label) for each document."
        ) from error
    for row in np.flatnonzero((start < 0) | (start > end))[:1]:
        raise AnnonormError(f"{rows[row]}, in the {name}, is no range.")
    document = np.repeat(np.arange(len(sizes)), sizes)
    return Spans(start, end, label, document, tuple(map(str, labels)))
