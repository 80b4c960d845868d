"""The files behind a corpus, and places in them."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, ints, offsets, piece_of
from normalizer.model.findings import Fault, Finding, Place
from normalizer.model.parts import Part

BOM = b"\xef\xbb\xbf"
_LINE_FEED = ord("\n")
_CARRIAGE_RETURN = ord("\r")
SNIPPET_CONTEXT_BYTES = 40
_SNIPPET_MARK_BYTES = 160


class File(NamedTuple):
    """One file of a source."""

    path: str
    name: str  # the path within the input, without extension
    encoding: str = "utf-8"
    compression: str = ""  # the last suffix of the path, if it only says how the file is packed
    part: Part | None = None  # if this is only a piece of it, which is then alone in its source

    @property
    def plain_path(self) -> str:
        """The path that it would have if it were not compressed."""
        return self.path.removesuffix(self.compression)


class Lines(NamedTuple):
    """Each line's range, without its line end."""

    start: Ints
    end: Ints


class Coordinates(NamedTuple):
    """The path, line and column of each of some positions. Columns count characters, from 1."""

    paths: list[str]
    lines: list[int]
    columns: list[int]


class Snippets(NamedTuple):
    """For each of some ranges, the text before it, its own, and the text after it."""

    befores: list[str]
    marks: list[str]
    afters: list[str]


