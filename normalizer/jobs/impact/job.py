"""`impact`: scores before and after the rules, and each rule's part in the change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.impact.effects import Apply, Effect, ImpactStudy, RuleImpact, rule_impacts
from normalizer.jobs.score.job import PairedTest, ScoreOptions, Scoring
from normalizer.measures import figures
from normalizer.measures.evidence import Evidence
from normalizer.measures.scores import SystemScore, ranks
from normalizer.rules.selection import Rules, rules_for
from normalizer.running.options import chosen
from normalizer.running.results import Failure, Result
from normalizer.tasks.task import Costs


@dataclass(frozen=True, kw_only=True)
class SystemImpact:
    name: str
    before: SystemScore
    after: SystemScore
    floor: float | None  # the SER before, if every boundary error were gone
    hypothesis_changed: int
    fixed: int
    broken: int
    p_value: float | None  # of the change in SER; only with `significance`
    rules: list[RuleImpact]
    changes: list[Effect] = field(default_factory=list)  # only with `details`


@dataclass(frozen=True, kw_only=True)
class ImpactResult(Result):
    signature: str
    costs: Costs
    second_costs: Costs | None
    rule_set: str
    apply: Apply
    reference_changed: int
    ranking_changed: bool
    systems: list[SystemImpact]
    tests: list[PairedTest] = field(default_factory=list)  # between the systems, after the rules
    failures: list[Failure] = field(default_factory=list)


def impact(
    reference: Annotated | Input,
    *hypotheses: Annotated | Input,
    rules: Rules = None,
    enable: Sequence[str] = (),
    disable: Sequence[str] = (),
    apply: Apply = "both",
    details: bool = False,
    **options: Unpack[ScoreOptions],
) -> ImpactResult:
    """Measure what the rules do to each score. `details` adds every change, for a report."""
    chosen(apply, ("both", "reference", "hypothesis"), "side")
    scoring = Scoring(reference, hypotheses, options)
    request, costs = scoring.request, scoring.request.costs
    rule_set = rules_for(scoring.comparison.task, rules, enable, disable)
    study = ImpactStudy(rule_set, apply, request, details)
    compared = scoring.comparison.run(study, align=scoring.align, tolerated=scoring.tolerated)

    systems, afterwards = [], []
    for name, parts in compared.systems:
        before = Evidence.merged([part.before for part in parts])
        after = Evidence.merged([part.after for part in parts])
        counts = sum((part.counts for part in parts), Counter[str]())
        totals = before.tallies[costs].total, after.tallies[costs].total
        units = scoring.units(before)
        p_value = (
            scoring.resampler.p_value(units, scoring.units(after, units))
            if request.resampling
            else None
        )
        effects = [effect for part in parts for rule in part.rules for effect in rule.effects]
        afterwards.append(after)
        systems.append(
            SystemImpact(
                name=name,
                before=scoring.system(name, before, compared.spelling),
                after=scoring.system(name, after, compared.spelling),
                floor=figures.floor(totals[0], costs),
                hypothesis_changed=counts["hypothesis"],
                fixed=counts["fixed"],
                broken=counts["broken"],
                p_value=p_value,
                rules=rule_impacts(study.acting, parts, *totals, costs),
                changes=effects if details else [],
            )
        )
    rule_fields = {"rules": f"{rule_set.name}@{rule_set.digest}", "apply": apply}
    return ImpactResult(
        task=scoring.comparison.task.name,
        format=compared.format,
        notes=compared.notes + scoring.notes(afterwards[0]),
        signature=compared.signature(**scoring.signature_fields, **rule_fields),
        costs=costs,
        second_costs=request.second_costs,
        rule_set=rule_set.name,
        apply=apply,
        reference_changed=counts["reference"],
        ranking_changed=ranks([s.before for s in systems]) != ranks([s.after for s in systems]),
        systems=systems,
        tests=scoring.tests([system.after for system in systems], afterwards),
        failures=compared.failures,
    )
