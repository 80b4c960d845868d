"""`suggest`: learn a rule set from a reference and systems."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.suggest.learning import Gain
from normalizer.jobs.suggest.proposing import Proposal, SuggestedRule, propose
from normalizer.jobs.suggest.risks import Risk
from normalizer.jobs.suggest.rulefile import is_as_written
from normalizer.jobs.suggest.settling import Settlement
from normalizer.model.corpus import Corpus
from normalizer.model.notes import joined
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.ruleset import RuleSet
from normalizer.running.comparison import Comparison
from normalizer.running.outputs import check_output
from normalizer.running.results import Failure, Result
from normalizer.running.settings import JobSettings
from normalizer.settings import Flag, Scope, option
from normalizer.storage.resources import existing_file
from normalizer.storage.transaction import save
from normalizer.tasks.datafiles import NameOrPath

if TYPE_CHECKING:
    from normalizer.jobs.tag.baseline import Baseline


@dataclass(frozen=True, kw_only=True)
class SuggestionSettings(JobSettings):
    """The options of `suggest`."""

    output: NameOrPath | None = option(
        None, Flag("the rule file to write", "RULES.toml", letter="o")
    )
    seed: int = option(
        0,
        Flag(
            "of the folds and the interval (default: 0)",
            "N",
            parse=int,
            least=0,
            scope=Scope.COMMAND,
        ),
    )


@dataclass(frozen=True, kw_only=True)
class SuggestionResult(Result):
    """The proposed rules, and what they gain."""

    signature: str
    verdict: str
    gain: Gain | None  # of the learnt rules; None unless its whole interval lies above zero
    settlement: Settlement | None  # the gain of the rules that change the reference too
    rules: list[SuggestedRule]
    risks: list[Risk]  # the riskiest changes that the rules would make to the systems
    rule_file: str  # as TOML
    rule_set: RuleSet = field(metadata={"json": False})
    is_written: bool = field(default=False, metadata={"json": False})
    failures: list[Failure] = field(default_factory=list)


def suggest(reference: Annotated, *hypotheses: Annotated, **options: Any) -> SuggestionResult:
    """Find the boundary rules that settle the reference, or bring the hypotheses closer to it.

    Without a hypothesis, a CRF tags the reference by cross-validation. The options are the fields
    of `SuggestionSettings`.
    """
    settings = SuggestionSettings.layered(options)
    output = None if settings.output is None else os.fspath(settings.output)
    if output is not None:
        check_output(output, [reference, *hypotheses], settings)
    opened = settings.reader.open(reference, "reference")
    baseline = None if hypotheses else _baseline_of(opened, settings)
    comparison = Comparison(opened, [baseline.run] if baseline else hypotheses, settings)
    signature_fields = {"costs": comparison.task.costs, "seed": str(settings.seed)}
    notes = []
    if baseline:
        signature_fields |= baseline.signature_fields
        notes = baseline.notes
    compared = comparison.run_undivided(_keep_pairs)  # learning looks at all documents at once
    description = f"Learnt from {joined(compared.systems)} against {comparison.reference.name}."
    proposal = propose(list(compared.systems.values()), comparison.task, settings.seed, description)
    is_written = output is not None and _save(output, proposal)
    return SuggestionResult(
        task=comparison.task.name,
        format=compared.format,
        notes=notes + compared.notes,
        signature=compared.signature(**signature_fields),
        verdict=proposal.verdict,
        gain=proposal.gain,
        settlement=proposal.settlement,
        rules=proposal.rules,
        risks=proposal.risks,
        rule_file=proposal.rule_file,
        rule_set=proposal.rule_set,
        is_written=is_written,
        failures=compared.failures,
    )


def _baseline_of(reference: Input, settings: JobSettings) -> "Baseline":
    # Most runs have systems, and need not wait for the taggers' import.
    from normalizer.jobs.tag.baseline import baseline_of

    return baseline_of(reference, settings)


def _keep_pairs(_reference: Corpus) -> Callable[[PairedCorpora], PairedCorpora]:
    return lambda paired: paired


def _save(path: str, proposal: Proposal) -> bool:
    """A file without rules replaces an earlier proposal, but never what somebody has written."""
    old = existing_file(path)
    if old and old.size and not proposal.rules and not is_as_written(old):
        return False
    save(path, proposal.rule_file.encode())
    return True
