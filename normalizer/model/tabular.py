"""A result as a person at a prompt or in a notebook meets it."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar

from normalizer.model.errors import require_known
from normalizer.model.records import Path, Record, main_values, records_at, table_paths

_ROWS_AT_A_PROMPT = 5
_ROWS_IN_A_NOTEBOOK = 50
_MOST_COLUMNS = 7
_LONGEST_CELL = 30
_LONGEST_VALUE = 200  # which a signature fits
_WIDTH = 100


class Tabular:
    """The base of a dataclass that has tables. It shows its figures and its first table."""

    glance: ClassVar[Sequence[str]] = ()  # the columns to show, if not the first few
    caveats: ClassVar[Sequence[str]] = ()  # the tables to count, as the first one does not tell all

    def __init_subclass__(cls) -> None:
        # `dataclass` leaves a class its own `__repr__`, but replaces one that is only inherited.
        cls.__repr__ = Tabular.__repr__  # type: ignore[method-assign]

    @property
    def tables(self) -> list[str]:
        """The names of the tables that have a row."""
        return [name for name, path in self._paths().items() if any(records_at(self, path))]

    def records(self, table: str | None = None) -> list[Record]:
        """A table, by default the first of `tables`, as `pandas.DataFrame` takes it."""
        return list(self._rows(table))

    def __repr__(self) -> str:
        rows = self._glance(_ROWS_AT_A_PROMPT)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = _wrapped(self._caption())
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += _wrapped(self._signpost())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from html import escape  # 2 ms that no command needs

        lines = []
        for number, row in enumerate(self._glance(_ROWS_IN_A_NOTEBOOK)):
            tag = "td" if number else "th"
            cells = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            lines.append(f"<tr>{cells}</tr>")
        caption = f"<p>{escape(self._caption())}</p>"
        signpost = f"<p>{escape(self._signpost())}</p>"
        # The classes keep a notebook from reading a mention's dollar signs as mathematics.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}{caption}<table>{''.join(lines)}</table>{signpost}</div>"

    def _paths(self) -> dict[str, Path]:
        paths = table_paths(type(self))
        return {".".join(own.name for own in path).removeprefix("systems."): path for path in paths}

    def _rows(self, table: str | None) -> Iterator[Record]:
        paths = self._paths()
        if table is not None:
            require_known(table, paths, "table")
        for name in self.tables[:1] if table is None else [table]:
            yield from records_at(self, paths[name])

    def _caption(self) -> str:
        values = [
            f"{name}={_shown(value, _LONGEST_VALUE)}"
            for name, value in main_values(self).items()
            if value != []
        ]
        sizes = {name: len(self.records(name)) for name in self.caveats}
        values += [f"{name}={_length(size)}" for name, size in sizes.items() if size]
        return f"{type(self).__name__}({', '.join(values)})"

    def _signpost(self) -> str:
        tables = self.tables
        return f"Tables for records(): {', '.join(tables)}" if tables else ""

    def _glance(self, most_rows: int) -> list[list[str]]:
        """The headings and the first rows of the first table, with a row of dots if it goes on."""
        records = list(islice(self._rows(None), most_rows + 1))
        if not records:
            return []
        columns = [name for name in self.glance if name in records[0]]
        columns = columns or list(records[0])[:_MOST_COLUMNS]
        rows = [[_shown(own.get(name), _LONGEST_CELL) for name in columns] for own in records]
        if len(rows) > most_rows:
            rows[-1] = ["…"] * len(columns)
        return [columns, *rows]


def _wrapped(text: str) -> list[str]:
    """A signature stays on one line, to be copied."""
    return textwrap.wrap(
        text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _length(size: int) -> str:
    return "[1 item]" if size == 1 else f"[{size:,} items]"


def _shown(value: Any, longest: int) -> str:
    """A value on one line: a ratio rounded, a list by its length, and a long text cut."""
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list):
        return _length(len(value))
    text = str(value)
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
