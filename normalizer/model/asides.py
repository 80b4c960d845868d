"""The parts of a text that are not running text."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Ints


class Role(IntEnum):
    """What an aside is. Another copy of the text may lack any of them."""

    NOTE = 0  # it is read, but apart from the running text
    OMITTED = 1  # it is not read: a header, a deletion, the other side of a choice
    READING = 2  # the side of a choice that is read
    ANSWER = 3  # it is read where it stands, but gives the entities away


class Asides(NamedTuple):
    """Ranges of a text, in reading order with outer ones first. They may nest, but never cross."""

    start: Ints
    end: Ints
    role: Ints

    @classmethod
    def of(cls, start: Ints, end: Ints, role: Ints) -> "Asides":
        """Some ranges in any order, without the empty ones."""
        order = np.lexsort((-end, start))
        order = order[start[order] < end[order]]
        return cls(start[order], end[order], role[order])

    @property
    def exist(self) -> bool:
        """Whether there are any."""
        return len(self.start) > 0


NO_ASIDES = Asides(NONE, NONE, NONE)
