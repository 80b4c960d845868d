"""The tables of `impact`."""

from collections.abc import Sequence

from normalizer.jobs.impact import ImpactResult, SystemImpact
from normalizer.jobs.scoring import difference
from normalizer.measures.scores import ranks
from normalizer.reports import scores
from normalizer.reports.excerpts import moved
from normalizer.reports.page import (
    Block,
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


def in_rank_order(result: ImpactResult) -> list[SystemImpact]:
    return sorted(result.systems, key=lambda system: system.after.ser or 0)


def leaderboard(result: ImpactResult) -> Table:
    systems = in_rank_order(result)
    places = zip(ranks([s.before for s in systems]), ranks([s.after for s in systems]), strict=True)
    rows = [
        [
            system.name,
            percent(system.before.ser),
            percent(system.after.ser),
            points(difference(system.before.ser, system.after.ser)),
            percent(system.floor),
            count(system.fixed),
            count(system.broken),
            *[Number(f"{old} → {new}" if old != new else new)] * (len(systems) > 1),
        ]
        for system, (old, new) in zip(systems, places, strict=True)
    ]
    columns = ["System", "SER before", "After", "Change", "Floor", "Fixed", "Broken", "Rank"]
    return Table("", columns[: len(rows[0])], rows)


def verdict(result: ImpactResult) -> list[str]:
    total, changed = result.systems[0].before.counts.R, result.reference_changed
    share = f" ({100 * changed / total:.1f}%)" if total else ""
    sentences = [f"The rules changed {changed:,} of the reference's {total:,} spans{share}."]
    if len(result.systems) > 1:
        sentences.append(
            f"The ranking {'changed' if result.ranking_changed else 'did not change'}."
        )
    return sentences


def rule_table(system: SystemImpact) -> Table:
    rows = [
        [
            rule.rule,
            *map(count, (rule.reference_changed, rule.hypothesis_changed, rule.fixed, rule.broken)),
            points(rule.ser_change_alone),
            points(rule.ser_change_without),
        ]
        for rule in system.rules
        if rule.reference_changed or rule.hypothesis_changed or rule.ser_change_alone
    ]
    columns = ["Rule", "In ref", "In hyp", "Fixed", "Broken", "ΔSER alone", "ΔSER without"]
    return Table(f"{system.name}: spans changed, and effect, by rule", columns, rows)


def _examples(systems: Sequence[SystemImpact], each: int) -> list[Line]:
    lines: list[Line] = []
    for by_system in zip(*(system.rules for system in systems), strict=True):
        effects = [effect for rule in by_system for effect in rule.examples]
        effects.sort(key=lambda effect: (effect.outcome != "broken", effect.outcome != "fixed"))
        shown = list({effect.change.before.text: effect for effect in effects}.values())[:each]
        if shown:
            lines.append([Piece(by_system[0].rule, "strong")])
        for effect in shown:
            change, style = effect.change, "error" if effect.outcome == "broken" else "faint"
            relabelled = f" {change.before.label} → {change.after.label or 'dropped'}"
            tail = relabelled * (change.before.label != change.after.label)
            lines.append(
                [
                    Piece(f"  {effect.side[:3]}     ", "faint"),
                    *moved(change.before, change.after, 12),
                ]
            )
            lines.append(
                [
                    Piece(f"  {effect.outcome:8}", style),
                    *moved(change.after, change.before, 12),
                    tail,
                ]
            )
    return lines


def impact_page(
    result: ImpactResult,
    measures: Sequence[str],
    by: Sequence[str],
    *,
    resampled: bool,
    errors: bool,
    flat: bool,
) -> list[Block]:
    systems, second = in_rank_order(result), result.second_costs
    blocks: list[Block] = [leaderboard(result), [[" ".join(verdict(result))]]]
    named = [
        (f"{system.name} {when}" if len(systems) > 1 else when, score)
        for system in systems
        for when, score in [("before", system.before), ("after", system.after)]
    ]
    blocks += scores.family_tables("", "System", named, measures, second)
    for system in systems:
        for when, score in [("before", system.before), ("after", system.after)]:
            blocks += scores.breakdown_tables(score, f"{system.name} {when}", by, measures, second)
    blocks += scores.detail_tables([system.after for system in systems], measures)
    if resampled:
        rows = [
            [
                s.name,
                *map(scores.interval_text, (s.before.interval, s.after.interval)),
                probability(s.p_value),
            ]
            for s in systems
        ]
        blocks.append(
            Table("95% intervals of the SER", ["System", "Before", "After", "p of change"], rows)
        )
    blocks += scores.tests_table(result.tests, "Paired tests, after the rules")
    tables = [table for table in map(rule_table, systems) if table.rows]
    blocks += tables or [[faint("No rule changed a span.")]]
    blocks.append(_examples(systems, 2))
    blocks += [
        block
        for system in systems
        if errors
        for block in scores.error_blocks(system.after, as_table=flat)
    ]
    return [
        *blocks,
        scores.legend(result.task, result.format, result.costs, second, result.signature),
    ]
