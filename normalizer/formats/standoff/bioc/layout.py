"""Joining a document's passages into one text, and telling what its offsets count.

A location is read from the offset of the passage or sentence that it lies in. So neither a gap
nor a passage that is counted wrongly moves any span.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from normalizer.formats.standoff.bioc.records import Unit
from normalizer.formats.standoff.countings import BYTES, CODE_POINTS, UTF16, Counting

# A longer gap is closed to one space. Some files count on through a whole collection.
_LONGEST_GAP = 10_000


class Stretch(NamedTuple):
    """The text of one unit within its document's."""

    unit: Unit
    gap: int  # spaces before it
    start: int
    size: int

    @property
    def shift(self) -> int:
        """What turns an offset that the file states into one of the document's text."""
        return self.start - self.unit.offset

    def holds(self, offset: int) -> bool:
        """Whether an offset, as the file states it, lies in the unit's text."""
        return 0 <= offset - self.unit.offset < self.size


class Filed(NamedTuple):
    """A unit that lists annotations, and the one whose text they should lie in, if any."""

    unit: Unit
    home: Unit | None


def filed_units(unit: Unit, home: Unit | None = None) -> Iterator[Filed]:
    """Each unit after those within it. Where a passage has text, its sentences only repeat it."""
    has_text = bool(unit.text.strip() if unit.units else unit.text)
    if home is None and has_text:
        home = unit
    for inner in unit.units:
        yield from filed_units(inner, home)
    yield Filed(unit, home)


def units_with_text(filed: Sequence[Filed]) -> list[Unit]:
    """In the order of their offsets."""
    return sorted((unit for unit, home in filed if unit is home), key=lambda unit: unit.offset)


def _size(text: str, counting: Counting) -> int:
    if counting is CODE_POINTS:
        return len(text)
    return len(text.encode()) if counting is BYTES else counting.length(text)


class Layout:
    """Where each unit's text lies, in the units of `counting`. `spacing` measures the gaps."""

    def __init__(self, units: Sequence[Unit], counting: Counting, spacing: Counting) -> None:
        self.stretches: list[Stretch] = []
        stated_end = 0
        end = 0
        for unit in units:
            gap = unit.offset - stated_end
            if not 0 <= gap <= _LONGEST_GAP:
                gap = 1
            size = _size(unit.text, counting)
            self.stretches.append(Stretch(unit, gap, end + gap, size))
            stated_end = unit.offset + _size(unit.text, spacing)
            end += gap + size

    def text(self) -> str:
        """The document's text, with spaces in its gaps."""
        return "".join(" " * stretch.gap + stretch.unit.text for stretch in self.stretches)

    def homes(self) -> dict[Unit | None, Stretch]:
        """The stretch of each unit."""
        return {stretch.unit: stretch for stretch in self.stretches}

    def stated_at(self, offset: int, home: Stretch | None) -> Stretch | None:
        """The stretch that holds an offset as the file states it: the annotation's own, if so."""
        if home and home.holds(offset):
            return home
        number = bisect_right(self.stretches, offset, key=lambda stretch: stretch.unit.offset) - 1
        if number < 0:
            return None
        stretch = self.stretches[number]
        return stretch if offset <= stretch.unit.offset + stretch.size else None

    def at(self, position: int) -> Stretch:
        """The last stretch that starts at or before a position of the text, or else the first."""
        number = bisect_right(self.stretches, position, key=lambda stretch: stretch.start) - 1
        return self.stretches[max(number, 0)]


def evident_counting(filed: Sequence[Filed], units: Sequence[Unit]) -> Counting | None:
    """The counting that misses the fewest mentions or, failing that, fits the units' offsets."""
    if all(unit.text.isascii() for unit in units):
        return None
    in_code_points = sum(_misses(filed, units, CODE_POINTS))
    in_bytes = sum(islice(_misses(filed, units, BYTES), in_code_points + 1))
    fewest = min(in_code_points, in_bytes)
    if fewest and sum(islice(_misses(filed, units, UTF16), fewest)) < fewest:
        return UTF16
    if in_code_points != in_bytes:
        return CODE_POINTS if in_code_points < in_bytes else BYTES
    for unit, following in pairwise(units):
        room = following.offset - unit.offset
        fits_code_points = room - len(unit.text) in (0, 1)
        fits_bytes = room - _size(unit.text, BYTES) in (0, 1)
        if fits_code_points != fits_bytes:
            return CODE_POINTS if fits_code_points else BYTES
    return None


def _misses(filed: Sequence[Filed], units: Sequence[Unit], counting: Counting) -> Iterator[int]:
    """A one for each location that does not hold its mention, or a part of it."""
    layout = Layout(units, counting, counting)
    homes = layout.homes()
    slicers = {unit: _slicer(unit.text, counting) for unit in units}
    for unit, home in filed:
        own = homes.get(home)
        for start, end, mention, is_part in unit.mentioned_locations():
            stretch = layout.stated_at(start, own)
            if stretch is None:
                yield 1
                continue
            base = stretch.unit.offset
            held = slicers[stretch.unit](slice(start - base, end - base))
            if held != mention and not (is_part and held in mention):
                yield 1


def _slicer(text: str, counting: Counting) -> Callable[[slice], str]:
    """Gives what some units of a text hold."""
    if counting is CODE_POINTS:
        return text.__getitem__
    codec, width = ("utf-8", 1) if counting is BYTES else ("utf-16-le", 2)
    encoded = text.encode(codec)
    return lambda units: encoded[units.start * width : units.stop * width].decode(codec, "replace")
