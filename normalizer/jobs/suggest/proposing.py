"""From paired corpora to a proposed rule set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from normalizer.jobs.suggest.candidates import Candidate
from normalizer.jobs.suggest.learning import Gain, Lesson, cross_validate, learn
from normalizer.jobs.suggest.proposal import with_evidence, with_sides
from normalizer.jobs.suggest.pupil import Pupil
from normalizer.jobs.suggest.rulefile import rule_file
from normalizer.measures.significance import FEWEST_UNITS
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.ruleset import RuleSet, boundary_rules
from normalizer.tasks.task import Task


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
    verdict: str
    gain: Gain | None
    rules: list[SuggestedRule]
    rule_file: str
    rule_set: RuleSet


def propose(systems: Sequence[PairedCorpora], task: Task, seed: int, description: str) -> Proposal:
    costs, stock = task.costs, boundary_rules(task)
    built_in = [Candidate(rule, stock.lists) for rule in stock.rules]
    lessons = [Lesson.of(Pupil(paired, costs), len(systems)) for paired in systems]

    learnt = learn(lessons, built_in)
    measured = cross_validate(lessons, built_in, costs, seed) if learnt else None
    gain = measured if measured and measured.interval.low > 0 else None
    chosen = with_evidence(with_sides(learnt if gain else [], lessons, built_in, costs), lessons)
    if gain:
        verdict = _verdict(gain)
    elif learnt and not measured:
        verdict = (
            f"No gain is claimed: fewer than {FEWEST_UNITS} documents or paragraphs hold an entity."
        )
    else:
        verdict = "No rule brings the systems reliably closer to the reference as it stands."
    rules = tuple(candidate.rule for candidate in chosen)
    return Proposal(
        verdict=verdict,
        gain=gain,
        rules=[SuggestedRule(rule.id, rule.why, **rule.support) for rule in rules],
        rule_file=rule_file(chosen, description.encode(errors="replace").decode(), verdict),
        rule_set=RuleSet("suggested", rules, description),
    )


def _verdict(gain: Gain) -> str:
    before, after = 100 * gain.ser_before, 100 * gain.ser_after
    low, high = 100 * gain.interval.low, 100 * gain.interval.high
    return (
        f"Applied to the hypothesis alone, under {gain.folds}-fold cross-validation by "
        f"{gain.unit}, such rules lower the SER from {before:.2f} to {after:.2f}: by "
        f"{before - after:.2f} points (95% interval {low:.2f} to {high:.2f}). Net of the pairs "
        f"that they break, they fix {gain.net_fixed:,} of {gain.boundary_errors:,} boundary errors."
    )
