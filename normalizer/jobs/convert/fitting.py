"""Making documents fit what a format can hold, and counting what that loses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from normalizer.formats.format import Capacity, Draft
from normalizer.jobs.convert.tokenizing import sentences_of
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document, Span, trimmed
from normalizer.model.excerpt import Excerpt, Layout
from normalizer.model.running_text import with_paragraphs_parted

_CONTROL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Fitted(NamedTuple):
    """A draft of each document, and how much of each kind of annotation did not fit."""

    drafts: list[Draft]
    losses: Counter[str]


def fit(corpus: Corpus, capacity: Capacity, *, with_answers: bool = True) -> Fitted:
    """A corpus's documents, cut down to one reading and to a format's capacity."""
    losses = Counter[str]()
    if corpus.asides.exist:
        read = Excerpt(corpus, Layout.for_reading(corpus.asides, with_answers=with_answers)).corpus
        lost = len(corpus.spans.alive) - len(read.spans.alive)
        losses["span in a deletion or a second reading"] = lost
        corpus = read.with_spans(read.spans.in_order())
    parted = corpus if corpus.tokens else with_paragraphs_parted(corpus)
    drafts = []
    for number, document in enumerate(parted.documents()):
        text = document.text
        if not capacity.control_characters:
            text, replaced = _CONTROL_CHARACTER.subn(" ", text)
            losses["control character"] += replaced
        spans = document.spans if capacity.spans_inside_tokens else _without_edge_space(document)
        fitting = replace(document, text=text, spans=list(fitting_spans(spans, capacity, losses)))
        sentences = () if capacity.spans_inside_tokens else sentences_of(fitting, corpus, number)
        drafts.append(Draft(fitting, corpus.ids[number], sentences))
    return Fitted(drafts, +losses)


def _without_edge_space(document: Document) -> list[Span]:
    spans = [trimmed(span, document.text) for span in document.spans]
    return sorted(spans, key=lambda span: (span.start, -span.end))


def fitting_spans(
    spans: Sequence[Span], capacity: Capacity, losses: Counter[str]
) -> Iterator[Span]:
    """The spans that a format can hold. Of two that clash, the outer or earlier one stays."""
    open_ends: list[int] = []
    for span in spans:
        while open_ends and open_ends[-1] <= span.start:
            open_ends.pop()
        if open_ends and not capacity.nested_spans:
            losses["nested or overlapping span"] += 1
        elif open_ends and span.end > open_ends[-1] and not capacity.crossing_spans:
            losses["crossing span"] += 1
        elif span.start == span.end and not capacity.empty_spans:
            losses["empty span"] += 1
        else:
            open_ends.append(span.end)
            if not capacity.spaces_in_labels and len(words := span.label.split()) > 1:
                losses["label with a space"] += 1
                span = span._replace(label="_".join(words))
            yield span
