"""What each rule did: its tables, and its examples."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from normalizer.jobs.impact.effects import Effect, RuleImpact, varied
from normalizer.jobs.impact.job import SystemImpact
from normalizer.views.excerpts import diff_lines, evidence_of
from normalizer.views.page import Column, Line, Piece, Table, count, points

_OUTCOMES = {"fixed": "fixed an error", "broken": "broke a correct pair", "neutral": "no effect"}
_EXAMPLES_OF_A_RULE = 2

# A row is one rule's impact on each of some systems.
_RULE_COLUMNS: list[Column[Sequence[RuleImpact]]] = [
    Column("Rule", lambda row: row[0].rule),
    Column("In ref", lambda row: count(row[0].reference_changed)),
    Column("In hyp", lambda row: count(sum(own.hypothesis_changed for own in row))),
    Column("Fixed", lambda row: count(sum(own.fixed for own in row))),
    Column("Broken", lambda row: count(sum(own.broken for own in row))),
    Column("ΔSER alone", lambda row: points(_mean(own.ser_change_alone for own in row))),
    Column("ΔSER without", lambda row: points(_mean(own.ser_change_without for own in row))),
]


def rule_table(systems: Sequence[SystemImpact]) -> Table:
    """A row for each rule that changed a span, or that would change an SER if it ran alone."""
    title = f"{systems[0].name}: spans changed, and effect, by rule"
    if len(systems) > 1:
        title = f"By rule: counts summed over the {len(systems)} systems, and their mean ΔSER"
    active = [row for row in _by_rule(systems) if any(map(_is_active, row))]
    return Table.of(title, _RULE_COLUMNS, active)


def example_lines(systems: Sequence[SystemImpact]) -> list[Line]:
    """The most telling changes of each rule."""
    examples = [effect for row in _by_rule(systems) for effect in _chosen_examples(row)]
    return [line for effect in examples for line in _lines_of(effect)]


def _by_rule(systems: Sequence[SystemImpact]) -> Iterable[Sequence[RuleImpact]]:
    return zip(*(system.rules for system in systems), strict=True)


def _is_active(rule: RuleImpact) -> bool:
    return bool(rule.reference_changed or rule.hypothesis_changed or rule.ser_change_alone)


def _mean(changes: Iterable[float | None]) -> float | None:
    listed = list(changes)
    known = [change for change in listed if change is not None]
    return fmean(known) if len(known) == len(listed) else None


def _chosen_examples(impacts_of_rule: Sequence[RuleImpact]) -> list[Effect]:
    """What a rule broke in any system, and else what it fixed. Only the first may be neutral."""
    effects = varied([effect for impact in impacts_of_rule for effect in impact.examples])
    if not effects:
        return []
    first, *others = effects[:_EXAMPLES_OF_A_RULE]
    return [first, *(effect for effect in others if effect.outcome != "neutral")]


def _lines_of(effect: Effect) -> list[Line]:
    rule = Piece(effect.change.rule, "strong")
    style = "error" if effect.outcome == "broken" else "faint"
    outcome = Piece(f" in the {effect.side}: {_OUTCOMES[effect.outcome]}", style)
    return [[rule, outcome, *evidence_of(effect.change)], *diff_lines(effect.change)]
