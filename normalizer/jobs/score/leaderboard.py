"""The table of all systems, which hides neither a tie nor a faulty or a failed run."""

from collections.abc import Sequence
from dataclasses import replace

from normalizer.measures.headlines import HEADLINES
from normalizer.measures.scores import SystemScore
from normalizer.running.results import Failure
from normalizer.views.page import Number, Table, count, counted

_NOT_SCORED = "not scored"


def by_rank(systems: Sequence[SystemScore]) -> list[SystemScore]:
    """The systems from the best to the worst, and equal ones by name."""
    return sorted(systems, key=lambda system: (system.rank, system.name))


def ranked_by(family: str) -> str:
    """The words that say which headline gives the ranks."""
    return f"Ranked by {HEADLINES[family].title}"


def with_ranks(table: Table, systems: Sequence[SystemScore]) -> Table:
    """A table that has a row for each system, with their ranks."""
    return table.with_column("Rank", [count(system.rank) for system in systems])


def with_validation(
    table: Table, systems: Sequence[SystemScore], failures: Sequence[Failure]
) -> Table:
    """A table of systems, with a word on the faulty ones and a row for each that failed."""
    remarks = [_errors_of(system) if system.validation_errors else "" for system in systems]
    if not any(remarks) and not failures:
        return table
    table = table.with_column("Validation", remarks)
    blanks = [Number("")] * (len(table.columns) - 2)
    failed = [[failure.name, *blanks, _NOT_SCORED] for failure in failures]
    return replace(table, rows=[*table.rows, *failed])


def on_validation(systems: Sequence[SystemScore]) -> list[str]:
    """A sentence on each system that was scored in spite of errors."""
    return [
        f"{system.name} fails validation with {_errors_of(system)} "
        f"({', '.join(system.validation_errors)}), and was scored as it is."
        for system in systems
        if system.validation_errors
    ]


def _errors_of(system: SystemScore) -> str:
    return counted(sum(system.validation_errors.values()), "error")
