"""`impact`: scores before and after the rules, and each rule's part in the change."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, get_args

from normalizer.decisions.locating import Locator
from normalizer.decisions.settings import DecisionSettings
from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.impact.deciding import Decider
from normalizer.jobs.impact.effects import Effect, Learnability, RuleImpact, rule_impacts
from normalizer.jobs.impact.measuring import ImpactCard, ImpactMeasurer
from normalizer.jobs.score.scoring import PairedTest, Scoring, SignedResult
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.measures import figures
from normalizer.measures.scorecard import Request
from normalizer.measures.scores import SystemScore, ranked
from normalizer.measures.significance import Difference
from normalizer.rules.evidence.knowledge import Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.ruleset import RuleSet
from normalizer.rules.settings import RuleSettings
from normalizer.running.comparison import Compared
from normalizer.running.heeding import Witness
from normalizer.running.inventory import notes_on_rules
from normalizer.running.results import Failure
from normalizer.settings import Flag, Scope, option

Apply = Literal["both", "reference", "hypothesis"]


@dataclass(frozen=True, kw_only=True)
class ImpactSettings(DecisionSettings, RuleSettings, ScoreSettings):
    """The options of `impact`."""

    apply: Apply = option(
        "both",
        Flag(
            "the side to change (default: both)",
            choices=get_args(Apply),
            noun="side",
            scope=Scope.COMMAND,
        ),
    )


@dataclass(frozen=True, kw_only=True)
class SystemImpact:
    """What the rules do to one system's score."""

    name: str = field(metadata={"column": "system"})
    before: SystemScore
    after: SystemScore
    floor: float | None  # the SER before, if every boundary error were gone
    hypothesis_changed: int
    fixed: int
    broken: int
    p_value: float | None  # of the change in SER; only with `significance`
    change_by_measure: dict[str, Difference]  # likewise
    rules: list[RuleImpact] = field(repr=False)
    changes: list[Effect] = field(default_factory=list, repr=False)  # only with `details`
    # The doubts and blocked changes of both sides; only with `details`.
    notices: list[Effect] = field(default_factory=list, repr=False, metadata={"json": False})


@dataclass(frozen=True, kw_only=True)
class ImpactResult(SignedResult):
    """What the rules do to the reference, and to each system's score."""

    rule_set: str
    apply: Apply
    reference_changed: int
    ranking_changed: bool
    habits: list[str]  # a line on each convention of the reference that a rule left or reversed
    systems: list[SystemImpact]
    tests: list[PairedTest] = field(default_factory=list)  # between the systems, after the rules
    failures: list[Failure] = field(default_factory=list)
    learnability: Learnability | None = None  # only with no system, if the reference changes

    glance = ("system", "before_ser", "after_ser", "p_value", "floor", "fixed", "broken")
    caveats = ("failures", "after.validation_errors")


def impact(
    reference: Annotated | Input, *hypotheses: Annotated | Input, **options: Any
) -> ImpactResult:
    """Measure what the rules do to each score. The options are the fields of `ImpactSettings`.

    Without a hypothesis, a CRF tags the reference by cross-validation.
    """
    settings = ImpactSettings.layered(options)
    reference = settings.reader.open(reference, "reference")
    rule_set = settings.rule_set(settings.reader.task_of(reference.entries[0]))
    if hypotheses:
        scoring = Scoring(reference, hypotheses, settings)
        return _measure(scoring, _measurer(scoring, rule_set, settings), rule_set, settings)

    # Most runs have systems, and need not wait for the taggers' import.
    from normalizer.jobs.impact.learnability import learnability_of
    from normalizer.jobs.tag.baseline import baseline_of

    baseline = baseline_of(reference, settings)
    scoring = Scoring(reference, [baseline.run], settings)
    measurer = _measurer(scoring, rule_set, settings)
    result = _measure(scoring, measurer, rule_set, settings, **baseline.signature_fields)
    learnability = None
    if result.reference_changed:
        learnability = learnability_of(reference, baseline.run, measurer, settings)
    return replace(result, notes=baseline.notes + result.notes, learnability=learnability)


