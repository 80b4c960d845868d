"""A column file's layout, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from normalizer.formats.columns.tags import is_tag
from normalizer.model.errors import AnnonormError
from normalizer.model.source import Source

DOCUMENT_START = "-DOCSTART-"
_NO_COLUMN = -1
_SAMPLE_BYTES = 2**13
_SAMPLE_ROWS = 16
_TOKEN_HEADINGS = ("token", "tokens", "word", "words", "form")
_TAG_HEADINGS = ("ne-coarse-lit", "ner", "ner_tags", "ne", "tag", "label")  # the likeliest first
_CHUNK_TAGS = ("B-NP", "I-NP", "B-VP", "I-VP")
_WIDTH_WITH_CHUNKS = 4  # a token, its part of speech, a chunk and an entity
_ROW_NUMBER = re.compile(r"[0-9]{1,5}")
_LINE = re.compile(r"[^\s][^\r\n]*")
_BLANKS = re.compile(r"[ \t]+")


class Layout(NamedTuple):
    """How many columns a file has, and which hold its tokens and tags. They count from 0."""

    width: int
    token: int
    tag: int
    header: Sequence[str] = ()

    @property
    def has_tags(self) -> bool:
        """False for a file of bare tokens."""
        return self.tag != _NO_COLUMN

    @property
    def tag_name(self) -> str:
        """The tag column as `--column` would name it."""
        return self.header[self.tag] if self.header else str(self.tag + 1)


class _Sample(NamedTuple):
    """A file's header, if it has one, and those of its first rows that have its usual width."""

    header: list[str]
    headings: list[str]  # the header, with letter case folded
    width: int
    rows: list[list[str]]
    is_numbered: bool  # its first column counts each sentence's tokens

    def holds_tags(self, column: int) -> bool:
        """Whether most of a column's cells are tags."""
        tags = sum(is_tag(row[column]) for row in self.rows)
        return tags > len(self.rows) / 2

    def holds_chunks(self, column: int) -> bool:
        """Whether a column marks phrases, beside another for entities."""
        if self.width < _WIDTH_WITH_CHUNKS:
            return False
        return any(row[column] in _CHUNK_TAGS for row in self.rows)

    def columns_besides(self, token: int) -> list[int]:
        """All columns but the tokens'."""
        return [column for column in range(self.width) if column != token]


def find_layouts(source: Source, column: str | int | None) -> list[Layout]:
    """Each file's layout. `column` is the user's choice of tags: a heading or a number."""
    layouts = []
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        sample = _sample_of(_first_lines(source.data, start, end))
        token = _token_column(sample)
        if column is None:
            tag = _likeliest_tag_column(sample, token)
        else:
            tag = _chosen_tag_column(sample, token, column, file.path)
        layouts.append(Layout(width=sample.width, token=token, tag=tag, header=sample.header))
    return layouts


def _first_lines(data: bytes, start: int, end: int) -> str:
    """The beginning of a file, in whole lines unless the first is very long."""
    limit = start + _SAMPLE_BYTES
    if end > limit:
        last_line_end = data.rfind(b"\n", start, limit)
        end = last_line_end if last_line_end > 0 else limit
    return data[start:end].decode(errors="ignore")


def _sample_of(head: str) -> _Sample:
    rows = _first_rows(head)
    header: list[str] = []
    if rows and _is_header(rows[0]):
        header = rows.pop(0)
        width = len(header)
    else:
        rows = _without_padding(rows)
        width = _usual_width(rows)
    rows = [row for row in rows if len(row) == width]
    return _Sample(
        header=header,
        headings=[heading.casefold() for heading in header],
        width=width,
        rows=rows,
        is_numbered=width > 2 and _counts_rows([row[0] for row in rows]),
    )


def _first_rows(head: str) -> list[list[str]]:
    """The cells of the first lines that are no comment or marker; failing those, of any tagged."""
    lines = (line[0] for line in _LINE.finditer(head))
    plain_lines = (line for line in lines if not line.startswith(("#", DOCUMENT_START)))
    rows = [_cells_of(line) for line in islice(plain_lines, _SAMPLE_ROWS)]
    if rows:
        return rows
    return [cells for cells in map(_cells_of, _LINE.findall(head)) if is_tag(cells[-1])]


def _cells_of(line: str) -> list[str]:
    line = line.strip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return _BLANKS.split(line)


def _is_header(cells: Sequence[str]) -> bool:
    names_tokens = any(cell.casefold() in _TOKEN_HEADINGS for cell in cells[:2])
    return len(cells) > 1 and names_tokens and not any(map(is_tag, cells))


def _without_padding(rows: list[list[str]]) -> list[list[str]]:
    """Without empty cells, if that evens the rows out: their cells are aligned with tabs."""
    filled = [[cell for cell in row if cell] for row in rows]
    widths = set(map(len, rows))
    filled_widths = set(map(len, filled))
    return filled if len(filled_widths) < len(widths) else rows


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells. In a tie, one that leaves room for a tag wins."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width > 1), default=2)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column numbers each sentence's tokens, from 0 or from 1."""
    if len(cells) < 2 or not all(map(_ROW_NUMBER.fullmatch, cells)):
        return False
    numbers = [int(cell) for cell in cells]
    return all(number in (0, 1, previous + 1) for previous, number in pairwise([0, *numbers]))


def _token_column(sample: _Sample) -> int:
    for column, heading in enumerate(sample.headings):
        if heading in _TOKEN_HEADINGS:
            return column
    tags_lead = sample.width == 2 and sample.holds_tags(0) and not sample.holds_tags(1)
    return 1 if sample.is_numbered or tags_lead else 0


def _likeliest_tag_column(sample: _Sample, token: int) -> int:
    for heading in _TAG_HEADINGS:
        if heading in sample.headings:
            return sample.headings.index(heading)
    others = sample.columns_besides(token)
    # The last column is conlleval's choice. Numbered files list nested entities after the rest.
    preferred = others if sample.is_numbered else others[::-1]
    for column in preferred:
        if sample.holds_tags(column) and not sample.holds_chunks(column):
            return column
    return others[-1] if others else _NO_COLUMN


def _chosen_tag_column(sample: _Sample, token: int, chosen: str | int, path: str) -> int:
    """The column with a heading, or with a number from 1 or from -1."""
    columns = {heading: column for column, heading in enumerate(sample.headings)}
    for column in sample.columns_besides(token):
        columns[str(column + 1)] = column
        columns[str(column - sample.width)] = column
    name = str(chosen).casefold()
    if name not in columns:
        numbers = f"1 to {sample.width}, of which {token + 1} holds the tokens"
        known = ", ".join(sample.header) or numbers
        raise AnnonormError(f"{path} has no tag column '{chosen}'. Its columns: {known}.")
    return columns[name]
