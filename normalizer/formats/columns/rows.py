"""Finding the rows of column files, and their cells in some columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.dialect import Dialect, Range
from normalizer.formats.columns.fields import find_fields
from normalizer.formats.columns.layout import NO_COLUMN, Layout
from normalizer.formats.columns.sample import DOCUMENT_START, SENTENCE_BOUNDARY
from normalizer.formats.columns.tags import OUTSIDE_TAGS, is_tag
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.source import BOM, Source

ABSENT = (0, 0)  # the range of a cell that its row or its file lacks
DOCUMENT_ID = re.compile(r"#\s*(?:\w+:)?(?:document_id|newdoc(?:\s+id)?|doc_id)\b\s*=?\s*(.*?)\s*$")
_INK = re.compile(rb"[^\0- ]")
_COMMENT_OR_MARKER = b"#-"  # the first byte of such a line
_STARTS_ODD_LINE = utf8.one_of(_COMMENT_OR_MARKER + BOM[:1])

Columns = Sequence[int]  # one for each file, or NO_COLUMN


class DocumentStart(NamedTuple):
    """The line at which a document starts, and any id that it gives."""

    line: int
    id: str | None


class Cells(NamedTuple):
    """The source range of one cell of each row."""

    start: Ints
    end: Ints

    def only(self, rows: Ints | Bools | slice) -> "Cells":
        """Those of some rows."""
        return Cells(self.start[rows], self.end[rows])

    def range_of(self, row: int) -> Range:
        """The range of one row's cell."""
        return int(self.start[row]), int(self.end[row])

    def text(self, data: bytes, row: int) -> str:
        """The text of one row's cell."""
        return data[self.start[row] : self.end[row]].decode()


class Rows(NamedTuple):
    """The rows that hold a token, and what stands between them."""

    line: Ints
    token: Cells
    cells: list[Cells]  # in each of the columns that were asked for
    blank_lines: Ints
    markers: list[DocumentStart]
    faults: list[Fault]

    def before(self, lines: Ints) -> Ints:
        """How many rows precede each line."""
        return piece_of(self.line, lines - 1) + 1

    def only(self, rows: Ints | Bools) -> "Rows":
        """Without the other rows."""
        cells = [column.only(rows) for column in self.cells]
        return self._replace(line=self.line[rows], token=self.token.only(rows), cells=cells)


def find_rows(source: Source, layouts: Sequence[Layout], wanted: Sequence[Columns]) -> Rows:
    """The rows of some files, given each file's layout, with their cells in the wanted columns."""
    finder = _RowFinder(source, layouts, wanted)
    finder.read_regular_lines()
    finder.set_aside_byte_order_marks()
    finder.set_aside_headers()
    finder.read_odd_lines()
    return finder.rows()


