"""The tables of `score`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from typing import NamedTuple

from normalizer.jobs.score.job import ScoreResult
from normalizer.jobs.score.scoring import PairedTest
from normalizer.measures.figures import Detection
from normalizer.measures.scores import Score, SystemScore, ranks
from normalizer.measures.significance import Interval
from normalizer.views.excerpts import as_text, marked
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

COUNTS = ("R", "H", "C", "T", "F", "TF", "I", "D")
_DETECTION = ("TP", "FP", "FN", "Prec", "Rec", "F1")
_SPATIAL = ("FM", "PM", "WH", "CM", "Full prec", "Part prec", "Full rec", "Part rec")


class View(NamedTuple):
    """What the user asked to see."""

    measures: Sequence[str]
    by: Sequence[str]
    resampled: bool
    errors: bool
    flat: bool  # the page is for export, so errors come as a table


Named = Sequence[tuple[str, Score]]


def _ser_cells(score: Score) -> list[str]:
    ratios = score.ser, score.precision, score.recall, score.f_measure
    return [*map(count, astuple(score.counts)), *map(percent, ratios)]


def _detection_cells(found: Detection | None) -> list[str]:
    values = astuple(found) if found else ()
    return [*map(count, values[:3]), *map(percent, values[3:])]


def _spatial_cells(score: Score) -> list[str]:
    values = astuple(score.spatial) if score.spatial else ()
    return [*map(count, values[:4]), *map(percent, values[4:])]


_FAMILIES: dict[str, tuple[str, Sequence[str], Callable[[Score], list[str]]]] = {
    "ser": ("", (*COUNTS, "SER", "Prec", "Rec", "F-m"), _ser_cells),
    "strict": ("Strict", _DETECTION, lambda score: _detection_cells(score.strict)),
    "spatial": ("Spatial, ignoring type", _SPATIAL, _spatial_cells),
    "type": ("Type, of spatially matched pairs", _DETECTION, lambda s: _detection_cells(s.type)),
}


def family_tables(
    title: str,
    key: str,
    scores: Named,
    measures: Sequence[str],
    second_costs: str | None,
    *,
    has_total: bool = False,
) -> list[Block]:
    """One table for each family of measures, with a row for each named score."""
    tables: list[Block] = []
    for family, (heading, columns, cells) in _FAMILIES.items():
        if family not in measures:
            continue
        header, rows = [key, *columns], [[name, *cells(score)] for name, score in scores]
        if family == "ser" and second_costs:
            at = header.index("SER") + 1
            header.insert(at, second_costs.title())
            for row, (_, score) in zip(rows, scores, strict=True):
                row.insert(at, percent(score.second_ser))
        if family == "strict" and any(isinstance(score, SystemScore) for _, score in scores):
            header += ["Macro P", "Macro R", "Macro F1"]
            for row, (_, score) in zip(rows, scores, strict=True):
                macro = score.strict_macro if isinstance(score, SystemScore) else None
                row += map(percent, astuple(macro)) if macro else [Number("")] * 3
        tables.append(Table(": ".join(filter(None, [title, heading])), header, rows, has_total))
    return tables


def by_rank(systems: Sequence[SystemScore]) -> list[SystemScore]:
    return [
        system
        for _, system in sorted(zip(ranks(systems), systems, strict=True), key=lambda r: r[0])
    ]


def interval_text(interval: Interval | None) -> Number:
    return Number(f"{percent(interval.low)} to {percent(interval.high)}" if interval else "n/a")


def intervals_table(named: Sequence[tuple[str, SystemScore]]) -> Table:
    rows = [[name, percent(score.ser), interval_text(score.interval)] for name, score in named]
    return Table("Bootstrap", ["System", "SER", "95% interval"], rows)


def breakdown_tables(
    system: SystemScore, title: str, by: Sequence[str], measures: Sequence[str], second: str | None
) -> list[Block]:
    parts: dict[str, Mapping[str, Score]] = {
        "label": system.by_label if "label" in by else {},
        "category": system.by_category,
        "document": system.by_document,
    }
    return [
        table
        for key, scores in parts.items()
        if scores or (key == "label" and key in by)
        for table in family_tables(
            title, key.title(), [*scores.items(), ("all", system)], measures, second, has_total=True
        )
    ]


def confusion_table(system: SystemScore) -> Table:
    cells = {(cell.reference, cell.hypothesis): cell.count for cell in system.confusion}
    labels = [*system.by_label, None]
    rows = [
        [wanted or "(inserted)", *(count(cells.get((wanted, given), 0)) for given in labels)]
        for wanted in labels
    ]
    columns = ["Reference", *(label or "(deleted)" for label in labels)]
    return Table(f"{system.name}: reference types down, hypothesis types across", columns, rows)


def detail_tables(systems: Sequence[SystemScore], measures: Sequence[str]) -> list[Block]:
    """What is not a family of scores: confusion, boundaries and noise."""
    blocks: list[Block] = []
    if "confusion" in measures:
        blocks += map(confusion_table, systems)
    if "boundaries" in measures:
        kinds = ["start_too_early", "start_too_late", "end_too_early", "end_too_late", "both_edges"]
        rows = [[s.name, *(count(s.boundary_errors[kind]) for kind in kinds)] for s in systems]
        columns = ["System", "Starts early", "Starts late", "Ends early", "Ends late", "Both edges"]
        blocks.append(Table("Boundary errors (F and TF)", columns, rows))
    rows = [
        [
            system.name,
            percent(system.ser),
            percent(noise.word_error_rate),
            count(sum(astuple(system.counts)[3:])),
            count(noise.errors_on_misrecognised_words),
        ]
        for system in systems
        if (noise := system.noise)
    ]
    if rows:
        columns = ["System", "SER", "WER", "Errors", "On misrecognised words"]
        blocks.append(Table("Aligned text", columns, rows))
    return blocks


def tests_table(tests: Sequence[PairedTest], title: str) -> list[Block]:
    rows = [[t.first, t.second, points(t.ser_difference), probability(t.p_value)] for t in tests]
    return [Table(title, ["From", "To", "ΔSER", "p"], rows)] if rows else []


def error_blocks(system: SystemScore, *, as_table: bool) -> list[Block]:
    if as_table and system.errors:
        columns = ["Place", "Outcome", "Label", "Reference", "System's label", "Hypothesis"]
        rows = [
            [
                f"{error.path}:{error.line}:{error.column}",
                error.outcome,
                *(
                    cell
                    for side in (error.reference, error.hypothesis)
                    for cell in ((side.label, as_text(side, longest=400)) if side else ("", ""))
                ),
            ]
            for error in system.errors
        ]
        return [Table(f"{system.name}: errors", columns, rows)]
    lines: list[Line] = []
    for error in system.errors:
        place = f"{error.path}:{error.line}:{error.column}: "
        lines.append([Piece(place, "strong"), Piece(error.outcome, "error"), f" {system.name}"])
        for name, side in [("ref", error.reference), ("hyp", error.hypothesis)]:
            if side:
                lines.append(
                    [Piece(f"  {name} ", "faint"), *marked(side), Piece(f"  {side.label}", "faint")]
                )
    return [lines]


def legend(task: str, format: str, costs: str, second_costs: str | None, signature: str) -> Block:
    second = f" ({second_costs.title()}: SER at {second_costs} points)" if second_costs else ""
    return [faint(f"Task {task}, read as {format}, {costs}-point costs{second}."), faint(signature)]


def score_page(result: ScoreResult, view: View) -> list[Block]:
    measures, by, resampled, errors, flat = view
    systems, second = by_rank(result.systems), result.second_costs
    blocks = [
        block for system in systems if errors for block in error_blocks(system, as_table=flat)
    ]
    if len(systems) > 1 or result.failures:
        blocks += family_tables("", "System", [(s.name, s) for s in systems], measures, second)
    else:
        by = ["label", *by]
    for system in systems:
        blocks += breakdown_tables(system, system.name, by, measures, second)
    blocks += detail_tables(systems, measures)
    blocks += [intervals_table([(system.name, system) for system in systems])] * resampled
    blocks += tests_table(result.tests, "Paired tests")
    return [*blocks, legend(result.task, result.format, result.costs, second, result.signature)]
