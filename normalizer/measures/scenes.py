"""Spans in their whole documents, for a page to draw."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document, Span
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora

_WORD = re.compile(rb"\S+")


class Sight(NamedTuple):
    """A span in its document. Without a label, it is the range where the other side has one."""

    document: Document
    span: Span


Scene = tuple[Sight, Sight]  # the reference and a system, or before a change and after it


class Scenery:
    """Makes the scenes of one batch. They share equal texts and documents, whatever the system."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._documents: dict[object, Document] = {}

    def documents(self, corpus: Corpus, spans: Spans) -> list[Document]:
        """The corpus's documents, under one version of their annotation."""
        annotated = corpus.with_spans(spans[spans.alive].in_order())
        return list(map(self._shared, annotated.documents()))

    def of_errors(
        self,
        paired: PairedCorpora,
        reference: Spans,
        hypothesis: Spans,
        reference_rows: Ints,
        hypothesis_rows: Ints,
    ) -> list[Scene]:
        """A scene for each pair of rows, of which a negative one is an absent side.

        A system keeps its own text only if that was aligned.
        """
        corpus = paired.reference
        is_inserted = reference_rows < 0
        is_deleted = hypothesis_rows < 0
        carried = paired.on_reference(hypothesis)
        deleted = reference[reference_rows[is_deleted]]
        inserted = carried[hypothesis_rows[is_inserted]]

        documents = self.documents(corpus, reference)
        wanted = sights(corpus, documents, reference[reference_rows[~is_inserted]])
        unwanted = sights(corpus, documents, inserted.dropped())

        found_rows = hypothesis_rows[~is_deleted]
        if paired.alignment is None:
            documents = self.documents(corpus, carried)
            found = sights(corpus, documents, carried[found_rows])
            missed = sights(corpus, documents, deleted.dropped())
        else:
            documents = self.documents(paired.hypothesis, hypothesis)
            found = sights(paired.hypothesis, documents, hypothesis[found_rows])
            missed = _in_aligned_text(paired, documents, deleted)

        in_reference = _interleaved(wanted, unwanted, is_inserted.tolist())
        in_hypothesis = _interleaved(found, missed, is_deleted.tolist())
        return list(zip(in_reference, in_hypothesis, strict=True))

    def _shared(self, document: Document) -> Document:
        text = self._texts.setdefault(document.text, document.text)
        key = (document.id, text, document.spans)
        return self._documents.setdefault(key, replace(document, text=text))


def sights(corpus: Corpus, documents: list[Document], spans: Spans) -> list[Sight]:
    """Each of some spans of a corpus, in one version of its documents."""
    starts, ends = corpus.document_offsets(spans)
    owners = [documents[number] for number in spans.document.tolist()]
    return list(map(Sight, owners, map(Span, starts, ends, spans.names())))


def _interleaved(present: list[Sight], absent: list[Sight], is_absent: list[bool]) -> list[Sight]:
    sources = {False: iter(present), True: iter(absent)}
    return [next(sources[flag]) for flag in is_absent]


def _in_aligned_text(paired: PairedCorpora, documents: list[Document], spans: Spans) -> list[Sight]:
    """The words that a system has in the place of each of some spans of the reference."""
    words = _words(paired.hypothesis)
    placed = paired.on_reference(words)
    order = placed.alive[np.argsort(placed.start[placed.alive], kind="stable")]
    placed = placed[order]
    own = sights(paired.hypothesis, documents, words[order].dropped())

    firsts = np.searchsorted(np.maximum.accumulate(placed.end), spans.start, side="right")
    ends = np.searchsorted(placed.start, spans.end)
    found = []
    for first, end, number in zip(firsts, ends, spans.document, strict=True):
        inside = [row for row in range(first, end) if placed.document[row] == number]
        if inside:
            document, opening = own[inside[0]]
            found.append(Sight(document, opening._replace(end=own[inside[-1]].span.end)))
        elif first < len(own) and placed.document[first] == number:
            document, following = own[first]
            found.append(Sight(document, following._replace(end=following.start)))
        elif first and placed.document[first - 1] == number:
            document, preceding = own[first - 1]
            found.append(Sight(document, preceding._replace(start=preceding.end)))
        else:
            blank = Document(paired.reference.names[number], "")
            found.append(Sight(blank, Span(0, 0, "")))
    return found


def _words(corpus: Corpus) -> Spans:
    """A span for each word."""
    bounds = corpus.bounds.tolist()
    matches = [
        word for start, end in pairwise(bounds) for word in _WORD.finditer(corpus.text, start, end)
    ]
    starts = ints(word.start() for word in matches)
    return Spans(
        start=starts,
        end=ints(word.end() for word in matches),
        label=np.zeros_like(starts),
        document=piece_of(corpus.bounds[:-1], starts),
        labels=("word",),
    )
