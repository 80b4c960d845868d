"""Spans in their context, for people to read."""

from dataclasses import dataclass

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans

_CONTEXT_BYTES = 60


@dataclass(frozen=True, slots=True)
class Mention:
    """`start` and `end` are code points in the document. A dropped span's label is empty."""

    label: str
    start: int
    end: int
    text: str
    left: str
    right: str


def mentions_in_context(corpus: Corpus, spans: Spans) -> list[Mention]:
    if not len(spans):
        return []
    count = corpus.code_points.from_bytes
    base = count(corpus.bounds[spans.document])
    starts, ends = (count(spans.start) - base).tolist(), (count(spans.end) - base).tolist()
    left, right = corpus.before(spans, _CONTEXT_BYTES), corpus.after(spans, _CONTEXT_BYTES)
    return list(map(Mention, spans.names(), starts, ends, corpus.mentions(spans), left, right))
