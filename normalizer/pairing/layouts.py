"""Finding out which of a corpus's asides another copy of its text has, and where."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints
from normalizer.model.asides import Role
from normalizer.model.corpus import Corpus
from normalizer.model.excerpt import Excerpt, Layout

_WORD = re.compile(r"\w+")


class Counterparts(NamedTuple):
    """Consecutive documents of a corpus, and those of another that should have the same text."""

    own: range
    other: range


def layout_like(corpus: Corpus, other: Corpus, counterparts: Sequence[Counterparts]) -> Layout:
    """The layout that gives each of a corpus's documents the ink of its counterpart.

    Where none does, it is the usual layout that comes nearest, to be aligned or reported.
    """
    asides = corpus.asides
    layout = Layout.without(asides)
    usual = _UsualLayouts(corpus)
    ink_starts = corpus.ink.offsets(asides.start)
    ink_ends = corpus.ink.offsets(asides.end)
    for own, others in counterparts:
        start, end = corpus.bounds[[own.start, own.stop]]
        first, stop = np.searchsorted(asides.start, [start, end])
        if first == stop:
            continue
        rows = np.arange(first, stop)
        wanted = _ink_of(other, others)
        inked = rows[ink_starts[rows] < ink_ends[rows]]
        base = corpus.ink.offsets(corpus.bounds[[own.start]])
        search = _Search(ink_starts[inked] - base, ink_ends[inked] - base, asides.role[inked])
        is_absent = search.absent_from(wanted, _ink_of(corpus, own))
        if is_absent is not None:
            layout.is_absent[inked] = is_absent
        else:
            nearest = usual.nearest(own, wanted, _text_of(other, others))
            layout.is_absent[rows] = nearest.is_absent[rows]
            layout.is_moved[rows] = nearest.is_moved[rows]
    return layout


def unshared(corpus: Corpus, other: Corpus) -> Layout:
    """The layout that leaves out a corpus's asides whose text is in none of another's.

    Notes stay if the other has any, for a note that was changed is a fault, and holds entities.
    """
    known = set(_inks_of_asides(other))
    is_absent = np.array([ink not in known for ink in _inks_of_asides(corpus)], bool)
    is_absent &= corpus.asides.role != Role.READING
    if np.any(other.asides.role == Role.NOTE):
        is_absent &= corpus.asides.role != Role.NOTE
    return Layout.without(corpus.asides)._replace(is_absent=is_absent)


def _inks_of_asides(corpus: Corpus) -> list[bytes]:
    ink = corpus.ink
    return utf8.slices(ink.data, ink.offsets(corpus.asides.start), ink.offsets(corpus.asides.end))


def _ink_of(corpus: Corpus, documents: range) -> bytes:
    start, end = corpus.ink.offsets(corpus.bounds[[documents.start, documents.stop]])
    return corpus.ink.data[start:end]


def _text_of(corpus: Corpus, documents: range) -> bytes:
    return corpus.text[corpus.bounds[documents.start] : corpus.bounds[documents.stop]]


class _Step(NamedTuple):
    """A state of the search: both inks are equal up to some point, given the decisions so far."""

    aside: int  # the next one to decide on
    done: int  # of the whole ink
    matched: int  # of the wanted ink
    skipped: int | None  # the aside that this step left out
    previous: "_Step | None"


class _Search:
    """Looks for asides, given as ranges of some ink, without which that ink is another one."""

    def __init__(self, starts: Ints, ends: Ints, roles: Ints) -> None:
        self._starts = starts.tolist()
        self._ends = ends.tolist()
        self._is_seldom_kept = (roles == Role.OMITTED).tolist()
        self._next_outside = np.searchsorted(starts, ends).tolist()

    def absent_from(self, wanted: bytes, whole: bytes) -> Bools | None:
        """Which asides to leave out, or None if no choice of them gives the wanted ink."""
        if wanted == whole:
            return np.zeros(len(self._starts), bool)
        view = memoryview(whole)
        stops = [*self._starts, len(whole)]
        waiting = [_Step(aside=0, done=0, matched=0, skipped=None, previous=None)]
        tried = set()
        while waiting:
            step = waiting.pop()
            between = view[step.done : stops[step.aside]]
            matched = step.matched + len(between)
            if not wanted.startswith(between, step.matched) or (step.aside, matched) in tried:
                continue
            tried.add((step.aside, matched))
            if step.aside < len(self._starts):
                waiting += self._next_steps(step, matched)
            elif matched == len(wanted):
                return self._skipped_up_to(step)
        return None

    def _next_steps(self, step: _Step, matched: int) -> list[_Step]:
        """The steps into and over the next aside, the likelier one last."""
        aside = step.aside
        into = _Step(aside + 1, self._starts[aside], matched, None, step)
        over = _Step(self._next_outside[aside], self._ends[aside], matched, aside, step)
        return [into, over] if self._is_seldom_kept[aside] else [over, into]

    def _skipped_up_to(self, step: _Step | None) -> Bools:
        is_skipped = np.zeros(len(self._starts), bool)
        while step is not None:
            if step.skipped is not None:
                is_skipped[step.skipped] = True
            step = step.previous
        return is_skipped


class _UsualLayouts:
    """The texts that tools commonly make of a corpus with asides."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def nearest(self, documents: range, wanted_ink: bytes, wanted_text: bytes) -> Layout:
        """The layout with the wanted ink, or else with the fewest other pairs of words."""
        for layout, laid_out in self._candidates:
            if _ink_of(laid_out, documents) == wanted_ink:
                return layout
        wanted = _word_pairs(wanted_text)
        distances = []
        for _, laid_out in self._candidates:
            given = _word_pairs(_text_of(laid_out, documents))
            distances.append((given - wanted).total() + (wanted - given).total())
        nearest, _ = self._candidates[int(np.argmin(distances))]
        return nearest

    @cached_property
    def _candidates(self) -> list[tuple[Layout, Corpus]]:
        return [(layout, Excerpt(self._corpus, layout).corpus) for layout in self._layouts()]

    def _layouts(self) -> Iterator[Layout]:
        asides = self._corpus.asides
        yield Layout.without(asides)
        yield Layout.without(asides, Role.ANSWER)
        yield Layout.without(asides, Role.OMITTED, Role.ANSWER)
        yield Layout.without(asides, Role.OMITTED, Role.ANSWER, Role.NOTE)
        yield Layout.for_reading(asides)
        yield Layout.for_reading(asides, with_answers=False)


def _word_pairs(text: bytes) -> Counter[tuple[str, str]]:
    return Counter(pairwise(["", *_WORD.findall(text.decode().casefold()), ""]))
