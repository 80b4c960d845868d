"""The text that the tokens of column files make."""

import numpy as np

from normalizer.formats.columns.rows import Cells
from normalizer.formats.columns.table import Table
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import NONE, Bytes, Ints, among, ints, piece_of, ranges
from normalizer.model.corpus import Tokens

_NO_SPACE_MARKS = (b"NoSpaceAfter", b"NOSPACEAFTER", b"SpaceAfter=No")
_PRECEDES_MARK = utf8.one_of(b'\t |,;"')
_NO_GAP = 0


def join_tokens(table: Table) -> tuple[bytes, Tokens]:
    """The text, and each token's range in it."""
    text, tokens = _joined(table.source.data, table.rows.token, _gaps(table))
    escapes = _doubling_quotes(table, tokens, text)
    if len(escapes):
        text = np.delete(text, escapes)
        start, end = (edges - np.searchsorted(escapes, edges) for edges in tokens)
        tokens = Tokens(start, end)
    return text.tobytes(), tokens


def _gaps(table: Table) -> Bytes:
    """The byte after each token: a space, a line feed after a sentence, or _NO_GAP."""
    gaps = np.full(len(table.rows.line), ord(" "), np.uint8)
    if len(gaps) and any(layout.other_columns for layout in table.layouts):
        gaps[_rows_without_space(table)] = _NO_GAP
    last_rows = table.sentences[table.sentences > 0] - 1
    gaps[last_rows] = ord("\n")
    return gaps


def _rows_without_space(table: Table) -> Ints:
    """The rows that say that no space follows them, or whose multiword range says so."""
    source = table.source
    rows = table.rows
    marks = np.concatenate([_find_mark(source.data, mark) for mark in _NO_SPACE_MARKS])
    lines = piece_of(source.lines.start, marks)
    if table.last_words:
        lines = ints(table.last_words.get(line, line) for line in lines.tolist())
    is_in_row = among(lines, rows.line)
    marked = piece_of(rows.line, lines[is_in_row])
    is_the_token = marks[is_in_row] == rows.token.start[marked]
    unspaced: Ints = marked[~is_the_token]
    return unspaced


def _find_mark(data: bytes, mark: bytes) -> Ints:
    """Where a mark stands at the start of a cell or of an item."""
    if mark not in data:
        return NONE
    starts = utf8.find(data, mark[: utf8.WORD_BYTES])
    is_whole = utf8.starts_with(data, starts + utf8.WORD_BYTES, mark[utf8.WORD_BYTES :])
    return starts[is_whole & _PRECEDES_MARK[utf8.byte_at(data, starts - 1)]]


def _joined(data: bytes, cells: Cells, gaps: Bytes) -> tuple[Bytes, Tokens]:
    token_sizes = cells.end - cells.start
    sizes = token_sizes + (gaps != _NO_GAP)
    bounds: Ints = np.zeros(len(sizes) + 1, cells.start.dtype)
    np.cumsum(sizes, out=bounds[1:])
    tokens = Tokens(bounds[:-1], bounds[:-1] + token_sizes)

    text = np.empty(bounds[-1], np.uint8)
    for first in range(0, len(gaps), thresholds.ROWS_AT_ONCE):
        part = slice(first, first + thresholds.ROWS_AT_ONCE)
        # A token is copied with the byte after it, which its gap then replaces.
        copied = utf8.byte_at(data, ranges(cells.start[part], sizes[part]))
        start = bounds[first]
        text[start : start + len(copied)] = copied
        has_gap = gaps[part] != _NO_GAP
        text[tokens.end[part][has_gap]] = gaps[part][has_gap]
    return text, tokens


def _doubling_quotes(table: Table, tokens: Tokens, text: Bytes) -> Ints:
    """The places in the text of the quotes that only double another, in a quoted token."""
    file_is_quoted = np.array([layout.dialect.is_quoted for layout in table.layouts], bool)
    if not file_is_quoted.any():
        return NONE
    quotes = np.flatnonzero(text == ord('"'))
    rows = piece_of(tokens.start, quotes)
    follows_quote = utf8.byte_at(table.source.data, table.rows.token.start[rows] - 1) == ord('"')
    is_doubled = follows_quote & file_is_quoted[piece_of(table.file_rows, rows)]
    second_quotes: Ints = quotes[is_doubled][1::2]
    return second_quotes
