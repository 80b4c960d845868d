"""Dividing many lines into cells at once."""

from typing import NamedTuple

import numpy as np

from normalizer.formats.columns.dialect import Dialect
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, interleave, offsets, piece_of

IRREGULAR = -1  # as a count of fields
_QUOTE = ord('"')
_SPACE = ord(" ")


class Fields(NamedTuple):
    """The fields of some consecutive lines."""

    edges: Ints  # in the source: each field's start, then its end
    first_edges: Ints  # of each line, as an index
    counts: Ints  # of each line: 0 if it is blank, IRREGULAR if it must be read singly

    def ranges_in(self, column: Ints) -> tuple[Ints, Ints]:
        """The range of each line's field in a column. It means nothing on a line with too few."""
        edge = self.first_edges + 2 * column
        return self.edges.take(edge, mode="clip"), self.edges.take(edge + 1, mode="clip")


def find_fields(data: Bytes, starts: Ints, ends: Ints, dialect: Dialect) -> Fields:
    """The fields of the lines that have the given starts and ends."""
    if dialect.separator:
        return _separated_fields(data, starts, ends, dialect)
    return _runs_of_ink(data, starts, ends[-1])


def _runs_of_ink(data: Bytes, line_starts: Ints, end: int) -> Fields:
    start = line_starts[0]
    block = data[start:end]
    is_ink = np.zeros(len(block) + 2, bool)  # with a blank on either side
    np.greater(block, _SPACE, out=is_ink[1:-1])
    edges = np.flatnonzero(is_ink[1:] != is_ink[:-1])
    edges += start
    first_edges = np.searchsorted(edges, line_starts)
    counts = np.diff(first_edges, append=len(edges)) // 2
    # One more edge, so that even blank lines have some to take.
    return Fields(np.append(edges, end), first_edges, counts)


def _separated_fields(data: Bytes, line_starts: Ints, line_ends: Ints, dialect: Dialect) -> Fields:
    """Lines cut at their separators. Those with padding or with inner quotes are irregular."""
    block_start = line_starts[0]
    block = data[block_start : line_ends[-1]]
    separators = np.flatnonzero(block == ord(dialect.separator)) + block_start
    quotes = np.flatnonzero(block == _QUOTE) + block_start if dialect.is_quoted else NONE
    if len(quotes):
        separators = separators[_are_outside_quotes(separators, quotes, line_starts)]
    starts = np.sort(np.concatenate([line_starts, separators + 1]), kind="stable")
    ends = np.sort(np.concatenate([line_ends, separators]), kind="stable")
    counts = _count_by_line(separators, line_starts) + 1
    first_fields = offsets(counts)[:-1]

    first_bytes = data.take(starts, mode="clip")
    last_bytes = data.take(ends - 1, mode="clip")
    is_padded = (ends > starts) & ((first_bytes == _SPACE) | (last_bytes == _SPACE))
    is_irregular: Bools = np.logical_or.reduceat(is_padded, first_fields)
    if len(quotes):
        is_wrapped = (ends - starts >= 2) & (first_bytes == _QUOTE) & (last_bytes == _QUOTE)
        outer_quotes = 2 * np.add.reduceat(is_wrapped, first_fields, dtype=np.int64)
        is_irregular |= _count_by_line(quotes, line_starts) != outer_quotes
        starts += is_wrapped
        ends -= is_wrapped

    is_filled = np.logical_or.reduceat(ends > starts, first_fields)
    counts[~is_filled] = 0
    counts[is_irregular] = IRREGULAR
    return Fields(interleave(starts, ends), 2 * first_fields, counts)


def _are_outside_quotes(positions: Ints, quotes: Ints, line_starts: Ints) -> Bools:
    """Which positions have an even number of quotes before them on their line."""
    before_line = np.searchsorted(quotes, line_starts)[piece_of(line_starts, positions)]
    is_outside: Bools = (np.searchsorted(quotes, positions) - before_line) % 2 == 0
    return is_outside


def _count_by_line(positions: Ints, line_starts: Ints) -> Ints:
    return np.bincount(piece_of(line_starts, positions), minlength=len(line_starts))
