"""Where something was seen, in the few numbers from which its example can be made later."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import NamedTuple, Self, TypeVar

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW
from normalizer.model.spans import DROPPED, Spans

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


def spans_at(corpus: Corpus, sightings: Sequence[Sighting]) -> Spans:
    """What was seen in a batch, as spans. What is unmarked has no label."""
    unmarked = [own for own in sightings if isinstance(own, Unmarked)]
    absent = Spans(
        start=ints(own.start for own in unmarked),
        end=ints(own.end for own in unmarked),
        label=np.full(len(unmarked), DROPPED),
        document=ints(own.document for own in unmarked),
        labels=corpus.spans.labels,
    )
    new_rows = count(len(corpus.spans))
    rows = ints(own.row if isinstance(own, Marked) else next(new_rows) for own in sightings)
    return corpus.spans.followed_by(absent)[rows]


def rows_of(sightings: Iterable[Sighting]) -> Ints:
    """The row of each that is a span, and NEW for the others."""
    return ints(own.row if isinstance(own, Marked) else NEW for own in sightings)


class Earliest(dict[Key, Value]):
    """A table in which, as batches add up, each key keeps its first value."""

    def add_all(self, keys: Iterable[Key], values: Iterable[Value]) -> None:
        """Give each key its value, unless it has one."""
        for key, value in zip(keys, values, strict=True):
            self.setdefault(key, value)

    def __iadd__(self, later: Self) -> Self:
        self.add_all(later.keys(), later.values())
        return self


class Watch(NamedTuple):
    """The batch in which things are seen, and whether all sightings are kept or only the first."""

    batch: int
    keeps_all: bool = False
