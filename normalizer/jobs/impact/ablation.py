"""The outcomes under other selections of the rules, found by matching only what differs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.matching.overlaps import overlap_groups
from normalizer.matching.pairs import OUTCOMES, comparable, match
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs

Selection = tuple[Rule, ...]


@dataclass
class Shift(Partial):
    """How the count of each outcome changes from one selection of the rules to another."""

    outcomes: Ints
    unsettled_batches: int = 0  # in which the rules of a selection do not settle by themselves

    @property
    def is_known(self) -> bool:
        """Whether it could be measured in every batch."""
        return not self.unsettled_batches

    def applied_to(self, outcomes: Sequence[int]) -> list[int]:
        """Some counts of outcomes, shifted."""
        shifted: list[int] = (self.outcomes + outcomes).tolist()
        return shifted


class Start(NamedTuple):
    """One side's spans after a curator's decisions. Added ones stand after the corpus's own."""

    spans: Spans
    open_rows: Ints  # that the rules may change
    excused: Ints  # that they may not report


class NormalizedSide:
    """One side under all of its rules, and under any selection of those that change spans."""

    def __init__(
        self, corpus: Corpus, rules: Sequence[Rule], evidence: Evidence, start: Start | None = None
    ) -> None:
        self.corpus = corpus
        self._rules = tuple(rule for rule in rules if rule.changes_spans)
        decided = corpus if start is None else corpus.with_spans(start.spans)
        self._engine = Engine(decided, rules, evidence)
        self.run = self._engine.run(rules, None if start is None else start.open_rows)
        self.considered = self.run.considered  # no selection changes any other span
        self.decided = replace(decided.spans, labels=self.run.spans.labels)
        self.before = replace(corpus.spans, labels=self.run.spans.labels)
        if start is not None:
            self.run = self.run.excusing(start.excused)
            if added := self.decided[len(corpus.spans) :]:
                self.before = self.before.followed_by(added.dropped())
        self._versions: dict[Selection, Spans] = {(): self.decided[self.considered]}
        self._versions[self._rules] = self.run.spans[self.considered]

    def count_changed(self) -> int:
        """How many spans the decisions and all the rules together change."""
        return int(np.count_nonzero(self.run.spans.differs_from(self.before)))

    def under(self, selection: Selection) -> Spans | None:
        """The considered spans under some rules; None if those do not settle by themselves."""
        own = tuple(rule for rule in self._rules if rule in selection)
        if own not in self._versions:
            if all(step.rule in own for step in self.run.steps):
                return self._versions[self._rules]
            try:
                run = self._engine.run(own, self.considered)
            except UnsettledError:
                return None
            self._versions[own] = run.spans[self.considered]
        return self._versions[own]


@dataclass
class _Versions:
    """One side's spans, placed for matching: all unchanged, and the considered ones under rules."""

    whole: Spans
    considered: Ints
    under: dict[Selection, Spans]

    def reach(self) -> tuple[Ints, Ints]:
        """The earliest start and the latest end that each span has in any version."""
        starts = self.whole.start.copy()
        ends = self.whole.end.copy()
        for version in self.under.values():
            starts[self.considered] = np.minimum(starts[self.considered], version.start)
            ends[self.considered] = np.maximum(ends[self.considered], version.end)
        return starts, ends

    def differing(self, old: Selection, new: Selection) -> Ints:
        """The rows of the spans that are not the same under two selections."""
        return self.considered[self.under[new].differs_from(self.under[old])]

    def part_under(self, selection: Selection, is_wanted: Bools) -> Spans:
        """Some of the spans, as a selection leaves them."""
        rows = np.flatnonzero(is_wanted)
        spans = self.whole[rows]
        is_in_part = is_wanted[self.considered]
        changed = self.under[selection][is_in_part]
        positions = np.searchsorted(rows, self.considered[is_in_part])
        spans.start[positions] = changed.start
        spans.end[positions] = changed.end
        spans.label[positions] = changed.label
        return spans


class Ablation:
    """Compares any two of some selections of the rules, on one system's part of a batch."""

    def __init__(
        self,
        paired: PairedCorpora,
        reference: NormalizedSide,
        hypothesis: NormalizedSide,
        selections: Collection[Selection],
        costs: Costs,
    ) -> None:
        def placed(wanted: Spans, given: Spans) -> tuple[Spans, Spans]:
            return comparable(paired.place_reference(wanted), paired.place_hypothesis(given))

        all_wanted, all_given = placed(reference.decided, hypothesis.decided)
        self._costs = costs
        self._alternatives = paired.placed_alternatives()
        self._reference = _Versions(all_wanted, reference.considered, {})
        self._hypothesis = _Versions(all_given, hypothesis.considered, {})
        for selection in selections:
            wanted = reference.under(selection)
            given = hypothesis.under(selection)
            if wanted is not None and given is not None:
                wanted, given = placed(wanted, given)
                self._reference.under[selection] = wanted
                self._hypothesis.under[selection] = given

        # Spans in different groups overlap under no selection, so groups are matched independently.
        wanted_starts, wanted_ends = self._reference.reach()
        given_starts, given_ends = self._hypothesis.reach()
        groups = overlap_groups(
            np.append(wanted_starts, given_starts), np.append(wanted_ends, given_ends)
        )
        self._most_groups = len(groups)
        self._reference_groups, self._hypothesis_groups = np.split(groups, [len(all_wanted)])

    def shift(self, old: Selection, new: Selection) -> Shift:
        """How the outcomes change from one selection to another."""
        nothing = np.zeros(len(OUTCOMES), np.int64)
        if old not in self._reference.under or new not in self._reference.under:
            return Shift(nothing, unsettled_batches=1)
        touched_groups = np.append(
            self._reference_groups[self._reference.differing(old, new)],
            self._hypothesis_groups[self._hypothesis.differing(old, new)],
        )
        if not len(touched_groups):
            return Shift(nothing)
        is_touched = mask(self._most_groups, touched_groups)
        in_reference = is_touched[self._reference_groups]
        in_hypothesis = is_touched[self._hypothesis_groups]

        def outcomes_under(selection: Selection) -> Ints:
            wanted = self._reference.part_under(selection, in_reference)
            given = self._hypothesis.part_under(selection, in_hypothesis)
            return match(wanted, given, self._costs, self._alternatives).counts()

        return Shift(outcomes_under(new) - outcomes_under(old))
