"""The words of column files, in their sentences and documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns import features
from normalizer.formats.columns.layout import NO_COLUMN, Layout
from normalizer.formats.columns.rows import Cells, Columns, DocumentStart, Rows, find_rows
from normalizer.formats.columns.sample import RANGE_OR_EMPTY_NODE
from normalizer.formats.columns.tags import EMPTY_CELLS
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, changes, distinct, ints, piece_of
from normalizer.model.source import Source

_PAST_ALL_LINES = 2**31 - 1
_SHORTEST_RANGE_BYTES = len("1-2")


class Table(NamedTuple):
    """Some files as rows. The rows' `cells` are those of the tags, a column for each layer."""

    source: Source
    layouts: Sequence[Layout]
    rows: Rows
    file_rows: Ints  # the first row of each file
    documents: list[DocumentStart]
    sentences: Ints  # the first row of each, and the number of rows
    last_words: dict[int, int]  # the line of each multiword range's last word, by its own line
    unread_tags: list[int]  # the lines that are no words, and yet have the tag of an entity

    def rows_of(self, file: int) -> slice:
        """The rows of one file."""
        is_last = file + 1 == len(self.file_rows)
        stop = len(self.rows.line) if is_last else self.file_rows[file + 1]
        return slice(int(self.file_rows[file]), int(stop))

    def file_of(self, row: int) -> int:
        """The file of one row."""
        return int(piece_of(self.file_rows, np.array(row)))

    def cells_in(self, wanted: Sequence[Columns]) -> list[Cells]:
        """The rows' cells in other columns, for which the files are read again."""
        found = find_rows(self.source, self.layouts, wanted)
        if len(found.line) == len(self.rows.line):
            return found.cells
        return found.only(np.searchsorted(found.line, self.rows.line)).cells


def read_table(source: Source, layouts: Sequence[Layout]) -> Table:
    """The words of some files, given each file's layout."""
    layer_count = max((len(layout.tags) for layout in layouts), default=0)
    tag_columns = [
        [layout.tags[layer].column if layer < len(layout.tags) else NO_COLUMN for layout in layouts]
        for layer in range(max(layer_count, 1))
    ]
    counters = {
        "token": [0 if layout.sample.is_numbered else NO_COLUMN for layout in layouts],
        "sentence": [layout.sentence for layout in layouts],
        "document": [layout.document for layout in layouts],
    }
    counters = {name: columns for name, columns in counters.items() if set(columns) - {NO_COLUMN}}
    rows = find_rows(source, layouts, [*tag_columns, *counters.values()])
    numbers = dict(zip(counters, rows.cells[len(tag_columns) :], strict=True))
    rows = rows._replace(cells=rows.cells[: len(tag_columns)])

    sentence_lines = NONE
    if "sentence" in numbers:
        sentence_lines = rows.line[_rows_with_new_value(source, rows, numbers["sentence"])]
    markers = rows.markers
    if "document" in numbers:
        markers = markers + _documents_in_column(source, rows, numbers["document"])
    words = _Words(source, layouts, rows)
    if "token" in numbers:
        rows = words.without_other_nodes(numbers["token"])

    file_rows = rows.before(source.first_lines[:-1])
    documents = _document_starts(source, rows, sorted(markers, key=_line_of), file_rows)
    breaks = np.concatenate([ints(map(_line_of, documents)), rows.blank_lines, sentence_lines])
    return Table(
        source=source,
        layouts=layouts,
        rows=rows,
        file_rows=file_rows,
        documents=documents,
        sentences=distinct(np.append(rows.before(breaks), len(rows.line))),
        last_words=words.last_words,
        unread_tags=words.unread_tags,
    )


def _line_of(start: DocumentStart) -> int:
    return start.line


