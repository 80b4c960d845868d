"""What BioC says of an annotation besides its locations and label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from normalizer.formats.standoff.bioc.records import (
    TYPE_KEY,
    Annotation,
    Annotations,
    Relation,
    Unit,
    infon,
)
from normalizer.model.details import Attribute, Details, Link

# BioC leaves the keys to each corpus. These are the ones under which tools store database entries.
_IDENTIFIER_KEY = re.compile(r"identifier|cui|mesh|omim|ncbi.*|.*[ _-]id|conceptid", re.IGNORECASE)
# PubTator3's node has the positions of two annotations as its role. Its refid means none of them.
_POSITIONS = re.compile(r"\d+,\d+")


class Relations(NamedTuple):
    """What a document's relations mean for its spans, which go by the start of their place."""

    links: dict[int, list[Link]]
    referred: set[int]  # the spans that any relation depends on
    loose: int  # how many relations are no link


def relations_of(units: Sequence[Unit]) -> Relations:
    """Given all units of a document. A relation is a link if each of its nodes names a span."""
    links = defaultdict(list)
    referred: set[int] = set()
    loose = 0
    if not any(unit.relations for unit in units):
        return Relations({}, referred, loose)
    table = units[0].table
    by_id = defaultdict(list)
    for row in chain.from_iterable(unit.rows for unit in units):
        if table.location_bounds[row] < table.location_bounds[row + 1]:
            by_id[table.ids[row]].append(table.places[2 * row])
    for unit in units:
        for relation in unit.relations:
            named = [_nearest(by_id.get(refid, []), unit) for refid in refids(relation)]
            for places in named:
                referred.update(places)
            if named and all(len(places) == 1 for places in named):
                for place in {place for (place,) in named}:
                    links[place].append(link_of(relation))
            else:
                loose += 1
    if any(_names_positions(relation) for unit in units for relation in unit.relations):
        referred.update(*by_id.values())
    return Relations(links, referred, loose)


def _nearest(places: Sequence[int], unit: Unit) -> Sequence[int]:
    """Of the spans with one id, those within a unit, if any: some files number each one's anew."""
    start, end = unit.place
    return [place for place in places if start <= place < end] or places


def _names_positions(relation: Relation) -> bool:
    return any(_POSITIONS.fullmatch(node.role) for node in relation.nodes)


def refids(relation: Relation) -> list[str]:
    """The ids that a relation refers to."""
    return [] if _names_positions(relation) else [node.refid for node in relation.nodes]


def link_of(relation: Relation) -> Link:
    """A relation as the spans that take part hold it."""
    type = infon(relation.infons, TYPE_KEY) or infon(relation.infons, "relation")
    arguments = tuple((node.role, node.refid) for node in relation.nodes)
    return Link("relation", relation.place[0], type, arguments)


def build_details(
    table: Annotations, label_key: str, links: dict[int, list[Link]], row: int
) -> Details:
    """A span's id, its links, and each infon with a value but its label."""
    span = table[row]
    own_links = links.get(span.place[0], ())
    return Details(span.id, (), tuple(_attributes(span, label_key)), tuple(own_links))


def _attributes(span: Annotation, label_key: str) -> Iterator[Attribute]:
    has_seen_label = False
    for key, value in span.infons:
        if key == label_key and not has_seen_label:
            has_seen_label = True
        elif value is not None and value != "":
            is_identifier = _IDENTIFIER_KEY.fullmatch(key)
            yield Attribute("identifier" if is_identifier else "attribute", key, value)