class Source:
    """Files as UTF-8 in one buffer, so that many small ones are read as fast as a large one.

    File `i` is `data[bounds[i] : bounds[i + 1] - 1]`: a line feed stands between files.
    """

    def __init__(self, files: Sequence[File], data: bytes, bounds: Ints) -> None:
        self.files = files
        self.bounds = bounds
        self._data: bytes | None = data
        # Whoever read the files says how to read them again: all as `data`, or one as it is stored.
        self.reload: Callable[[], bytes] | None = None
        self.read_stored: Callable[[int], bytes] | None = None

    @classmethod
    def of(cls, files: Sequence[File], contents: Sequence[bytes]) -> "Source":
        """Some files, given the content of each in UTF-8."""
        sizes = ints(map(len, contents))
        return cls(files, b"\n".join(contents), offsets(sizes + 1))

    @property
    def data(self) -> bytes:
        """All the files, read again if they were released."""
        if self._data is None:
            assert self.reload is not None
            self._data = self.reload()
        return self._data

    @property
    def part(self) -> Part | None:
        """Which part of its file it is, if it is a piece of one."""
        return self.files[0].part if len(self.files) == 1 else None

    @property
    def file_count(self) -> int:
        """How many files begin in it."""
        return len(self.files) - bool(self.part and not self.part.is_first)

    def release(self) -> None:
        """Free the bytes if they can be read again. Scoring needs them only to show a place."""
        if self.reload is not None:
            self._data = None
            self.__dict__.pop("lines", None)

    @cached_property
    def starts(self) -> Ints:
        """Where each file starts, after any byte order mark."""
        starts = self.bounds[:-1]
        has_mark = utf8.starts_with(self.data, starts, BOM)
        return np.where(has_mark, starts + len(BOM), starts)

    @property
    def ends(self) -> Ints:
        """Where each file ends."""
        return self.bounds[1:] - 1

    def extents(self) -> Iterator[tuple[int, int]]:
        """The start and the end of each file."""
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    def content(self, file: int) -> bytes:
        """One file in UTF-8, with any byte order mark."""
        return self.data[self.bounds[file] : self.bounds[file + 1] - 1]

    def stored_content(self, file: int) -> bytes:
        """One file in its own encoding, just as it was read."""
        return self.read_stored(file) if self.read_stored else self.content(file)

    def file_of(self, positions: Ints) -> Ints:
        """The file that holds each position."""
        return piece_of(self.bounds, positions)

    @cached_property
    def lines(self) -> Lines:
        """The lines of all the files. LF, CRLF and a lone CR each end one."""
        if not self.files:
            return Lines(NONE, NONE)
        data = self.data
        breaks = utf8.find(data, b"\n")
        returns = utf8.find(data, b"\r")
        lone_returns = returns[utf8.byte_at(data, returns + 1) != _LINE_FEED]
        if len(lone_returns):
            breaks = np.sort(np.concatenate([breaks, lone_returns]))

        # Filled in place, as a large file has tens of millions of lines.
        ends = np.empty(len(breaks) + 1, utf8.offset_type(data))
        ends[:-1] = breaks
        ends[-1] = len(data)
        starts = np.zeros_like(ends)
        np.add(ends[:-1], 1, out=starts[1:])
        if len(returns):
            ends_in_return = utf8.byte_at(data, ends - 1) == _CARRIAGE_RETURN
            ends -= ends_in_return & (ends > starts)
        first_lines = piece_of(starts, self.bounds[:-1])
        starts[first_lines] = self.starts
        return Lines(starts, ends)

    @cached_property
    def first_lines(self) -> Ints:
        """The index of each file's first line, and the number of lines."""
        return np.append(piece_of(self.lines.start, self.starts), len(self.lines.start))

    def text_lines(self, file: int) -> Iterator[tuple[int, int, str]]:
        """The start, end and text of each line of a file that is not blank."""
        own = slice(self.first_lines[file], self.first_lines[file + 1])
        starts = self.lines.start[own].tolist()
        ends = self.lines.end[own].tolist()
        data = self.data
        for start, end in zip(starts, ends, strict=True):
            text = data[start:end].decode()
            if text and not text.isspace():
                yield start, end, text

    @cached_property
    def code_points(self) -> utf8.CodePoints:
        """Converts offsets in the data between bytes and characters."""
        return utf8.CodePoints(self.data)

    def coordinates(self, positions: Ints) -> Coordinates:
        """Where each position is, as an editor would say it."""
        if not len(positions):
            return Coordinates([], [], [])
        files = self.file_of(positions)
        positions = np.maximum(positions, self.starts[files])
        lines = piece_of(self.lines.start, positions)
        in_characters = self.code_points.from_bytes
        columns = in_characters(positions) - in_characters(self.lines.start[lines]) + 1
        numbers = lines - self.first_lines[files] + 1
        paths = [self.files[file].path for file in files.tolist()]
        return Coordinates(paths, numbers.tolist(), columns.tolist())

    def places(self, starts: Ints, ends: Ints) -> list[Place]:
        """The place of each range, with a snippet of its line around it."""
        if not len(starts):
            return []
        rows = zip(*self.coordinates(starts), *self.snippets(starts, ends), strict=True)
        return [
            Place(path, line, column, before + mark + after, (len(before), len(before + mark)))
            for path, line, column, before, mark, after in rows
        ]

    def snippets(self, starts: Ints, ends: Ints) -> Snippets:
        """Each range, shortened if it is long, and some of its line on either side."""
        files = self.file_of(starts)
        starts = np.maximum(starts, self.starts[files])
        ends = np.clip(ends, starts, self.ends[files])
        mark_ends = np.minimum(ends, starts + _SNIPPET_MARK_BYTES)
        line_starts = self.lines.start[piece_of(self.lines.start, starts)]
        line_ends = self.lines.end[piece_of(self.lines.start, ends)]
        snippet_starts = np.maximum(line_starts, starts - SNIPPET_CONTEXT_BYTES)
        snippet_ends = np.minimum(line_ends, mark_ends + SNIPPET_CONTEXT_BYTES)
        snippet_ends = np.where(mark_ends < ends, mark_ends, snippet_ends)

        return Snippets(
            befores=utf8.strings(self.data, snippet_starts, starts),
            marks=utf8.strings(self.data, starts, mark_ends),
            afters=utf8.strings(self.data, mark_ends, snippet_ends),
        )

    def findings(self, faults: Sequence[Fault]) -> list[Finding]:
        """Faults with their places looked up."""
        places = self._places_of([(fault.start, fault.end) for fault in faults])
        related_places = iter(self._places_of([fault.related for fault in faults if fault.related]))
        findings = []
        for place, fault in zip(places, faults, strict=True):
            related = next(related_places) if fault.related else None
            findings.append(
                Finding.at(place, fault.code, fault.message, fault.hint, related, cause=fault.cause)
            )
        return findings

    def files_with(self, faults: Sequence[Fault]) -> Ints:
        """The file in which each fault lies."""
        return self.file_of(ints(fault.start for fault in faults))

    def faults_outside(self, files: Container[int], faults: Sequence[Fault]) -> list[Fault]:
        """Those of the faults that lie in none of some files."""
        placed = zip(faults, self.files_with(faults).tolist(), strict=True)
        return [fault for fault, file in placed if file not in files]

    def _places_of(self, extents: Sequence[tuple[int, int]]) -> list[Place]:
        starts = ints(start for start, _ in extents)
        ends = ints(end for _, end in extents)
        return self.places(starts, ends)
