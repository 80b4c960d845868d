"""Faults of spans, the same in every format."""

from collections.abc import Iterator

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, ints, piece_of
from normalizer.model.brackets import BRACKETS, Pairs, SymbolIndex
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.words import is_in_word
from normalizer.tasks.task import Task

_BRACKETS = Pairs(BRACKETS)


def span_faults(corpus: Corpus, task: Task) -> Iterator[Fault]:
    """The faults in the ranges of a corpus's spans. An empty span has no other."""
    stripped = corpus.spans.stripped(corpus.text)
    yield from span_errors(corpus, task, stripped)
    rows = np.flatnonzero((stripped.label != DROPPED) & (stripped.start < stripped.end))
    yield from _edge_whitespace(corpus, stripped, rows)
    yield from _cut_words(corpus, rows)
    yield from _unbalanced_brackets(corpus, rows)


def span_errors(corpus: Corpus, task: Task, stripped: Spans) -> Iterator[Fault]:
    """Only the faults that are errors, given the spans without whitespace at their edges."""
    is_alive = stripped.label != DROPPED
    is_blank = stripped.start == stripped.end
    yield from _empty_spans(corpus, np.flatnonzero(is_alive & is_blank))
    rows = np.flatnonzero(is_alive & ~is_blank)
    yield from _overlaps(corpus, stripped, rows, nesting=task.nesting)


def faults_at(
    corpus: Corpus,
    code: str,
    rows: Ints,
    messages: str | list[str],
    hint: str = "",
    related_rows: Ints | None = None,
) -> Iterator[Fault]:
    """A fault at each of some rows of the corpus's spans.

    `messages` is one for all, or one for each. `related_rows` gives each a second span to point at.
    """
    if isinstance(messages, str):
        messages = [messages] * len(rows)
    if corpus.origin.hides_mentions and len(rows):
        spans = corpus.spans[rows]
        named = zip(messages, spans.names(), corpus.mentions(spans), strict=True)
        messages = [f"{message} It is the {label} {text!r}." for message, label, text in named]
    places = _source_ranges(corpus, rows)
    related = [None] * len(rows) if related_rows is None else _source_ranges(corpus, related_rows)
    for (start, end), message, other in zip(places, messages, related, strict=True):
        yield Fault(code, start, end, message, hint, other)


def _source_ranges(corpus: Corpus, rows: Ints) -> Iterator[tuple[int, int]]:
    starts, ends = corpus.origin.locate_spans(corpus.spans, rows)
    return zip(starts.tolist(), ends.tolist(), strict=True)


def _empty_spans(corpus: Corpus, rows: Ints) -> Iterator[Fault]:
    sizes = corpus.spans.end[rows] - corpus.spans.start[rows]
    messages = [
        "The span holds only whitespace." if size else "The span is empty."
        for size in sizes.tolist()
    ]
    return faults_at(corpus, "empty-span", rows, messages)


def _edge_whitespace(corpus: Corpus, stripped: Spans, rows: Ints) -> Iterator[Fault]:
    has_leading = stripped.start > corpus.spans.start
    leading = rows[has_leading[rows]]
    yield from faults_at(corpus, "edge-whitespace", leading, "The span starts with whitespace.")

    has_trailing = stripped.end < corpus.spans.end
    trailing = rows[has_trailing[rows]]
    yield from faults_at(corpus, "edge-whitespace", trailing, "The span ends with whitespace.")


def _cut_words(corpus: Corpus, rows: Ints) -> Iterator[Fault]:
    if corpus.tokens is not None:
        return  # a token is a word, whatever stands next to it
    cut_by_start = _cutting_a_word(corpus, rows, at_end=False)
    yield from faults_at(corpus, "mid-word", cut_by_start, "The span starts inside a word.")
    cut_by_end = _cutting_a_word(corpus, rows, at_end=True)
    yield from faults_at(corpus, "mid-word", cut_by_end, "The span ends inside a word.")


def _cutting_a_word(corpus: Corpus, rows: Ints, *, at_end: bool) -> Ints:
    """The rows whose start, or end, stands between two characters of one word."""
    spans = corpus.spans
    if at_end:
        edges = spans.end
        document_edges = corpus.bounds[1:]
        outside, inside = _word_follows, _word_precedes
    else:
        edges = spans.start
        document_edges = corpus.bounds[:-1]
        outside, inside = _word_precedes, _word_follows

    # Few spans touch a word outside, so that test comes first and leaves little to do.
    rows = rows[outside(corpus.text, edges[rows])]
    positions = edges[rows]
    cuts = inside(corpus.text, positions)
    cuts &= positions != document_edges[spans.document[rows]]
    if cuts.any() and (fences := corpus.origin.fences(spans, rows, at_end=at_end)):
        cuts &= (positions > fences.low) & (positions < fences.high)  # markup parts words too
    return rows[cuts]


def _word_follows(text: bytes, positions: Ints) -> Bools:
    return utf8.characters_pass(text, positions, is_in_word)


def _word_precedes(text: bytes, positions: Ints) -> Bools:
    return utf8.characters_pass(text, utf8.character_start(text, positions), is_in_word)


def _overlaps(corpus: Corpus, stripped: Spans, rows: Ints, *, nesting: bool) -> Iterator[Fault]:
    """Spans that are marked twice and, unless the task allows nesting, any that overlap."""
    spans = stripped.renamed(str.casefold)[rows]
    if np.all(spans.start[1:] >= spans.end[:-1]):
        return
    # Discontinuous spans with one range and label are duplicates only if their fragments agree.
    shapes = spans.shapes(numbers={})
    by_shape = np.argsort(shapes, kind="stable")
    order = by_shape[spans[by_shape].reading_order()]
    shapes = shapes[order]
    rows = rows[order]
    spans = spans[order]

    is_duplicate = np.append(False, ~spans[1:].differs_from(spans[:-1]))
    is_duplicate &= ~changes(shapes)
    later = np.flatnonzero(is_duplicate)
    message = "The same span, with the same label, is marked twice."
    yield from faults_at(
        corpus, "duplicate-span", rows[later], message, related_rows=rows[later - 1]
    )
    if nesting:
        return

    reach = np.maximum.accumulate(spans.end)  # the furthest end so far
    starts_in_another = np.append(False, spans.start[1:] < reach[:-1])
    inner = np.flatnonzero(starts_in_another & ~is_duplicate)
    outer = piece_of(reach, spans.start[inner]) + 1  # the first span that reaches past that start
    messages = [f"This span overlaps a '{name}' span." for name in stripped[rows[outer]].names()]
    yield from faults_at(corpus, "nested-span", rows[inner], messages, related_rows=rows[outer])


def _unbalanced_brackets(corpus: Corpus, rows: Ints) -> Iterator[Fault]:
    spans = corpus.spans
    is_doubtful = SymbolIndex(corpus.text, _BRACKETS).doubtful(spans.start[rows], spans.end[rows])
    doubtful = rows[is_doubtful]
    unbalanced = []
    messages = []
    for row, mention in zip(doubtful.tolist(), corpus.mentions(spans[doubtful]), strict=True):
        balance = _BRACKETS.balance(mention)
        if lone := balance.lone:
            unbalanced.append(row)
            messages.append(f"'{mention[min(lone)]}' has no partner in the span.")
    return faults_at(corpus, "unbalanced-bracket", ints(unbalanced), messages)
