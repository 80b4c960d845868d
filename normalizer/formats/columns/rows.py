"""Finding the token and the tag of each row of column files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.layout import DOCUMENT_START, Layout
from normalizer.formats.columns.tagging import OUTSIDE, is_tag
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bytes, Ints, ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.source import BOM, Source

_DOCUMENT_ID = re.compile(
    r"#\s*(?:\w+:)?(?:document_id|newdoc(?:\s+id)?|doc_id)\b\s*=?\s*(.*?)\s*$"
)
_FIELD = re.compile(rb"[^\0- ]+")
_TABBED_CELL = re.compile(rb"(?:^|\t) *([^\t]*?) *(?=\t|$)")


class Rows(NamedTuple):
    """The rows that hold a token: their line, and the source ranges of their token and tag."""

    line: Ints
    token_start: Ints
    token_end: Ints
    tag_start: Ints
    tag_end: Ints
    blank_lines: Ints
    documents: list[tuple[int, str | None]]  # the line and the id of each document marker
    faults: list[Fault]

    def before(self, lines: Ints) -> Ints:
        """How many rows precede each line."""
        return piece_of(self.line, lines - 1) + 1


def find_rows(source: Source, layouts: Sequence[Layout]) -> Rows:
    data, lines = source.data, source.lines
    first_lines = source.first_lines
    table = np.array([layout[:3] for layout in layouts]).T
    cells = np.empty((4, len(lines.start)), utf8.offset_type(data))
    is_row, is_blank = np.empty((2, len(lines.start)), bool)
    for first in range(0, len(lines.start), thresholds.ROWS_AT_ONCE):
        part = slice(first, first + thresholds.ROWS_AT_ONCE)
        starts = lines.start[part]
        files = piece_of(first_lines, np.array([first, first + len(starts) - 1]))
        if files[0] != files[1]:
            files = piece_of(first_lines, np.arange(first, first + len(starts)))
        width, token, tag = table[:, files if files[0] != files[-1] else files[0]]
        edges, field = _fields(utf8.view(data)[starts[0] : lines.end[part][-1]], starts - starts[0])
        count, field = np.diff(field), field[:-1]
        for index, column in enumerate([2 * token, 2 * token + 1, 2 * tag, 2 * tag + 1]):
            cells[index, part] = edges.take(field + column, mode="clip") + starts[0]
        lead = utf8.byte_at(data, starts)
        is_row[part] = (
            (count == 2 * width) & (lead != ord("#")) & (lead != ord("-")) & (lead != BOM[0])
        )
        is_blank[part] = count == 0

    # A byte order mark looks like ink, so the lines on either side of one are read singly.
    marked = first_lines[:-1][source.starts > source.bounds[:-1]]
    for line in np.concatenate([marked[marked > 0] - 1, marked]).tolist():
        is_row[line] = False
        is_blank[line] = not _FIELD.search(data, lines.start[line], lines.end[line])
    for file, layout in enumerate(layouts):
        if layout.header:
            line = first_lines[file]
            while is_blank[line] or data[lines.start[line]] in b"#-":
                line += 1
            is_row[line] = False

    # Comments, markers, headers and irregular rows are few: read them one by one.
    documents: list[tuple[int, str | None]] = []
    faults = []
    odd = np.flatnonzero(~is_row & ~is_blank)
    columns = odd, lines.start[odd], lines.end[odd], piece_of(first_lines, odd)
    for line, start, end, file in zip(*(column.tolist() for column in columns), strict=True):
        layout, content = layouts[file], data[start:end]
        text = content.decode()
        if text.lstrip("\ufeff").startswith(DOCUMENT_START):
            documents.append((line, None))
            continue
        found = _cells(content, layout.width)
        values = [content[low:high].decode() for low, high in found]
        fits = len(found) == layout.width
        if text.startswith("#") and not _is_hashtag_row(text, values, layout):
            if marker := _DOCUMENT_ID.match(text):
                documents.append((line, marker[1] or None))
        elif not fits:
            message = f"This row has {len(found)} columns; the file has {layout.width}."
            faults.append(Fault("ragged-row", start, end, message))
        elif values != layout.header:
            cells[:, line] = ints([*found[layout.token], *found[layout.tag]]) + start
            is_row[line] = True
    rows = np.flatnonzero(is_row).astype(cells.dtype)
    for column in cells:
        column[: len(rows)] = column[is_row]
    token_start, token_end, tag_start, tag_end = cells[:, : len(rows)]
    blank_lines = np.flatnonzero(is_blank)
    return Rows(rows, token_start, token_end, tag_start, tag_end, blank_lines, documents, faults)


def _fields(block: Bytes, starts: Ints) -> tuple[Ints, Ints]:
    """The start and end of every run of ink, and the index of the first one on each line."""
    ink = np.zeros(len(block) + 2, bool)
    np.greater(block, 32, out=ink[1:-1])
    edges = np.append(np.flatnonzero(ink[1:] != ink[:-1]), len(block))
    return edges, np.append(np.searchsorted(edges[:-1], starts), len(edges) - 1)


def _cells(line: bytes, width: int) -> list[tuple[int, int]]:
    """Cells split at whitespace or, where they may be empty or hold spaces, at tabs."""
    fields = [field.span() for field in _FIELD.finditer(line)]
    if len(fields) == width or b"\t" not in line:
        return fields
    cells = [cell.span(1) for cell in _TABBED_CELL.finditer(line)]
    while len(cells) > width and cells[-1][0] == cells[-1][1]:
        cells.pop()
    return cells


def _is_hashtag_row(text: str, cells: Sequence[str], layout: Layout) -> bool:
    """Whether a line that starts with '#' is a token's row, sound or not, and no comment."""
    if layout.tag < 0:
        return len(cells) == 1
    if len(cells) == layout.width and (is_tag(cells[layout.tag]) or cells[layout.tag] in OUTSIDE):
        return True
    if len(cells) == layout.width and len(cells[0]) > 1 and cells[layout.tag].isupper():
        return True
    first, _, rest = text.partition("\t")
    return (
        " " not in first and bool(rest.strip()) and len(cells) <= layout.width + 1 and first != "#"
    )
