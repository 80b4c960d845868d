"""Finding the token and the tag of each row of column files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.layout import DOCUMENT_START, Layout
from normalizer.formats.columns.tags import OUTSIDE_TAGS, is_tag
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bytes, Ints, ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.source import BOM, Source

_DOCUMENT_ID = re.compile(
    r"#\s*(?:\w+:)?(?:document_id|newdoc(?:\s+id)?|doc_id)\b\s*=?\s*(.*?)\s*$"
)
_FIELD = re.compile(rb"[^\0- ]+")
_TABBED_CELL = re.compile(rb"(?:^|\t) *([^\t]*?) *(?=\t|$)")
_COMMENT_OR_MARKER = b"#-"  # the first byte of such a line
_STARTS_ODD_LINE = utf8.one_of(_COMMENT_OR_MARKER + BOM[:1])


class DocumentStart(NamedTuple):
    """The line at which a document starts, and any id that it gives."""

    line: int
    id: str | None


class Rows(NamedTuple):
    """The rows that hold a token: their line, and the source ranges of their token and tag."""

    line: Ints
    token_start: Ints
    token_end: Ints
    tag_start: Ints
    tag_end: Ints
    blank_lines: Ints
    markers: list[DocumentStart]
    faults: list[Fault]

    def before(self, lines: Ints) -> Ints:
        """How many rows precede each line."""
        return piece_of(self.line, lines - 1) + 1


def find_rows(source: Source, layouts: Sequence[Layout]) -> Rows:
    """The rows of some files, given each file's layout."""
    finder = _RowFinder(source, layouts)
    finder.read_regular_lines()
    finder.set_aside_byte_order_marks()
    finder.set_aside_headers()
    finder.read_odd_lines()
    return finder.rows()


class _RowFinder:
    """Reads the regular rows as arrays. The other lines are few, and are read one by one."""

    def __init__(self, source: Source, layouts: Sequence[Layout]) -> None:
        self._source = source
        self._layouts = layouts
        line_count = len(source.lines.start)
        self._is_row = np.empty(line_count, bool)
        self._is_blank = np.empty(line_count, bool)
        # For each line: the start and the end of its token, and those of its tag.
        self._cells = np.empty((4, line_count), utf8.offset_type(source.data))
        self._markers: list[DocumentStart] = []
        self._faults: list[Fault] = []

    def read_regular_lines(self) -> None:
        """Find the blank lines, and the rows that have as many fields as their file has columns."""
        data = self._source.data
        lines = self._source.lines
        widths = ints(layout.width for layout in self._layouts)
        token_columns = ints(layout.token for layout in self._layouts)
        tag_columns = ints(layout.tag for layout in self._layouts)
        token_start, token_end, tag_start, tag_end = self._cells

        for first in range(0, len(lines.start), thresholds.ROWS_AT_ONCE):
            part = slice(first, first + thresholds.ROWS_AT_ONCE)
            starts = lines.start[part]
            file = self._files_of(first, len(starts))
            fields = _find_fields(utf8.view(data), starts, lines.end[part][-1])
            token_start[part], token_end[part] = fields.ranges_in(token_columns[file])
            tag_start[part], tag_end[part] = fields.ranges_in(tag_columns[file])
            is_odd = _STARTS_ODD_LINE.take(utf8.byte_at(data, starts))
            self._is_row[part] = (fields.counts == widths[file]) & ~is_odd
            self._is_blank[part] = fields.counts == 0

    def _files_of(self, first_line: int, line_count: int) -> Ints:
        """The file of each of some lines or, if they all share one, only that."""
        first_lines = self._source.first_lines
        stop = first_line + line_count
        outer_files = piece_of(first_lines, np.array([first_line, stop - 1]))
        if outer_files[0] == outer_files[-1]:
            return outer_files[:1]
        return piece_of(first_lines, np.arange(first_line, stop))

    def set_aside_byte_order_marks(self) -> None:
        """A byte order mark looks like ink, so the lines on either side of one are read singly."""
        source = self._source
        has_mark = source.starts > source.bounds[:-1]
        lines_after = source.first_lines[:-1][has_mark]
        lines_before = lines_after[lines_after > 0] - 1
        for line in np.concatenate([lines_before, lines_after]).tolist():
            field = _FIELD.search(source.data, source.lines.start[line], source.lines.end[line])
            self._is_row[line] = False
            self._is_blank[line] = field is None

    def set_aside_headers(self) -> None:
        """A header has as many fields as a row, but is none."""
        data = self._source.data
        line_starts = self._source.lines.start
        for file, layout in enumerate(self._layouts):
            if not layout.header:
                continue
            line = self._source.first_lines[file]
            while self._is_blank[line] or data[line_starts[line]] in _COMMENT_OR_MARKER:
                line += 1
            self._is_row[line] = False

    def read_odd_lines(self) -> None:
        """Read the comments, markers, headers and irregular rows."""
        source = self._source
        lines = np.flatnonzero(~self._is_row & ~self._is_blank)
        starts = source.lines.start[lines].tolist()
        ends = source.lines.end[lines].tolist()
        files = piece_of(source.first_lines, lines).tolist()
        for line, start, end, file in zip(lines.tolist(), starts, ends, files, strict=True):
            self._read_odd_line(line, start, end, self._layouts[file])

    def _read_odd_line(self, line: int, start: int, end: int, layout: Layout) -> None:
        content = self._source.data[start:end]
        text = content.decode()
        if text.lstrip("\ufeff").startswith(DOCUMENT_START):
            self._markers.append(DocumentStart(line, None))
            return
        ranges = _cell_ranges(content, layout.width)
        cells = [content[low:high].decode() for low, high in ranges]
        if text.startswith("#") and not _is_hashtag_row(text, cells, layout):
            if marker := _DOCUMENT_ID.match(text):
                self._markers.append(DocumentStart(line, marker[1] or None))
        elif len(cells) != layout.width:
            message = f"This row has {len(cells)} columns; the file has {layout.width}."
            self._faults.append(Fault("ragged-row", start, end, message))
        elif cells != layout.header:
            self._cells[:, line] = ints([*ranges[layout.token], *ranges[layout.tag]]) + start
            self._is_row[line] = True

    def rows(self) -> Rows:
        """What was found. The rows' cells are moved together in place, to spare memory."""
        row_lines = np.flatnonzero(self._is_row).astype(self._cells.dtype)
        row_count = len(row_lines)
        for edges in self._cells:
            edges[:row_count] = edges[self._is_row]
        token_start, token_end, tag_start, tag_end = self._cells[:, :row_count]
        return Rows(
            line=row_lines,
            token_start=token_start,
            token_end=token_end,
            tag_start=tag_start,
            tag_end=tag_end,
            blank_lines=np.flatnonzero(self._is_blank),
            markers=self._markers,
            faults=self._faults,
        )


