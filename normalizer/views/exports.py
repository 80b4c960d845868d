"""Rendering a page as CSV, Markdown or LaTeX, a line at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from normalizer.views.page import Block, Number, Page, Table, plain
from normalizer.views.safety import for_latex, for_markdown, for_spreadsheet, printable

_LATEX_RULE = "\\hline"


class _Echo:
    """For `csv.writer`, which returns what its file does."""

    def write(self, line: str) -> str:
        return line


def as_csv(page: Page) -> Iterator[str]:
    """A page's tables alone, as one table that loads as it is."""
    tables = [block for block in page if isinstance(block, Table)]
    table = tables[0] if len(tables) == 1 else _stacked(tables)
    writer = csv.writer(_Echo(), lineterminator="\n")
    for row in chain([table.columns], table.rows):
        yield writer.writerow(_escaped(row, for_spreadsheet))


def as_markdown(page: Page) -> Iterator[str]:
    """A page as Markdown, with pipe tables."""
    return _apart(_markdown_block(block) for block in page if block)


def as_latex(page: Page) -> Iterator[str]:
    """A page as LaTeX: its tables as `tabular`s, and all else as comments."""
    return _apart(_latex_block(block) for block in page if block)


EXPORTS = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}


def _apart(blocks: Iterable[Iterable[str]]) -> Iterator[str]:
    """The lines of some blocks with their line ends, and an empty line between two blocks."""
    for number, lines in enumerate(blocks):
        if number:
            yield "\n"
        yield from (f"{line}\n" for line in lines)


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


def _markdown_block(block: Block) -> Iterable[str]:
    if isinstance(block, Table):
        return _markdown_table(block)
    return ["  \n".join(for_markdown(plain(line)) for line in block)]  # two spaces keep a break


def _markdown_table(table: Table) -> Iterator[str]:
    if table.title:
        yield from [f"**{for_markdown(table.title)}**", ""]
    alignments = ["---:" if is_numeric else ":---" for is_numeric in table.numeric_columns()]
    yield from map(_markdown_row, chain([table.columns, alignments], table.rows))


def _markdown_row(row: Sequence[str]) -> str:
    cells = " | ".join(_escaped(row, for_markdown))
    return f"| {cells} |"


def _latex_block(block: Block) -> Iterable[str]:
    if isinstance(block, Table):
        return _latex_table(block)
    return (f"% {printable(plain(line))}" for line in block)


def _latex_table(table: Table) -> Iterator[str]:
    if table.title:
        yield f"% {printable(table.title)}"
    alignments = "".join("r" if is_numeric else "l" for is_numeric in table.numeric_columns())
    yield f"\\begin{{tabular}}{{{alignments}}}"
    yield from [_LATEX_RULE, _latex_row(table.columns), _LATEX_RULE]
    for number, row in enumerate(table.rows, 1):
        if table.has_total and number == len(table.rows):
            yield _LATEX_RULE
        yield _latex_row(row)
    yield from [_LATEX_RULE, "\\end{tabular}"]


def _latex_row(row: Sequence[str]) -> str:
    cells = " & ".join(_escaped(row, for_latex))
    return f"{cells} \\\\"
