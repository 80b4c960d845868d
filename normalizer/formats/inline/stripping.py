"""Cutting the markup out of a source, which leaves its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import Ranges
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, among, distinct, offsets
from normalizer.model.source import Source
from normalizer.model.splice import Splice

_CRLF = b"\r\n"


class Cuts(NamedTuple):
    """Ranges of the source, other than tags, that stand for the text `values[code]`."""

    start: Ints
    end: Ints
    code: Ints
    values: Sequence[str]

    @classmethod
    def of(cls, start: Ints, end: Ints, value: str = "") -> "Cuts":
        """Ranges that all stand for the same text."""
        return cls(start, end, np.zeros(len(start), np.int64), [value])

    def outside(self, excluded: Ranges) -> "Cuts":
        """Those that start in none of some ranges."""
        kept = ~excluded.hold(self.start)
        return Cuts(self.start[kept], self.end[kept], self.code[kept], self.values)


def line_ends(source: Source, excluded: Sequence[Ranges]) -> Cuts:
    """Each CR LF as one line feed, so that no boundary falls between the two."""
    starts = utf8.find(source.data, _CRLF) if b"\r" in source.data else NONE
    # The line feed that parts two files belongs to neither.
    starts = starts[starts + len(_CRLF) <= source.ends[source.file_of(starts)]]
    cuts = Cuts.of(starts, starts + len(_CRLF), "\n")
    for ranges in excluded:
        cuts = cuts.outside(ranges)
    return cuts


def file_edges(source: Source, kept: Ranges) -> list[Cuts]:
    """What lies before and what lies after the one range that is kept of each file."""
    next_files = np.minimum(source.bounds[1:], len(source.data))
    edges = [Ranges(source.bounds[:-1], kept.start), Ranges(kept.end, next_files)]
    return [Cuts.of(*edge.where(edge.start < edge.end)) for edge in edges]


class Stripped:
    """A source's text: what is left once its tags and some other ranges are cut.

    `cuts` turns the source into `text`. `characters` indexes the cuts that stand for one character.
    """

    def __init__(self, source: Source, tags: Ranges, others: Sequence[Cuts]) -> None:
        merged = _merged(others)
        values = [value.encode() for value in merged.values]
        non_tags = Splice.coded(merged.start, merged.end, merged.code, values)

        # The tags are many and sorted already, so the few other cuts are inserted among them.
        self._tags_before = np.searchsorted(tags.start, non_tags.starts.astype(tags.start.dtype))
        starts = np.insert(tags.start, self._tags_before, non_tags.starts)
        ends = np.insert(tags.end, self._tags_before, non_tags.ends)
        non_tag_cuts = self._tags_before + np.arange(len(merged.start))
        sizes = np.zeros(len(starts), np.int32)
        sizes[non_tag_cuts] = non_tags.sizes
        is_character = np.array([len(value) == 1 for value in merged.values], bool)

        self.cuts = Splice(starts, ends, sizes, non_tags.inserted)
        self.characters = non_tag_cuts[is_character[merged.code]]
        self.text = self.cuts.apply(source.data)
        self._separators = NONE  # the cuts of the tags that stand for one

    def separate_at(self, tags: Ints, separator: bytes) -> None:
        """Let each of some tags, given in order, stand for a byte of whitespace from now on."""
        if not len(tags):
            return
        cuts = self.cut_of(tags)
        old = self.cuts
        text = np.insert(utf8.view(self.text), old.new_starts(cuts), ord(separator))
        inserted = np.insert(utf8.view(old.inserted), offsets(old.sizes)[cuts], ord(separator))
        sizes = old.sizes.copy()
        sizes[cuts] += 1
        self.cuts = Splice(old.starts, old.ends, sizes, inserted.tobytes())
        self.text = text.tobytes()
        self._separators = distinct(np.append(self._separators, cuts))

    def without_separators(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Some ranges of the text, without the separators at their edges."""
        if not len(self._separators):
            return starts, ends
        separators = self.cuts.new_starts(self._separators)
        while (is_before := among(starts, separators) & (starts < ends)).any():
            starts = starts + is_before
        while (is_after := among(ends - 1, separators) & (starts < ends)).any():
            ends = ends - is_after
        return starts, ends

    def cut_of(self, tags: Ints) -> Ints:
        """The index among the cuts of each of some tags."""
        non_tags_before = np.searchsorted(self._tags_before, tags, "right")
        return np.add(tags, non_tags_before, dtype=self.cuts.starts.dtype)

    def position_of(self, tags: Ints) -> Ints:
        """Where in the text each of some tags stood."""
        return self.cuts.new_starts(self.cut_of(tags))

    def position_after(self, tags: Ints) -> Ints:
        """Like `position_of`, but after the separator for which a tag may stand."""
        cuts = self.cut_of(tags)
        return self.cuts.new_starts(cuts) + self.cuts.sizes[cuts]


def _merged(parts: Sequence[Cuts]) -> Cuts:
    """In source order, with one table of values."""
    values: list[str] = []
    codes = []
    for part in parts:
        codes.append(part.code + len(values))
        values += part.values
    start = np.concatenate([part.start for part in parts])
    end = np.concatenate([part.end for part in parts])
    order = np.argsort(start, kind="stable")
    return Cuts(start[order], end[order], np.concatenate(codes)[order], values)
