"""Rendering a page with rich."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from normalizer.views.page import STYLES, Line, Number, Page, Piece, Table
from normalizer.views.safety import printable

_LONG = 200  # rows or lines, beyond which rich's layout would be felt


def console_for(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(page: Page, console: Console) -> None:
    is_long = len(page) > _LONG
    for number, block in enumerate(block for block in page if block):
        if number:
            console.file.write("\n")
        if isinstance(block, Table):
            _show_table(block, console)
        else:
            _show_lines(block, console, plain=is_long or len(block) > _LONG)


def _show_lines(lines: Sequence[Line], console: Console, *, plain: bool) -> None:
    """Lines are never wrapped, so that a place stays on one line for grep and for editors."""
    rows = [[Piece(piece) if isinstance(piece, str) else piece for piece in line] for line in lines]
    if console.color_system is None or plain:
        console.file.writelines("".join(printable(p.text) for p in row) + "\n" for row in rows)
        return
    for row in rows:
        styled = ((printable(text), STYLES.get(style, "")) for text, style in row)
        console.print(Text.assemble(*styled), soft_wrap=True)


def _show_table(table: Table, console: Console) -> None:
    rows = [[printable(cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    columns = range(len(widths))
    is_number = [any(isinstance(row[i], Number) for row in table.rows[:50]) for i in columns]
    if table.title:
        _show_lines([[Piece(table.title, "strong")]], console, plain=False)
    # Figures are never cut or wrapped: a table that is too wide goes on below.
    needed = [w if is_number[i] or i == 0 else min(w, 16) for i, w in enumerate(widths)]
    gap = 2 if sum(needed) + 2 * (len(needed) - 1) <= console.width else 1
    for number, part in enumerate(_parts(needed, gap, console.width)):
        if number:
            console.file.write("\n")
        if len(rows) > _LONG:
            pad = [str.rjust if is_number[i] else str.ljust for i in columns]
            lines = ((" " * gap).join(pad[i](row[i], widths[i]) for i in part) for row in rows)
            console.file.writelines(f"{line.rstrip()}\n" for line in lines)
            continue
        grid = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap - 1, 0, 0)
        )
        for i in part:
            whole = is_number[i] or (i == 0 and widths[0] < console.width // 2)
            justify: JustifyMethod = "right" if is_number[i] else "left"
            grid.add_column(Text(rows[0][i]), justify=justify, no_wrap=whole, overflow="fold")
        for row in rows[1:]:
            is_total = table.has_total and row is rows[-1]
            grid.add_row(*(Text(row[i]) for i in part), style="bold" if is_total else None)
        console.print(grid)


def _parts(widths: Sequence[int], gap: int, room: int) -> Iterator[list[int]]:
    """The columns in groups that fit, each led by the first."""
    lead = min(widths[0], room // 2)
    part, used = [0], lead
    for index in range(1, len(widths)):
        if len(part) > 1 and used + gap + widths[index] > room:
            yield part
            part, used = [0], lead
        part.append(index)
        used += gap + widths[index]
    yield part
