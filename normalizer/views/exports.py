"""Rendering a page as CSV, Markdown or LaTeX."""

import csv
import io
from collections.abc import Callable, Sequence

from normalizer.views.page import Block, Number, Page, Table, plain
from normalizer.views.safety import for_latex, for_markdown, for_spreadsheet, printable

_LATEX_RULE = "\\hline"


def as_csv(page: Page) -> str:
    """A page's tables alone, as one table that loads as it is."""
    tables = [block for block in page if isinstance(block, Table)]
    table = tables[0] if len(tables) == 1 else _stacked(tables)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(_escaped(row, for_spreadsheet) for row in (table.columns, *table.rows))
    return text.getvalue()


def as_markdown(page: Page) -> str:
    """A page as Markdown, with pipe tables."""
    return "\n".join(_markdown_block(block) for block in page if block)


def as_latex(page: Page) -> str:
    """A page as LaTeX: its tables as `tabular`s, and all else as comments."""
    return "\n".join(_latex_block(block) for block in page if block)


EXPORTS = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}


def _escaped(row: Sequence[str], escape: Callable[[str], str]) -> list[str]:
    return [cell if isinstance(cell, Number) else escape(cell) for cell in row]


def _stacked(tables: Sequence[Table]) -> Table:
    """All the rows under all the headings, each row after its table's title."""
    headings = list(dict.fromkeys(heading for table in tables for heading in table.columns))
    rows = []
    for table in tables:
        for row in table.rows:
            cells = dict(zip(table.columns, row, strict=True))
            rows.append([table.title, *(cells.get(heading, "") for heading in headings)])
    return Table("", ["Table", *headings], rows)


def _markdown_block(block: Block) -> str:
    if isinstance(block, Table):
        return _markdown_table(block)
    lines = [for_markdown(plain(line)) for line in block]
    return "  \n".join(lines) + "\n"  # two spaces keep a line break


def _markdown_table(table: Table) -> str:
    lines = []
    if table.title:
        lines += [f"**{for_markdown(table.title)}**", ""]
    alignments = ["---:" if is_numeric else ":---" for is_numeric in table.numeric_columns()]
    lines.append(_markdown_row(table.columns))
    lines.append(_markdown_row(alignments))
    lines += map(_markdown_row, table.rows)
    return "\n".join(lines) + "\n"


def _markdown_row(row: Sequence[str]) -> str:
    cells = " | ".join(_escaped(row, for_markdown))
    return f"| {cells} |"


def _latex_block(block: Block) -> str:
    if isinstance(block, Table):
        return _latex_table(block)
    return "".join(f"% {printable(plain(line))}\n" for line in block)


def _latex_table(table: Table) -> str:
    rows = [_latex_row(row) for row in table.rows]
    if table.has_total:
        rows.insert(-1, _LATEX_RULE)
    alignments = "".join("r" if is_numeric else "l" for is_numeric in table.numeric_columns())
    lines = [
        f"\\begin{{tabular}}{{{alignments}}}",
        _LATEX_RULE,
        _latex_row(table.columns),
        _LATEX_RULE,
        *rows,
        _LATEX_RULE,
        "\\end{tabular}",
    ]
    if table.title:
        lines.insert(0, f"% {printable(table.title)}")
    return "\n".join(lines) + "\n"


def _latex_row(row: Sequence[str]) -> str:
    cells = " & ".join(_escaped(row, for_latex))
    return f"{cells} \\\\"
