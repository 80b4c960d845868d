"""Printing a page as text."""

import os
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, TextIO

from normalizer.views.page import Line, Page, Paragraph, Piece, Table, plain
from normalizer.views.safety import printable
from normalizer.views.table_layout import Panel, panels_of

if TYPE_CHECKING:
    from normalizer.views.styled import StyledPrinter

_LONG = 200  # blocks, rows or lines, beyond which rich's layout would be felt
_ASKING_FOR_COLOUR = ("FORCE_COLOR", "TTY_COMPATIBLE")


class Screen:
    """A terminal, or a pipe or file that stands in for one."""

    def __init__(self, stream: TextIO, width: int) -> None:
        self._stream = stream
        self._width = width
        self._may_take_colour = stream.isatty() or any(map(os.getenv, _ASKING_FOR_COLOUR))

    def show(self, page: Page) -> None:
        """Print a page's blocks that are not empty, with a blank line between them."""
        blocks = [block for block in page if block]
        for number, block in enumerate(blocks):
            if number:
                self._stream.write("\n")
            if isinstance(block, Table):
                self._show_table(block)
            else:
                self._show_lines(block, is_styled=len(page) <= _LONG)

    @cached_property
    def _styled(self) -> "StyledPrinter":
        # rich's console takes 20 ms to import, a tenth of a small job in a script.
        from normalizer.views.styled import StyledPrinter

        return StyledPrinter(self._stream, self._width)

    def _show_lines(self, lines: Paragraph, *, is_styled: bool = True) -> None:
        """Lines are never wrapped, so that a place stays on one line for grep and for editors."""
        later = iter(lines)
        first = list(islice(later, _LONG + 1))
        if is_styled and self._may_take_colour and len(first) <= _LONG:
            self._styled.print_lines(first)
        else:
            self._stream.writelines(printable(plain(line)) + "\n" for line in chain(first, later))

    def _show_table(self, table: Table) -> None:
        if table.title:
            self._show_lines([[Piece(table.title, "strong")]])
        for number, panel in enumerate(panels_of(table, self._width)):
            if number:
                self._stream.write("\n")
            if panel.width > self._width and len(table.rows) < _LONG:
                self._styled.print_wrapped(panel, has_total=table.has_total)
            else:
                self._show_lines(self._lines_of(panel, has_total=table.has_total))

    def _lines_of(self, panel: Panel, *, has_total: bool) -> list[Line]:
        headings, *rows = panel.lines()
        is_unicode = (self._stream.encoding or "utf-8").lower().startswith("utf")
        rule = ("─" if is_unicode else "-") * min(panel.width, self._width)
        lines: list[Line] = [[Piece(headings, "strong")], [rule], *([row] for row in rows)]
        if has_total and rows:
            lines[-1] = [Piece(rows[-1], "strong")]
        return lines
