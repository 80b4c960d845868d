"""Labelled spans, stored by column."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints
from normalizer.model.details import NO_DETAILS, Details

DROPPED = -1


@dataclass(frozen=True, eq=False)
class Spans:
    """Half-open ranges of a text, in reading order with outer spans first.

    `label` indexes `labels`. A removed span stays in place with the label DROPPED, so that an
    index means the same span before and after any change.

    `detail` indexes `details` in the same way, and is None where no span has any. Derive spans
    from others by indexing or with `replace`, and both come along.
    """

    start: Ints
    end: Ints
    label: Ints
    document: Ints
    labels: tuple[str, ...]
    detail: Ints | None = None
    details: Sequence[Details] = ()

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Spans":
        return Spans(
            start=self.start[rows],
            end=self.end[rows],
            label=self.label[rows],
            document=self.document[rows],
            labels=self.labels,
            detail=None if self.detail is None else self.detail[rows],
            details=self.details,
        )

    @property
    def alive(self) -> Ints:
        return np.flatnonzero(self.label != DROPPED)

    def names(self) -> list[str]:
        """Each span's label; an empty string for a dropped one."""
        table = (*self.labels, "")
        return [table[label] for label in self.label.tolist()]

    def each_details(self) -> list[Details]:
        """Each span's fragments, attributes and links."""
        if self.detail is None:
            return [NO_DETAILS] * len(self)
        return [self.details[code] for code in self.detail.tolist()]

    def labels_used(self) -> dict[str, int]:
        counts = np.bincount(self.label + 1, minlength=len(self.labels) + 1)[1:].tolist()
        return {label: uses for label, uses in zip(self.labels, counts, strict=True) if uses}

    def label_passes(self, test: Callable[[str], bool]) -> Bools:
        passes: Bools = np.array([*map(test, self.labels), False])[self.label]
        return passes

    def renamed(self, rename: Callable[[str], str | None], first: Sequence[str] = ()) -> "Spans":
        """With each label replaced, or dropped for None. `first` begins the new table."""
        names = [rename(label) for label in self.labels]
        codes, table = encode_labels([*first, *(name for name in names if name is not None)])
        new = np.full(len(names) + 1, DROPPED)
        new[[index for index, name in enumerate(names) if name is not None]] = codes[len(first) :]
        return replace(self, label=new[self.label], labels=table)

    def dropped(self) -> "Spans":
        return replace(self, label=np.full(len(self), DROPPED))

    def differs_from(self, other: "Spans") -> Bools:
        """Which spans have changed, given a version whose table of labels starts the same."""
        differs: Bools = (
            (self.start != other.start) | (self.end != other.end) | (self.label != other.label)
        )
        return differs

    def reading_order(self) -> Ints:
        """The order that sorts these spans, the same however they were listed."""
        if np.all(self.start[1:] > self.start[:-1]):
            return np.arange(len(self))
        rank = np.argsort(np.argsort([label.casefold() for label in self.labels] + [""]))
        return np.lexsort((rank[self.label], -self.end, self.start, self.document))

    def in_order(self) -> "Spans":
        """Those that are not dropped, in reading order. Most tables need no copy for that."""
        spans = self[self.alive] if np.any(self.label == DROPPED) else self
        return spans if np.all(spans.start[1:] > spans.start[:-1]) else spans[spans.reading_order()]

    def stripped(self, text: bytes) -> "Spans":
        """Without whitespace at the edges. A blank span shrinks to its end."""
        last = self.end - 1
        wide = np.flatnonzero(utf8.is_continuation(utf8.byte_at(text, last)))
        last[wide] = utf8.character_start(text, self.end[wide])
        is_space = (
            utf8.characters_pass(text, at, str.isspace) for at in (self.start, np.maximum(last, 0))
        )
        rows = np.flatnonzero(np.logical_or(*is_space))
        start, end = self.start.copy(), self.end.copy()
        mentions = utf8.strings(text, start[rows], end[rows])
        start[rows] = end[rows] - ints(len(mention.lstrip().encode()) for mention in mentions)
        end[rows] = start[rows] + ints(len(mention.strip().encode()) for mention in mentions)
        return replace(self, start=start, end=end)


def encode_labels(names: Iterable[str]) -> tuple[Ints, tuple[str, ...]]:
    table: dict[str, int] = defaultdict(count().__next__)
    return ints(map(table.__getitem__, names)), tuple(table)


def top_level(label: str) -> str:
    """`pers` for the dotted subtype `pers.hum`."""
    return label.partition(".")[0] or label


def label_among(label: str, wanted: Iterable[str]) -> bool:
    """Whether a label, in any letter case, is one of those wanted or a subtype of one."""
    dotted = label.casefold() + "."
    return any(dotted.startswith(name.casefold() + ".") for name in wanted)
