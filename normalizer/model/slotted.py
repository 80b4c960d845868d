"""The base of small records that workers send by the million."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any


class Slotted:
    """For a frozen dataclass with slots, which pickles several times as slowly by itself."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        kind: type = type(self)
        return kind, _getter(kind)(self)


@cache
def _getter(kind: type[Slotted]) -> Callable[[Slotted], tuple[Any, ...]]:
    return attrgetter(*kind.__slots__)
