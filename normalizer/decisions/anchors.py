"""A change's place in its document's ink, which outlasts other changes and any reformatting."""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import ints
from normalizer.model.changes import Anchor, Change
from normalizer.model.corpus import Corpus
from normalizer.model.ink import ink_of, joins_previous
from normalizer.model.mentions import Mention
from normalizer.model.spans import Spans

_TESTED_BYTES = 56  # of context, for being unique: a little less than a mention holds
_NEAR_BYTES = 2**15  # of ink: how far an edit of the text may shift a span that is still found


class InkRange(NamedTuple):
    """A range of a corpus's ink."""

    start: int
    end: int


class _Context(NamedTuple):
    """The ink of a mention with its context, and where the mention starts in it."""

    ink: bytes
    offset: int

    @classmethod
    def of(cls, mention: Mention) -> "_Context":
        # A context may be cut between a letter and its accent, so its outermost letters go.
        left = mention.left
        while left and joins_previous(left[0]):
            left = left[1:]
        left_ink = ink_of(left)
        right = unicodedata.normalize("NFC", mention.right)[:-1]
        return cls(left_ink + ink_of(mention.text + right), len(left_ink))


class Anchorage:
    """Makes the anchors of one corpus's changes, and finds them again."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._ink = corpus.ink.data
        self._bounds: list[int] = corpus.ink.offsets(corpus.bounds).tolist()
        self.digest = cache(partial(_digest, self._ink, self._bounds))

    def anchors(self, spans: Spans, twins: Iterable[tuple[int, int]]) -> Iterator[Anchor]:
        """The anchor of each of some spans, given its twins."""
        corpus = self._corpus
        firsts = np.maximum(spans.start - _TESTED_BYTES, corpus.bounds[spans.document])
        lasts = np.minimum(spans.end + _TESTED_BYTES, corpus.bounds[spans.document + 1])
        columns = (corpus.ink.offsets(own).tolist() for own in (firsts, spans.start, lasts))
        rows = zip(spans.document.tolist(), *columns, twins, strict=True)
        for document, first, start, last, own_twins in rows:
            context = _Context(self._ink[first:last], start - first)
            # A text that is no more than the context may well recur inside another document.
            is_whole = [first, last] == self._bounds[document : document + 2]
            is_unique = not is_whole and self._only_place(document, start, context) is not None
            yield Anchor(
                self.digest(document), start - self._bounds[document], is_unique, own_twins
            )

    def find(self, document: int, change: Change) -> tuple[InkRange, InkRange] | None:
        """A change's ranges before and after, if the document surely has its text."""
        start = self._start_of(document, change)
        if start is None:
            return None
        before = self._range_at(document, start, change.before)
        after = self._range_at(document, start + _ink_between(change), change.after)
        return (before, after) if before and after else None

    def _start_of(self, document: int, change: Change) -> int | None:
        context = _Context.of(change.before)
        anchor = change.anchor
        if anchor is None:
            start = self._stated_start(document, change.before)
            return start if self._ink.startswith(context.ink, start - context.offset) else None
        start = self._bounds[document] + anchor.offset
        if anchor.digest == self.digest(document):
            return start
        # The text has been edited. One of two like places may be gone, and nothing tells which.
        return self._only_place(document, start, context) if anchor.is_unique else None

    def _stated_start(self, document: int, mention: Mention) -> int:
        """Where a mention starts by its code points alone."""
        corpus = self._corpus
        first, stop = corpus.code_points.from_bytes(corpus.bounds[document : document + 2]).tolist()
        position = corpus.code_points.to_bytes(ints([min(first + mention.start, stop)]))
        return int(corpus.ink.offsets(position).item())

    def _only_place(self, document: int, near: int, context: _Context) -> int | None:
        """Where a mention starts, if its context stands just once near an offset."""
        low = max(near - _NEAR_BYTES, self._bounds[document])
        high = min(near + _NEAR_BYTES, self._bounds[document + 1])
        found = self._ink.find(context.ink, low, high)
        if found < 0 or self._ink.find(context.ink, found + 1, high) >= 0:
            return None
        return found + context.offset

    def _range_at(self, document: int, start: int, mention: Mention) -> InkRange | None:
        ink = ink_of(mention.text)
        end = start + len(ink)
        is_inside = self._bounds[document] <= start and end <= self._bounds[document + 1]
        return InkRange(start, end) if is_inside and self._ink.startswith(ink, start) else None


def _digest(ink: bytes, bounds: Sequence[int], document: int) -> str:
    own = memoryview(ink)[bounds[document] : bounds[document + 1]]
    return f"{zlib.crc32(own):08x}"


def _ink_between(change: Change) -> int:
    """How far a change moves its span's start, in ink."""
    old, new = change.before, change.after
    if new.start >= old.start:
        return len(ink_of((old.text + old.right)[: new.start - old.start]))
    return -len(ink_of((new.text + new.right)[: old.start - new.start]))
