"""Measuring one batch before and after the rules, and with each rule left in or out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from normalizer.jobs.impact.ablation import Ablation, NormalizedSide, Selection
from normalizer.jobs.impact.attribution import Attribution
from normalizer.jobs.impact.effects import ChangeCounts, RuleCard
from normalizer.measures.scorecard import Request, Scorecard, gather
from normalizer.model.corpus import Corpus
from normalizer.model.sums import Partial
from normalizer.pairing.paired import PairedCorpora


@dataclass
class ImpactCard(Partial):
    """All from which the rules' impact on one system is computed."""

    before: Scorecard
    after: Scorecard
    counts: ChangeCounts
    rules: dict[str, RuleCard]  # by id, in the order in which they run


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


class ImpactMeasurer(NamedTuple):
    """Measures the impact of `rules`, of which each side gets its own part."""

    rules: Selection
    reference_rules: Selection
    hypothesis_rules: Selection
    request: Request
    details: bool

    def against(self, reference: Corpus) -> Callable[[PairedCorpora], ImpactCard]:
        """What measures each system's part of a batch. The reference's is normalized only once."""
        return partial(self._measure, NormalizedSide(reference, self.reference_rules))

    def _measure(self, reference: NormalizedSide, paired: PairedCorpora) -> ImpactCard:
        hypothesis = NormalizedSide(paired.hypothesis, self.hypothesis_rules)
        without_errors = replace(self.request, errors=False)
        before = gather(paired, reference.before, hypothesis.before, without_errors)
        after = gather(paired, reference.run.spans, hypothesis.run.spans, self.request)
        attribution = Attribution(before.matching, after.matching, reference, hypothesis)

        by_rule = [_Selections.around(self.rules, index) for index in range(len(self.rules))]
        needed: set[Selection] = {(), self.rules}
        for own in by_rule:
            needed.update(own if self.details else [own.alone, own.all_others])
        ablation = Ablation(paired, reference, hypothesis, needed, self.request.costs)

        cards = {}
        for rule, own in zip(self.rules, by_rule, strict=True):
            cards[rule.id] = RuleCard(
                counts=attribution.counts_of(rule),
                alone=ablation.shift((), own.alone),
                without=ablation.shift(self.rules, own.all_others),
                in_order=ablation.shift(own.earlier, own.earlier_and_own) if self.details else None,
                effects=attribution.effects_of(rule, every=self.details),
            )
        return ImpactCard(before.card, after.card, attribution.total_counts(), cards)
