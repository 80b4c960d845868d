"""A corpus's text as a person reads it, which is not always the order of its files."""

from dataclasses import replace

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import among, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.excerpt import Excerpt, Layout
from normalizer.model.spans import Spans
from normalizer.model.splice import Splice


class RunningText:
    """One reading of the text and then its notes, with no word that runs into the next paragraph.

    What gives the entities away, such as a list of references, is left out.
    """

    def __init__(self, whole: Corpus) -> None:
        self._excerpt = None
        read = whole
        if whole.asides.exist:
            self._excerpt = Excerpt(whole, Layout.for_reading(whole.asides, with_answers=False))
            read = self._excerpt.corpus
        self._parting = _parting_of(read)
        self.corpus = _parted(read.with_spans(read.spans.in_order()), self._parting)

    def in_whole_text(self, spans: Spans) -> Spans:
        """Spans of the running text, on the text of the whole corpus."""
        start = self._parting.backward(spans.start, late=True)
        end = self._parting.backward(spans.end, late=False)
        if self._excerpt:
            start, end = self._excerpt.in_whole_text(start, end)
        return replace(spans, start=start, end=end)


def with_paragraphs_parted(corpus: Corpus) -> Corpus:
    """With a line feed between paragraphs that only markup kept apart."""
    return _parted(corpus, _parting_of(corpus))


def _parted(corpus: Corpus, parting: Splice) -> Corpus:
    if not len(parting.starts):
        return corpus
    spans = corpus.spans
    start = parting.forward(spans.start)
    # A span that ends at a break stays before its line feed.
    end = np.maximum(spans.end + np.searchsorted(parting.starts, spans.end), start)
    return replace(
        corpus,
        text=parting.apply(corpus.text),
        bounds=parting.forward(corpus.bounds),
        spans=replace(spans, start=start, end=end),
    )


def _parting_of(corpus: Corpus) -> Splice:
    breaks = distinct(corpus.breaks[~among(corpus.breaks, corpus.bounds)])
    space_before = utf8.BLANK[utf8.byte_at(corpus.text, breaks - 1)]
    space_after = utf8.BLANK[utf8.byte_at(corpus.text, breaks)]
    breaks = breaks[~space_before & ~space_after]
    return Splice(breaks, breaks, np.ones_like(breaks), b"\n" * len(breaks))
