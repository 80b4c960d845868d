"""Fitting a table's columns to a width. Figures are never cut: a wide table goes on below."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from normalizer.views.page import Table
from normalizer.views.safety import printable

# In cells of the terminal.
_NARROWEST_WRAPPED = 16
_WIDE_GAP = 2
_NARROW_GAP = 1


class SizedColumn(NamedTuple):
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
        for cell in self.cells:
            padding = " " * (self.width - cell_len(cell))
            yield padding + cell if self.is_numeric else cell + padding


class Panel(NamedTuple):
    """Columns that stand side by side."""

    columns: Sequence[SizedColumn]
    gap: int

    @property
    def width(self) -> int:
        """The room that it takes if no cell is wrapped."""
        return sum(column.width for column in self.columns) + self.gap * (len(self.columns) - 1)

    def lines(self) -> list[str]:
        """The headings, and then each row."""
        separator = " " * self.gap
        padded = [column.padded() for column in self.columns]
        return [separator.join(row).rstrip() for row in zip(*padded, strict=True)]


def panels_of(table: Table, room: int) -> Iterator[Panel]:
    """A table's columns in groups that fit the room, each led by the first."""
    columns = _columns_of(table)
    roomy_width = sum(column.least_width for column in columns) + _WIDE_GAP * (len(columns) - 1)
    gap = _WIDE_GAP if roomy_width <= room else _NARROW_GAP
    lead, *others = columns
    lead_width = min(lead.width, room // 2)
    group: list[SizedColumn] = []
    used = lead_width
    for column in others:
        needed = gap + column.least_width
        if group and used + needed > room:
            yield Panel([lead, *group], gap)
            group = []
            used = lead_width
        group.append(column)
        used += needed
    yield Panel([lead, *group], gap)


def _columns_of(table: Table) -> list[SizedColumn]:
    columns = []
    for index, is_numeric in enumerate(table.numeric_columns()):
        cells = [printable(row[index]) for row in (table.columns, *table.rows)]
        width = max(map(cell_len, cells))
        columns.append(
            SizedColumn(cells=cells, width=width, is_numeric=is_numeric, names_rows=index == 0)
        )
    return columns
