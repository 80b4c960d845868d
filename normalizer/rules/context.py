"""The text that a rule sees around a span. It ends with the span's paragraph or sentence.

A blank line ends it too, but a single line break may only wrap a line.
"""

import re

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.patterns import CONTEXT_BYTES

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def before(corpus: Corpus, spans: Spans) -> list[str]:
    """The context on the left of each span."""
    texts = utf8.strings(corpus.text, starts(corpus, spans, CONTEXT_BYTES), spans.start)
    return list(map(last_paragraph, texts))


def after(corpus: Corpus, spans: Spans) -> list[str]:
    """The context on the right of each span."""
    texts = utf8.strings(corpus.text, spans.end, ends(corpus, spans, CONTEXT_BYTES))
    return list(map(first_paragraph, texts))


def starts(corpus: Corpus, spans: Spans, reach: int) -> Ints:
    """Where each span's marked paragraph starts, if that is at most `reach` bytes away."""
    earliest: Ints = np.maximum(spans.start - reach, corpus.bounds[spans.document])
    if not len(corpus.breaks):
        return earliest
    passed = np.searchsorted(corpus.breaks, spans.start, "right")
    last_break = np.where(passed > 0, corpus.breaks[passed - 1], 0)
    return np.maximum(earliest, last_break)


def ends(corpus: Corpus, spans: Spans, reach: int) -> Ints:
    """Where each span's marked paragraph ends, if that is at most `reach` bytes away."""
    latest: Ints = np.minimum(spans.end + reach, corpus.bounds[spans.document + 1])
    if not len(corpus.breaks):
        return latest
    passed = np.searchsorted(corpus.breaks, spans.end, "left")
    next_break = corpus.breaks.take(passed, mode="clip")
    return np.where(passed < len(corpus.breaks), np.minimum(latest, next_break), latest)


def first_paragraph(text: str) -> str:
    """A text up to its first blank line."""
    return _BLANK_LINE.split(text, 1)[0] if "\n" in text else text


def last_paragraph(text: str) -> str:
    """A text from its last blank line."""
    return _BLANK_LINE.split(text)[-1] if "\n" in text else text
