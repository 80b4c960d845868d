"""The errors that the rules fixed and the pairs that they broke, traced to the changed spans."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from normalizer.jobs.impact.ablation import NormalizedSide
from normalizer.jobs.impact.effects import EFFECTS, EXAMPLES, ChangeCounts, Effect
from normalizer.jobs.impact.notices import Staging
from normalizer.matching.pairs import C, D, I, Matching
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.spans import DROPPED
from normalizer.rules.changes import describe
from normalizer.rules.rule import Rule

# A matching has -1 for an absent span. Tables by span get a spare last item for that to index.
_ABSENT = -1


class _Pairs(NamedTuple):
    """Rows of the matching before the rules: a reference span, and its partner before and after."""

    reference: Ints
    old_partner: Ints
    new_partner: Ints

    def count_touching(self, in_reference: Bools, in_hypothesis: Bools) -> int:
        """How many of them hold any of some spans."""
        touches = in_reference[self.reference]
        touches |= in_hypothesis[self.old_partner]
        touches |= in_hypothesis[self.new_partner]
        return int(np.count_nonzero(touches))

    @property
    def partners(self) -> Ints:
        """The hypothesis's spans in them."""
        return np.append(self.old_partner, self.new_partner)


class Attribution:
    """Compares the matchings before and after the rules."""

    def __init__(
        self,
        before: Matching,
        after: Matching,
        reference: NormalizedSide,
        hypothesis: NormalizedSide,
    ) -> None:
        self._reference = reference
        self._hypothesis = hypothesis
        was_correct = _flags(reference, before.reference[before.outcome == C])
        is_correct = _flags(reference, after.reference[after.outcome == C])
        is_fixed = (is_correct & ~was_correct)[before.reference]
        is_fixed |= (before.outcome == D) & _dropped(reference)[before.reference]
        is_fixed |= (before.outcome == I) & _dropped(hypothesis)[before.hypothesis]
        # A decision may add to the reference what a system had inserted.
        found_added = (after.outcome == C) & _flags(reference, _added_rows(reference))[
            after.reference
        ]
        is_fixed |= (before.outcome == I) & _flags(hypothesis, after.hypothesis[found_added])[
            before.hypothesis
        ]
        is_broken = (was_correct & ~is_correct)[before.reference]

        new_partner = np.full(len(reference.before) + 1, _ABSENT)
        new_partner[after.reference] = after.hypothesis
        new_partner[_ABSENT] = _ABSENT

        def pairs(rows: Bools) -> _Pairs:
            spans = before.reference[rows]
            return _Pairs(spans, before.hypothesis[rows], new_partner[spans])

        self._fixed = pairs(is_fixed)
        self._broken = pairs(is_broken)

    def total_counts(self) -> ChangeCounts:
        """What all the rules did together."""
        return ChangeCounts(
            reference_changed=self._reference.count_changed(),
            hypothesis_changed=self._hypothesis.count_changed(),
            fixed=len(self._fixed.reference),
            broken=len(self._broken.reference),
        )

    def counts_of(self, rule: Rule) -> ChangeCounts:
        """What one rule had a part in."""
        return self._counts(
            self._reference.run.changed_by(rule), self._hypothesis.run.changed_by(rule)
        )

    def counts_of_decisions(self) -> ChangeCounts:
        """What the accepted changes had a part in."""
        sides = (self._reference, self._hypothesis)
        return self._counts(
            *(np.flatnonzero(own.decided.differs_from(own.before)) for own in sides)
        )

    def _counts(self, reference_rows: Ints, hypothesis_rows: Ints) -> ChangeCounts:
        in_reference = _flags(self._reference, reference_rows)
        in_hypothesis = _flags(self._hypothesis, hypothesis_rows)
        return ChangeCounts(
            reference_changed=len(reference_rows),
            hypothesis_changed=len(hypothesis_rows),
            fixed=self._fixed.count_touching(in_reference, in_hypothesis),
            broken=self._broken.count_touching(in_reference, in_hypothesis),
        )

    def effects_of(self, rule: Rule, stagings: Mapping[str, Staging]) -> list[Effect]:
        """A rule's most telling changes with their outcomes; all of them, for a staged side."""
        fixed = self._fixed
        broken = self._broken
        sides = [
            ("reference", self._reference, fixed.reference, broken.reference),
            ("hypothesis", self._hypothesis, fixed.partners, broken.partners),
        ]
        effects = []
        for name, side, fixed_rows, broken_rows in sides:
            steps = [step for step in side.run.steps if step.rule is rule]
            if not steps:
                continue
            outcome = np.full(len(side.before) + 1, EFFECTS.index("neutral"))
            outcome[fixed_rows] = EFFECTS.index("fixed")
            outcome[broken_rows] = EFFECTS.index("broken")
            staging = stagings.get(name)
            if staging is None:
                steps = [step.only(_most_telling(outcome[step.rows])) for step in steps]
            changes, rows = describe(side.corpus, steps)
            for row, change in zip(rows.tolist(), changes, strict=True):
                scene = staging.scene_of(change, row) if staging else None
                effects.append(Effect(name, EFFECTS[outcome[row]], change, scene))
        return effects


def _flags(side: NormalizedSide, rows: Ints) -> Bools:
    return mask(len(side.before) + 1, rows)


def _added_rows(side: NormalizedSide) -> Ints:
    return np.arange(len(side.corpus.spans), len(side.before))


def _dropped(side: NormalizedSide) -> Bools:
    return np.append(side.run.spans.label == DROPPED, False)


def _most_telling(outcomes: Ints) -> Ints:
    return np.argsort(outcomes, kind="stable")[:EXAMPLES]
