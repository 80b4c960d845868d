"""Faults of spans, the same in every format."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, piece_of
from normalizer.model.brackets import BRACKETS, Pairs, SymbolIndex
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.spans import DROPPED, Spans
from normalizer.tasks.task import Task

_BRACKETS = Pairs(BRACKETS)
_SCRIPTS_WITHOUT_SPACES = (
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HANGUL",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)


def span_faults(corpus: Corpus, task: Task) -> Iterator[Fault]:
    spans = corpus.spans
    tight = spans.stripped(corpus.text)
    alive = spans.label != DROPPED
    is_empty = tight.start == tight.end
    filled = np.flatnonzero(alive & ~is_empty)

    blank = np.flatnonzero(alive & is_empty)
    messages = [
        "The span holds only whitespace." if size else "The span is empty."
        for size in (spans.end - spans.start)[blank].tolist()
    ]
    yield from faults_at(corpus, "empty-span", blank, messages)
    for edge, loose in [("starts", tight.start > spans.start), ("ends", tight.end < spans.end)]:
        rows = filled[loose[filled]]
        yield from faults_at(corpus, "edge-whitespace", rows, f"The span {edge} with whitespace.")
    for edge, at_end in [("starts", False), ("ends", True)]:
        rows = _mid_word(corpus, filled, at_end)
        yield from faults_at(corpus, "mid-word", rows, f"The span {edge} inside a word.")
    yield from _overlaps(corpus, tight, filled, task.nesting)
    yield from _unbalanced(corpus, filled)


def faults_at(
    corpus: Corpus,
    code: str,
    rows: Ints,
    messages: str | list[str],
    hint: str = "",
    others: Ints | None = None,
) -> Iterator[Fault]:
    def extents(rows: Ints) -> Iterator[tuple[int, int]]:
        starts, ends = corpus.origin.locate_spans(corpus.spans, rows)
        return zip(starts.tolist(), ends.tolist(), strict=True)

    messages = [messages] * len(rows) if isinstance(messages, str) else messages
    related = [None] * len(rows) if others is None else extents(others)
    for (start, end), message, other in zip(extents(rows), messages, related, strict=True):
        yield Fault(code, start, end, message, hint, other)


def _is_in_word(character: str) -> bool:
    is_letter = unicodedata.category(character)[0] in "LNM"
    return is_letter and not unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)


def _mid_word(corpus: Corpus, rows: Ints, at_end: bool) -> Ints:
    text, spans = corpus.text, corpus.spans
    positions = (spans.end if at_end else spans.start)[rows]
    outside = positions if at_end else utf8.character_start(text, positions)
    touches = utf8.characters_pass(text, outside, _is_in_word)
    rows, positions = rows[touches], positions[touches]
    inside = utf8.character_start(text, positions) if at_end else positions
    cuts: Bools = utf8.characters_pass(text, inside, _is_in_word)
    cuts &= positions != corpus.bounds[spans.document[rows] + at_end]
    if cuts.any() and (fences := corpus.origin.fences(spans, rows, at_end=at_end)):
        cuts &= (positions > fences.low) & (positions < fences.high)  # markup parts words too
    if corpus.tokens:
        cuts[:] = False  # a token is a word, whatever stands next to it
    return rows[cuts]


def _overlaps(corpus: Corpus, tight: Spans, rows: Ints, nesting: bool) -> Iterator[Fault]:
    spans = tight.renamed(str.casefold)[rows]
    if np.all(spans.start[1:] >= spans.end[:-1]):
        return
    order = spans.reading_order()
    rows, spans = rows[order], spans[order]
    is_duplicate = np.append(False, ~spans[1:].differs_from(spans[:-1]))
    later = np.flatnonzero(is_duplicate)
    message = "The same span, with the same label, is marked twice."
    yield from faults_at(corpus, "duplicate-span", rows[later], message, others=rows[later - 1])
    if not nesting:
        reach = np.maximum.accumulate(spans.end)
        inner = np.flatnonzero(np.append(False, spans.start[1:] < reach[:-1]) & ~is_duplicate)
        outer = piece_of(reach, spans.start[inner]) + 1
        messages = [f"This span overlaps a '{name}' span." for name in tight[rows[outer]].names()]
        yield from faults_at(corpus, "nested-span", rows[inner], messages, others=rows[outer])


def _unbalanced(corpus: Corpus, rows: Ints) -> Iterator[Fault]:
    spans = corpus.spans
    rows = rows[SymbolIndex(corpus.text, _BRACKETS).doubtful(spans.start[rows], spans.end[rows])]
    lone = []
    for mention in corpus.mentions(spans[rows]):
        openers, closers, _ = _BRACKETS.balance(mention)
        lone.append(mention[min(openers + closers)] if openers or closers else "")
    messages = [f"'{symbol}' has no partner in the span." for symbol in lone if symbol]
    yield from faults_at(corpus, "unbalanced-bracket", rows[np.array(lone, str) != ""], messages)
