"""The differences between two annotations of one batch."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.decisions.recording import Recorded
from normalizer.matching.pairs import C, D, I, Matching, T, comparable, match
from normalizer.model.corpus import Corpus
from normalizer.model.details import Fragments
from normalizer.model.proposals import NEW, Proposals
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.sums import Partial
from normalizer.pairing.paired import PairedCorpora

CAUSE = "diff"


@dataclass
class Differences(Partial):
    """How some batches of the new annotation differ from the old."""

    outcomes: Counter[tuple[str, int]]  # by the old label in lower case, or else the new one
    recorded: Recorded


class Differ(NamedTuple):
    """Compares batches, and says which records of the changes it makes."""

    lists_changes: bool
    with_documents: bool

    def against(self, _old: Corpus) -> Callable[[PairedCorpora], Differences]:
        """What compares the new annotation's part of a batch."""
        return self._compare

    def _compare(self, paired: PairedCorpora) -> Differences:
        old = paired.reference
        wanted, given = comparable(
            _without_blanks(paired.place_reference(old.spans)),
            _without_blanks(paired.place_hypothesis(paired.hypothesis.spans)),
        )
        matching = match(wanted, given, "half")
        labels = matching.column(wanted.label, given.label).tolist()
        outcomes = Counter(zip(labels, matching.outcome.tolist(), strict=True))
        named = Counter(
            {(wanted.labels[code], own): count for (code, own), count in outcomes.items()}
        )
        if not self.lists_changes:
            return Differences(named, Recorded())
        proposed = _proposals(paired, matching, wanted, given)
        return Differences(named, Recorded.of(old, proposed, with_documents=self.with_documents))


def _without_blanks(placed: Spans) -> Spans:
    """A span without ink matches nothing, not even itself."""
    return replace(placed, label=np.where(placed.end > placed.start, placed.label, DROPPED))


def _proposals(
    paired: PairedCorpora, matching: Matching, wanted: Spans, given: Spans
) -> Iterator[Proposals]:
    """The changes that make the old spans the new ones. `wanted` and `given` are both, in ink."""
    old = paired.reference.spans
    new = paired.on_reference(paired.hypothesis.spans).renamed(str, first=old.labels)
    old = replace(old, labels=new.labels)
    differs = matching.outcome != C
    old_rows, new_rows, outcomes = (column[differs] for column in matching)

    # Each absent side takes the other's row, which stands after or before its own in this table.
    both = old.followed_by(new)
    before_rows = np.where(outcomes == I, len(old) + new_rows, old_rows)
    after_rows = np.where(outcomes == D, old_rows, len(old) + new_rows)
    before = both[before_rows]
    after = both[after_rows]
    # An edge that differs only in whitespace has not moved.
    inked = wanted.followed_by(given)
    keeps_start = inked.start[before_rows] == inked.start[after_rows]
    keeps_end = inked.end[before_rows] == inked.end[after_rows]
    after.start[keeps_start] = before.start[keeps_start]
    after.end[keeps_end] = before.end[keeps_end]
    proposals = Proposals(
        rows=np.where(outcomes == I, NEW, old_rows),
        before=replace(before, label=np.where(outcomes == I, DROPPED, before.label)),
        after=replace(after, label=np.where(outcomes == D, DROPPED, after.label)),
        causes=[CAUSE] * len(outcomes),
        reasons=[""] * len(outcomes),
        kind="proposal",
    )
    numbers: dict[Fragments, int] = {}
    shapes = np.append(old.shapes(numbers), new.shapes(numbers))
    alters_fragments = (shapes[after_rows] != 0) | (shapes[before_rows] != 0)
    alters_fragments &= (outcomes != D) & (outcomes != T)
    yield proposals.only(np.flatnonzero(~alters_fragments))
    yield proposals.only(np.flatnonzero(alters_fragments))._replace(kind="discontinuous")
