"""Spans in their context, for people to read."""

from dataclasses import dataclass

from normalizer.model.corpus import Corpus
from normalizer.model.document import Span
from normalizer.model.slotted import Slotted
from normalizer.model.spans import Spans

CONTEXT_BYTES = 60  # on each side of a mention


@dataclass(frozen=True, slots=True)
class Mention(Slotted):
    """A span's text, and some of the text to its left and right.

    `start` and `end` are code points in the document. A dropped span's label is empty.
    """

    label: str
    start: int
    end: int
    text: str
    left: str
    right: str

    @property
    def span(self) -> Span:
        """The range and the label, without the texts."""
        return Span(self.start, self.end, self.label)


def mentions_in_context(corpus: Corpus, spans: Spans) -> list[Mention]:
    """A mention for each of some spans of the corpus's text."""
    if not len(spans):
        return []
    labels = spans.names()
    starts, ends = corpus.document_offsets(spans)
    texts = corpus.mentions(spans)
    lefts = corpus.before(spans, CONTEXT_BYTES)
    rights = corpus.after(spans, CONTEXT_BYTES)
    return list(map(Mention, labels, starts, ends, texts, lefts, rights))
