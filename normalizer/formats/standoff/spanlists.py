"""Lists of spans in memory, without their texts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import index, itemgetter

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import Ints, ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.spans import Spans, encode_labels

SpanLists = Sequence[Sequence[tuple[int, int, str]]]

_start_of = itemgetter(0)
_end_of = itemgetter(1)
_label_of = itemgetter(2)


def read_span_lists(sides: Mapping[str, SpanLists]) -> dict[str, Corpus]:
    """Each side on one placeholder text, in which every document is as long as its spans need."""
    tables = {name: _table(lists, name) for name, lists in sides.items()}
    document_count = max(map(len, sides.values()))
    sizes = np.zeros(document_count, np.int64)
    for spans in tables.values():
        np.maximum.at(sizes, spans.document, spans.end)
    if sizes.sum(dtype=float) > limits.FILE_BYTES:
        raise AnnonormError(f"The spans need a text of more than {limits.FILE_BYTES:,} characters.")
    bounds = offsets(sizes)
    text = b"x" * int(bounds[-1])
    return {name: _corpus(name, spans, text, bounds) for name, spans in tables.items()}


def _table(lists: SpanLists, name: str) -> Spans:
    """One side's spans as listed, with offsets that count from their document's start."""
    try:
        span_counts = ints(map(len, lists))
        rows = list(chain.from_iterable(lists))
        start = ints(map(index, map(_start_of, rows)))  # `index` refuses all but integers
        end = ints(map(index, map(_end_of, rows)))
        label, labels = encode_labels(map(_label_of, rows))
    except (TypeError, LookupError, OverflowError) as error:
        message = f"The {name} must list (start, end, label) for each document."
        raise AnnonormError(message) from error
    is_wrong = (start < 0) | (start > end)
    if is_wrong.any():
        raise AnnonormError(f"{rows[is_wrong.argmax()]}, in the {name}, is no range.")
    document = np.repeat(np.arange(len(span_counts)), span_counts)
    names = tuple(map(str, labels))
    return Spans(start=start, end=end, label=label, document=document, labels=names)


def _corpus(name: str, spans: Spans, text: bytes, bounds: Ints) -> Corpus:
    document_start = bounds[spans.document]
    placed = replace(spans, start=spans.start + document_start, end=spans.end + document_start)
    source = Source.of([File(name, name)], [text])
    only_start = np.zeros(1, np.int64)
    return Corpus(
        text=text,
        bounds=bounds,
        ids=list(map(str, range(len(bounds) - 1))),
        anchors=bounds[:-1],
        spans=placed.in_order(),
        origin=Origin(source=source, pieces=(only_start, only_start)),
    )
