"""Rendering a page as CSV, Markdown or LaTeX."""

import csv
import io
from collections.abc import Callable, Sequence

from normalizer.views.page import Line, Number, Page, Table
from normalizer.views.safety import for_latex, for_markdown, for_spreadsheet, printable


def plain(line: Line) -> str:
    return "".join(piece if isinstance(piece, str) else piece.text for piece in line)


def _escaped(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    rows = (table.columns, *table.rows)
    return [[cell if isinstance(cell, Number) else escape(cell) for cell in row] for row in rows]


def _numeric(table: Table) -> list[bool]:
    return [
        any(isinstance(row[i], Number) for row in table.rows) for i in range(len(table.columns))
    ]


def _csv_table(table: Table, *, titled: bool) -> str:
    text = io.StringIO()
    title = [[for_spreadsheet(table.title)]] if titled and table.title else []
    csv.writer(text, lineterminator="\n").writerows(title + _escaped(table, for_spreadsheet))
    return text.getvalue()


def as_csv(page: Page) -> str:
    """The tables alone. A single one has no title, so that it loads as it is."""
    tables = [block for block in page if isinstance(block, Table)]
    return "\n".join(_csv_table(table, titled=len(tables) > 1) for table in tables)


def _markdown_block(block: Table | Sequence[Line]) -> str:
    if not isinstance(block, Table):
        return "  \n".join(for_markdown(plain(line)) for line in block) + "\n"
    head, *rows = _escaped(block, for_markdown)
    rule = ["---:" if numeric else ":---" for numeric in _numeric(block)]
    title = f"**{for_markdown(block.title)}**\n\n" if block.title else ""
    return title + "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))


def as_markdown(page: Page) -> str:
    return "\n".join(_markdown_block(block) for block in page if block)


def _latex_block(block: Table | Sequence[Line]) -> str:
    if not isinstance(block, Table):
        return "".join(f"% {printable(plain(line))}\n" for line in block)
    head, *rows = (" & ".join(row) + " \\\\\n" for row in _escaped(block, for_latex))
    if block.has_total:
        rows.insert(-1, "\\hline\n")
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(block))
    title = f"% {printable(block.title)}\n" if block.title else ""
    body = f"\\hline\n{head}\\hline\n{''.join(rows)}\\hline\n"
    return f"{title}\\begin{{tabular}}{{{alignment}}}\n{body}\\end{{tabular}}\n"


def as_latex(page: Page) -> str:
    return "\n".join(_latex_block(block) for block in page if block)


EXPORTS = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
