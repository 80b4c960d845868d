"""Where something was seen, in the few numbers from which its example can be made later."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Self, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Marked(NamedTuple):
    """A span of a batch."""

    batch: int
    row: int


class Unmarked(NamedTuple):
    """A range of a batch's text."""

    batch: int
    document: int
    start: int
    end: int


Sighting = Marked | Unmarked


class Earliest(dict[Key, Value]):
    """A table in which, as batches add up, each key keeps its first value."""

    def __iadd__(self, later: Self) -> Self:
        for key, value in later.items():
            self.setdefault(key, value)
        return self


def first_sightings(keys: Iterable[Key], rows: list[int], batch: int) -> Earliest[Key, Marked]:
    """The first of some spans to have each key."""
    first_rows = dict(zip(reversed(list(keys)), reversed(rows), strict=True))
    return Earliest({key: Marked(batch, row) for key, row in first_rows.items()})
