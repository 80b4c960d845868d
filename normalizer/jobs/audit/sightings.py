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

    def add_all(self, keys: Iterable[Key], values: Iterable[Value]) -> None:
        """Give each key its value, unless it has one."""
        for key, value in zip(keys, values, strict=True):
            self.setdefault(key, value)

    def __iadd__(self, later: Self) -> Self:
        self.add_all(later.keys(), later.values())
        return self
