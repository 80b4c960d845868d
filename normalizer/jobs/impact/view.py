"""The page of `impact`."""

from collections.abc import Sequence
from statistics import fmean

from normalizer.jobs.impact.effects import Learnability
from normalizer.jobs.impact.job import ImpactResult, SystemImpact
from normalizer.jobs.impact.rule_view import example_lines, rule_table
from normalizer.jobs.score import view as scores
from normalizer.jobs.score.details import detail_tables
from normalizer.jobs.score.errors import bare_errors, error_block
from normalizer.jobs.score.leaderboard import with_validation
from normalizer.jobs.score.resampling import difference_table, intervals_table, pair_tables
from normalizer.measures.figures import difference
from normalizer.views.page import (
    Block,
    Column,
    Number,
    Table,
    count,
    faint,
    percent,
    points,
    probability,
)

_LEADERBOARD_COLUMNS: list[Column[SystemImpact]] = [
    Column("System", lambda system: system.name),
    Column("SER before", lambda system: percent(system.before.ser)),
    Column("After", lambda system: percent(system.after.ser)),
    Column("Change", lambda system: points(difference(system.before.ser, system.after.ser))),
    Column("p", lambda system: probability(system.p_value)),
    Column("Floor", lambda system: percent(system.floor)),
    Column("Fixed", lambda system: count(system.fixed)),
    Column("Broken", lambda system: count(system.broken)),
    Column("Rank", lambda system: _rank_text(system)),
]


def impact_page(
    result: ImpactResult, view: scores.View, *, per_system: bool, examples: bool
) -> list[Block]:
    """The answer, the leaderboard and each rule's part, and then whatever else was asked for."""
    systems = in_rank_order(result)
    after = [system.after for system in systems]
    closing = scores.legend(result, after)
    if view.errors and view.format == "csv":
        return [bare_errors(after), closing]

    blocks: list[Block] = [[[sentence] for sentence in [answer(result), *verdict(result)]]]
    blocks.append(leaderboard(result, view.csv_title("Leaderboard"), resampled=view.resampled))
    if per_system or view.format != "csv":
        groups = [[system] for system in systems] if per_system else [systems]
        tables = [table for table in map(rule_table, groups) if table.rows]
        blocks += tables or [[faint("No rule changed a span.")]]
    named = before_and_after(systems)
    layouts = view.layouts(result.second_costs)
    if per_system or view.measures or view.shown:
        blocks += scores.system_tables(named, layouts, view)
    blocks += scores.breakdown_tables(named, layouts, view.by, view.format)
    blocks += detail_tables(after, view.measures, as_rows=view.format == "csv")
    if view.resampled:
        blocks.append(intervals_table(named, view.headlines))
        blocks += change_tables(systems, view.headlines)
        blocks += pair_tables(result.tests, view.headlines, ", after the rules")
    if examples:
        blocks.append(example_lines(systems))
    if view.errors:
        blocks += [error_block(system, as_table=view.is_for_print) for system in after]
    return [*blocks, closing]


def in_rank_order(result: ImpactResult) -> list[SystemImpact]:
    """The systems from the lowest SER after the rules to the highest, and equal ones by name."""
    return sorted(result.systems, key=lambda system: (system.after.rank, system.name))


def before_and_after(systems: Sequence[SystemImpact]) -> list[scores.NamedSystem]:
    """Each system's score before the rules, and then its score after them."""
    named = []
    for system in systems:
        named.append(scores.NamedSystem(f"{system.name} before", system.before))
        named.append(scores.NamedSystem(f"{system.name} after", system.after))
    return named


def leaderboard(result: ImpactResult, title: str = "", *, resampled: bool) -> Table:
    """A row for each system: with a p-value if `resampled`, and a rank if there are several."""
    systems = in_rank_order(result)
    hidden = set()
    if not resampled:
        hidden.add("p")
    if len(systems) == 1:
        hidden.add("Rank")
    columns = [column for column in _LEADERBOARD_COLUMNS if column.heading not in hidden]
    table = Table.of(title, columns, systems)
    return with_validation(table, [system.after for system in systems], result.failures)


def change_tables(systems: Sequence[SystemImpact], families: Sequence[str]) -> list[Table]:
    """For each family, the test of what the rules do to its headline in each system."""
    tested = [([system.name], system.change_by_measure) for system in systems]
    return [difference_table(own, ", before and after", ["System"], tested) for own in families]


def answer(result: ImpactResult) -> str:
    """What the rules do to the SER, in one sentence."""
    changes = [difference(system.before.ser, system.after.ser) or 0 for system in result.systems]
    if not any(changes):
        return "The rules leave the SER as it is."
    mean = fmean(changes)
    verb = "raise" if mean > 0 else "lower"
    average = " on average" if len(changes) > 1 else ""
    return f"The rules {verb} the SER by {percent(abs(mean))} points{average}."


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


def _rank_text(system: SystemImpact) -> Number:
    if system.before.rank == system.after.rank:
        return count(system.after.rank)
    return Number(f"{system.before.rank} → {system.after.rank}")
