"""The tables of `impact`."""

from collections.abc import Sequence

from normalizer.jobs.impact.effects import varied
from normalizer.jobs.impact.job import ImpactResult, SystemImpact
from normalizer.jobs.score import view as scores
from normalizer.measures.figures import difference
from normalizer.measures.scores import SystemScore, ranks
from normalizer.views.excerpts import diff_lines
from normalizer.views.page import (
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

_OUTCOMES = {"fixed": "fixed an error", "broken": "broke a correct pair", "neutral": "no effect"}


def in_rank_order(result: ImpactResult) -> list[SystemImpact]:
    return sorted(result.systems, key=lambda system: system.after.ser or 0)


def before_and_after(systems: Sequence[SystemImpact]) -> list[tuple[str, SystemScore]]:
    return [
        (f"{system.name} {when}", score)
        for system in systems
        for when, score in [("before", system.before), ("after", system.after)]
    ]


def leaderboard(result: ImpactResult, *, resampled: bool) -> Table:
    systems = in_rank_order(result)
    places = zip(ranks([s.before for s in systems]), ranks([s.after for s in systems]), strict=True)
    columns: dict[str, list[str]] = {
        "System": [s.name for s in systems],
        "SER before": [percent(s.before.ser) for s in systems],
        "After": [percent(s.after.ser) for s in systems],
        "Change": [points(difference(s.before.ser, s.after.ser)) for s in systems],
        "p": [probability(s.p_value) for s in systems if resampled],
        "Floor": [percent(s.floor) for s in systems],
        "Fixed": [count(s.fixed) for s in systems],
        "Broken": [count(s.broken) for s in systems],
        "Rank": [Number(f"{a} → {b}" if a != b else b) for a, b in places if len(systems) > 1],
    }
    columns = {heading: cells for heading, cells in columns.items() if cells}
    return Table("", list(columns), list(zip(*columns.values(), strict=True)))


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


def _examples(systems: Sequence[SystemImpact]) -> list[Line]:
    """For each rule, what it broke if anything, and else what it fixed."""
    lines: list[Line] = []
    for by_system in zip(*(system.rules for system in systems), strict=True):
        examples = varied([effect for rule in by_system for effect in rule.examples])
        for effect in examples[:1] + [
            other for other in examples[1:2] if other.outcome != "neutral"
        ]:
            style = "error" if effect.outcome == "broken" else "faint"
            outcome = Piece(f" in the {effect.side}: {_OUTCOMES[effect.outcome]}", style)
            lines += [[Piece(effect.change.rule, "strong"), outcome], *diff_lines(effect.change)]
    return lines


def impact_page(result: ImpactResult, view: scores.View) -> list[Block]:
    measures, by, resampled, errors, flat = view
    systems, second = in_rank_order(result), result.second_costs
    blocks: list[Block] = [leaderboard(result, resampled=resampled), [[s] for s in verdict(result)]]
    named = before_and_after(systems)
    blocks += scores.family_tables("", "System", named, measures, second)
    for name, score in named:
        blocks += scores.breakdown_tables(score, name, by, measures, second)
    blocks += scores.detail_tables([system.after for system in systems], measures)
    blocks += [scores.intervals_table(named)] * resampled
    blocks += scores.tests_table(result.tests, "Paired tests, after the rules")
    tables = [table for table in map(rule_table, systems) if table.rows]
    blocks += tables or [[faint("No rule changed a span.")]]
    blocks.append(_examples(systems))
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
