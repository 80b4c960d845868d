"""What a span has besides its range and label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from normalizer.model.ink import INK_RUN, ink_of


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


class Statement(NamedTuple):
    """A piece of annotation that is no span, in terms by which two files' can be compared."""

    document: int
    id: str | None
    content: str  # all that it says, but for the ids that it names
    targets: tuple[str, ...]  # those ids
    kind: str | None  # as it is counted beyond spans; None if it is among a span's details


NO_DETAILS = Details()
Fragments = tuple[Fragment, ...]


class DeferredDetails(Sequence[Details]):
    """A table of details that are built when asked for. Most jobs never ask, and building is slow.

    Only the fragments are known beforehand, as every matching needs them.
    """

    fragments: Mapping[int, Fragments] = {}  # of the entries that have any

    def build(self, code: int) -> Details:
        """One entry."""
        raise NotImplementedError

    def __getitem__(self, index: Any) -> Any:
        return self.build(range(len(self))[index])


def fragments_by_code(table: Sequence[Details]) -> Mapping[int, Fragments]:
    """The fragments of those entries of a table that have any."""
    if isinstance(table, DeferredDetails):
        return table.fragments
    return {code: details.fragments for code, details in enumerate(table) if details.fragments}


def fragments_of(text: str, parts: Iterable[tuple[int, int]]) -> Fragments:
    """The fragments of a span, given its parts in code points.

    Parts with nothing but whitespace between them are one, and a span in one piece has none.
    """
    ordered = sorted(parts)
    span_start, _ = ordered[0]
    fragments: list[Fragment] = []
    for part_start, part_end in ordered:
        start = _ink_size(text[span_start:part_start])
        end = _ink_size(text[span_start:part_end])
        if fragments and start <= fragments[-1].end:
            fragments[-1] = Fragment(fragments[-1].start, max(end, fragments[-1].end))
        else:
            fragments.append(Fragment(start, end))
    return tuple(fragments) if len(fragments) > 1 else ()


def parts_of(mention: str, fragments: Fragments) -> list[tuple[int, int]]:
    """The code points of a span's whole text that each of its fragments covers."""
    starts: dict[int, int] = {}
    ends = {}
    for position, ink_before, ink_after in _ink_steps(mention):
        starts.setdefault(ink_before, position)
        ends[ink_after] = position + 1
    return [(starts.get(start, 0), ends.get(end, len(mention))) for start, end in fragments]


def _ink_steps(text: str) -> Iterator[tuple[int, int, int]]:
    """The position of each character that is ink, and the ink's size before and after it."""
    before_run = 0
    for run in INK_RUN.finditer(text):
        size = before_run
        for position in range(run.start(), run.end()):
            after = before_run + _ink_size(text[run.start() : position + 1])
            yield position, size, after
            size = after
        before_run = size


def _ink_size(text: str) -> int:
    return len(ink_of(text))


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