class _RowFinder:
    """Reads the regular rows as arrays. The other lines are few, and are read one by one."""

    def __init__(self, source: Source, layouts: Sequence[Layout], wanted: Sequence[Columns]):
        self._source = source
        self._layouts = layouts
        tokens = [layout.token for layout in layouts]
        self._columns = np.array([tokens, *wanted], np.int64)
        line_count = len(source.lines.start)
        self._is_row = np.empty(line_count, bool)
        self._is_blank = np.empty(line_count, bool)
        self._is_header = np.zeros(line_count, bool)
        # The starts and the ends of the cells, by column and line.
        shape = (len(self._columns), line_count)
        self._starts = np.empty(shape, utf8.offset_type(source.data))
        self._ends = np.empty_like(self._starts)
        self._markers: list[DocumentStart] = []
        self._faults: list[Fault] = []
        self._short_rows: dict[int, list[Range]] = defaultdict(list)  # by file

    def read_regular_lines(self) -> None:
        """Find the blank lines, and the rows that have as many fields as their file has columns."""
        data = self._source.data
        lines = self._source.lines
        widths = ints(layout.width for layout in self._layouts)
        for part, dialect in self._blocks():
            starts = lines.start[part]
            file = self._files_of(part)
            fields = find_fields(utf8.view(data), starts, lines.end[part], dialect)
            for index, columns in enumerate(self._columns[:, file]):
                cell_starts, cell_ends = fields.ranges_in(columns)
                if NO_COLUMN in columns:
                    cell_starts = np.where(columns == NO_COLUMN, 0, cell_starts)
                    cell_ends = np.where(columns == NO_COLUMN, 0, cell_ends)
                self._starts[index, part] = cell_starts
                self._ends[index, part] = cell_ends
            is_odd = _STARTS_ODD_LINE.take(utf8.byte_at(data, starts))
            if dialect.separator:
                is_odd |= self._may_be_no_token(part)
            self._is_row[part] = (fields.counts == widths[file]) & ~is_odd
            self._is_blank[part] = fields.counts == 0

    def _may_be_no_token(self, part: slice) -> Bools:
        """Which lines of a table have an empty token, or one that starts as a marker does."""
        starts = self._starts[0, part]
        is_empty: Bools = starts == self._ends[0, part]
        is_dashed: Bools = utf8.byte_at(self._source.data, starts) == ord("-")
        return is_empty | is_dashed

    def _blocks(self) -> Iterator[tuple[slice, Dialect]]:
        """Some lines at a time, all in one dialect."""
        first_lines = self._source.first_lines.tolist()
        first_file = 0
        for dialect, layouts in groupby(self._layouts, key=lambda layout: layout.dialect):
            stop_file = first_file + len(list(layouts))
            stop = first_lines[stop_file]
            for first in range(first_lines[first_file], stop, thresholds.ROWS_AT_ONCE):
                yield slice(first, min(first + thresholds.ROWS_AT_ONCE, stop)), dialect
            first_file = stop_file

    def _files_of(self, lines: slice) -> Ints:
        """The file of each of some lines or, if they all share one, only that."""
        first_lines = self._source.first_lines
        outer_files = piece_of(first_lines, np.array([lines.start, lines.stop - 1]))
        if outer_files[0] == outer_files[-1]:
            return outer_files[:1]
        return piece_of(first_lines, np.arange(lines.start, lines.stop))

    def set_aside_byte_order_marks(self) -> None:
        """A byte order mark looks like ink, so the lines on either side of one are read singly."""
        source = self._source
        has_mark = source.starts > source.bounds[:-1]
        lines_after = source.first_lines[:-1][has_mark]
        lines_before = lines_after[lines_after > 0] - 1
        for line in np.concatenate([lines_before, lines_after]).tolist():
            ink = _INK.search(source.data, source.lines.start[line], source.lines.end[line])
            self._is_row[line] = False
            self._is_blank[line] = ink is None

    def set_aside_headers(self) -> None:
        """A header has as many fields as a row, but is none."""
        source = self._source
        for file, layout in enumerate(self._layouts):
            if not layout.sample.has_header_row:
                continue
            for line in range(source.first_lines[file], source.first_lines[file + 1]):
                content = source.data[source.lines.start[line] : source.lines.end[line]].strip()
                if content and not self._is_blank[line] and content[0] not in _COMMENT_OR_MARKER:
                    self._is_row[line] = False
                    self._is_header[line] = True
                    break

    def read_odd_lines(self) -> None:
        """Read the comments, markers and irregular rows."""
        source = self._source
        lines = np.flatnonzero(~self._is_row & ~self._is_blank & ~self._is_header)
        starts = source.lines.start[lines].tolist()
        ends = source.lines.end[lines].tolist()
        files = piece_of(source.first_lines, lines).tolist()
        for line, start, end, file in zip(lines.tolist(), starts, ends, files, strict=True):
            self._read_odd_line(line, start, end, file)

    def _read_odd_line(self, line: int, start: int, end: int, file: int) -> None:
        layout = self._layouts[file]
        content = self._source.data[start:end]
        text = content.decode()
        marker = DOCUMENT_ID.match(text)
        is_plainly_marker = marker is not None and "=" in marker[0] and "\t" not in text
        if is_plainly_marker or (text.startswith("#") and not _is_hashtag_row(text, layout)):
            if marker:
                self._markers.append(DocumentStart(line, marker[1] or None))
            return
        if text.lstrip("\ufeff").startswith(DOCUMENT_START):
            self._markers.append(DocumentStart(line, None))
            return
        ranges = _cell_ranges(content, layout)
        cells = [content[low:high].decode() for low, high in ranges]
        token = cells[layout.token] if layout.token < len(cells) else ""
        if token == DOCUMENT_START:
            self._markers.append(DocumentStart(line, None))
        elif SENTENCE_BOUNDARY in cells[:1] or _is_empty_row(cells, layout):
            self._is_blank[line] = True
        elif len(cells) != layout.width and not _is_short_row(cells, layout):
            columns = "1 column" if len(cells) == 1 else f"{len(cells)} columns"
            message = f"This row has {columns}; the file has {layout.width}."
            if layout.dialect.is_quoted and text.count('"') % 2:
                message += " A quote is not closed on its line."
            self._faults.append(Fault("ragged-row", start, end, message))
        elif cells != layout.sample.header:
            if len(cells) < layout.width:
                self._short_rows[file].append((start, end))
            self._add_row(line, file, [(start + low, start + high) for low, high in ranges])

    def _add_row(self, line: int, file: int, ranges: Sequence[Range]) -> None:
        self._is_row[line] = True
        for index, column in enumerate(self._columns[:, file].tolist()):
            start, end = ranges[column] if 0 <= column < len(ranges) else ABSENT
            self._starts[index, line] = start
            self._ends[index, line] = end

    def rows(self) -> Rows:
        """What was found. The rows' cells are moved together in place, to spare memory."""
        row_lines = np.flatnonzero(self._is_row).astype(self._starts.dtype)
        row_count = len(row_lines)
        for edges in (*self._starts, *self._ends):
            edges[:row_count] = edges[self._is_row]
        token, *cells = map(Cells, self._starts[:, :row_count], self._ends[:, :row_count])
        return Rows(
            line=row_lines,
            token=token,
            cells=cells,
            blank_lines=np.flatnonzero(self._is_blank),
            markers=self._markers,
            faults=[*self._faults, *self._short_row_faults()],
        )

    def _short_row_faults(self) -> Iterator[Fault]:
        for file, rows in self._short_rows.items():
            start, end = rows[0]
            width = self._layouts[file].width
            message = f"Rows with fewer than {width} columns: {len(rows):,}. The first is here."
            yield Fault("short-row", start, end, message)


