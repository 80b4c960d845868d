"""Reading column files: their rows become a text, and their tags spans."""

import re
from collections.abc import Sequence

import numpy as np

from normalizer.formats.columns.conll_origin import ColumnOrigin
from normalizer.formats.columns.layout import Layout, find_layouts
from normalizer.formats.columns.rows import DocumentStart, Rows, find_rows
from normalizer.formats.columns.tagging import Tagging
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bytes, Ints, distinct, ints, piece_of, ranges
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans

_NO_SPACE = re.compile(rb"[\t|](?:NoSpaceAfter|NOSPACEAFTER|SpaceAfter=No)")
_NO_GAP = 0
_PAST_ALL_LINES = 2**31 - 1


def read_columns(source: Source, column: str | int | None) -> Corpus:
    """The documents in some column files. `column` is the user's choice of tags, if any."""
    layouts = find_layouts(source, column)
    rows = find_rows(source, layouts)
    file_rows = rows.before(source.first_lines[:-1])
    documents = _document_starts(source, rows, file_rows)
    document_lines = ints(document.line for document in documents)
    document_rows = rows.before(document_lines)
    rows_after_blanks = rows.before(rows.blank_lines)
    sentences = distinct(np.concatenate([document_rows, rows_after_blanks, [len(rows.line)]]))

    text, tokens = _join_tokens(source, rows, _gaps(source, rows, layouts, sentences))
    tagging = _read_tags(source, rows, layouts, sentences, file_rows)
    spans = Spans(
        start=tokens.start[tagging.first].astype(np.int64),
        end=tokens.end[tagging.last].astype(np.int64),
        label=tagging.label,
        document=piece_of(document_rows, tagging.first),
        labels=tagging.labels,
    )
    # In the tokens' own type, as NumPy would otherwise widen them all.
    row_starts = np.append(tokens.start, tokens.start.dtype.type(len(text)))
    wide_layouts = [layout for layout in layouts if layout.width > 2]
    return Corpus(
        text=text,
        bounds=np.append(row_starts[document_rows].astype(np.int64), len(text)),
        ids=[document.id for document in documents],
        anchors=source.lines.start[document_lines].astype(np.int64),
        spans=spans,
        origin=ColumnOrigin(
            source=source,
            rows=rows,
            tokens=tokens,
            tagging=tagging,
            sentences=sentences,
            merges_neighbours=tagging.merges_neighbours,
            extras=("other columns",) if wide_layouts else (),
        ),
        breaks=row_starts[sentences[:-1]].astype(np.int64),
        unit="sentence",
        tokens=tokens,
        faults=rows.faults + _tag_faults(rows, tagging),
        notes=_column_notes(wide_layouts),
    )


def _document_starts(source: Source, rows: Rows, file_rows: Ints) -> list[DocumentStart]:
    """The markers, and the start of each file that has none before its first row."""
    file_lines = source.first_lines[:-1]
    marker_lines = ints(marker.line for marker in rows.markers)
    first_marker = np.searchsorted(marker_lines, file_lines)
    first_marker_line = np.append(marker_lines, _PAST_ALL_LINES)[first_marker]
    next_file_line = np.append(file_lines[1:], _PAST_ALL_LINES)

    has_no_marker = first_marker_line >= next_file_line
    has_earlier_rows = rows.before(first_marker_line) > file_rows
    unmarked_lines = file_lines[has_no_marker | has_earlier_rows].tolist()
    unmarked = [DocumentStart(line, None) for line in unmarked_lines]
    return sorted(rows.markers + unmarked, key=lambda start: start.line)


def _gaps(source: Source, rows: Rows, layouts: Sequence[Layout], sentences: Ints) -> Bytes:
    """The byte after each token: a space, a line feed after a sentence, or _NO_GAP."""
    gaps = np.full(len(rows.line), ord(" "), np.uint8)
    may_say_no_space = any(layout.header for layout in layouts)
    if may_say_no_space and len(gaps):
        marks = ints(mark.start() for mark in _NO_SPACE.finditer(source.data))
        row = piece_of(rows.token_start, marks)
        is_in_row = (row >= 0) & (marks < source.lines.end[rows.line[row]])
        gaps[row[is_in_row]] = _NO_GAP
    last_rows = sentences[sentences > 0] - 1
    gaps[last_rows] = ord("\n")
    return gaps


def _join_tokens(source: Source, rows: Rows, gaps: Bytes) -> tuple[bytes, Tokens]:
    """The text that the tokens and their gaps make, and each token's range in it."""
    token_sizes = rows.token_end - rows.token_start
    sizes = token_sizes + (gaps != _NO_GAP)
    bounds: Ints = np.zeros(len(sizes) + 1, rows.token_start.dtype)
    np.cumsum(sizes, out=bounds[1:])
    tokens = Tokens(bounds[:-1], bounds[:-1] + token_sizes)

    text = np.empty(bounds[-1], np.uint8)
    for first in range(0, len(gaps), thresholds.ROWS_AT_ONCE):
        part = slice(first, first + thresholds.ROWS_AT_ONCE)
        # A token is copied with the byte after it, which its gap then replaces.
        copied = utf8.byte_at(source.data, ranges(rows.token_start[part], sizes[part]))
        start = bounds[first]
        text[start : start + len(copied)] = copied
        has_gap = gaps[part] != _NO_GAP
        text[tokens.end[part][has_gap]] = gaps[part][has_gap]
    return text.tobytes(), tokens


def _read_tags(
    source: Source, rows: Rows, layouts: Sequence[Layout], sentences: Ints, file_rows: Ints
) -> Tagging:
    """The entities in the tag cells. Most cells hold O, and those are never decoded."""
    is_outside = rows.tag_end - rows.tag_start == 1
    is_outside &= utf8.byte_at(source.data, rows.tag_start) == ord("O")
    tagged = np.flatnonzero(~is_outside)
    file_has_tags = np.array([layout.has_tags for layout in layouts])
    if not file_has_tags.all():
        tagged = tagged[file_has_tags[piece_of(file_rows, tagged)]]
    codes, tags = utf8.intern(source.data, rows.tag_start[tagged], rows.tag_end[tagged])
    return Tagging(tagged, codes, tags, breaks=sentences, files=file_rows)


def _tag_faults(rows: Rows, tagging: Tagging) -> list[Fault]:
    return [
        Fault(code, int(rows.tag_start[row]), int(rows.tag_end[row]), message)
        for code, row, message in tagging.faults()
    ]


def _column_notes(layouts: Sequence[Layout]) -> list[str]:
    names = {layout.tag_name for layout in layouts}
    return sorted(f"Tags were read from column {name}; --column picks another." for name in names)
