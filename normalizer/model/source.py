"""The files behind a corpus, and places in them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, ints, offsets, piece_of
from normalizer.model.findings import Fault, Finding, Place

BOM = b"\xef\xbb\xbf"
_SNIPPET_CONTEXT, _SNIPPET_MARK = 40, 160


class File(NamedTuple):
    path: str
    name: str  # the path within the input, without extension
    encoding: str = "utf-8"


class Lines(NamedTuple):
    """Each line's range, without its line end."""

    start: Ints
    end: Ints


class Source:
    """Files as UTF-8 in one buffer, so that many small ones are read as fast as a large one.

    File `i` is `data[bounds[i] : bounds[i + 1] - 1]`: a line feed stands between files.
    """

    def __init__(self, files: Sequence[File], data: bytes, bounds: Ints) -> None:
        self.files, self.bounds = files, bounds
        self.reload: Callable[[], bytes] | None = None
        self._data: bytes | None = data

    @property
    def data(self) -> bytes:
        if self._data is None:
            assert self.reload is not None
            self._data = self.reload()
        return self._data

    def release(self) -> None:
        """Free the bytes of files on disk. Scoring needs them again only to show a place."""
        if self.reload is not None:
            self._data = None
            self.__dict__.pop("lines", None)

    @classmethod
    def of(cls, files: Sequence[File], contents: Sequence[bytes]) -> "Source":
        return cls(files, b"\n".join(contents), offsets(ints(map(len, contents)) + 1))

    @property
    def ends(self) -> Ints:
        return self.bounds[1:] - 1

    @cached_property
    def starts(self) -> Ints:
        """Where each file starts, after any byte order mark."""
        starts = self.bounds[:-1]
        return starts + len(BOM) * utf8.starts_with(self.data, starts, BOM)

    def extents(self) -> Iterator[tuple[int, int]]:
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    def content(self, file: int) -> bytes:
        return self.data[self.bounds[file] : self.bounds[file + 1] - 1]

    def file_of(self, positions: Ints) -> Ints:
        return piece_of(self.bounds, positions)

    @cached_property
    def lines(self) -> Lines:
        if not self.files:
            return Lines(NONE, NONE)
        data = self.data
        ends, returns = utf8.find(data, b"\n"), utf8.find(data, b"\r")
        lone = returns[(utf8.byte_at(data, returns + 1) != 10)]
        if len(lone):
            ends = np.sort(np.concatenate([ends, lone]))
        breaks, (starts, ends) = ends, np.empty((2, len(ends) + 1), utf8.offset_type(data))
        ends[:-1], ends[-1], starts[0] = breaks, len(data), 0
        np.add(ends[:-1], 1, out=starts[1:])
        if len(returns):
            ends -= (utf8.byte_at(data, ends - 1) == 13) & (ends > starts)
        starts[piece_of(starts, self.bounds[:-1])] = self.starts
        return Lines(starts, ends)

    @cached_property
    def first_lines(self) -> Ints:
        """The index of each file's first line, and the number of lines."""
        return np.append(piece_of(self.lines.start, self.starts), len(self.lines.start))

    def text_lines(self, file: int) -> Iterator[tuple[int, int, str]]:
        """The range and text of each line of a file that is not blank."""
        lines = slice(self.first_lines[file], self.first_lines[file + 1])
        starts, ends = self.lines.start[lines], self.lines.end[lines]
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            text = self.data[start:end].decode()
            if text and not text.isspace():
                yield start, end, text

    @cached_property
    def code_points(self) -> utf8.CodePoints:
        return utf8.CodePoints(self.data)

    def coordinates(self, positions: Ints) -> tuple[list[str], list[int], list[int]]:
        """The path, line and column of each position."""
        if not len(positions):
            return [], [], []
        files = self.file_of(positions)
        positions = np.maximum(positions, self.starts[files])
        lines = piece_of(self.lines.start, positions)
        count = self.code_points.from_bytes
        columns = count(positions) - count(self.lines.start[lines]) + 1
        numbers = lines - self.first_lines[files] + 1
        paths = [self.files[file].path for file in files.tolist()]
        return paths, numbers.tolist(), columns.tolist()

    def places(self, starts: Ints, ends: Ints) -> list[Place]:
        if not len(starts):
            return []
        files = self.file_of(starts)
        starts = np.maximum(starts, self.starts[files])
        ends = np.clip(ends, starts, self.ends[files])
        shown = np.minimum(ends, starts + _SNIPPET_MARK)
        left = self.lines.start[piece_of(self.lines.start, starts)]
        right = np.where(shown < ends, shown, self.lines.end[piece_of(self.lines.start, ends)])
        befores = utf8.strings(self.data, np.maximum(left, starts - _SNIPPET_CONTEXT), starts)
        marked = utf8.strings(self.data, starts, shown)
        afters = utf8.strings(self.data, shown, np.minimum(right, shown + _SNIPPET_CONTEXT))
        rows = zip(*self.coordinates(starts), befores, marked, afters, strict=True)
        return [
            Place(path, line, column, before + mark + after, (len(before), len(before + mark)))
            for path, line, column, before, mark, after in rows
        ]

    def findings(self, faults: Sequence[Fault]) -> list[Finding]:
        def locate(extents: Sequence[tuple[int, int]]) -> list[Place]:
            return self.places(ints(e[0] for e in extents), ints(e[1] for e in extents))

        places = locate([(fault.start, fault.end) for fault in faults])
        related = iter(locate([fault.related for fault in faults if fault.related]))
        return [
            Finding.at(place, f.code, f.message, f.hint, next(related) if f.related else None)
            for place, f in zip(places, faults, strict=True)
        ]
