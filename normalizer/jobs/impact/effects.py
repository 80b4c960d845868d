"""What each rule does to a system's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from normalizer.jobs.impact.ablation import Shift
from normalizer.measures import figures
from normalizer.measures.scenes import Scene
from normalizer.model.changes import Change
from normalizer.model.sums import Partial
from normalizer.tasks.task import Costs

EFFECTS = ("broken", "fixed", "neutral")  # the order in which examples are chosen
EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Effect:
    """A change on one side, and what became of the pair that it belongs to."""

    side: str
    outcome: str
    change: Change
    scene: Scene | None = field(default=None, repr=False, compare=False, metadata={"json": False})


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
class ChangeCounts(Partial):
    """How many spans changed on each side, and in how many fixed and broken pairs they are."""

    reference_changed: int
    hypothesis_changed: int
    fixed: int
    broken: int


@dataclass
class RuleCard(Partial):
    """All from which one rule's impact is computed."""

    counts: ChangeCounts
    alone: Shift
    without: Shift
    in_order: Shift | None
    effects: list[Effect]


def rule_impacts(
    rules: Mapping[str, RuleCard], before: Sequence[int], after: Sequence[int], costs: Costs
) -> list[RuleImpact]:
    """Each rule's figures, given the outcomes before and after all the rules."""

    def ser_change(outcomes: Sequence[int], shift: Shift | None) -> float | None:
        if shift is None or not shift.is_known:
            return None
        old = figures.ser(outcomes, costs)
        new = figures.ser(shift.applied_to(outcomes), costs)
        return figures.difference(old, new)

    impacts = []
    so_far = before
    for rule_id, card in rules.items():
        impacts.append(
            RuleImpact(
                rule=rule_id,
                **vars(card.counts),
                ser_change_alone=ser_change(before, card.alone),
                ser_change_without=ser_change(after, card.without),
                ser_change_in_order=ser_change(so_far, card.in_order),
                examples=varied(card.effects),
            )
        )
        if card.in_order and card.in_order.is_known:
            so_far = card.in_order.applied_to(so_far)
    return impacts


def varied(effects: Sequence[Effect]) -> list[Effect]:
    """A few examples with different mentions, the most telling first."""
    chosen: dict[str, Effect] = {}
    for effect in sorted(effects, key=lambda effect: EFFECTS.index(effect.outcome)):
        if len(chosen) == EXAMPLES:
            break
        chosen.setdefault(effect.change.before.text, effect)
    return list(chosen.values())


@dataclass(frozen=True)
class Learnability:
    """The SER of a CRF that is trained and tested on the reference as it is, and as cleaned."""

    ser_before: float | None
    ser_after: float | None
    p_value: float | None
