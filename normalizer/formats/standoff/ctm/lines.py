"""CTM's lines by column: a file has one for each word, which is too many to read one by one."""

from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ranges
from normalizer.model.findings import Fault
from normalizer.model.source import Source

SHOW, CHANNEL, START, DURATION, WORD = _FIELDS = range(5)
NO_TIME = "*"
_COMMENT = b";;"
_DIGITS = utf8.one_of(b"0123456789")
_MOST_DIGITS = 1_024
_MALFORMED = "A word needs a show, a channel, a start, a duration and its text."


class Lines(NamedTuple):
    """The lines that hold a word. Each is a row."""

    data: bytes
    start: Ints
    end: Ints
    first_field: Ints  # among the fields of all lines, whose ranges follow
    field_start: Ints
    field_end: Ints

    def rows(self, rows: Ints | Bools | slice) -> "Lines":
        """Some of them."""
        return self._replace(
            start=self.start[rows], end=self.end[rows], first_field=self.first_field[rows]
        )

    def field(self, number: int) -> tuple[Ints, Ints]:
        """Where one field of each line starts and ends."""
        fields = self.first_field + number
        return self.field_start[fields], self.field_end[fields]

    def texts(self, number: int) -> list[str]:
        """One field of each line."""
        return utf8.strings(self.data, *self.field(number))

    def place(self, row: int) -> tuple[int, int]:
        """Where one line starts and ends."""
        return self.start.item(row), self.end.item(row)


def lines_of(source: Source) -> tuple[Lines, list[Fault]]:
    """The sound lines, and a fault for each other one that is not blank or a comment."""
    data = source.data
    edges = np.flatnonzero(np.diff(_blanks(source), prepend=True, append=True))
    field_start, field_end = edges[0::2], edges[1::2]
    first_field = np.searchsorted(field_start, source.lines.start)
    counts = np.diff(first_field, append=len(field_start))
    lines = Lines(data, *source.lines, first_field, field_start, field_end).rows(counts > 0)
    is_comment = utf8.starts_with(data, lines.field(SHOW)[0], _COMMENT)

    is_sound = ~is_comment & (counts[counts > 0] >= len(_FIELDS))
    full = lines.rows(is_sound)
    is_sound[is_sound] = _are_times(data, *full.field(START)) & _are_times(
        data, *full.field(DURATION)
    )
    malformed = np.flatnonzero(~is_sound & ~is_comment).tolist()
    faults = [Fault("malformed-line", *lines.place(row), _MALFORMED) for row in malformed]
    return lines.rows(is_sound), faults


def _blanks(source: Source) -> Bools:
    """Which bytes are whitespace or a byte order mark."""
    data = source.data
    is_blank: Bools = utf8.view(data) == ord(" ")
    others = utf8.where(data, lambda block: (block < ord(" ")) | utf8.starts_wide_character(block))
    spaces = others[utf8.characters_pass(data, others, str.isspace)]
    is_blank[ranges(spaces, utf8.character_end(data, spaces) - spaces)] = True
    is_blank[ranges(source.bounds[:-1], source.starts - source.bounds[:-1])] = True
    return is_blank


def _are_times(data: bytes, starts: Ints, ends: Ints) -> Bools:
    """Whether each range holds digits with one point at the most, or the sign for no time."""
    whole_ends = utf8.skip(data, starts, _DIGITS, _MOST_DIGITS)
    has_point = utf8.starts_with(data, whole_ends, b".")
    is_number = utf8.skip(data, whole_ends + has_point, _DIGITS, _MOST_DIGITS) == ends
    is_sign = (ends == starts + 1) & (utf8.byte_at(data, starts) == ord(NO_TIME))
    are_times: Bools = (is_number & (ends - starts > has_point)) | is_sign
    return are_times
