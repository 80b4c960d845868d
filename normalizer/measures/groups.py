"""Sorting the spans of both sides into the rows of a breakdown: by label, length or novelty."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.words import is_unspaced

_LENGTHS = ("1", "2", "3", "4", "5+")  # in words
_NOVELTIES = ("unseen", "seen")


class Groups(NamedTuple):
    """For each span of either side, its group among `names`."""

    names: Sequence[str]
    reference: Ints
    hypothesis: Ints


def by_label(wanted: Spans, given: Spans) -> Groups:
    """The spans' own labels, which must be comparable."""
    return Groups(wanted.labels, wanted.label, given.label)


def by_length(reference: Corpus, wanted: Spans, given: Spans) -> Groups:
    """How many words the spans cover. Both sides lie on the reference's ink, whose words count."""

    def groups_of(placed: Spans) -> Ints:
        lengths: Ints = _lengths(reference, _in_range(placed)).clip(1, len(_LENGTHS))
        return lengths - 1

    return Groups(_LENGTHS, groups_of(wanted), groups_of(given))


def by_novelty(reference: Corpus, wanted: Spans, given: Spans, seen: Collection[bytes]) -> Groups:
    """Whether the spans, which lie on the reference's ink, cover a mention that was seen."""

    def groups_of(placed: Spans) -> Ints:
        return ints(ink in seen for ink in _inks(reference, _in_range(placed)))

    return Groups(_NOVELTIES, groups_of(wanted), groups_of(given))


def mentions_marked_in(corpus: Corpus) -> set[bytes]:
    """The ink of each of a corpus's spans, so that spacing makes no mention new."""
    return set(_inks(corpus, corpus.inked(corpus.spans.in_order())))


def _in_range(placed: Spans) -> Spans:
    """A span that was dropped may lie anywhere."""
    is_alive = placed.label != DROPPED
    return replace(placed, start=placed.start * is_alive, end=placed.end * is_alive)


def _inks(corpus: Corpus, placed: Spans) -> list[bytes]:
    return utf8.slices(corpus.ink.data, placed.start, placed.end)


def _lengths(corpus: Corpus, placed: Spans) -> Ints:
    starts, ends = corpus.ink.text_range(placed.start, placed.end)
    if corpus.tokens is not None:
        first = np.searchsorted(corpus.tokens.end, starts, "right")
        return np.searchsorted(corpus.tokens.start, ends) - first
    return ints(map(_count_words, utf8.strings(corpus.text, starts, ends)))


def _count_words(mention: str) -> int:
    """In a script without spaces, each letter counts as a word."""
    if not mention.isascii():
        mention = "".join(f" {own} " if _is_word(own) else own for own in mention)
    return len(mention.split())


def _is_word(character: str) -> bool:
    return character.isalpha() and is_unspaced(character)
