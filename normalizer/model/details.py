"""What a span has besides its range and label."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple


class Fragment(NamedTuple):
    """A part of a discontinuous span.

    Its offsets count ink from the span's start, so they hold in any copy of the text.
    """

    start: int
    end: int


class Attribute(NamedTuple):
    """A value that belongs to one span. An `identifier` names an entry of a database."""

    kind: Literal["attribute", "identifier", "note"]
    name: str
    value: object


class Link(NamedTuple):
    """A relation or an event. Each span that takes part holds an equal link."""

    kind: Literal["relation", "event"]
    place: int  # where the source declares it, which tells it from any other
    type: str
    arguments: tuple[tuple[str, str], ...]  # each role, with the id that fills it


class Details(NamedTuple):
    """The fragments, attributes and links of a span, and the id by which links refer to it."""

    id: str | None = None
    fragments: tuple[Fragment, ...] = ()  # none if the span is in one piece
    attributes: tuple[Attribute, ...] = ()
    links: tuple[Link, ...] = ()


NO_DETAILS = Details()


def count_details(spans: Iterable[Details]) -> Counter[str]:
    """How much of each kind some spans hold. A link counts once, however many spans it joins."""
    counts = Counter[str]()
    links: set[Link] = set()
    for details in spans:
        if details.fragments:
            counts["discontinuous span"] += 1
        for attribute in details.attributes:
            counts[attribute.kind] += 1
        links.update(details.links)
    counts.update(link.kind for link in links)
    return counts
