"""What a BioC file states, whichever its syntax. Each record knows its place in the source."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from normalizer.formats.standoff.countings import Range
from normalizer.model.arrays import Ints, ints, piece_of
from normalizer.model.findings import Fault

Infons = Collection[tuple[str, object]]  # keys with their values; XML may repeat a key
Kind = Literal["annotation", "relation"]
TYPE_KEY = "type"
NOWHERE = (0, 0)  # the place of a record that is yet to be written
LARGEST_OFFSET = 10**15
_TEXT_TYPES = (str, int)


class Annotation(NamedTuple):
    """An annotation. It is a span if it has any location."""

    place: Range
    id: str | None
    infons: Infons
    locations: Sequence[Range]  # each one's start and end
    mention: str


@dataclass(eq=False, kw_only=True)
class Annotations:
    """Annotations by column, as most are never needed as records. A unit's have adjacent rows.

    The `bounds` say where each annotation's items start in other columns, and where the last end.
    """

    places: list[int] = field(default_factory=list)  # each one's start and end
    ids: list[str | None] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    infon_bounds: list[int] = field(default_factory=lambda: [0])
    infon_keys: list[str] = field(default_factory=list)
    infon_values: list[object] = field(default_factory=list)
    location_bounds: list[int] = field(default_factory=lambda: [0])
    location_starts: list[int] = field(default_factory=list)
    location_ends: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> Annotation:
        place = self.places[2 * row], self.places[2 * row + 1]
        own = slice(self.infon_bounds[row], self.infon_bounds[row + 1])
        infons = list(zip(self.infon_keys[own], self.infon_values[own], strict=True))
        own = slice(self.location_bounds[row], self.location_bounds[row + 1])
        locations = list(zip(self.location_starts[own], self.location_ends[own], strict=True))
        return Annotation(place, self.ids[row], infons, locations, self.mentions[row])

    def extend(self, more: "Annotations") -> None:
        """Add rows after the others."""
        for column in fields(self):
            own, added = getattr(self, column.name), getattr(more, column.name)
            if column.name.endswith("_bounds"):
                added = (ints(added[1:]) + own[-1]).tolist() if own[-1] else added[1:]
            own += added

    def infons_under(self, key: str) -> list[str]:
        """What `infon` gives for each annotation."""
        numbers = [number for number, own in enumerate(self.infon_keys) if own == key]
        rows = piece_of(ints(self.infon_bounds), ints(numbers)).tolist()
        texts = [""] * len(self)
        for row, number in zip(reversed(rows), reversed(numbers), strict=True):
            if isinstance(value := self.infon_values[number], _TEXT_TYPES):
                texts[row] = str(value).strip()
        return texts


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


@dataclass(eq=False)
class Unit:
    """A document, a passage or a sentence."""

    place: Range
    id: str | None
    infons: Infons
    offset: int
    text: str
    text_place: Range  # of the text as the file spells it
    table: Annotations
    rows: range  # of its own annotations, in that table
    relations: Sequence[Relation]
    units: Sequence["Unit"] = ()  # a document's passages, or a passage's sentences

    @cached_property
    def annotations(self) -> Sequence[Annotation]:
        """Its own annotations, as records."""
        return [self.table[row] for row in self.rows]

    def mentioned_locations(self) -> Iterator[tuple[int, int, str, bool]]:
        """The start and end of each location with a mention, that, and whether it has others."""
        table = self.table
        bounds = table.location_bounds
        for row in self.rows:
            if mention := table.mentions[row]:
                first, stop = bounds[row], bounds[row + 1]
                for own in range(first, stop):
                    is_part = stop - first > 1
                    yield table.location_starts[own], table.location_ends[own], mention, is_part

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
        if own_key == key and isinstance(value, _TEXT_TYPES):
            return str(value).strip()
    return ""


def depths(steps: Ints) -> Ints:
    """How many pairs enclose each of some balanced brackets, in a type that is quick to sort."""
    depth = np.cumsum(steps, dtype=np.int32) - (steps > 0)
    return depth.astype(np.min_scalar_type(depth.max(initial=0)))


def partners(steps: Ints) -> Ints:
    """For each of some balanced brackets, the index of the one that matches it.

    A step is 1 where one opens, -1 where one closes, and 0 for what is its own partner.
    """
    depth = depths(steps)
    paired = np.flatnonzero(steps)
    # Among those of one depth, opening and closing ones alternate.
    by_depth = paired[np.argsort(depth[paired], kind="stable")]
    partner = np.arange(len(steps))
    partner[by_depth[0::2]] = by_depth[1::2]
    partner[by_depth[1::2]] = by_depth[0::2]
    return partner
