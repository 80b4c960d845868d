"""What a BioC file states, whichever its syntax. Each record knows its place in the source."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from normalizer.formats.standoff.countings import Range
from normalizer.model.arrays import Ints
from normalizer.model.findings import Fault

Infons = Collection[tuple[str, object]]  # keys with their values; XML may repeat a key
Kind = Literal["annotation", "relation"]
TYPE_KEY = "type"
NOWHERE = (0, 0)  # the place of a record that is yet to be written
LARGEST_OFFSET = 10**15


class Annotation(NamedTuple):
    """An annotation. It is a span if it has any location."""

    place: Range
    id: str | None
    infons: Infons
    locations: Sequence[Range]  # each one's start and end
    mention: str


class Node(NamedTuple):
    """What takes part in a relation."""

    role: str
    refid: str


class Relation(NamedTuple):
    """A relation between annotations or relations or, without nodes, between its infons."""

    place: Range
    id: str | None
    infons: Infons
    nodes: Sequence[Node]


@dataclass(eq=False, slots=True)
class Unit:
    """A document, a passage or a sentence."""

    place: Range
    id: str | None
    infons: Infons
    offset: int
    text: str
    text_place: Range  # of the text as the file spells it
    annotations: Sequence[Annotation]
    relations: Sequence[Relation]
    units: Sequence["Unit"] = ()  # a document's passages, or a passage's sentences

    def all_units(self) -> Iterator["Unit"]:
        """This unit and all within it, each after its own: as files list their annotations."""
        for unit in self.units:
            yield from unit.all_units()
        yield self

    def records(self, kind: Kind) -> Sequence[Annotation | Relation]:
        """Its own annotations, or its own relations."""
        return self.annotations if kind == "annotation" else self.relations


class Amendment(NamedTuple):
    """What changes in an annotation. What stays is None."""

    label: tuple[str, str] | None  # the infon's key, and its new value
    locations: Sequence[Range] | None  # in order, and no more than it has
    mention: str | None


class Parsed(NamedTuple):
    """The documents of the files that can be read, and the faults of all."""

    documents: list[Unit]
    faults: list[Fault]


def infon(infons: Infons, key: str) -> str:
    """The first text under a key, without the space around it; empty if there is none."""
    for own_key, value in infons:
        if own_key == key and isinstance(value, str | int):
            return str(value).strip()
    return ""


def partners(steps: Ints) -> Ints:
    """For each of some balanced brackets, the index of the one that matches it.

    A step is 1 where one opens, -1 where one closes, and 0 for what is its own partner.
    """
    depth = np.cumsum(steps, dtype=np.int32) - (steps > 0)
    paired = np.flatnonzero(steps)
    # Among those of one depth, opening and closing ones alternate.
    by_depth = paired[np.argsort(depth[paired], kind="stable")]
    partner = np.arange(len(steps))
    partner[by_depth[0::2]] = by_depth[1::2]
    partner[by_depth[1::2]] = by_depth[0::2]
    return partner
