"""Rendering a page with rich."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from normalizer.views.page import STYLES, Line, Page, Paragraph, Piece, Table, plain
from normalizer.views.safety import printable

_LONG = 200  # blocks, rows or lines, beyond which rich's layout would be felt
# In cells of the terminal.
_NARROWEST_WRAPPED = 16
_WIDE_GAP = 2
_NARROW_GAP = 1


class _Column(NamedTuple):
    """A table's column, ready to print. Its first cell is the heading."""

    cells: list[str]
    width: int
    is_numeric: bool
    names_rows: bool  # it is the first

    @property
    def least_width(self) -> int:
        """The room that it needs. Figures and the rows' names are not meant to wrap."""
        if self.is_numeric or self.names_rows:
            return self.width
        return min(self.width, _NARROWEST_WRAPPED)

    def padded(self) -> Iterator[str]:
        """Its cells, all brought to its width."""
        pad = str.rjust if self.is_numeric else str.ljust
        return (pad(cell, self.width) for cell in self.cells)


def console_for(*, stderr: bool = False) -> Console:
    """A console on standard output or error, which reads no markup into what it prints."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(page: Page, console: Console) -> None:
    """Print a page's blocks that are not empty, with a blank line between them."""
    blocks = [block for block in page if block]
    for number, block in enumerate(blocks):
        if number:
            console.file.write("\n")
        if isinstance(block, Table):
            _show_table(block, console)
        else:
            is_long = len(page) > _LONG or len(block) > _LONG
            _show_lines(block, console, styled=not is_long)


def _show_lines(lines: Paragraph, console: Console, *, styled: bool) -> None:
    """Lines are never wrapped, so that a place stays on one line for grep and for editors."""
    if styled and console.color_system is not None:
        for line in lines:
            console.print(_styled(line), soft_wrap=True)
    else:
        console.file.writelines(printable(plain(line)) + "\n" for line in lines)


def _styled(line: Line) -> Text:
    pieces = [Piece(piece) if isinstance(piece, str) else piece for piece in line]
    parts = [(printable(piece.text), STYLES.get(piece.style, "")) for piece in pieces]
    return Text.assemble(*parts)


def _show_table(table: Table, console: Console) -> None:
    """Figures are never cut or wrapped: a table that is too wide goes on below."""
    if table.title:
        _show_lines([[Piece(table.title, "strong")]], console, styled=True)
    columns = _columns_of(table)
    roomy_width = sum(column.least_width for column in columns) + _WIDE_GAP * (len(columns) - 1)
    gap = _WIDE_GAP if roomy_width <= console.width else _NARROW_GAP
    for number, group in enumerate(_groups_that_fit(columns, gap, console.width)):
        if number:
            console.file.write("\n")
        if len(table.rows) >= _LONG:
            console.file.writelines(_padded_lines(group, gap))
        else:
            console.print(_grid(group, gap, console.width, has_total=table.has_total))


def _columns_of(table: Table) -> list[_Column]:
    columns = []
    for index, is_numeric in enumerate(table.numeric_columns()):
        cells = [printable(row[index]) for row in (table.columns, *table.rows)]
        width = max(map(cell_len, cells))
        columns.append(
            _Column(cells=cells, width=width, is_numeric=is_numeric, names_rows=index == 0)
        )
    return columns


def _groups_that_fit(columns: Sequence[_Column], gap: int, room: int) -> Iterator[list[_Column]]:
    """The columns in groups that fit the room, each led by the first."""
    lead, *others = columns
    lead_width = min(lead.width, room // 2)
    group: list[_Column] = []
    used = lead_width
    for column in others:
        needed = gap + column.least_width
        if group and used + needed > room:
            yield [lead, *group]
            group = []
            used = lead_width
        group.append(column)
        used += needed
    yield [lead, *group]


def _padded_lines(columns: Sequence[_Column], gap: int) -> Iterator[str]:
    separator = " " * gap
    padded = [column.padded() for column in columns]
    for row in zip(*padded, strict=True):
        yield separator.join(row).rstrip() + "\n"


def _grid(columns: Sequence[_Column], gap: int, room: int, *, has_total: bool) -> RichTable:
    right_padding = gap - 1  # the box itself puts one space between columns
    grid = RichTable(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, right_padding, 0, 0)
    )
    headings, *rows = zip(*[column.cells for column in columns], strict=True)
    for heading, column in zip(headings, columns, strict=True):
        has_short_names = column.names_rows and column.width < room // 2
        grid.add_column(
            Text(heading),
            justify="right" if column.is_numeric else "left",
            no_wrap=column.is_numeric or has_short_names,
            overflow="fold",
        )
    for number, row in enumerate(rows, 1):
        is_total = has_total and number == len(rows)
        grid.add_row(*map(Text, row), style="bold" if is_total else None)
    return grid
