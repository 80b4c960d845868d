"""`suggest`: learn a rule set from a reference and systems."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Unpack

from normalizer.discovery.candidates import Candidate
from normalizer.discovery.learning import Gain, Lesson, cross_validate, learn
from normalizer.discovery.proposal import with_evidence, with_sides
from normalizer.discovery.pupil import Pupil
from normalizer.discovery.rulefile import rule_file
from normalizer.formats.inputs import Annotated
from normalizer.jobs.comparison import Comparison
from normalizer.jobs.options import Options, Setup
from normalizer.jobs.results import Failure, Result, joined
from normalizer.measures.significance import FEWEST_UNITS
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.normalization.ruleset import RuleSet, boundary_rules
from normalizer.pairing.pairing import Pairing


@dataclass(frozen=True)
class SuggestedRule:
    """`changed`, `fixed` and `broken` count the systems' spans, under all the rules together."""

    rule: str
    why: str
    changed: int
    fixed: int
    broken: int
    reference_changed: int = 0


@dataclass(frozen=True, kw_only=True)
class SuggestionResult(Result):
    signature: str
    verdict: str
    gain: Gain | None  # None unless its whole interval lies above zero
    rules: list[SuggestedRule]
    rule_file: str  # as TOML
    rule_set: RuleSet = field(metadata={"json": False})
    failures: list[Failure] = field(default_factory=list)


def _keep_pairings(_: Corpus) -> Callable[[Pairing], Pairing]:
    return lambda pairing: pairing


def suggest(
    reference: Annotated, *hypotheses: Annotated, seed: int = 0, **options: Unpack[Options]
) -> SuggestionResult:
    """Find the boundary rules that bring the hypotheses closer to the untouched reference."""
    if seed < 0:
        raise AnnonormError("The seed must be at least 0.")
    # Learning looks at all documents at once, so there is a single batch and no worker.
    comparison = Comparison(
        reference, hypotheses, replace(Setup.of(options), executor=None, progress=None)
    )
    compared = comparison.run(_keep_pairings, in_batches=False)
    costs, stock = comparison.task.costs, boundary_rules(comparison.task)
    built_in = [Candidate(rule, stock.lists) for rule in stock.rules]
    lessons = [
        Lesson.of(Pupil(parts[0], costs), len(compared.systems)) for _, parts in compared.systems
    ]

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
    systems = joined(name for name, _ in compared.systems)
    description = f"Learnt from {systems} against {comparison.reference.name}."
    rules = tuple(candidate.rule for candidate in chosen)
    return SuggestionResult(
        task=comparison.task.name,
        format=compared.format,
        notes=compared.notes,
        signature=compared.signature(costs=costs, seed=str(seed)),
        verdict=verdict,
        gain=gain,
        rules=[SuggestedRule(rule.id, rule.why, **rule.support) for rule in rules],
        rule_file=rule_file(chosen, description.encode(errors="replace").decode(), verdict),
        rule_set=RuleSet("suggested", rules, description),
        failures=compared.failures,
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
