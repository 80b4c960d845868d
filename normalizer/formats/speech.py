"""What the speech formats share: channels, unscored times and alternative readings."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from normalizer.formats.format import Reading
from normalizer.model.alternations import Alternation, Variant

Times = Sequence[tuple[float, float]]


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
