"""What each rule does to a system's score."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from normalizer.jobs.impact.ablation import Normalized, Selection, count_changes
from normalizer.matching.pairs import C, D, I, Matching
from normalizer.measures import figures
from normalizer.measures.evidence import Evidence, Request, gather
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.changes import describe, part_of
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import RuleSet
from normalizer.tasks.task import Costs

Apply = Literal["both", "reference", "hypothesis"]
EFFECTS = ("broken", "fixed", "neutral")  # the order in which examples are chosen
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Effect:
    """A change on one side, and what became of the pair that it belongs to."""

    side: str
    outcome: str
    change: Change


@dataclass(frozen=True, kw_only=True)
class RuleImpact:
    """An error fixed or a pair broken counts for each rule that changed one of its spans."""

    rule: str
    reference_changed: int
    hypothesis_changed: int
    fixed: int
    broken: int
    ser_change_alone: float | None  # from before, with this rule only
    ser_change_without: float | None  # from after, with every rule but this one
    ser_change_in_order: float | None  # from the rules before it; only with `details`
    examples: list[Effect]


@dataclass
class RuleEvidence:
    counts: Counter[str]
    changes: list[Ints | None]  # of the outcomes: alone, without and perhaps in order
    effects: list[Effect] = field(default_factory=list)


@dataclass
class ImpactEvidence:
    before: Evidence
    after: Evidence
    counts: Counter[str]
    rules: list[RuleEvidence]


@dataclass(frozen=True)
class ImpactStudy:
    rules: RuleSet
    apply: Apply
    request: Request
    details: bool

    @property
    def acting(self) -> Selection:
        return tuple(rule for rule in self.rules.rules if rule.changes_spans)

    def __call__(self, corpus: Corpus) -> Callable[[PairedCorpora], ImpactEvidence]:
        reference = Normalized(
            corpus, self.rules.for_reference() if self.apply != "hypothesis" else ()
        )
        return lambda pairing: self._system(pairing, reference)

    def _system(self, pairing: PairedCorpora, reference: Normalized) -> ImpactEvidence:
        rules = self.acting
        hypothesis = Normalized(pairing.hypothesis, rules if self.apply != "reference" else ())
        plain = replace(self.request, errors=False)
        before, first = gather(pairing, reference.before, hypothesis.before, plain)
        after, last = gather(pairing, reference.run.spans, hypothesis.run.spans, self.request)
        fates = _Fates(first, last, reference, hypothesis)

        steps: list[tuple[Selection, Selection]] = []
        for index, rule in enumerate(rules):
            steps += [((), (rule,)), (rules, rules[:index] + rules[index + 1 :])]
            steps += [(rules[:index], rules[: index + 1])] * self.details
        changes = iter(count_changes(pairing, reference, hypothesis, steps, self.request.costs))
        by_rule = [
            RuleEvidence(
                fates.counts(reference.run.changed_by(rule), hypothesis.run.changed_by(rule)),
                [next(changes) for _ in range(2 + self.details)],
                fates.effects(rule, every=self.details),
            )
            for rule in rules
        ]
        moved = (
            np.flatnonzero(s.run.spans.differs_from(s.before)) for s in (reference, hypothesis)
        )
        return ImpactEvidence(before, after, fates.counts(*moved) | fates.totals, by_rule)


class _Fates:
    """The errors that the rules fixed and the correct pairs that they broke, with their spans."""

    def __init__(
        self, before: Matching, after: Matching, reference: Normalized, hypothesis: Normalized
    ) -> None:
        self._sides = {"reference": reference, "hypothesis": hypothesis}
        size = len(reference.before) + 1  # an absent span's -1 indexes the spare last item
        was_right = mask(size, before.reference[before.outcome == C])
        is_right = mask(size, after.reference[after.outcome == C])
        gone = [np.append(side.run.spans.label == DROPPED, False) for side in self._sides.values()]
        is_fixed = (is_right & ~was_right)[before.reference]
        is_fixed |= (before.outcome == D) & gone[0][before.reference]
        is_fixed |= (before.outcome == I) & gone[1][before.hypothesis]
        is_broken = (was_right & ~is_right)[before.reference]
        new_partner = np.full(size, -1)
        new_partner[after.reference] = after.hypothesis
        new_partner[-1] = -1
        self._pairs = {
            outcome: (left, before.hypothesis[rows], new_partner[left])
            for outcome, rows in [("fixed", is_fixed), ("broken", is_broken)]
            for left in [before.reference[rows]]
        }
        self.totals = Counter({outcome: len(pairs[0]) for outcome, pairs in self._pairs.items()})

    def counts(self, reference_rows: Ints, hypothesis_rows: Ints) -> Counter[str]:
        """How many spans changed, and in how many fixed and broken pairs they take part."""
        counts = Counter(reference=len(reference_rows), hypothesis=len(hypothesis_rows))
        left, right = (
            self._mask("reference", reference_rows),
            self._mask("hypothesis", hypothesis_rows),
        )
        for outcome, (wanted, old, new) in self._pairs.items():
            counts[outcome] = int(np.count_nonzero(left[wanted] | right[old] | right[new]))
        return counts

    def _mask(self, side: str, rows: Ints) -> Bools:
        return mask(len(self._sides[side].before) + 1, rows)

    def effects(self, rule: Rule, *, every: bool) -> list[Effect]:
        effects = []
        for name, side in self._sides.items():
            steps = [step for step in side.run.steps if step.rule is rule]
            if not steps:
                continue
            outcome = np.full(len(side.before) + 1, EFFECTS.index("neutral"))
            for kind, (wanted, old, new) in self._pairs.items():
                outcome[wanted if name == "reference" else np.append(old, new)] = EFFECTS.index(
                    kind
                )
            if not every:
                steps = [
                    part_of(s, np.argsort(outcome[s.rows], kind="stable")[:_EXAMPLES])
                    for s in steps
                ]
            changes, rows = describe(side.corpus, steps)
            kinds = outcome[rows].tolist()
            effects += [Effect(name, EFFECTS[k], c) for k, c in zip(kinds, changes, strict=True)]
        return effects


def rule_impacts(
    rules: Sequence[Rule],
    parts: Sequence[ImpactEvidence],
    before: Sequence[int],
    after: Sequence[int],
    costs: Costs,
) -> list[RuleImpact]:
    """Each rule's figures over the whole corpus, given its outcomes before and after."""

    def difference(base: Sequence[int], change: Ints | None) -> float | None:
        old = figures.ser(base, costs)
        new = None if change is None else figures.ser((base + change).tolist(), costs)
        return None if old is None or new is None else new - old

    impacts, so_far = [], list(before)
    for index, rule in enumerate(rules):
        own = [part.rules[index] for part in parts]
        counts = sum((evidence.counts for evidence in own), Counter[str]())
        alone, without, in_order = [
            *map(_total, zip(*(e.changes for e in own), strict=True)),
            None,
        ][:3]
        effects = [effect for evidence in own for effect in evidence.effects]
        impacts.append(
            RuleImpact(
                rule=rule.id,
                reference_changed=counts["reference"],
                hypothesis_changed=counts["hypothesis"],
                fixed=counts["fixed"],
                broken=counts["broken"],
                ser_change_alone=difference(before, alone),
                ser_change_without=difference(after, without),
                ser_change_in_order=difference(so_far, in_order),
                examples=varied(effects),
            )
        )
        so_far = so_far if in_order is None else (so_far + in_order).tolist()
    return impacts


def _total(changes: Sequence[Ints | None]) -> Ints | None:
    known = [change for change in changes if change is not None]
    return np.sum(known, axis=0) if len(known) == len(changes) else None


def varied(effects: Sequence[Effect]) -> list[Effect]:
    """A few examples with different mentions, the most telling first."""
    chosen: dict[str, Effect] = {}
    for effect in sorted(effects, key=lambda effect: EFFECTS.index(effect.outcome)):
        if len(chosen) == _EXAMPLES:
            break
        chosen.setdefault(effect.change.before.text, effect)
    return list(chosen.values())
