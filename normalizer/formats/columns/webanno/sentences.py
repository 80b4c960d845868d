"""The body of a file: its sentences as one text, and the rows that lie in it."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, NoReturn

from normalizer.formats.columns.webanno.escapes import unescape_java
from normalizer.formats.columns.webanno.layers import UnreadableError
from normalizer.formats.standoff.countings import CODE_POINTS, UTF16, Range, Ruler
from normalizer.model.findings import Fault

# A longer gap between sentences is closed to a line feed.
_LONGEST_GAP = 10_000
_ROW_START = rb"\d++-\d++(?P<sub>\.\d++)?\t(?P<start>\d{1,15})-(?P<end>\d{1,15})\t"
_ROW = re.compile(_ROW_START + rb"(?P<token>[^\t\r\n]*+)\t?(?P<cells>[^\r\n]*+)\r?\n?")
# Cells whose annotations all have a number, and then the rows of tokens that only repeat them.
_RUN = re.compile(
    rb"""(?P<cells> (?: (?: _ | (?:[^\t\n|\[]*+\[\d++\]\|?)++ ) (?: \t++ | (?=[\r\n]) ) )++ \r?\n )
    (?: (?P<last>) \d++-\d++\t \d++-\d++\t [^\t\n]*+\t (?P=cells) )+""",
    re.VERBOSE,
)
# What precedes a sentence's first row: blank lines, its id and its text.
_HEADER = re.compile(rb"(?:\s*+#[^\n]*+)*+\s*+")
_TEXT_LINE = re.compile(rb"^#Text=([^\r\n]*)", re.MULTILINE)


class Row(NamedTuple):
    """A token, a part of one or a run of them, in code points of the document's text."""

    start: int
    end: int
    cells: list[str]
    place: Range
    is_token: bool


class Body(NamedTuple):
    """A document's text and rows."""

    text: str
    rows: list[Row]
    sentences: list[tuple[int, int]]  # where each starts, in bytes of the text and in the file
    faults: list[Fault]


@cache
def _bare_rows(cell_count: int) -> re.Pattern[bytes]:
    """Rows without annotation. Most are such, and one match passes over many."""
    cells = rb"\t_" * cell_count
    return re.compile(rb"(?:\d++-\d++\t\d++-\d++\t[^\t\n]*+%s\t*+\r?\n)*+" % cells)


class BodyReader:
    """Reads the part of a file that follows its header. Places count from `base`."""

    def __init__(
        self, content: bytes, base: int, cell_count: int, unescape: Callable[[str], str]
    ) -> None:
        self._content = content
        self._base = base
        self._cell_count = cell_count
        self._unescape = unescape
        self._faults: list[Fault] = []
        # Of the current sentence.
        self._text = ""
        self._offset = 0  # as the file states it
        self._start = 0  # in code points of the document's text
        self._ruler: Ruler | None = None  # if its offsets and code points differ

    def read(self, *, with_bare_rows: bool = False) -> Body:
        """Each sentence is put at the offset of its first token, as INCEpTION does."""
        content = self._content
        skip = None if with_bare_rows else _bare_rows(self._cell_count).match
        parts = []
        rows = []
        sentences = []
        size = 0
        stated_end = 0
        position = 0
        while first_row := self._start_sentence(position):
            gap = self._offset - stated_end
            gap = gap if 0 <= gap <= _LONGEST_GAP else 1
            parts.append("\n"[:gap].ljust(gap) + self._text)
            self._start += gap
            sentences.append((size + gap, self._text_place(position)))

            position = first_row.start()
            while True:
                if skip and (bare := skip(content, position)):
                    position = bare.end()
                row = _ROW.match(content, position)
                if row is None:
                    break
                run = _RUN.match(content, row.start("cells")) if skip else None
                last = _ROW.match(content, run.start("last")) if run else None
                rows.append(self._row(row, last))
                position = (last or row).end()

            length = len(self._text)
            size += gap + len(self._text.encode())
            stated_end = self._offset + (UTF16.length(self._text) if self._ruler else length)
            self._start += length
        return Body("".join(parts), rows, sentences, self._faults)

    def _start_sentence(self, position: int) -> re.Match[bytes] | None:
        """Read a sentence's header, and give its first row. None at the end of the document."""
        content = self._content
        header = _HEADER.match(content, position)
        assert header is not None
        lines = _TEXT_LINE.findall(header[0])
        if header.end() == len(content) and not lines:
            return None
        first_row = _ROW.match(content, header.end())
        if first_row is None:
            message = (
                "A row must stand here: a token's number, offsets and text, with tabs between."
            )
            raise UnreadableError("malformed-line", self._line_at(header.end()), message)
        if not lines:
            message = "No #Text= line precedes this sentence's rows."
            raise UnreadableError("malformed-line", self._line_at(header.end()), message)
        # Tabs in the text are escaped, so any others are a spreadsheet's.
        text = "\n".join([self._unescape(line.rstrip(b"\t").decode()) for line in lines])
        starts_with_space = first_row["token"].decode()[:1].isspace()
        self._text = text if starts_with_space else text.lstrip()
        self._offset = int(first_row["start"])
        self._ruler = None
        if not text.isascii() and UTF16.irregular.search(text):
            self._choose_ruler(first_row)
        return first_row

    def _choose_ruler(self, first_row: re.Match[bytes]) -> None:
        """Offsets count UTF-16 units, unless the tokens prove that they count code points."""
        rows = [first_row]
        while row := _ROW.match(self._content, rows[-1].end()):
            rows.append(row)
        in_code_points = all(self._range(row) for row in rows)
        self._ruler = Ruler(self._text, UTF16)
        wrong = next((row for row in rows if not self._range(row)), None)
        if wrong and in_code_points:
            self._ruler = None
            message = f"This sentence's offsets {CODE_POINTS.description}, as its tokens prove."
            hint = "They are read so. Count UTF-16 units, as INCEpTION does."
            place = self._line_at(wrong.start())
            self._faults.append(Fault("miscounted-offsets", *place, message, hint))

    def _range(self, row: re.Match[bytes]) -> Range | None:
        """A row's code points in its sentence, if they hold its token."""
        start = int(row["start"]) - self._offset
        end = int(row["end"]) - self._offset
        if self._ruler:
            start, end = self._ruler.read(start, end) or (-1, -1)
        if not 0 <= start <= end <= len(self._text):
            return None
        held = self._text[start:end]
        token = row["token"].decode()
        return (start, end) if held == token or held == unescape_java(token) else None

    def _row(self, row: re.Match[bytes], last: re.Match[bytes] | None) -> Row:
        """One row or, up to the `last` one that repeats its cells, a run of them."""
        place = self._base + row.start(), self._base + row.end("cells")
        stated = row["cells"].rstrip(b"\t ").decode()
        cells = stated.split("\t") if stated else []
        if len(cells) != self._cell_count:
            message = (
                f"The header declares {self._cell_count} columns of annotation, not {len(cells)}."
            )
            raise UnreadableError("ragged-row", place, message)
        start, end = self._range(row) or self._refuse_offsets(row)
        if last:
            _, last_end = self._range(last) or self._refuse_offsets(last)
            end = max(end, last_end)
        return Row(self._start + start, self._start + end, cells, place, row["sub"] is None)

    def _refuse_offsets(self, row: re.Match[bytes]) -> NoReturn:
        message = f"The sentence's text does not have '{row['token'].decode()}' at these offsets."
        hint = "Count UTF-16 units. The first token starts where the #Text= line does."
        raise UnreadableError("wrong-offsets", self._line_at(row.start()), message, hint)

    def _text_place(self, header_start: int) -> int:
        return self._base + self._content.index(b"#Text=", header_start) + len(b"#Text=")

    def _line_at(self, start: int) -> Range:
        end = self._content.find(b"\n", start)
        return self._base + start, self._base + (end if end >= 0 else len(self._content))
