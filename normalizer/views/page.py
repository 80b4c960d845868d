"""A report as a list of blocks, which each output format renders in its own way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

Record = TypeVar("Record")

DECIMALS = 2  # of a percentage, unless the user chooses
_UNDEFINED = "n/a"
_SMALLEST_IN_DECIMALS = 0.0005  # a smaller probability would read as 0.000

# What each style looks like, in rich's terms.
STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "strong": "bold",
    "faint": "dim",
    "span": "cyan",
    "moved": "bold reverse",
}


class Number(str):
    """A formatted figure: aligned right, and never escaped."""


class Percentage(Number):
    """A fraction in percent, which can be formatted anew. If `is_change`, it has a sign."""

    fraction: float
    is_change: bool

    def __new__(cls, fraction: float, is_change: bool, decimals: int = DECIMALS) -> Self:
        sign = "+" if is_change and fraction else ""
        number = super().__new__(cls, f"{100 * fraction:{sign}.{decimals}f}")
        number.fraction = fraction
        number.is_change = is_change
        return number


class Piece(NamedTuple):
    """A part of a line, in one style."""

    text: str
    style: str = ""  # one of STYLES


class Column(NamedTuple, Generic[Record]):
    """A column of a table: its heading, and how to get its cell from a row's record."""

    heading: str
    cell: Callable[[Record], str]


@dataclass(frozen=True)
class LazyRows(Sequence[Sequence[str]], Generic[Record]):
    """The rows of a long table, each of which is made from its record when it is read."""

    records: Sequence[Record]
    row_of: Callable[[Record], Sequence[str]]

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Sequence[str]]:
        return map(self.row_of, self.records)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]


@dataclass(frozen=True)
class Table:
    """Rows of cells under the headings in `columns`. The title may be empty."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    has_total: bool = False  # in its last row

    @classmethod
    def of(
        cls, title: str, columns: Sequence[Column[Record]], records: Iterable[Record]
    ) -> "Table":
        """A table with a row for each record."""
        headings = [column.heading for column in columns]
        rows = [[column.cell(record) for column in columns] for record in records]
        return cls(title, headings, rows)

    def with_column(self, heading: str, cells: Sequence[str]) -> "Table":
        """The same table, with one more column at its end."""
        rows = [[*row, cell] for row, cell in zip(self.rows, cells, strict=True)]
        return replace(self, columns=[*self.columns, heading], rows=rows)

    def numeric_columns(self) -> list[bool]:
        """Whether each column holds figures."""
        numeric = {
            column
            for row in self.rows
            for column, cell in enumerate(row)
            if isinstance(cell, Number)
        }
        return [column in numeric for column in range(len(self.columns))]


Line = Sequence[Piece | str]
Paragraph = Iterable[Line]  # a long one may be readable only once
Block = Table | Paragraph
Page = Sequence[Block]


class Located(Protocol):
    """A record that has a place in a file."""

    @property
    def path(self) -> str: ...

    @property
    def line(self) -> int: ...

    @property
    def column(self) -> int: ...


def with_decimals(page: Page, decimals: int) -> Page:
    """The same page, with so many decimals in each percentage of its tables."""

    def rounded(cell: str) -> str:
        if isinstance(cell, Percentage):
            return Percentage(cell.fraction, cell.is_change, decimals)
        return cell

    def table_rounded(table: Table) -> Table:
        return replace(table, rows=[list(map(rounded, row)) for row in table.rows])

    return [table_rounded(block) if isinstance(block, Table) else block for block in page]


def place_text(record: Located) -> str:
    """A record's place as `path:line:column`, which editors can open."""
    return f"{record.path}:{record.line}:{record.column}"


def count(value: int) -> Number:
    """A whole number, as a cell."""
    return Number(value)


def percent(value: float | None) -> Number:
    """A fraction as a percentage, without the sign."""
    if value is None:
        return Number(_UNDEFINED)
    return Percentage(value, is_change=False)


def points(value: float | None) -> Number:
    """The change in a fraction, in percentage points."""
    if value is None:
        return Number(_UNDEFINED)
    return Percentage(value or 0.0, is_change=True)  # which rids a zero of its sign


def probability(value: float | None) -> Number:
    """A p-value, with an exponent if it is very small."""
    if value is None:
        return Number(_UNDEFINED)
    if value < _SMALLEST_IN_DECIMALS:
        return Number(f"{value:.0e}")
    return Number(f"{value:.3f}")


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as `1 file` or `2,000 entities`."""
    if number == 1:
        return f"1 {noun}"
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {plural}"


def faint(text: str) -> Line:
    """A line of lesser importance."""
    return [Piece(text, "faint")]


def plain(line: Line) -> str:
    """The text of a line, without its styles."""
    return "".join(piece if isinstance(piece, str) else piece.text for piece in line)
