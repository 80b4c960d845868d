"""The tables of `impact`."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.jobs.impact.effects import Effect, Learnability, RuleImpact, varied
from normalizer.jobs.impact.job import ImpactResult, SystemImpact
from normalizer.jobs.score import view as scores
from normalizer.measures.figures import difference
from normalizer.measures.scores import ranks
from normalizer.views.excerpts import diff_lines, evidence_of
from normalizer.views.page import (
    Block,
    Column,
    Line,
    Number,
    Piece,
    Table,
    count,
    faint,
    percent,
    points,
    probability,
)

_OUTCOMES = {"fixed": "fixed an error", "broken": "broke a correct pair", "neutral": "no effect"}
_EXAMPLES_OF_A_RULE = 2


class _Standing(NamedTuple):
    """A row of the leaderboard."""

    system: SystemImpact
    rank_before: int
    rank_after: int


_LEADERBOARD_COLUMNS: list[Column[_Standing]] = [
    Column("System", lambda row: row.system.name),
    Column("SER before", lambda row: percent(row.system.before.ser)),
    Column("After", lambda row: percent(row.system.after.ser)),
    Column("Change", lambda row: points(difference(row.system.before.ser, row.system.after.ser))),
    Column("p", lambda row: probability(row.system.p_value)),
    Column("Floor", lambda row: percent(row.system.floor)),
    Column("Fixed", lambda row: count(row.system.fixed)),
    Column("Broken", lambda row: count(row.system.broken)),
    Column("Rank", lambda row: _rank_text(row)),
]
_RULE_COLUMNS: list[Column[RuleImpact]] = [
    Column("Rule", lambda rule: rule.rule),
    Column("In ref", lambda rule: count(rule.reference_changed)),
    Column("In hyp", lambda rule: count(rule.hypothesis_changed)),
    Column("Fixed", lambda rule: count(rule.fixed)),
    Column("Broken", lambda rule: count(rule.broken)),
    Column("ΔSER alone", lambda rule: points(rule.ser_change_alone)),
    Column("ΔSER without", lambda rule: points(rule.ser_change_without)),
]


def impact_page(result: ImpactResult, view: scores.View) -> list[Block]:
    """The leaderboard, the scores before and after the rules, and what each rule did."""
    systems = in_rank_order(result)
    blocks: list[Block] = [leaderboard(result, resampled=view.resampled)]
    blocks.append([[sentence] for sentence in verdict(result)])
    blocks += _score_tables(result, systems, view)
    blocks += _rule_blocks(systems)
    if view.errors:
        blocks += [scores.error_block(system.after, as_table=view.flat) for system in systems]
    legend = scores.legend(
        result.task, result.format, result.costs, result.second_costs, result.signature
    )
    return [*blocks, legend]


def in_rank_order(result: ImpactResult) -> list[SystemImpact]:
    """The systems from the lowest SER after the rules to the highest."""
    return sorted(result.systems, key=lambda system: system.after.ser or 0)


def before_and_after(systems: Sequence[SystemImpact]) -> list[scores.NamedSystem]:
    """Each system's score before the rules, and then its score after them."""
    named = []
    for system in systems:
        named.append(scores.NamedSystem(f"{system.name} before", system.before))
        named.append(scores.NamedSystem(f"{system.name} after", system.after))
    return named


def leaderboard(result: ImpactResult, *, resampled: bool) -> Table:
    """A row for each system: with a p-value if `resampled`, and a rank if there are several."""
    systems = in_rank_order(result)
    ranks_before = ranks([system.before for system in systems])
    ranks_after = ranks([system.after for system in systems])
    standings = map(_Standing, systems, ranks_before, ranks_after)

    hidden = set()
    if not resampled:
        hidden.add("p")
    if len(systems) == 1:
        hidden.add("Rank")
    columns = [column for column in _LEADERBOARD_COLUMNS if column.heading not in hidden]
    return Table.of("", columns, standings)


def verdict(result: ImpactResult) -> list[str]:
    """Sentences on how much of the reference the rules changed, and whether the ranking did."""
    total = result.systems[0].before.counts.R
    changed = result.reference_changed
    share = f" ({100 * changed / total:.1f}%)" if total else ""
    sentences = [f"The rules changed {changed:,} of the reference's {total:,} spans{share}."]
    if len(result.systems) > 1:
        outcome = "changed" if result.ranking_changed else "did not change"
        sentences.append(f"The ranking {outcome}.")
    if result.learnability:
        sentences.append(_on_learning(result.learnability))
    return sentences + result.habits


def _on_learning(learnability: Learnability) -> str:
    sentence = (
        f"Trained and tested on the cleaned reference, the CRF has an SER of "
        f"{percent(learnability.ser_after)}, against {percent(learnability.ser_before)} before"
    )
    if learnability.p_value is None:
        return f"{sentence}. The corpus is too small for a test."
    return f"{sentence} (p = {probability(learnability.p_value)})."


def rule_table(system: SystemImpact) -> Table:
    """A row for each rule that changed a span, or that would change the SER if it ran alone."""
    active = [
        rule
        for rule in system.rules
        if rule.reference_changed or rule.hypothesis_changed or rule.ser_change_alone
    ]
    return Table.of(f"{system.name}: spans changed, and effect, by rule", _RULE_COLUMNS, active)


def _rank_text(standing: _Standing) -> Number:
    if standing.rank_before == standing.rank_after:
        return count(standing.rank_after)
    return Number(f"{standing.rank_before} → {standing.rank_after}")


def _score_tables(
    result: ImpactResult, systems: Sequence[SystemImpact], view: scores.View
) -> list[Table]:
    """The tables that `score` would show, before and after the rules."""
    named = before_and_after(systems)
    tables = scores.system_tables(named, view.measures, result.second_costs)
    for name, score in named:
        tables += scores.breakdown_tables(score, name, view.by, view.measures, result.second_costs)
    tables += scores.detail_tables([system.after for system in systems], view.measures)
    if view.resampled:
        tables.append(scores.intervals_table(named))
    if result.tests:
        tables.append(scores.tests_table(result.tests, "Paired tests, after the rules"))
    return tables


def _rule_blocks(systems: Sequence[SystemImpact]) -> list[Block]:
    """Each system's table of rules, and examples of each rule."""
    tables = [rule_table(system) for system in systems]
    blocks: list[Block] = [table for table in tables if table.rows]
    if not blocks:
        blocks.append([faint("No rule changed a span.")])

    examples: list[Line] = []
    rules_by_system = [system.rules for system in systems]
    for impacts_of_rule in zip(*rules_by_system, strict=True):
        for effect in _chosen_examples(impacts_of_rule):
            examples += _example_lines(effect)
    return [*blocks, examples]


def _chosen_examples(impacts_of_rule: Sequence[RuleImpact]) -> list[Effect]:
    """What a rule broke in any system, and else what it fixed. Only the first may be neutral."""
    effects = varied([effect for impact in impacts_of_rule for effect in impact.examples])
    if not effects:
        return []
    first, *others = effects[:_EXAMPLES_OF_A_RULE]
    return [first, *(effect for effect in others if effect.outcome != "neutral")]


def _example_lines(effect: Effect) -> list[Line]:
    rule = Piece(effect.change.rule, "strong")
    style = "error" if effect.outcome == "broken" else "faint"
    outcome = Piece(f" in the {effect.side}: {_OUTCOMES[effect.outcome]}", style)
    return [[rule, outcome, *evidence_of(effect.change)], *diff_lines(effect.change)]
