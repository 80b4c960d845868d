"""The first rows of a column file, and what they show."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from normalizer.formats.columns import headings
from normalizer.formats.columns.dialect import (
    COMMAS,
    QUOTED_TABS,
    SEMICOLONS,
    TABS,
    WHITESPACE,
    Dialect,
)
from normalizer.formats.columns.headings import CONLLU, columns_headed
from normalizer.formats.columns.tags import CHUNK_TAGS, is_labelled_tag, is_tag

DOCUMENT_START = "-DOCSTART-"
SENTENCE_BOUNDARY = "-X-"  # conlleval's
_WIDTH_WITH_CHUNKS = 4  # a token, its part of speech, a chunk and an entity
RANGE_OR_EMPTY_NODE = re.compile(r"([0-9]{1,5})([-.])([0-9]{1,5})")

_CONLL_2012_WIDTH = 11  # at the least
_SAMPLE_ROWS = 16
_MOST = 4 / 5  # of those rows
_FEWEST_FOR_PLACES = 4  # rows
_SENTENCE_WORDS = 3  # at the least
_NUMBER = re.compile(r"[0-9]{1,9}")
_LINE = re.compile(r"[^\r\n]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n\s*\S")
_DECLARED_COLUMNS = re.compile(r"^# *global\.columns *= *(\S[^\r\n]*)", re.MULTILINE)
_QUOTED_LAST_CELL = re.compile(r'\t"[^"\t]*"[ \t]*$')
_HEAD = CONLLU.index("HEAD")


class Sample(NamedTuple):
    """A file's header, if it has one, and those of its first rows that have its usual width."""

    dialect: Dialect
    header: Sequence[str]
    has_header_row: bool  # CoNLL-U's columns have names without one
    headings: list[str]  # the header in its plain form
    width: int
    rows: list[list[str]]
    is_even: bool  # most of the first rows have that width
    is_numbered: bool  # its first column counts each sentence's tokens
    numbers_sentences: bool  # its first column has no heading, and counts the sentences
    has_begin_marker: bool  # of a document, as CoNLL-2012 writes it

    @property
    def is_conllu(self) -> bool:
        """Whether it is CoNLL-U or CoNLL-U Plus."""
        return bool(self.header) and not self.has_header_row

    def cells(self, column: int) -> list[str]:
        """The cells of one column."""
        return [row[column] for row in self.rows]

    def headed(self, *kinds: re.Pattern[str]) -> list[int]:
        """The columns whose heading is of one of some kinds, kind by kind."""
        return columns_headed(self.headings, *kinds)

    def holds_tags(self, column: int) -> bool:
        """Whether most of a column's cells are tags."""
        tags = [cell for cell in self.cells(column) if is_tag(cell)]
        if self.is_conllu:  # some treebanks have parts of speech such as S and E
            tags = [tag for tag in tags if tag == "O" or is_labelled_tag(tag)]
        return len(tags) > len(self.rows) / 2

    def holds_chunks(self, column: int) -> bool:
        """Whether a column marks phrases, beside another for entities."""
        if self.width < _WIDTH_WITH_CHUNKS:
            return False
        return any(cell in CHUNK_TAGS for cell in self.cells(column))

    def holds_places(self, column: int) -> bool:
        """Whether a column says where each row is: by a number, or by a name that seldom varies."""
        cells = self.cells(column)
        if len(cells) < _FEWEST_FOR_PLACES:
            return False
        repeats = sum(previous == cell for previous, cell in pairwise(cells))
        return repeats >= _MOST * (len(cells) - 1) or all(map(_NUMBER.fullmatch, cells))

    def holds_sentences(self, column: int) -> bool:
        """Whether most of a column's cells have several words, and no row is outside entities."""
        long_cells = [cell for cell in self.cells(column) if len(cell.split()) >= _SENTENCE_WORDS]
        return len(long_cells) > len(self.rows) / 2 and not any("O" in row for row in self.rows)

    @property
    def has_tags(self) -> bool:
        """Whether some column holds tags."""
        return any(map(self.holds_tags, range(self.width)))

    @property
    def lists_tokens(self) -> bool:
        """Whether it is CoNLL-U, or a table with tags or with a column headed as tokens."""
        if self.is_conllu:
            return True
        if self.has_tags:
            return bool(self.dialect.separator or self.header)
        if not self.dialect.separator or not self.is_even:
            return False
        tokens = [cell for column in self.headed(headings.TOKEN) for cell in self.cells(column)]
        has_outside_tags = len(self.rows) > 1 and "O" in self.cells(self.width - 1)
        return has_outside_tags or (bool(tokens) and not any(" " in token for token in tokens))

    @property
    def is_conll_2012(self) -> bool:
        """Whether it has the markers of OntoNotes or its columns of brackets, and no tags."""
        has_brackets = self.width >= _CONLL_2012_WIDTH and any("*" in row for row in self.rows)
        is_alike = self.has_begin_marker or (has_brackets and not self.header)
        return is_alike and not self.has_tags

    @property
    def lists_offsets(self) -> bool:
        """Whether each row is a whole span with its start and end, and no token."""
        if self.is_conllu:
            return False
        has_outside_tag = any("O" in row for row in self.rows)
        if self.headed(headings.START) and self.headed(headings.END):
            names_tokens = bool(self.headed(headings.TOKEN, headings.TEXT))
            return not (names_tokens and (self.has_tags or has_outside_tag))
        if self.header or has_outside_tag or not self.rows or self.has_tags:
            return False
        return any(self._holds_ranges(column) for column in range(self.width - 1))

    def _holds_ranges(self, column: int) -> bool:
        """Whether a column holds numbers, and the next one greater numbers."""
        starts = self.cells(column)
        ends = self.cells(column + 1)
        if not all(map(_NUMBER.fullmatch, starts + ends)):
            return False
        return all(int(start) < int(end) for start, end in zip(starts, ends, strict=True))


