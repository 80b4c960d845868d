"""Each error of a system: in its context for a reader, or bare for a program."""

from collections.abc import Sequence

from normalizer.measures.mistakes import Mistake
from normalizer.measures.scores import SystemScore
from normalizer.model.mentions import Mention
from normalizer.views.bare import bare_cells, bare_headings
from normalizer.views.excerpts import marked
from normalizer.views.page import Block, Column, Line, Piece, Table, count, place_text, plain

_LONGEST_EXPORTED = 400  # characters of a span in its context

_ERROR_COLUMNS: list[Column[Mistake]] = [
    Column("Place", place_text),
    Column("Outcome", lambda error: error.outcome),
    Column("Label", lambda error: _label_cell(error.reference)),
    Column("Reference", lambda error: _excerpt_cell(error.reference)),
    Column("System's label", lambda error: _label_cell(error.hypothesis)),
    Column("Hypothesis", lambda error: _excerpt_cell(error.hypothesis)),
]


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


def bare_errors(systems: Sequence[SystemScore]) -> Table:
    """The errors of all systems, with the offsets and the text of each span."""
    headings = ["System", "Outcome", "Document", "Path", "Line", "Column"]
    headings += bare_headings("Reference") + bare_headings("Hypothesis")
    rows = []
    for system in systems:
        for error in system.errors:
            place = [error.document, error.path, count(error.line), count(error.column)]
            spans = bare_cells(error.reference) + bare_cells(error.hypothesis)
            rows.append([system.name, error.outcome, *place, *spans])
    return Table("Errors", headings, rows)


def _label_cell(mention: Mention | None) -> str:
    return mention.label if mention else ""


def _excerpt_cell(mention: Mention | None) -> str:
    return plain(marked(mention, longest=_LONGEST_EXPORTED)) if mention else ""


def _mention_line(side: str, mention: Mention) -> Line:
    caption = Piece(f"  {side} ", "faint")
    label = Piece(f"  {mention.label}", "faint")
    return [caption, *marked(mention), label]