def _measurer(scoring: Scoring, rule_set: RuleSet, settings: ImpactSettings) -> ImpactMeasurer:
    return ImpactMeasurer(
        rules=tuple(rule for rule in rule_set.rules if rule.changes_spans),
        reference_rules=rule_set.for_reference(),
        changes_reference=settings.apply != "hypothesis",
        hypothesis_rules=() if settings.apply == "reference" else rule_set.rules,
        request=scoring.request,
        decider=_decider(scoring, settings),
    )


def _measure(
    scoring: Scoring,
    measurer: ImpactMeasurer,
    rule_set: RuleSet,
    settings: ImpactSettings,
    **signature_fields: str,
) -> ImpactResult:
    rules = measurer.rules
    running = rule_set.rules if settings.details else rules
    witness = Witness.among(scoring.batches, settings, running)
    compared, habits = witness.heed(partial(_compare, scoring, measurer))
    cards = list(compared.systems.values())
    systems = _system_impacts(scoring, compared)
    tests = scoring.tests({name: card.after for name, card in compared.systems.items()})
    on_rules = notes_on_rules(rules, settings.reader, [scoring.task], compared.inventories)
    rule_fields = {"rules": rule_set.signature, "apply": settings.apply}
    if measurer.decider:
        locator = measurer.decider.locator
        stale, on_decisions = locator.findings(cards[0].decisions)
        on_rules += [*map(str, stale), *on_decisions]
        rule_fields["decisions"] = locator.decisions.digest
    return ImpactResult(
        task=scoring.task.name,
        format=compared.format,
        notes=compared.notes + on_rules + scoring.notes(cards[0].after, tests),
        signature=compared.signature(**scoring.signature_fields, **rule_fields, **signature_fields),
        costs=scoring.request.costs,
        second_costs=scoring.request.second_costs,
        rule_set=rule_set.name,
        apply=settings.apply,
        reference_changed=cards[-1].counts.reference_changed,
        ranking_changed=any(system.before.rank != system.after.rank for system in systems),
        habits=habits,
        systems=systems,
        tests=tests,
        failures=compared.failures,
    )


def _decider(scoring: Scoring, settings: ImpactSettings) -> Decider | None:
    decisions = settings.loaded_decisions
    if decisions is None:
        return None
    return Decider(Locator(decisions, scoring.sides[:1]), scoring.task, settings.labels)


def _compare(
    scoring: Scoring, measurer: ImpactMeasurer, knowledge: Knowledge
) -> tuple[Compared[ImpactCard], Lessons]:
    compared = scoring.compare(partial(measurer.against, knowledge))
    lessons, *others = (card.lessons for card in compared.systems.values())
    # The systems' lessons are of one reference, and differ only in what they asked of it.
    for other in others:
        lessons.missed_marks |= other.missed_marks
    return compared, lessons


def _system_impacts(scoring: Scoring, compared: Compared[ImpactCard]) -> list[SystemImpact]:
    cards = compared.systems
    before = [scoring.system(name, card.before, compared) for name, card in cards.items()]
    after = [scoring.system(name, card.after, compared) for name, card in cards.items()]
    changes = scoring.differences([(card.before, card.after) for card in cards.values()])
    columns = (cards.values(), ranked(before, "ser"), ranked(after, "ser"), changes)
    return list(map(partial(_system_impact, scoring.request), *columns))


def _system_impact(
    request: Request,
    card: ImpactCard,
    before: SystemScore,
    after: SystemScore,
    change: dict[str, Difference],
) -> SystemImpact:
    costs = request.costs
    outcomes_before = card.before.tallies[costs].total
    outcomes_after = card.after.tallies[costs].total
    effects = [effect for rule in card.rules.values() for effect in rule.effects]
    return SystemImpact(
        name=before.name,
        before=before,
        after=after,
        floor=figures.floor(outcomes_before, costs),
        hypothesis_changed=card.counts.hypothesis_changed,
        fixed=card.counts.fixed,
        broken=card.counts.broken,
        p_value=change["ser"].p_value if change else None,
        change_by_measure=change,
        rules=rule_impacts(card.rules, outcomes_before, outcomes_after, costs),
        changes=effects if request.details else [],
        notices=card.notices,
    )
