"""Partial results: what a job finds in one batch, in a form that adds up to the whole."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar, cast

import numpy as np

from normalizer.model.arrays import Ints

Value = TypeVar("Value")


def add(total: Value, part: Value) -> Value:
    """The sum of two partial results, for which `total` may be changed and used again.

    Numbers, counters and arrays add up. Lists are joined, and sets united. Dictionaries add up key
    by key, a `Partial` field by field, and anything else by its own `+=`. None adds nothing.
    """
    if total is None:
        return part
    if part is None:
        return total
    result: Any = total
    if isinstance(result, Counter | set):
        result.update(cast(Any, part))
    elif type(result) is dict and isinstance(part, dict):
        for key, value in part.items():
            result[key] = add(result.get(key), value)
    else:
        result += part
    return cast(Value, result)


@dataclass
class Partial:
    """The base of a record whose fields all add up."""

    def __iadd__(self, other: Self) -> Self:
        for field in fields(self):
            setattr(self, field.name, add(getattr(self, field.name), getattr(other, field.name)))
        return self


@dataclass
class Stacked(Partial):
    """A table with rows from each batch."""

    parts: list[Ints]
    continues: bool = False  # its first row adds to the last one before it

    def __iadd__(self, later: Self) -> Self:
        first, *others = later.parts
        if later.continues:
            self.parts[-1][-1] += first[0]
            first = first[1:]
        self.parts += filter(len, [first, *others])
        return self

    @property
    def array(self) -> Ints:
        """All the rows."""
        if len(self.parts) > 1:
            self.parts = [np.concatenate(self.parts)]
        return self.parts[0]
