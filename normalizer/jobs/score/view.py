"""The tables of `score`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from normalizer.jobs.score.families import families_in, family_tables
from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.scoring import PairedTest
from normalizer.measures.mistakes import Mistake
from normalizer.measures.scores import Noise, Score, SystemScore
from normalizer.measures.significance import Interval
from normalizer.model.mentions import Mention
from normalizer.views.excerpts import marked
from normalizer.views.page import (
    Block,
    Column,
    Line,
    Number,
    Paragraph,
    Piece,
    Table,
    count,
    faint,
    percent,
    place_text,
    plain,
    points,
    probability,
)

_LONGEST_EXPORTED = 400  # characters of a span, in a table of errors


class View(NamedTuple):
    """What the user asked to see."""

    measures: Sequence[str]
    by: Sequence[str]
    resampled: bool
    errors: bool
    flat: bool  # the page is for export, so errors come as a table


class NamedSystem(NamedTuple):
    """A system's score, under the name that its row shows."""

    name: str
    score: SystemScore


_INTERVAL_COLUMNS: list[Column[NamedSystem]] = [
    Column("System", lambda system: system.name),
    Column("SER", lambda system: percent(system.score.ser)),
    Column("95% interval", lambda system: interval_text(system.score.interval)),
]
_BOUNDARY_COLUMNS: list[Column[SystemScore]] = [
    Column("System", lambda system: system.name),
    Column("Starts early", lambda system: count(system.boundary_errors["start_too_early"])),
    Column("Starts late", lambda system: count(system.boundary_errors["start_too_late"])),
    Column("Ends early", lambda system: count(system.boundary_errors["end_too_early"])),
    Column("Ends late", lambda system: count(system.boundary_errors["end_too_late"])),
    Column("Both edges", lambda system: count(system.boundary_errors["both_edges"])),
]
_NOISE_COLUMNS: list[Column[SystemScore]] = [
    Column("System", lambda system: system.name),
    Column("SER", lambda system: percent(system.ser)),
    Column("WER", lambda system: percent(_noise(system).word_error_rate)),
    Column("Errors", lambda system: count(_error_count(system))),
    Column(
        "On misrecognised words",
        lambda system: count(_noise(system).errors_on_misrecognised_words),
    ),
]
_TEST_COLUMNS: list[Column[PairedTest]] = [
    Column("From", lambda test: test.first),
    Column("To", lambda test: test.second),
    Column("ΔSER", lambda test: points(test.ser_difference)),
    Column("p", lambda test: probability(test.p_value)),
]
_ERROR_COLUMNS: list[Column[Mistake]] = [
    Column("Place", place_text),
    Column("Outcome", lambda error: error.outcome),
    Column("Label", lambda error: _label_cell(error.reference)),
    Column("Reference", lambda error: _excerpt_cell(error.reference)),
    Column("System's label", lambda error: _label_cell(error.hypothesis)),
    Column("Hypothesis", lambda error: _excerpt_cell(error.hypothesis)),
]


def score_page(result: ScoreResult, view: View) -> list[Block]:
    """What was asked for of a result. A single system is always broken down by label."""
    systems = by_rank(result.systems)
    named = with_names(systems)
    second_costs = result.second_costs
    blocks: list[Block] = []
    if view.errors:
        blocks += [error_block(system, as_table=view.flat) for system in systems]

    by = view.by
    if len(systems) > 1 or result.failures:
        blocks += system_tables(named, view.measures, second_costs)
    else:
        by = ["label", *by]
    for system in systems:
        blocks += breakdown_tables(system, system.name, by, view.measures, second_costs)

    blocks += detail_tables(systems, view.measures)
    if view.resampled:
        blocks.append(intervals_table(named))
    if result.tests:
        blocks.append(tests_table(result.tests, "Paired tests"))
    blocks.append(legend(result.task, result.format, result.costs, second_costs, result.signature))
    return blocks


def by_rank(systems: Sequence[SystemScore]) -> list[SystemScore]:
    """The systems from the lowest SER to the highest. Equal ones keep their order."""
    return sorted(systems, key=lambda system: system.ser or 0)


def with_names(systems: Sequence[SystemScore]) -> list[NamedSystem]:
    """The systems, each under its own name."""
    return [NamedSystem(system.name, system) for system in systems]


def system_tables(
    systems: Sequence[NamedSystem], measures: Sequence[str], second_costs: str | None
) -> list[Table]:
    """A table for each family among the measures, with a row for each system."""
    return family_tables("", "System", systems, measures, second_costs)