class _Fields(NamedTuple):
    """The runs of ink on some consecutive lines."""

    edges: Ints  # in the source: each run's start, then its end
    first_edges: Ints  # of each line, as an index
    counts: Ints  # of runs on each line

    def ranges_in(self, column: Ints) -> tuple[Ints, Ints]:
        """The range of each line's field in a column. It means nothing on a line with too few."""
        edge = self.first_edges + 2 * column
        return self.edges.take(edge, mode="clip"), self.edges.take(edge + 1, mode="clip")


def _find_fields(data: Bytes, line_starts: Ints, end: int) -> _Fields:
    """The fields of the lines that have the given starts, and of which the last has that end."""
    start = line_starts[0]
    block = data[start:end]
    is_ink = np.zeros(len(block) + 2, bool)  # with a blank on either side
    np.greater(block, ord(" "), out=is_ink[1:-1])
    edges = np.flatnonzero(is_ink[1:] != is_ink[:-1])
    edges += start
    first_edges = np.searchsorted(edges, line_starts)
    counts = np.diff(first_edges, append=len(edges)) // 2
    # One more edge, so that even blank lines have some to take.
    return _Fields(np.append(edges, end), first_edges, counts)


def _cell_ranges(line: bytes, width: int) -> list[tuple[int, int]]:
    """Cells split at whitespace or, where they may be empty or hold spaces, at tabs."""
    fields = [field.span() for field in _FIELD.finditer(line)]
    if len(fields) == width or b"\t" not in line:
        return fields
    cells = list(_TABBED_CELL.finditer(line))
    while len(cells) > width and not cells[-1][1]:
        cells.pop()
    return [cell.span(1) for cell in cells]


def _is_hashtag_row(text: str, cells: Sequence[str], layout: Layout) -> bool:
    """Whether a line that starts with '#' is a token's row, sound or not, and no comment."""
    if not layout.has_tags:
        return len(cells) == 1
    if len(cells) == layout.width:
        tag = cells[layout.tag]
        is_hashtag_with_label = len(cells[0]) > 1 and tag.isupper()
        if is_tag(tag) or tag in OUTSIDE_TAGS or is_hashtag_with_label:
            return True
    before_tab, _, after_tab = text.partition("\t")
    starts_with_hashtag = before_tab != "#" and " " not in before_tab
    return starts_with_hashtag and bool(after_tab.strip()) and len(cells) <= layout.width + 1
