"""Labelled spans, stored by column."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, among, ints, is_increasing
from normalizer.model.details import (
    NO_DETAILS,
    DeferredDetails,
    Details,
    Fragments,
    fragments_by_code,
)

# As an index this is the last entry, so a table by label ends with one for dropped spans.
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
        """The rows of the spans that are not dropped."""
        return np.flatnonzero(self.label != DROPPED)

    def names(self) -> list[str]:
        """Each span's label; an empty string for a dropped one."""
        table = (*self.labels, "")
        return [table[label] for label in self.label.tolist()]

    def each_details(self) -> list[Details]:
        """Each span's fragments, attributes and links."""
        if self.detail is None:
            return [NO_DETAILS] * len(self)
        table = self.details
        entry = table.build if isinstance(table, DeferredDetails) else table.__getitem__
        return list(map(entry, self.detail.tolist()))

    def fragments(self) -> dict[int, Fragments]:
        """The fragments of the discontinuous spans, by row."""
        by_code = {} if self.detail is None else fragments_by_code(self.details)
        if self.detail is None or not by_code:
            return {}
        rows = np.flatnonzero(among(self.detail, ints(sorted(by_code))))
        codes = self.detail[rows].tolist()
        return {row: by_code[code] for row, code in zip(rows.tolist(), codes, strict=True)}

    def shapes(self, numbers: dict[Fragments, int]) -> Ints:
        """A number for each span that is the same for equal fragments, and 0 without any.

        `numbers` holds those given so far, and takes the new ones.
        """
        shapes = np.zeros(len(self), np.int64)
        for row, fragments in self.fragments().items():
            shapes[row] = numbers.setdefault(fragments, len(numbers) + 1)
        return shapes

    def labels_used(self) -> dict[str, int]:
        """How many spans bear each label, leaving out the labels that none bears."""
        # Codes are shifted so that DROPPED, which `bincount` would refuse, counts first.
        _dropped, *counts = np.bincount(self.label + 1, minlength=len(self.labels) + 1).tolist()
        return {label: uses for label, uses in zip(self.labels, counts, strict=True) if uses}

    def label_passes(self, test: Callable[[str], bool]) -> Bools:
        """Which spans have a label that passes a test. A dropped span has none."""
        table = np.array([*map(test, self.labels), False])
        passes: Bools = table[self.label]
        return passes

    def renamed(self, rename: Callable[[str], str | None], first: Sequence[str] = ()) -> "Spans":
        """With each label replaced, or dropped for None. `first` begins the new table."""
        kept: dict[int, str] = {}
        for old_code, label in enumerate(self.labels):
            name = rename(label)
            if name is not None:
                kept[old_code] = name
        codes, labels = encode_labels([*first, *kept.values()])
        new_code = np.full(len(self.labels) + 1, DROPPED)
        new_code[list(kept)] = codes[len(first) :]
        return replace(self, label=new_code[self.label], labels=labels)

    def followed_by(self, others: "Spans") -> "Spans":
        """With more rows, whose labels continue this one's. Of the details, fragments are kept."""
        detail, details = None, self.details
        if self.detail is not None and fragments_by_code(details):  # which a matching needs
            details = [*self.each_details(), *[NO_DETAILS] * len(others)]
            detail = np.arange(len(details))
        return Spans(
            start=np.append(self.start, others.start),
            end=np.append(self.end, others.end),
            label=np.append(self.label, others.label),
            document=np.append(self.document, others.document),
            labels=others.labels,
            detail=detail,
            details=details,
        )

    def dropped(self) -> "Spans":
        """With every span dropped."""
        return replace(self, label=np.full(len(self), DROPPED))

    def differs_from(self, other: "Spans") -> Bools:
        """Which spans have changed, given a version whose table of labels starts the same."""
        differs: Bools = self.start != other.start
        differs |= self.end != other.end
        differs |= self.label != other.label
        return differs

    def reading_order(self) -> Ints:
        """The order that sorts these spans, the same however they were listed.

        It goes by document, then start, then the longer span first, then label.
        """
        if is_increasing(self.start):
            return np.arange(len(self))
        names = [label.casefold() for label in self.labels]
        alphabetical = np.argsort([*names, ""])
        label_rank = np.argsort(alphabetical)
        return np.lexsort((label_rank[self.label], -self.end, self.start, self.document))

    def in_order(self) -> "Spans":
        """Those that are not dropped, in reading order. Most tables need no copy for that."""
        spans = self
        if np.any(spans.label == DROPPED):
            spans = spans[spans.alive]
        if is_increasing(spans.start):
            return spans
        return spans[spans.reading_order()]

    def stripped(self, text: bytes) -> "Spans":
        """Without whitespace at the edges. A blank span shrinks to its end."""
        rows = self._with_space_at_edge(text)
        mentions = utf8.strings(text, self.start[rows], self.end[rows])
        sizes_to_end = ints(len(mention.lstrip().encode()) for mention in mentions)
        sizes = ints(len(mention.strip().encode()) for mention in mentions)

        start = self.start.copy()
        end = self.end.copy()
        start[rows] = end[rows] - sizes_to_end
        end[rows] = start[rows] + sizes
        return replace(self, start=start, end=end)

    def _with_space_at_edge(self, text: bytes) -> Ints:
        """The rows of the spans whose first or last character is whitespace."""
        # Most characters are one byte: only the others are worth a search for their start.
        last = np.maximum(self.end - 1, 0)
        wide = np.flatnonzero(utf8.is_continuation(utf8.byte_at(text, last)))
        last[wide] = utf8.character_start(text, self.end[wide])

        starts_with_space = utf8.characters_pass(text, self.start, str.isspace)
        ends_with_space = utf8.characters_pass(text, last, str.isspace)
        return np.flatnonzero(starts_with_space | ends_with_space)


def encode_labels(names: Iterable[str]) -> tuple[Ints, tuple[str, ...]]:
    """A code for each name, and the table that the codes index, in order of first use."""
    # A new name takes the next number, and no Python code runs for each span.
    code_of: dict[str, int] = defaultdict(count().__next__)
    codes = ints(map(code_of.__getitem__, names))
    return codes, tuple(code_of)


def top_level(label: str) -> str:
    """`pers` for the dotted subtype `pers.hum`."""
    top, _, _ = label.partition(".")
    return top or label


def label_among(label: str, wanted: Iterable[str]) -> bool:
    """Whether a label, in any letter case, is one of those wanted or a subtype of one."""
    dotted = label.casefold() + "."
    return any(dotted.startswith(name.casefold() + ".") for name in wanted)
