"""A report as a list of blocks, which each output format renders in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Number(str):
    """A formatted figure: aligned right, and never escaped."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    has_total: bool = False  # in its last row


class Piece(NamedTuple):
    text: str
    style: str = ""  # one of STYLES


STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "strong": "bold",
    "faint": "dim",
    "span": "cyan",
    "moved": "bold reverse",
}
Line = Sequence[Piece | str]
Block = Table | Sequence[Line]  # a table, or a paragraph of lines
Page = Sequence[Block]


def count(value: int) -> Number:
    return Number(value)


def percent(value: float | None) -> Number:
    return Number("n/a" if value is None else f"{100 * value:.2f}")


def points(value: float | None) -> Number:
    """A change, in percentage points."""
    if value is None:
        return Number("n/a")
    return Number(f"{100 * value:+.2f}" if value else "0.00")


def probability(value: float | None) -> Number:
    return Number("n/a" if value is None else f"{value:.3f}" if value >= 0.0005 else f"{value:.0e}")


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def faint(text: str) -> Line:
    return [Piece(text, "faint")]
