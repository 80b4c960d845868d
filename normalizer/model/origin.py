"""The way back from a text and its spans to the files that they were read from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Bools, Ints, piece_of
from normalizer.model.details import Statement
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


class Fences(NamedTuple):
    """For some boundaries, the nearest markup on either side, which they may not cross."""

    low: Ints
    high: Ints


@dataclass(eq=False, kw_only=True)
class Origin:
    """All that the stages need to know about a format. Each format refines it."""

    source: Source
    # Where pieces of text that were copied whole start, in the text and in the source.
    pieces: tuple[Ints, Ints] = (NONE, NONE)
    # The source range that declares each span, where that is not the span's own text.
    declarations: tuple[Ints, Ints] | None = None
    frozen: Ints = field(default_factory=lambda: NONE)  # spans whose boundaries cannot move
    pinned: Ints = field(default_factory=lambda: NONE)  # spans that must stay, with their label
    linked: Ints = field(default_factory=lambda: NONE)  # spans that other annotation refers to
    # Spans that are only taken for entities, as nothing names their element. No rule changes them.
    presumed: Ints = field(default_factory=lambda: NONE)
    # The stated offsets of the spans that count in a foreign way, by row. `edits` mends them.
    miscounted: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    untaggable: Ints = field(default_factory=lambda: NONE)  # files without a column of tags
    merges_neighbours: bool = False  # adjacent spans with one label would read as a single span
    holds_nested_spans: bool = True  # of these very files: a tag column holds none, but two do
    has_markers: bool = False  # which keep their order, so one that must pass another is made anew
    hides_mentions: bool = False  # what declares a span may not show its text, so findings do
    # The elements that are not entities, each with the source range of its first tag.
    markup: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    extras: tuple[str, ...] = ()  # what else the files hold, besides text and annotation

    def has_usual_shape(self) -> bool:
        """Whether the files are what their format's name leads one to expect, unlike a CSV."""
        return True

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of each range of the text."""
        in_text, in_source = self.pieces
        piece = piece_of(in_text, starts)
        shift = in_source[piece] - in_text[piece]
        return starts + shift, ends + shift

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        """The source range that declares each of the given spans, or else that of its text."""
        if self.declarations is None:
            return self.locate(spans.start[rows], spans.end[rows])
        starts, ends = self.declarations
        return starts[rows], ends[rows]

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences | None:
        """The markup around the start or the end of the given spans, in a format that has any."""
        return None

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Whether the format can express a boundary at each position."""
        return np.ones(len(positions), bool)

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        """The changes to the source that turn one version of the spans into the other."""
        raise NotImplementedError

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        """The changes to the source that put wholly other spans in place of its own."""
        raise NotImplementedError

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterable[Edit]:
        """The changes to the source that give it more spans, in reading order, besides its own."""
        raise NotImplementedError

    def answer_edits(self, text: bytes, spans: Spans) -> Iterable[Edit]:
        """The changes to the source that remove its spans, and all else that gives them away."""
        return self.edits(text, spans, spans.dropped())

    def words(self, document: int) -> list[tuple[int, int]]:
        """A document's tokens in code points, where the format gives them but has no rows."""
        return []

    def annotations_beyond_spans(self) -> Counter[str]:
        """Counts of the annotation that is in no span's details, such as event triggers."""
        return Counter()

    def statements(self) -> Iterable[Statement]:
        """That annotation piece by piece, and whatever it names, in a format that can list it."""
        return ()
