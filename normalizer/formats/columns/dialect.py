"""How a line of a column file divides into cells."""

import re
from functools import cache
from typing import NamedTuple

_FIELD = re.compile(rb"[^\0- ]+")
_TABBED_CELL = re.compile(rb"(?:^|\t) *([^\t]*?) *(?=\t|$)")

Range = tuple[int, int]


class Dialect(NamedTuple):
    """What parts the cells. Without a separator, any whitespace does."""

    separator: str = ""
    is_quoted: bool = False  # a cell may stand in double quotes, inside which a quote is doubled

    def cell_ranges(self, line: bytes, width: int | None = None) -> list[Range]:
        """Each cell's range, without its quotes and padding. `width` is the file's, if known.

        The `csv` module would not tell where a cell stands, which rewriting needs to know.
        """
        if self.separator:
            cells = _cell_pattern(self).finditer(line)
            ranges = [cell.span(cell.lastindex or 0) for cell in cells]
        else:
            ranges = [field.span() for field in _FIELD.finditer(line)]
            if len(ranges) != width and b"\t" in line:  # a cell is empty, or holds a space
                ranges = [cell.span(1) for cell in _TABBED_CELL.finditer(line)]
        while width and len(ranges) > width and _is_empty(ranges[-1]):
            ranges.pop()
        return ranges

    def cells(self, line: str) -> list[str]:
        """The text of each cell."""
        if not self.separator:
            return _cells_at_whitespace(line)
        content = line.encode()
        return [content[start:end].decode() for start, end in self.cell_ranges(content)]


WHITESPACE = Dialect()
TABS = Dialect("\t")
QUOTED_TABS = Dialect("\t", is_quoted=True)
COMMAS = Dialect(",", is_quoted=True)
SEMICOLONS = Dialect(";", is_quoted=True)


def _is_empty(cell: Range) -> bool:
    start, end = cell
    return start == end


def _cells_at_whitespace(line: str) -> list[str]:
    line = line.strip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]


@cache
def _cell_pattern(dialect: Dialect) -> re.Pattern[bytes]:
    """A cell with the separator before it. The last group that takes part is its content."""
    separator = dialect.separator
    content = f"((?:[^{separator}]*[^{separator} ])?)"
    if dialect.is_quoted:
        content = f'(?:"((?:[^"]|"")*+)"|{content})'
    # The lookbehind lets an empty first cell match, and leaves its separator to the second.
    return re.compile(f"(?:^|(?<={separator})) *+{content} *(?={separator}|$)".encode())