def sample_of(head: str) -> Sample:
    """What the beginning of a file shows."""
    lines = _first_lines(head)
    dialect = _dialect_of(lines)
    rows = [cells for cells in map(dialect.cells, lines) if any(cells)]
    header = _declared_header(head)
    has_header_row = not header and bool(rows) and _is_header(rows[0])
    if has_header_row:
        header = _with_row_names(rows.pop(0), rows)
    elif not header:
        rows = rows if dialect.separator else _without_padding(rows)
        header = _conllu_header(rows)

    width = len(header) or _usual_width(rows)
    if header:
        rows = [row + [""] * (width - len(row)) for row in rows]
    usual_rows = [row[:width] for row in rows if len(row) >= width and not any(row[width:])]
    words = [row for row in usual_rows if not RANGE_OR_EMPTY_NODE.fullmatch(row[0])]
    numbers = _numbers_in([row[0] for row in words]) if width > 2 else []
    numbers_sentences = not header and _counts_sentences(numbers) and not _BLANK_LINE.search(head)
    is_conllu = bool(header) and not has_header_row
    if is_conllu and any("\t" in line for line in lines):
        dialect = TABS
    is_numbered = header[0] == "ID" if is_conllu else _counts_tokens(numbers)
    return Sample(
        dialect=dialect,
        header=header,
        has_header_row=has_header_row,
        headings=[headings.plain(heading) for heading in header],
        width=width,
        rows=words if is_numbered else usual_rows,
        is_even=len(usual_rows) >= _MOST * len(rows),
        is_numbered=is_numbered and not numbers_sentences,
        numbers_sentences=numbers_sentences,
        has_begin_marker="#begin document" in head,
    )


def _lines_with_ink(head: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(head) if not line[0].isspace())


def _first_lines(head: str) -> list[str]:
    """The first lines that are no comment or marker; failing those, any that end in a tag."""
    markers = ("#", DOCUMENT_START, SENTENCE_BOUNDARY)
    plain_lines = (line for line in _lines_with_ink(head) if not line.lstrip().startswith(markers))
    if lines := list(islice(plain_lines, _SAMPLE_ROWS)):
        return lines
    return [line for line in _lines_with_ink(head) if is_tag(line.split()[-1])]


def _dialect_of(lines: Sequence[str]) -> Dialect:
    if not lines:
        return WHITESPACE
    if "\t" in lines[0].strip():
        return _dialect_with_tabs(lines)
    for dialect in (SEMICOLONS, COMMAS):
        is_used = any(dialect.separator in line for line in lines[:2])  # the first may be a title
        if is_used and _is_written_in(dialect, lines):
            return dialect
    return WHITESPACE


