"""The tables that are no family of scores: confusion, boundaries and noise."""

from collections.abc import Sequence

from normalizer.measures.scores import Noise, Score, SystemScore
from normalizer.views.page import Column, Table, count, percent

_DELETED = "(deleted)"
_INSERTED = "(inserted)"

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


def detail_tables(
    systems: Sequence[SystemScore], measures: Sequence[str], *, as_rows: bool = False
) -> list[Table]:
    """Those that were asked for. With `as_rows`, each cell of a confusion table is a row."""
    tables: list[Table] = []
    if "confusion" in measures:
        tables += [_confusion_rows(systems)] if as_rows else map(confusion_table, systems)
    if "boundaries" in measures:
        tables.append(Table.of("Boundary errors (F and TF)", _BOUNDARY_COLUMNS, systems))
    if aligned := [system for system in systems if system.noise]:
        tables.append(Table.of("Aligned text", _NOISE_COLUMNS, aligned))
    return tables


def confusion_table(system: SystemScore) -> Table:
    """How often the system answered each label of the reference with each of its own."""
    counts = {(cell.reference, cell.hypothesis): cell.count for cell in system.confusion}
    labels = [*system.by_label, None]  # None stands for no span at all
    headings = [label or _DELETED for label in labels]
    rows = []
    for wanted in labels:
        cells = [count(counts.get((wanted, given), 0)) for given in labels]
        rows.append([wanted or _INSERTED, *cells])
    title = f"{system.name}: reference types down, hypothesis types across"
    return Table(title, ["Reference", *headings], rows)


def _confusion_rows(systems: Sequence[SystemScore]) -> Table:
    rows = [
        [system.name, cell.reference or _INSERTED, cell.hypothesis or _DELETED, count(cell.count)]
        for system in systems
        for cell in system.confusion
    ]
    return Table("Confusion", ["System", "Reference", "Hypothesis", "Count"], rows)


def _noise(system: SystemScore) -> Noise:
    assert system.noise is not None
    return system.noise


def _error_count(score: Score) -> int:
    counts = score.counts
    return counts.T + counts.F + counts.TF + counts.I + counts.D
