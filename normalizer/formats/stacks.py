"""The limit on how many spans cover one character, which every job relies on."""

from dataclasses import replace

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import NONE, Ints, changes, covered
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED, Spans


def without_deep_stacks(corpus: Corpus) -> Corpus:
    """The corpus, with a fatal fault in place of the spans of each document past the limit.

    Work on such a stack grows with the square of its depth, even if it only lists findings.
    """
    spans = corpus.spans
    too_deep = _too_deep(spans)
    if not len(too_deep):
        return corpus
    firsts = too_deep[changes(spans.document[too_deep])]
    is_sound = corpus.spans_outside(corpus.broken_files())  # deep markup has its own fault
    starts, ends = corpus.origin.locate_spans(spans, firsts[is_sound[firsts]])
    message = f"More than {limits.NESTING_DEPTH} spans cover the first character of this one."
    faults = [
        Fault("limit-exceeded", start, end, message)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    is_refused = np.isin(spans.document, spans.document[firsts])
    # They are emptied too, as the mentions alone could fill the memory.
    kept = replace(
        spans,
        end=np.where(is_refused, spans.start, spans.end),
        label=np.where(is_refused, DROPPED, spans.label),
    )
    return replace(corpus, spans=kept, faults=[*corpus.faults, *faults])


def _too_deep(spans: Spans) -> Ints:
    """The rows of the spans that start on a character which too many cover, in order."""
    most = limits.NESTING_DEPTH
    # The first span of a stack reaches past the start of the span so many rows later.
    if not np.any(spans.end[:-most] > spans.start[most:]):
        return NONE
    rows = spans.alive
    depths = covered(spans.start[rows], spans.end[rows], spans.start[rows])
    too_deep: Ints = rows[depths > most]
    return too_deep
