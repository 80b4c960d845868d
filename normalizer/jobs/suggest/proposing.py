"""From paired corpora to a proposed rule set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.jobs.suggest.learning import Gain, cross_validate, learn
from normalizer.jobs.suggest.rulefile import rule_file
from normalizer.jobs.suggest.samples import TrainingSample
from normalizer.jobs.suggest.sides import with_sides
from normalizer.jobs.suggest.support import with_support
from normalizer.measures.significance import FEWEST_UNITS
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.ruleset import RuleSet, boundary_rules
from normalizer.tasks.task import Task

_TOO_SMALL = (
    f"No gain is claimed: fewer than {FEWEST_UNITS} documents or paragraphs hold an entity."
)
_NO_GAIN = "No rule brings the systems reliably closer to the reference as it stands."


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
    rules: list[SuggestedRule]
    rule_file: str
    rule_set: RuleSet


def propose(systems: Sequence[PairedCorpora], task: Task, seed: int, description: str) -> Proposal:
    """Learn rules from systems that are paired with one reference.

    The learnt rules are withheld unless cross-validation, with folds drawn from `seed`, shows a
    gain. `description` is the rule set's.
    """
    built_in = boundary_rules(task).rules
    pairs = [BoundaryPairs(pairing, task.costs) for pairing in systems]
    samples = [TrainingSample.of(system, len(systems)) for system in pairs]

    learnt = learn(samples, built_in)
    measured = cross_validate(samples, built_in, task.costs, seed) if learnt else None
    if measured and measured.interval.low > 0:
        gain = measured
        verdict = _describe_gain(measured)
    else:
        gain = None
        verdict = _TOO_SMALL if learnt and not measured else _NO_GAIN
        learnt = []

    rules = with_support(with_sides(learnt, samples, built_in, task.costs), pairs)
    # The description names files, whose names need not be valid Unicode.
    writable_description = description.encode(errors="replace").decode()
    return Proposal(
        verdict=verdict,
        gain=gain,
        rules=[SuggestedRule(rule.id, rule.why, **rule.support) for rule in rules],
        rule_file=rule_file(rules, writable_description, verdict),
        rule_set=RuleSet("suggested", tuple(rules), description),
    )


def _describe_gain(gain: Gain) -> str:
    before = 100 * gain.ser_before
    after = 100 * gain.ser_after
    low = 100 * gain.interval.low
    high = 100 * gain.interval.high
    return (
        f"Applied to the hypothesis alone, under {gain.folds}-fold cross-validation by "
        f"{gain.unit}, such rules lower the SER from {before:.2f} to {after:.2f}: by "
        f"{before - after:.2f} points (95% interval {low:.2f} to {high:.2f}). Net of the pairs "
        f"that they break, they fix {gain.net_fixed:,} of {gain.boundary_errors:,} boundary errors."
    )
