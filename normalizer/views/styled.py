"""What rich prints: lines in colour, and tables whose cells must be wrapped."""

from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from normalizer.views.page import STYLES, Paragraph, Piece
from normalizer.views.safety import printable
from normalizer.views.table_layout import Panel


class StyledPrinter:
    """Prints to a stream, and reads no markup into what it prints."""

    def __init__(self, stream: TextIO, width: int) -> None:
        self._console = Console(
            file=stream, width=width, markup=False, emoji=False, highlight=False
        )

    def print_lines(self, lines: Paragraph) -> None:
        """Each piece in its style, as far as the stream takes colour."""
        for line in lines:
            pieces = [Piece(piece) if isinstance(piece, str) else piece for piece in line]
            parts = [(printable(piece.text), STYLES.get(piece.style, "")) for piece in pieces]
            self._console.print(Text.assemble(*parts), soft_wrap=True)

    def print_wrapped(self, panel: Panel, *, has_total: bool) -> None:
        """A panel that is too wide, with its texts on several lines."""
        right_padding = panel.gap - 1  # the box itself puts one space between columns
        grid = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, right_padding, 0, 0)
        )
        headings, *rows = zip(*[column.cells for column in panel.columns], strict=True)
        for heading, column in zip(headings, panel.columns, strict=True):
            has_short_names = column.names_rows and column.width < self._console.width // 2
            grid.add_column(
                Text(heading),
                justify="right" if column.is_numeric else "left",
                no_wrap=column.is_numeric or has_short_names,
                overflow="fold",
            )
        for number, row in enumerate(rows, 1):
            is_total = has_total and number == len(rows)
            grid.add_row(*map(Text, row), style="bold" if is_total else None)
        self._console.print(grid)
