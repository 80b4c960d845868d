"""Where a column file can be cut: at its documents' markers, or else between its sentences."""

import re

import numpy as np

from normalizer.formats.borders import Borders, lines_starting, matches
from normalizer.formats.columns.layout import NO_COLUMN, find_layouts
from normalizer.formats.columns.rows import DOCUMENT_ID
from normalizer.formats.columns.sample import DOCUMENT_START
from normalizer.model import utf8
from normalizer.model.arrays import Ints
from normalizer.model.parts import Frame
from normalizer.model.source import BOM, Source

_MARKER = re.compile(DOCUMENT_ID.pattern.encode(), re.MULTILINE)
_FIRST_ROW = re.compile(rb"^[ \t]*[^\s#-].*\n", re.MULTILINE)


def column_borders(beginning: Source) -> Borders | None:
    """None if a column tells the documents apart. Each piece gets the file's header."""
    (layout,) = find_layouts(beginning, None)
    if layout.document != NO_COLUMN:
        return None
    header = _FIRST_ROW.search(beginning.data.removeprefix(BOM))
    opening = header[0] if header and layout.sample.has_header_row else b""
    return Borders(_markers, Frame(opening), _sentences)


def _markers(data: bytes) -> Ints:
    starts = lines_starting(data, DOCUMENT_START.encode())
    if b"#" not in data:
        return starts
    return np.union1d(starts, matches(data, _MARKER, lines_starting(data, b"#")))


def _sentences(data: bytes) -> Ints:
    """The lines that follow an empty one, and are not blank or indented."""
    starts = lines_starting(data, b"\n") + 1
    if b"\r" in data:
        starts = np.union1d(starts, lines_starting(data, b"\r\n") + 2)
    return starts[~utf8.BLANK[utf8.byte_at(data, starts)]]
