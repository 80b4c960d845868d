"""CoNLL and its kin: one token a row, sentences between blank lines, tags in a column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from normalizer.formats.columns.layout import SAMPLE_BYTES, Layout, sniff
from normalizer.formats.columns.rows import Rows, find_rows
from normalizer.formats.columns.tagging import Entities, Tagging
from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bools, Ints, among, distinct, ints, piece_of, ranges
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Fault
from normalizer.model.origin import Fences, Origin
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit

_NO_SPACE = re.compile(rb"[\t|](?:NoSpaceAfter|NOSPACEAFTER|SpaceAfter=No)")
_NO_LINE = 2**31 - 1


@dataclass(eq=False, kw_only=True)
class ColumnOrigin(Origin):
    rows: Rows
    tokens: Tokens
    tagging: Tagging
    sentences: Ints  # the first row of each, and the number of rows

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        if not len(self.tokens.start):
            return starts * 0, ends * 0
        row = np.maximum(piece_of(self.tokens.start, starts), 0)
        return self.rows.token_start[row].astype(np.int64), self.rows.token_end[row].astype(
            np.int64
        )

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        line = self.rows.line[piece_of(self.tokens.start, spans.start[rows])]
        starts, ends = (edge[line].astype(np.int64) for edge in self.source.lines)
        return starts, ends

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences:
        sentence = piece_of(self.sentences, piece_of(self.tokens.start, spans.start[rows]))
        first, last = self.sentences[sentence], self.sentences[sentence + 1] - 1
        return Fences(self.tokens.start[first], self.tokens.end[last])

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        return among(positions, self.tokens.end if at_end else self.tokens.start)

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        changed = np.flatnonzero(after.differs_from(before))
        return self._edits(self.tagging.retag(self._entities(after), changed))

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        return self._edits(self.tagging.replace(self._entities(spans)))

    def _entities(self, spans: Spans) -> Entities:
        first, last = (
            piece_of(self.tokens.start, spans.start),
            piece_of(self.tokens.start, spans.end - 1),
        )
        return Entities(first, last, spans.label, spans.labels)

    def _edits(self, tags: dict[int, str]) -> Iterable[Edit]:
        rows = ints(tags)
        starts, ends = self.rows.tag_start[rows].tolist(), self.rows.tag_end[rows].tolist()
        return zip(starts, ends, map(str.encode, tags.values()), strict=True)


def _read(source: Source, reading: Reading) -> Corpus:
    data = source.data
    layouts = [
        sniff(_head(data, start, end), reading.settings.column, file.path)
        for file, (start, end) in zip(source.files, source.extents(), strict=True)
    ]
    rows = find_rows(source, layouts)
    file_lines = source.first_lines[:-1]
    file_rows = rows.before(file_lines)
    marker_lines, ids = _documents(rows, file_lines, file_rows)
    document_rows = rows.before(marker_lines)
    blank_rows = rows.before(rows.blank_lines)
    sentences = distinct(np.concatenate([document_rows, blank_rows, [len(rows.line)]]))
    text, tokens = _join_tokens(source, rows, sentences, any(layout.header for layout in layouts))

    is_outside = (rows.tag_end - rows.tag_start == 1) & (utf8.byte_at(data, rows.tag_start) == 79)
    tagged = np.flatnonzero(~is_outside)
    has_tags = np.array([layout.tag >= 0 for layout in layouts])
    if not has_tags.all():
        tagged = tagged[has_tags[piece_of(file_rows, tagged)]]
    cells = rows.tag_start[tagged], rows.tag_end[tagged]
    tagging = Tagging(tagged, *utf8.intern(data, *cells), sentences, file_rows)
    faults = rows.faults + [
        Fault(code, int(rows.tag_start[row]), int(rows.tag_end[row]), message)
        for code, row, message in tagging.faults()
    ]
    start, end = (
        tokens.start[tagging.first].astype(np.int64),
        tokens.end[tagging.last].astype(np.int64),
    )
    document = piece_of(document_rows, tagging.first)
    row_starts = np.append(tokens.start, tokens.start.dtype.type(len(text)))
    wide = [layout for layout in layouts if layout.width > 2]
    return Corpus(
        text=text,
        bounds=np.append(row_starts[document_rows].astype(np.int64), len(text)),
        ids=ids,
        anchors=source.lines.start[marker_lines].astype(np.int64),
        spans=Spans(start, end, tagging.label, document, tagging.labels),
        origin=ColumnOrigin(
            source=source,
            rows=rows,
            tokens=tokens,
            tagging=tagging,
            sentences=sentences,
            merges_neighbours="IO" in tagging.schemes,
            extras=("other columns",) if wide else (),
        ),
        breaks=row_starts[sentences[:-1]].astype(np.int64),
        unit="sentence",
        tokens=tokens,
        faults=faults,
        notes=_notes(wide),
    )


def _notes(layouts: Sequence[Layout]) -> list[str]:
    return sorted(
        {
            f"Tags were read from column {layout.tag_name}; --column picks another."
            for layout in layouts
        }
    )


def _head(data: bytes, start: int, end: int) -> str:
    """The first whole lines of a file."""
    if end > start + SAMPLE_BYTES:
        end = max(data.rfind(b"\n", start, start + SAMPLE_BYTES), 0) or start + SAMPLE_BYTES
    return data[start:end].decode(errors="ignore")


def _documents(rows: Rows, file_lines: Ints, file_rows: Ints) -> tuple[Ints, list[str | None]]:
    """The line at which each document starts, and its id. A file starts one if no marker does."""
    marked = ints(line for line, _ in rows.documents)
    next_marker = np.append(marked, _NO_LINE)[np.searchsorted(marked, file_lines)]
    next_file = np.append(file_lines[1:], _NO_LINE)
    unmarked = (next_marker >= next_file) | (rows.before(next_marker) > file_rows)
    starts = rows.documents + [(line, None) for line in file_lines[unmarked].tolist()]
    starts.sort(key=lambda start: start[0])
    return ints(line for line, _ in starts), [name for _, name in starts]


def _join_tokens(
    source: Source, rows: Rows, sentences: Ints, may_say_no_space: bool
) -> tuple[bytes, Tokens]:
    """The tokens with a space after each, or a line feed after a sentence."""
    gap = np.full(len(rows.line), ord(" "), np.uint8)
    if may_say_no_space and len(gap):
        marks = ints(mark.start() for mark in _NO_SPACE.finditer(source.data))
        row = piece_of(rows.token_start, marks)
        gap[row[(row >= 0) & (marks < source.lines.end[rows.line[row]])]] = 0
    gap[sentences[sentences > 0] - 1] = ord("\n")
    token_sizes = rows.token_end - rows.token_start
    sizes = token_sizes + (gap > 0)
    bounds: Ints = np.zeros(len(sizes) + 1, rows.token_start.dtype)
    np.cumsum(sizes, out=bounds[1:])
    tokens = Tokens(bounds[:-1], bounds[:-1] + token_sizes)
    text = np.empty(bounds[-1], np.uint8)
    for first in range(0, len(gap), thresholds.ROWS_AT_ONCE):
        part = slice(first, first + thresholds.ROWS_AT_ONCE)
        piece = utf8.byte_at(source.data, ranges(rows.token_start[part], sizes[part]))
        text[bounds[first] : bounds[first] + len(piece)] = piece
        spaced = gap[part] > 0
        text[tokens.end[part][spaced]] = gap[part][spaced]
    return text.tobytes(), tokens


_USUAL_SUFFIXES = (".conll", ".bio", ".iob", ".iob2", ".bioes", ".bilou", ".tsv")
_TAG_CELL = re.compile(r"(?:^|\t)(?:O|[BIESLU]-\S+)\t|[ \t](?:O|[BIESLUM]-\S+)[ \t]*$")


def _shows_tagged_rows(head: Head) -> bool:
    """Whether the first lines look like rows with a tag."""
    uncommented = (line for line in head.lines() if line[0] != "#")
    rows = list(islice(uncommented, 16))
    tagged = sum(1 for row in rows if _TAG_CELL.search(row))
    if not tagged:
        return False
    widths = [len(row.split()) for row in rows]
    if len(rows) == 1 and "\t" not in rows[0] and (widths[0] > 2 or head.has_end_tag):
        return False
    # Prose can end a line with "O" or "U-boat", but hardly most lines, all equally long.
    equally_long = max(map(widths.count, widths))
    if tagged / len(rows) >= 4 / 5 and equally_long / len(rows) >= 1 / 2:
        return True
    return tagged / len(rows) >= 1 / 3 and equally_long == len(rows) and not head.has_end_tag


def _written_rows(draft: Draft) -> Iterator[str]:
    """A document's lines, with BIO tags."""
    text = draft.document.text
    spans = iter(draft.document.spans)
    span = next(spans, None)
    for sentence in draft.sentences:
        for start, end in sentence:
            while span and span.end <= start:
                span = next(spans, None)
            if span is None or start < span.start:
                tag = "O"
            elif start == span.start:
                tag = f"B-{span.label}"
            else:
                tag = f"I-{span.label}"
            yield f"{text[start:end]}\t{tag}\n"
        yield "\n"


class Conll(Format):
    """Column files. Only the cells of the tag column are ever rewritten."""

    name = "conll"
    capacity = Capacity(
        nested_spans=False,
        crossing_spans=False,
        empty_spans=False,
        spans_inside_tokens=False,
        spaces_in_labels=False,
    )
    is_editable = True
    has_tag_columns = True
    leaves_cores_free = True
    written_suffixes = (".conll",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts with tagged rows, or has a usual suffix and is no tagged text."""
        if head.suffix in _USUAL_SUFFIXES and not head.has_end_tag:
            return True
        return _shows_tagged_rows(head)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file with a token and a BIO tag in each row."""
        lines = []
        for draft in drafts:
            if draft.id is not None:
                lines.append(f"# document_id = {draft.id}\n")
            elif len(drafts) > 1:
                lines.append("-DOCSTART-\tO\n\n")
            lines.extend(_written_rows(draft))
        return ["".join(lines)]

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = Conll()