def _rows_with_new_value(source: Source, rows: Rows, cells: Cells) -> Ints:
    """The rows at which a column's value changes in its file. An empty cell repeats it."""
    filled = np.flatnonzero(cells.end > cells.start)
    codes, _ = utf8.intern(source.data, *cells.only(filled))
    files = piece_of(source.first_lines, rows.line[filled])
    return filled[changes(codes) | changes(files)]


def _documents_in_column(source: Source, rows: Rows, cells: Cells) -> list[DocumentStart]:
    first_rows = _rows_with_new_value(source, rows, cells)
    ids = utf8.strings(source.data, *cells.only(first_rows))
    return list(map(DocumentStart, rows.line[first_rows].tolist(), ids))


def _document_starts(
    source: Source, rows: Rows, markers: list[DocumentStart], file_rows: Ints
) -> list[DocumentStart]:
    """The markers, and the start of each file that has none before its first row."""
    file_lines = source.first_lines[:-1]
    marker_lines = ints(map(_line_of, markers))
    first_marker = np.searchsorted(marker_lines, file_lines)
    first_marker_line = np.append(marker_lines, _PAST_ALL_LINES)[first_marker]
    next_file_line = np.append(file_lines[1:], _PAST_ALL_LINES)

    has_no_marker = first_marker_line >= next_file_line
    has_earlier_rows = rows.before(first_marker_line) > file_rows
    unmarked_lines = file_lines[has_no_marker | has_earlier_rows].tolist()
    unmarked = [DocumentStart(line, None) for line in unmarked_lines]
    return sorted(markers + unmarked, key=_line_of)


class _Words:
    """Tells the words of numbered files from multiword ranges (`3-4`) and empty nodes (`3.1`)."""

    def __init__(self, source: Source, layouts: Sequence[Layout], rows: Rows) -> None:
        self._source = source
        self._layouts = layouts
        self._rows = rows
        self.last_words: dict[int, int] = {}
        self.unread_tags: list[int] = []

    def without_other_nodes(self, ids: Cells) -> Rows:
        """The words. Where a range alone is tagged, as Stanza does it, it stands for its words."""
        rows = self._rows
        is_word = np.ones(len(rows.line), bool)
        long_ids = np.flatnonzero(ids.end - ids.start >= _SHORTEST_RANGE_BYTES)
        texts = utf8.strings(self._source.data, *ids.only(long_ids))
        files = piece_of(self._source.first_lines, rows.line[long_ids]).tolist()
        for row, text, file in zip(long_ids.tolist(), texts, files, strict=True):
            if node := RANGE_OR_EMPTY_NODE.fullmatch(text):
                first, mark, last = node.groups()
                words = self._words_after(row, ids, int(first), int(last)) if mark == "-" else []
                is_word[self._rows_to_skip(row, words, self._layouts[file])] = False
        return rows if is_word.all() else rows.only(is_word)

    def _words_after(self, range_row: int, ids: Cells, first: int, last: int) -> list[int]:
        """The rows of the words that a range covers, as far as they follow it."""
        words: list[int] = []
        for row in range(range_row + 1, len(ids.start)):
            number = first + len(words)
            if number > last or ids.text(self._source.data, row) != str(number):
                break
            words.append(row)
        return words

    def _rows_to_skip(self, row: int, words: list[int], layout: Layout) -> list[int]:
        tags = self._tags_of(row, layout)
        if tags and words and not any(self._tags_of(word, layout) for word in words):
            return words
        line = int(self._rows.line[row])
        if words:
            self.last_words[line] = int(self._rows.line[words[-1]])
        word_tags = {tag for word in words for tag in self._tags_of(word, layout)}
        if set(tags) - {"O"} and not word_tags - {"O"}:
            self.unread_tags.append(line)
        return [row]

    def _tags_of(self, row: int, layout: Layout) -> list[str]:
        tags = []
        for field, cells in zip(layout.tags, self._rows.cells, strict=False):
            cell = cells.text(self._source.data, row)
            tag = features.value_of(cell, field.key) if field.key else cell
            if tag and tag not in EMPTY_CELLS:
                tags.append(tag)
        return tags