def _dialect_with_tabs(lines: Sequence[str]) -> Dialect:
    """Spaces part cells too, unless the file is a table whose cells may be empty or quoted."""
    if all(map(_QUOTED_LAST_CELL.search, lines)):
        return QUOTED_TABS
    if not _is_header(WHITESPACE.cells(lines[0].replace('"', ""))):
        return WHITESPACE
    if '"' in lines[0]:
        return QUOTED_TABS
    header = [headings.plain(cell) for cell in TABS.cells(lines[0])]
    may_have_empty_cells = not header[0] or columns_headed(header, headings.SENTENCE)
    return TABS if may_have_empty_cells else WHITESPACE


def _is_written_in(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether a separator makes a table of some lines, and is not just a part of their tokens."""
    rows = [dialect.cells(line) for line in lines]
    if _is_header(rows[0]):
        return True
    if sum(len(row) > 1 for row in rows) < _MOST * len(rows):
        return False
    has_tags_after_spaces = any(is_tag(field) for line in lines for field in line.split()[1:])
    if not has_tags_after_spaces:
        return any(character.isalpha() for character in lines[0])
    has_tags = all(any(map(is_tag, row[1:])) for row in rows)
    return has_tags and any(row[0] for row in rows) and len(rows) > 1


def _is_header(cells: Sequence[str]) -> bool:
    if len(cells) < 2 or any(map(is_tag, cells)):
        return False
    if list(cells) == ["", *map(str, range(len(cells) - 1))]:
        return True  # pandas numbers the columns that have no name
    if any(cell == "_" or cell.isdigit() for cell in cells):
        return False
    plain = [headings.plain(cell) for cell in cells]
    kinds = (headings.TOKEN, headings.ENTITY, headings.TAG)
    names_offsets = columns_headed(plain, headings.START) and columns_headed(plain, headings.END)
    return bool(columns_headed(plain, *kinds) or names_offsets)


def _with_row_names(header: list[str], rows: Sequence[list[str]]) -> list[str]:
    """R gives the column of row numbers no heading, not even an empty one."""
    is_one_short = all(len(row) == len(header) + 1 and row[0].isdigit() for row in rows)
    return ["", *header] if rows and is_one_short else header


def _declared_header(head: str) -> list[str]:
    declared = _DECLARED_COLUMNS.search(head) if "global.columns" in head else None
    return declared[1].split() if declared else []


def _conllu_header(rows: Sequence[list[str]]) -> list[str]:
    """CoNLL-U's headings if the rows have its shape, and a number for each further column."""
    width = _usual_width(rows)
    if width < len(CONLLU):
        return []
    for row in rows:
        if len(row) != width:
            continue
        has_id = row[0].isdigit() or RANGE_OR_EMPTY_NODE.fullmatch(row[0])
        has_head = row[_HEAD] == "_" or row[_HEAD].isdigit()
        if not has_id or not has_head:
            return []
    return [*CONLLU, *map(str, range(len(CONLLU) + 1, width + 1))]


def _without_padding(rows: list[list[str]]) -> list[list[str]]:
    """Without empty cells, if that evens the rows out: their cells are aligned with tabs."""
    filled = [[cell for cell in row if cell] for row in rows]
    widths = set(map(len, rows))
    filled_widths = set(map(len, filled))
    return filled if len(filled_widths) < len(widths) else rows


def _usual_width(rows: Sequence[list[str]]) -> int:
    """The commonest number of cells. In a tie, one that leaves room for a tag wins."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width > 1), default=2)


def _numbers_in(cells: Sequence[str]) -> list[int]:
    """The cells as numbers, if there are several and all are numbers."""
    if len(cells) < 2 or not all(map(_NUMBER.fullmatch, cells)):
        return []
    return [int(cell) for cell in cells]


def _counts_tokens(numbers: Sequence[int]) -> bool:
    """Whether numbers count upwards, and start again only from 0 or from 1."""
    steps = pairwise(numbers)
    return bool(numbers) and all(number in (0, 1, previous + 1) for previous, number in steps)


def _counts_sentences(numbers: Sequence[int]) -> bool:
    """Whether numbers repeat, and never fall."""
    return len(set(numbers)) < len(numbers) and list(numbers) == sorted(numbers)
