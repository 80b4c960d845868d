"""Lists of spans in memory, without their texts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import index, itemgetter
from typing import Any

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import Ints, ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.document import DocumentLike, Span
from normalizer.model.document_objects import document_of, is_document
from normalizer.model.errors import AnnonormError
from normalizer.model.origin import Origin
from normalizer.model.source import File, Source
from normalizer.model.span_objects import BadSpans, read_spans
from normalizer.model.spans import Spans, encode_labels

SpanLists = Iterable[Iterable[Any] | DocumentLike] | DocumentLike
_Triples = Sequence[Sequence[tuple[int, int, str]]]
_PLAIN = {tuple, list, Span}

_start_of = itemgetter(0)
_end_of = itemgetter(1)
_label_of = itemgetter(2)


def listed(given: Any) -> Sequence[Any]:
    """An item for each document, given one document or any number."""
    return [given] if is_document(given) else list(given)


def read_span_lists(sides: Mapping[str, Sequence[Any]]) -> dict[str, Corpus]:
    """Each side on one placeholder text, in which every document is as long as its spans need."""
    texts: dict[int, str] = {}
    tables = {name: _table(_triples(lists, name, texts), name) for name, lists in sides.items()}
    document_count = max(map(len, sides.values()))
    sizes = np.zeros(document_count, np.int64)
    for spans in tables.values():
        np.maximum.at(sizes, spans.document, spans.end)
    if sizes.sum(dtype=float) > limits.FILE_BYTES:
        raise AnnonormError(f"The spans need a text of more than {limits.FILE_BYTES:,} characters.")
    bounds = offsets(sizes)
    text = b"x" * int(bounds[-1])
    return {name: _corpus(name, spans, text, bounds) for name, spans in tables.items()}


def _triples(lists: Sequence[Any], name: str, texts: dict[int, str]) -> _Triples:
    """Each document's spans as tuples. `texts` gathers any that the documents come with."""
    if set(map(type, lists)) <= _PLAIN and set(map(type, chain.from_iterable(lists))) <= _PLAIN:
        return lists
    triples: list[Sequence[Span]] = []
    for number, given in enumerate(lists):
        try:
            if not is_document(given):
                triples.append(read_spans(given, None))
                continue
            document = document_of(given)
            if texts.setdefault(number, document.text) != document.text:
                raise BadSpans("another text than the reference's, so its offsets do not compare")
            triples.append(document.spans)
        except BadSpans as fault:
            raise AnnonormError(f"List {number} of the {name} has {fault}.") from None
    return triples


def _table(lists: _Triples, name: str) -> Spans:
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
