"""The page of `score`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from normalizer.jobs.score import details, families, leaderboard
from normalizer.jobs.score.errors import bare_errors, error_block
from normalizer.jobs.score.families import Layout
from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.resampling import intervals_table, pair_tables
from normalizer.jobs.score.scoring import SignedResult
from normalizer.measures.headlines import with_headline
from normalizer.measures.scores import Score, SystemScore
from normalizer.views.page import Block, Line, Paragraph, Table, faint

RANK = "rank"  # the one column of `--show` that is no figure of a family


class View(NamedTuple):
    """What the user asked to see."""

    format: str
    measures: Sequence[str]  # none, if the user named none
    shown: Sequence[str]  # the columns, if the user chose them
    by: Sequence[str]
    resampled: bool
    errors: bool

    @property
    def is_for_print(self) -> bool:
        """Whether the tables go into a document, and so hold only what was asked for."""
        return self.format in ("markdown", "latex")

    @property
    def headlines(self) -> list[str]:
        """The families that are resampled."""
        return with_headline(self.measures)

    def csv_title(self, title: str) -> str:
        """The title of a table that needs none, but where a CSV stacks it with others."""
        return title if self.format == "csv" else ""

    def layouts(self, second_costs: str | None) -> list[Layout]:
        """The tables in which scores are shown."""
        if self.shown:
            return [families.chosen_layout(self.shown, second_costs)]
        if self.is_for_print and not self.measures:
            return [families.PUBLISHED]
        measures = self.measures or ["ser"]
        layouts = families.family_layouts(measures, second_costs)
        if self.format == "csv" and len(layouts) > 1:
            return [families.merged_layout(measures, second_costs)]
        return layouts


class NamedSystem(NamedTuple):
    """A system's score, under the name that its row shows."""

    name: str
    score: SystemScore


def score_page(result: ScoreResult, view: View) -> list[Block]:
    """What was asked for of a result."""
    systems = leaderboard.by_rank(result.systems)
    closing = legend(result, systems)
    if RANK in view.shown:  # the chosen columns need not say by what
        closing = [faint(f"{leaderboard.ranked_by(result.ranked_by)}."), *closing]
    if view.errors and view.format == "csv":
        return [bare_errors(systems), closing]

    blocks: list[Block] = []
    if view.errors:
        blocks += [error_block(system, as_table=view.is_for_print) for system in systems]
    blocks += _score_tables(result, systems, view)
    shares_csv = view.format == "csv" and (bool(blocks) or len(systems) > 1)
    blocks += details.detail_tables(systems, view.measures, as_rows=shares_csv)
    if view.resampled:
        blocks.append(intervals_table(with_names(systems), view.headlines))
        blocks += pair_tables(result.tests, view.headlines)
    return [*blocks, closing]


def _score_tables(result: ScoreResult, systems: Sequence[SystemScore], view: View) -> list[Table]:
    named = with_names(systems)
    layouts = view.layouts(result.second_costs)
    is_alone = len(systems) == 1 and not result.failures
    if is_alone and not view.is_for_print:  # the totals of its breakdowns are all that it needs
        by = view.by if view.by and view.format == "csv" else ["label", *view.by]
        return breakdown_tables(named, layouts, by, view.format, is_alone=True)

    breakdowns = breakdown_tables(named, layouts, view.by, view.format)
    if breakdowns and view.format == "csv":
        return breakdowns
    tables = system_tables(named, layouts, view)
    if tables:
        if RANK in view.shown or not (view.shown or view.is_for_print):
            tables[0] = leaderboard.with_ranks(tables[0], systems)
        tables[0] = leaderboard.with_validation(tables[0], systems, result.failures)
    return tables + breakdowns


def with_names(systems: Sequence[SystemScore]) -> list[NamedSystem]:
    """The systems, each under its own name."""
    return [NamedSystem(system.name, system) for system in systems]


def system_tables(
    systems: Sequence[NamedSystem], layouts: Sequence[Layout], view: View
) -> list[Table]:
    """A table in each layout, with a row for each system."""
    return [layout.table(view.csv_title("Scores"), "System", systems) for layout in layouts]


def breakdown_tables(
    systems: Sequence[NamedSystem],
    layouts: Sequence[Layout],
    by: Sequence[str],
    format: str,
    *,
    is_alone: bool = False,
) -> list[Table]:
    """The breakdowns that `by` names.

    A CSV has all systems in one table of each, and names them unless only one was given.
    """
    wanted = [(name, layout) for name in dict.fromkeys(by) for layout in layouts]
    if format == "csv":
        return [_all_in_one(systems, name, layout, is_alone) for name, layout in wanted]
    return [
        layout.table(system.name, name.title(), _rows(system.score, name), has_total=True)
        for system in systems
        for name, layout in wanted
    ]


def _all_in_one(
    systems: Sequence[NamedSystem], breakdown: str, layout: Layout, is_alone: bool
) -> Table:
    rows = {name: _rows(score, breakdown) for name, score in systems}
    all_rows = [row for own in rows.values() for row in own]
    table = layout.table(f"By {breakdown}", breakdown.title(), all_rows)
    if is_alone:
        return table
    names = [name for name, own in rows.items() for _ in own]
    named_rows = [[name, *row] for name, row in zip(names, table.rows, strict=True)]
    return replace(table, columns=["System", *table.columns], rows=named_rows)


def _rows(system: SystemScore, breakdown: str) -> list[tuple[str, Score]]:
    return [*system.breakdown(breakdown).items(), ("all", system)]


def legend(result: SignedResult, systems: Sequence[SystemScore]) -> Paragraph:
    """The last lines of a page of scores: faulty runs, how it was scored, and the signature."""
    choices = f"Task {result.task}, read as {result.format}, {result.costs}-point costs"
    if second_costs := result.second_costs:
        choices += f" ({second_costs.title()}: SER at {second_costs} points)"
    warnings: list[Line] = [[sentence] for sentence in leaderboard.on_validation(systems)]
    return [*warnings, faint(f"{choices}."), faint(result.signature)]
