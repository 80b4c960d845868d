"""The source of a piece of a file, whose places are those in the whole file."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints, offsets, piece_of
from normalizer.model.source import Coordinates, File, Snippets, Source


class Stretch(NamedTuple):
    """A range of a file, with the bytes around it that a snippet may show, and where it starts."""

    before: bytes
    content: bytes
    after: bytes
    line: int
    column: int


class _Surroundings(NamedTuple):
    """Each stretch as a file of its own, between the bytes that really surround it."""

    source: Source
    starts: Ints  # of each stretch's content, in that source
    sizes: Ints
    starts_in_piece: Ints
    first_lines: Ints  # in the whole file
    first_columns: Ints


class PieceSource(Source):
    """Some stretches of a file end to end, after `opening_size` bytes that are only a frame."""

    def __init__(
        self, piece: Source, opening_size: int, read_stretches: Callable[[], Sequence[Stretch]]
    ) -> None:
        super().__init__(piece.files, piece.data, piece.bounds)
        self._opening_size = opening_size
        self._read_stretches = read_stretches

    def coordinates(self, positions: Ints) -> Coordinates:
        """Where each position is in the whole file, as an editor would say it."""
        if not len(positions):
            return Coordinates([], [], [])
        around = self._surroundings
        stretch = self._stretch_of(positions)
        paths, lines, columns = around.source.coordinates(self._moved(positions, stretch))
        _, start_lines, start_columns = around.source.coordinates(around.starts)
        lines_down = ints(lines) - ints(start_lines)[stretch]
        column_shift = (around.first_columns - start_columns)[stretch]
        true_lines = around.first_lines[stretch] + lines_down
        true_columns = ints(columns) + column_shift * (lines_down == 0)
        return Coordinates(paths, true_lines.tolist(), true_columns.tolist())

    def snippets(self, starts: Ints, ends: Ints) -> Snippets:
        """With what surrounds each range in the whole file."""
        stretch = self._stretch_of(starts)
        around = self._surroundings.source
        return around.snippets(self._moved(starts, stretch), self._moved(ends, stretch))

    def _stretch_of(self, positions: Ints) -> Ints:
        return np.maximum(piece_of(self._surroundings.starts_in_piece, positions), 0)

    def _moved(self, positions: Ints, stretch: Ints) -> Ints:
        around = self._surroundings
        within = np.clip(positions - around.starts_in_piece[stretch], 0, around.sizes[stretch])
        moved: Ints = around.starts[stretch] + within
        return moved

    @cached_property
    def _surroundings(self) -> _Surroundings:
        stretches = self._read_stretches()
        file = File(self.files[0].path, self.files[0].name)
        contents = [own.before + own.content + own.after for own in stretches]
        source = Source.of([file] * len(stretches), contents)
        sizes = ints(len(own.content) for own in stretches)
        return _Surroundings(
            source=source,
            starts=source.bounds[:-1] + ints(len(own.before) for own in stretches),
            sizes=sizes,
            starts_in_piece=self._opening_size + offsets(sizes)[:-1],
            first_lines=ints(own.line for own in stretches),
            first_columns=ints(own.column for own in stretches),
        )
