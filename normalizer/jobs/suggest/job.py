"""`suggest`: learn a rule set from a reference and systems."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Unpack

from normalizer.formats.inputs import Annotated
from normalizer.jobs.suggest.learning import Gain
from normalizer.jobs.suggest.proposing import SuggestedRule, propose
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.ruleset import RuleSet
from normalizer.running.comparison import Comparison
from normalizer.running.options import Options, Setup
from normalizer.running.results import Failure, Result, joined


@dataclass(frozen=True, kw_only=True)
class SuggestionResult(Result):
    signature: str
    verdict: str
    gain: Gain | None  # None unless its whole interval lies above zero
    rules: list[SuggestedRule]
    rule_file: str  # as TOML
    rule_set: RuleSet = field(metadata={"json": False})
    failures: list[Failure] = field(default_factory=list)


def _keep_pairings(_: Corpus) -> Callable[[PairedCorpora], PairedCorpora]:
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
    systems = joined(name for name, _ in compared.systems)
    description = f"Learnt from {systems} against {comparison.reference.name}."
    paired = [parts[0] for _, parts in compared.systems]
    proposal = propose(paired, comparison.task, seed, description)
    return SuggestionResult(
        task=comparison.task.name,
        format=compared.format,
        notes=compared.notes,
        signature=compared.signature(costs=comparison.task.costs, seed=str(seed)),
        verdict=proposal.verdict,
        gain=proposal.gain,
        rules=proposal.rules,
        rule_file=proposal.rule_file,
        rule_set=proposal.rule_set,
        failures=compared.failures,
    )