def breakdown_tables(
    system: SystemScore,
    title: str,
    by: Sequence[str],
    measures: Sequence[str],
    second_costs: str | None,
) -> list[Table]:
    """A system's scores by label, if `by` says so, and by category and document, if it has them."""
    breakdowns: dict[str, Mapping[str, Score]] = {}
    if "label" in by:
        breakdowns["Label"] = system.by_label
    if system.by_category:
        breakdowns["Category"] = system.by_category
    if system.by_document:
        breakdowns["Document"] = system.by_document

    tables = []
    for key, scores in breakdowns.items():
        rows = [*scores.items(), ("all", system)]
        tables += family_tables(title, key, rows, measures, second_costs, has_total=True)
    return tables


def every_breakdown(system: SystemScore, second_costs: str | None) -> list[Table]:
    """All the breakdowns of a system, in all the families of measures that it has."""
    return breakdown_tables(system, "Scores", ["label"], families_in(system), second_costs)


def detail_tables(systems: Sequence[SystemScore], measures: Sequence[str]) -> list[Table]:
    """The tables that are no family of scores: confusion, boundaries and noise."""
    tables: list[Table] = []
    if "confusion" in measures:
        tables += map(confusion_table, systems)
    if "boundaries" in measures:
        tables.append(Table.of("Boundary errors (F and TF)", _BOUNDARY_COLUMNS, systems))
    if aligned := [system for system in systems if system.noise]:
        tables.append(Table.of("Aligned text", _NOISE_COLUMNS, aligned))
    return tables


def confusion_table(system: SystemScore) -> Table:
    """How often the system answered each label of the reference with each of its own."""
    counts = {(cell.reference, cell.hypothesis): cell.count for cell in system.confusion}
    labels = [*system.by_label, None]  # None stands for no span at all
    headings = [label or "(deleted)" for label in labels]
    rows = []
    for wanted in labels:
        cells = [count(counts.get((wanted, given), 0)) for given in labels]
        rows.append([wanted or "(inserted)", *cells])
    title = f"{system.name}: reference types down, hypothesis types across"
    return Table(title, ["Reference", *headings], rows)


def intervals_table(systems: Sequence[NamedSystem]) -> Table:
    """Each system's SER, with its bootstrap interval."""
    return Table.of("Bootstrap", _INTERVAL_COLUMNS, systems)


def interval_text(interval: Interval | None) -> Number:
    """An interval's ends, as percentages."""
    if interval is None:
        return Number("n/a")
    return Number(f"{percent(interval.low)} to {percent(interval.high)}")


def tests_table(tests: Sequence[PairedTest], title: str) -> Table:
    """The difference in SER for each pair of systems, with its p-value."""
    return Table.of(title, _TEST_COLUMNS, tests)


def error_block(system: SystemScore, *, as_table: bool) -> Block:
    """A system's errors in their context, as lines or as a table. It is empty if there are none."""
    if as_table and system.errors:
        return Table.of(f"{system.name}: errors", _ERROR_COLUMNS, system.errors)
    lines: list[Line] = []
    for error in system.errors:
        place = Piece(f"{place_text(error)}: ", "strong")
        lines.append([place, Piece(error.outcome, "error"), f" {system.name}"])
        if error.reference:
            lines.append(_mention_line("ref", error.reference))
        if error.hypothesis:
            lines.append(_mention_line("hyp", error.hypothesis))
    return lines


def legend(
    task: str, format: str, costs: str, second_costs: str | None, signature: str
) -> Paragraph:
    """The last lines of a page of scores: how they were reached, and their signature."""
    choices = f"Task {task}, read as {format}, {costs}-point costs"
    if second_costs:
        choices += f" ({second_costs.title()}: SER at {second_costs} points)"
    return [faint(f"{choices}."), faint(signature)]


def _noise(system: SystemScore) -> Noise:
    assert system.noise is not None
    return system.noise


def _error_count(score: Score) -> int:
    counts = score.counts
    return counts.T + counts.F + counts.TF + counts.I + counts.D


def _label_cell(mention: Mention | None) -> str:
    return mention.label if mention else ""


def _excerpt_cell(mention: Mention | None) -> str:
    return plain(marked(mention, longest=_LONGEST_EXPORTED)) if mention else ""


def _mention_line(side: str, mention: Mention) -> Line:
    caption = Piece(f"  {side} ", "faint")
    label = Piece(f"  {mention.label}", "faint")
    return [caption, *marked(mention), label]
