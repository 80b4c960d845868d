"""Measuring one batch before and after the rules, and with each rule left in or out."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from normalizer.decisions.orders import ACCEPTED, Located, Tally
from normalizer.jobs.impact.ablation import Ablation, NormalizedSide, Selection, Shift
from normalizer.jobs.impact.attribution import Attribution
from normalizer.jobs.impact.deciding import Decider, for_hypothesis
from normalizer.jobs.impact.effects import ChangeCounts, Effect, RuleCard
from normalizer.jobs.impact.notices import Staging
from normalizer.measures.scenes import Scenery
from normalizer.measures.scorecard import Request, Scorecard, gather
from normalizer.model.corpus import Corpus
from normalizer.model.sums import Partial
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.evidence.knowledge import Evidence, Knowledge
from normalizer.rules.evidence.lessons import Lessons


@dataclass
class ImpactCard(Partial):
    """All from which the rules' impact on one system is computed."""

    before: Scorecard
    after: Scorecard
    counts: ChangeCounts
    rules: dict[str, RuleCard]  # by id, in the order in which they run
    lessons: Lessons  # of the reference
    decisions: Tally
    notices: list[Effect]


class _Selections(NamedTuple):
    """The selections of the rules that show what one of them does."""

    alone: Selection
    all_others: Selection
    earlier: Selection
    earlier_and_own: Selection

    @classmethod
    def around(cls, rules: Selection, index: int) -> "_Selections":
        earlier = rules[:index]
        alone = (rules[index],)
        return cls(alone, earlier + rules[index + 1 :], earlier, earlier + alone)


class _Reference(NamedTuple):
    """The reference's part of a batch, whose evidence judges every side."""

    side: NormalizedSide
    evidence: Evidence
    lessons: Lessons
    scenery: Scenery | None  # for a report
    located: Located  # the decisions on it


class ImpactMeasurer(NamedTuple):
    """Measures the impact of `rules`, of which each side gets its own part."""

    rules: Selection
    reference_rules: Selection  # those that are fit for it
    changes_reference: bool
    hypothesis_rules: Selection
    request: Request
    decider: Decider | None = None

    def against(
        self, knowledge: Knowledge, reference: Corpus
    ) -> Callable[[PairedCorpora], ImpactCard]:
        """What measures each system's part of a batch. The reference's is normalized only once."""
        evidence = Evidence(reference, knowledge)
        side = NormalizedSide(reference, self._needed(self.reference_rules), evidence)
        rows = reference.spans.alive
        lessons = Lessons.of(reference, self.reference_rules, side.run, rows, evidence)
        located = Located()
        if self.decider:
            located = self.decider.locator.locate(reference, side.run.spans)
        if not self.changes_reference:
            side = NormalizedSide(reference, (), evidence)
        elif self.decider:
            start = self.decider.start(reference, located)
            side = NormalizedSide(reference, self._needed(self.reference_rules), evidence, start)
            lessons.note_marks(reference, self.reference_rules, side.decided)
        scenery = Scenery() if self.request.details else None
        return partial(self._measure, _Reference(side, evidence, lessons, scenery, located))

    def _needed(self, rules: Selection) -> Selection:
        """Rules that only raise doubts change no score, so they run only for a report."""
        return tuple(rule for rule in rules if rule.changes_spans or self.request.details)

    def _measure(self, prepared: _Reference, paired: PairedCorpora) -> ImpactCard:
        reference = prepared.side
        scenery = prepared.scenery
        details = self.request.details
        hypothesis_rules = self._needed(self.hypothesis_rules)
        start = None
        if self.decider and self.hypothesis_rules:
            start = self.decider.start(paired.hypothesis, for_hypothesis(paired, prepared.located))
        hypothesis = NormalizedSide(paired.hypothesis, hypothesis_rules, prepared.evidence, start)
        without_errors = replace(self.request, errors=False)
        before = gather(paired, reference.before, hypothesis.before, without_errors)
        after = gather(paired, reference.run.spans, hypothesis.run.spans, self.request, scenery)
        attribution = Attribution(before.matching, after.matching, reference, hypothesis)

        by_rule = [_Selections.around(self.rules, index) for index in range(len(self.rules))]
        needed: set[Selection] = {(), self.rules}
        for own in by_rule:
            needed.update(own if details else [own.alone, own.all_others])
        ablation = Ablation(paired, reference, hypothesis, needed, self.request.costs)

        sides = {"reference": reference, "hypothesis": hypothesis}
        stagings = {name: Staging(side, scenery) for name, side in sides.items() if scenery}
        notices = [notice for name, own in stagings.items() for notice in own.notices(name)]
        cards = {}
        if self.decider:
            decided = gather(
                paired, reference.decided, hypothesis.decided, Request(self.request.costs)
            )
            shift = Shift(decided.matching.counts() - before.matching.counts())
            cards[ACCEPTED] = RuleCard(
                counts=attribution.counts_of_decisions(),
                alone=shift,
                without=Shift(shift.outcomes * 0, unsettled_batches=1),  # which is not measured
                in_order=replace(shift, outcomes=shift.outcomes.copy()) if details else None,
                effects=[],
            )
        for rule, own in zip(self.rules, by_rule, strict=True):
            cards[rule.id] = RuleCard(
                counts=attribution.counts_of(rule),
                alone=ablation.shift((), own.alone),
                without=ablation.shift(self.rules, own.all_others),
                in_order=ablation.shift(own.earlier, own.earlier_and_own) if details else None,
                effects=attribution.effects_of(rule, stagings),
            )
        # Copies, as each system's cards add up in place.
        lessons, tally = deepcopy((prepared.lessons, prepared.located.tally))
        counts = attribution.total_counts()
        return ImpactCard(before.card, after.card, counts, cards, lessons, tally, notices)
