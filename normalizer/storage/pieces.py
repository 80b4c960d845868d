"""Pieces of a resource, which a worker can read without the rest."""

import codecs
import io
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from normalizer.model import thresholds
from normalizer.model.parts import Frame, Part
from normalizer.model.piece_source import Stretch
from normalizer.model.source import BOM, SNIPPET_CONTEXT_BYTES
from normalizer.storage.resources import Resource, Stored
from normalizer.storage.spool import Extent

_MARGIN_BYTES = SNIPPET_CONTEXT_BYTES + 4  # and a character that an edge may cut


class Spot(NamedTuple):
    """An offset in a file, with its line and column."""

    offset: int
    line: int
    column: int


class _Range(NamedTuple):
    """Some bytes of a file, or of what stands for one."""

    resource: Resource
    start: int
    size: int

    def open(self) -> BinaryIO:
        with self.resource.open() as stream:
            stream.seek(self.start)
            return io.BytesIO(stream.read(self.size))


class _Window(NamedTuple):
    """A stretch that has not been read yet."""

    stored: Stored  # with its margins
    start: int  # of its content, in that
    size: int
    spot: Spot

    def read(self) -> Stretch:
        with self.stored.open() as stream:
            before = stream.read(self.start)
            content = stream.read(self.size)
            return Stretch(before, content, stream.read(), self.spot.line, self.spot.column)


class Piece(NamedTuple):
    """Some stretches of a file in a frame, which make a small file of the same format."""

    frame: Frame
    windows: Sequence[_Window]

    def stretches(self) -> list[Stretch]:
        """Read them, in the file's own encoding."""
        return [window.read() for window in self.windows]

    def open(self) -> BinaryIO:
        """A stream over the small file."""
        contents = (stretch.content for stretch in self.stretches())
        return io.BytesIO(b"".join([self.frame.opening, *contents, self.frame.closing]))


def piece_of_file(file: Resource, part: Part, ranges: Sequence[tuple[Spot, int]]) -> Resource:
    """A resource for some ranges of a file, each given by its start and its end."""
    frame = part.within(part.whole.frame)
    windows = [_window(file, start, end) for start, end in ranges]
    size = len(frame.opening) + sum(window.size for window in windows) + len(frame.closing)
    return file._replace(size=size, stored=Piece(frame, windows), part=part)


def _window(file: Resource, start: Spot, end: int) -> _Window:
    first = max(start.offset - _MARGIN_BYTES, 0)
    size = end + _MARGIN_BYTES - first
    stored: Stored = _Range(file, first, size)
    if isinstance(file.stored, Extent):  # which takes all its bytes along to a worker
        stored = file.stored.part(first, size)
    return _Window(stored, start.offset - first, end - start.offset, start)


def spots_at(file: Resource, offsets: Sequence[int], encoding: str) -> Iterator[Spot]:
    """The line and the column of each of some ascending offsets, none of which parts a CRLF."""
    line = column = 1
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    with file.open() as stream:
        for start, end in pairwise([0, *offsets]):
            for block in _blocks(stream, start, end):
                on_last_line = block
                if line_ends := _count_line_ends(block):
                    line += line_ends
                    column = 1
                    decoder.reset()
                    on_last_line = block[block.rfind(b"\n") + 1 :].rpartition(b"\r")[2]
                column += len(decoder.decode(on_last_line))
            yield Spot(end, line, column)


def _blocks(stream: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    """A range without any byte order mark, in blocks that fit the cache and part no CRLF."""
    stream.seek(start)
    if start == 0 and stream.read(len(BOM)) == BOM:
        start = len(BOM)
    stream.seek(start)
    while start < end and (block := stream.read(min(thresholds.BLOCK_BYTES, end - start))):
        while block.endswith(b"\r") and start + len(block) < end and (following := stream.read(1)):
            block += following
        start += len(block)
        yield block


def _count_line_ends(data: bytes) -> int:
    """LF, CRLF and a lone CR each end a line."""
    values = np.frombuffer(data, np.uint8)
    is_feed = values == ord("\n")
    count = np.count_nonzero(is_feed)
    if b"\r" in data:
        is_return = values == ord("\r")
        count += np.count_nonzero(is_return) - np.count_nonzero(is_return[:-1] & is_feed[1:])
    return int(count)
