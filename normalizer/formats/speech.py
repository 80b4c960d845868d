"""What the speech formats share: channels, unscored times and alternative readings."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from normalizer.formats.borders import Borders, Walk, runs_of_lines
from normalizer.formats.format import Reading
from normalizer.model.alternations import Alternation, Variant
from normalizer.model.arrays import Ints, ints

Times = Sequence[tuple[float, float]]
_LINES_OF_CHANNEL = re.compile(
    rb"^[ \t]*+(?!;;)(\S++)[ \t]++(\S++).*+(?:\n\1[ \t]++\2[ \t].*+)*+", re.MULTILINE
)


class Channel(NamedTuple):
    """One channel of one recording, which is a document."""

    show: str
    name: str  # in upper case, as sclite takes `a` for `A`

    def unscored_times(self, reading: Reading) -> Times:
        """Those that the reference does not score. A show's only channel may go by any name."""
        in_reference = reading.unscored.get(self.show, {})
        if len(in_reference) == 1:
            return next(iter(in_reference.values()))
        return in_reference.get(self.name, ())


def document_ids(channels: Sequence[Channel], reading: Reading) -> list[str]:
    """For the channels of a file: the show's name, and the channel's if the show has several."""
    channel_counts = Counter(channel.show for channel in set(channels))
    ids = []
    for show, name in channels:
        in_reference = reading.unscored.get(show, {})
        is_the_only_one = channel_counts[show] == 1 or name in in_reference
        ids.append(show if is_the_only_one and len(in_reference) <= 1 else f"{show}-{name}")
    return ids


def show_borders() -> Borders:
    """The shows, if each has one channel and all its lines together.

    Otherwise a document's id and its unscored times may depend on lines in another piece.
    """
    return Borders(Walk(_shows))


def _shows(stream: BinaryIO) -> Ints | None:
    starts = {}
    for start, (show, _) in runs_of_lines(stream, _LINES_OF_CHANNEL):
        if show in starts:
            return None
        starts[show] = start
    return ints(starts.values())


def is_unscored(unscored_times: Times, start: float, end: float) -> bool:
    """Whether the middle of a word or segment lies in one of some times."""
    middle = (start + end) / 2
    return any(low <= middle < high for low, high in unscored_times)


def main_variant(variants: Sequence[Variant]) -> int:
    """Which reading is the text: the first of those with most entities that has any word."""
    merits = [(len(variant.labels), bool(variant.words)) for variant in variants]
    return merits.index(max(merits))


def count_alternatives(alternations: Sequence[Alternation]) -> Counter[str]:
    """The entities that are no spans, as they stand in other readings than the main ones."""
    entities = sum(len(other.labels) for own in alternations for other in own.others)
    return +Counter({"entity in an alternative reading": entities})


def alternation_notes(alternations: Sequence[Alternation]) -> list[str]:
    """A note if the choice of the main reading decides which labels are scored."""
    for alternation in alternations:
        if any(other.labels not in ((), alternation.main.labels) for other in alternation.others):
            return ["Some alternatives differ in their labels. The main reading's are taken."]
    return []