def _cell_ranges(line: bytes, layout: Layout) -> list[Range]:
    """The ranges of a line's cells. A token that is the separator may lack its quotes."""
    dialect = layout.dialect
    ranges = dialect.cell_ranges(line, layout.width)
    if dialect.separator in (",", ";") and len(ranges) == layout.width + 1:
        token = slice(layout.token, layout.token + 2)
        (start, _), (_, end) = ranges[token]
        if end == start + 1:
            ranges[token] = [(start, end)]
    return ranges


def _is_empty_row(cells: Sequence[str], layout: Layout) -> bool:
    """Whether a table's row has no token and no tag, as a blank line has once it is numbered."""
    columns = [layout.token, *(field.column for field in layout.tags)]
    if max(columns) >= len(cells):
        return not any(cells)
    return not any(cells[column] for column in columns)


def _is_short_row(cells: Sequence[str], layout: Layout) -> bool:
    """Whether a row lacks only columns after its token and its tags."""
    if not layout.tags or not layout.token < len(cells) < layout.width:
        return False
    if any(field.column >= len(cells) for field in layout.tags):
        return False
    tags = [cells[field.column] for field in layout.tags if field.key is None]
    return all(is_tag(tag) or tag in OUTSIDE_TAGS for tag in tags)


def _is_hashtag_row(text: str, layout: Layout) -> bool:
    """Whether a line that starts with '#' is a token's row, sound or not, and no comment."""
    if layout.sample.is_numbered:
        return False
    content = text.encode()
    cells = [content[low:high].decode() for low, high in _cell_ranges(content, layout)]
    if not layout.tags:
        return len(cells) == layout.width and " " not in cells[0]
    before_tab, _, after_tab = text.partition("\t")
    starts_with_words = bool(after_tab) and " " in before_tab.rstrip()
    column = layout.tags[0].column
    if len(cells) == layout.width or (after_tab and _is_short_row(cells, layout)):
        tag = cells[column]
        is_hashtag_with_label = len(cells[0]) > 1 and tag.isupper() and not starts_with_words
        if is_tag(tag) or tag in OUTSIDE_TAGS or is_hashtag_with_label:
            return True
    starts_with_hashtag = bool(before_tab.strip("#")) and " " not in before_tab
    return starts_with_hashtag and bool(after_tab.strip()) and len(cells) <= layout.width + 1
