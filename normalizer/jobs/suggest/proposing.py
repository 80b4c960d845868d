"""From paired corpora to a proposed rule set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.jobs.suggest.learning import Gain, Learner, cross_validate
from normalizer.jobs.suggest.risks import Risk, riskiest_changes
from normalizer.jobs.suggest.rulefile import rule_file
from normalizer.jobs.suggest.samples import TrainingSample
from normalizer.jobs.suggest.settling import BothSides, Settlement
from normalizer.jobs.suggest.support import Support
from normalizer.jobs.suggest.trials import Trial
from normalizer.measures.significance import FEWEST_UNITS
from normalizer.model.notes import joined
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.rule import Rule
from normalizer.rules.ruleset import RuleSet, boundary_rules
from normalizer.tasks.task import Task
from normalizer.views.page import counted

_TOO_SMALL = (
    f"Nothing is learnt from the systems: fewer than {FEWEST_UNITS} documents or paragraphs hold "
    "an entity."
)
_NO_GAIN = "No rule brings the systems reliably closer to the reference as it stands."
_NO_MORE_GAIN = "Beyond that, nothing reliable is learnt from the systems' errors."
_SETTLES = " The reference disagrees with itself here, so this rule changes it too."


@dataclass(frozen=True)
class SuggestedRule:
    """`changed`, `fixed` and `broken` count the systems' spans, under all the rules together."""

    rule: str
    why: str
    changed: int
    fixed: int
    broken: int
    reference_changed: int = 0


class Proposal(NamedTuple):
    """The proposed rules as a summary, as TOML and ready to apply, with what they gain."""

    verdict: str
    gain: Gain | None  # None unless its whole interval lies above zero
    settlement: Settlement | None
    rules: list[SuggestedRule]
    risks: list[Risk]
    rule_file: str
    rule_set: RuleSet


def propose(systems: Sequence[PairedCorpora], task: Task, seed: int, description: str) -> Proposal:
    """Find the rules that settle a reference, and learn others from the systems paired with it.

    The learnt rules are withheld unless cross-validation, with folds drawn from `seed`, shows a
    gain. `description` is the rule set's.
    """
    built_in = boundary_rules(task).rules
    pairs = [BoundaryPairs(pairing, task.costs) for pairing in systems]
    samples = [TrainingSample.of(system, len(systems)) for system in pairs]

    both_sides = BothSides(pairs, task.costs)
    settling = both_sides.settling_rules(built_in)
    settlement = both_sides.settlement(settling)
    sentences = [_describe_settlement(settlement)] if settlement else []

    learner = Learner(samples, built_in)
    learnt = learner.learn()
    gain = cross_validate(learner, task.costs, seed) if learnt else None
    one_sided = [rule for rule in learnt if rule not in settling]
    if gain and gain.interval.low > 0 and _agree(settling, one_sided, both_sides):
        sentences.append(_describe_gain(gain))
    else:
        nothing_more = _NO_MORE_GAIN if settlement else _NO_GAIN
        sentences.append(_TOO_SMALL if learnt and not gain else nothing_more)
        gain = None
        one_sided = []

    settled = pairs
    if settling:
        settled = [BoundaryPairs(own, task.costs) for own in both_sides.settled(settling)]
    proposed = settling + one_sided
    trials = [Trial.of(proposed, *versions) for versions in zip(pairs, settled, strict=True)]
    support = Support(trials, both_sides.engine, settling)
    rules = [replace(support.added_to(rule), why=rule.why + _SETTLES) for rule in settling]
    rules += [replace(support.added_to(rule), side="hypothesis") for rule in one_sided]
    verdict = " ".join(sentences)
    # The description names files, whose names need not be valid Unicode.
    writable_description = description.encode(errors="replace").decode()
    return Proposal(
        verdict=verdict,
        gain=gain,
        settlement=settlement,
        risks=riskiest_changes(trials),
        rules=[SuggestedRule(rule.id, rule.why, **rule.support) for rule in rules],
        rule_file=rule_file(rules, writable_description, verdict),
        rule_set=RuleSet("suggested", tuple(rules), description),
    )


def _agree(settling: list[Rule], one_sided: list[Rule], both_sides: BothSides) -> bool:
    """Rules that were learnt from the untouched reference may undo what settles it."""
    if not settling:
        return True
    settled = both_sides.score(settling)
    together = both_sides.score(settling, one_sided)
    return bool(settled and together and together.ser <= settled.ser)


def _describe_settlement(settlement: Settlement) -> str:
    before = 100 * settlement.ser_before
    after = 100 * settlement.ser_after
    return (
        f"The reference disagrees with itself in {counted(settlement.reference_changed, 'span')}. "
        f"Settling that on both sides, by {joined(settlement.rules)}, lowers the SER from "
        f"{before:.2f} to {after:.2f}: by {before - after:.2f} points."
    )


def _describe_gain(gain: Gain) -> str:
    before = 100 * gain.ser_before
    after = 100 * gain.ser_after
    low = 100 * gain.interval.low
    high = 100 * gain.interval.high
    return (
        f"Applied to the hypothesis alone, under {gain.folds}-fold cross-validation by "
        f"{gain.unit}, learnt rules lower the SER from {before:.2f} to {after:.2f}: by "
        f"{before - after:.2f} points (95% interval {low:.2f} to {high:.2f}). Net of the pairs "
        f"that they break, they fix {gain.net_fixed:,} of {gain.boundary_errors:,} boundary errors."
    )
