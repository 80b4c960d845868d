"""Where a format's files may be cut, and the means to find those places quickly."""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Ints, ints
from normalizer.model.parts import Frame
from normalizer.model.source import BOM

REACH = 1_024  # the bytes that a finder may look at on either side of a border

# Given some bytes of a file, in which a line feed precedes the first line, it gives the offsets at
# which a section starts, in order. None says that the file must not be cut.
Finder = Callable[[bytes], Ints | None]


class Walk(NamedTuple):
    """A finder for borders that depend on all before them. It reads the file from its start."""

    through: Callable[[BinaryIO], Ints | None]


class Borders(NamedTuple):
    """How to find where a file's documents start, without reading them.

    A finder may err. If a piece then holds another number of documents, the file is read whole.
    """

    documents: Finder | Walk
    frame: Frame = Frame()
    sentences: Finder | None = None  # for a file that is one document


def occurrences(data: bytes, needle: bytes) -> Ints:
    """Where the first eight bytes of a needle stand, which must be two at least."""
    needle = needle[: utf8.WORD_BYTES]
    values = utf8.view(data)
    reach = len(needle) - 1
    # Two bytes leave few candidates even where each is common, as `<` is in XML.
    fits = values[:-reach] == needle[0]
    fits &= values[reach:] == needle[-1]
    candidates = np.flatnonzero(fits)
    return candidates[utf8.starts_with(data, candidates, needle)]


def matches(data: bytes, pattern: re.Pattern[bytes], candidates: Ints) -> Ints:
    """Those of some offsets at which a pattern matches."""
    return ints(offset for offset in candidates.tolist() if pattern.match(data, offset))


def lines_starting(data: bytes, beginning: bytes) -> Ints:
    """The starts of the lines that begin in some way."""
    return occurrences(data, b"\n" + beginning) + 1


def start_tags(data: bytes, name: bytes) -> Ints:
    """Where the start tags of an element seem to be."""
    tag = re.compile(rb"<%b[\s>/]" % re.escape(name))
    return matches(data, tag, occurrences(data, b"<" + name))


def runs_of_lines(
    stream: BinaryIO, run: re.Pattern[bytes]
) -> Iterator[tuple[int, tuple[bytes, ...]]]:
    """The start and the key of each run of lines, which a pattern matches and groups.

    Neighbours with the same key are one run, whatever unmatched lines stand between them.
    """
    previous = None
    end = 0
    while block := stream.read(thresholds.SCANNED_BYTES_AT_ONCE) + stream.readline():
        lines = block if end else block.removeprefix(BOM)
        end += len(block)
        for found in run.finditer(lines):
            if (key := found.groups()) != previous:
                yield end - len(lines) + found.start(), key
            previous = key
