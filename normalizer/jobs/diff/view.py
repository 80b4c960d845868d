"""The output of `diff`."""

import sys
from collections.abc import Iterator

from normalizer.jobs.diff.job import DiffCounts, DiffResult
from normalizer.model.changes import Change
from normalizer.views.bare import bare_cells, bare_headings
from normalizer.views.excerpts import marked
from normalizer.views.page import (
    Block,
    LazyRows,
    Line,
    Piece,
    Table,
    count,
    counted,
    faint,
    percent,
    place_text,
)

_HEADINGS = ["Label", "Same", "Moved", "Relabelled", "Both", "Added", "Removed"]
_CHANGE_HEADINGS = ["Place", "Document", "Change", *bare_headings("Old"), *bare_headings("New")]


def diff_page(result: DiffResult, format: str) -> list[Block]:
    """Every change, their counts by label, and the agreement. A CSV has no room for the counts."""
    blocks: list[Block] = []
    if format != "text":
        blocks.append(Table("Changes", _CHANGE_HEADINGS, LazyRows(result.changes, _change_row)))
    elif result.changes:
        blocks.append(line for change in result.changes for line in _change_lines(change))
    if format != "csv":
        blocks.append(label_table(result))
    lines: list[Line] = [[sentence] for sentence in summary(result)]
    blocks.append([*lines, faint(f"Task {result.task}, read as {result.format}.")])
    return blocks


def label_table(result: DiffResult) -> Table:
    """What becomes of each label's spans."""
    named = [*result.by_label.items(), ("All", result.counts)]
    rows = [[name, *map(count, vars(counts).values())] for name, counts in named]
    return Table(f"From {result.old} to {result.new}", _HEADINGS, rows, has_total=True)


def summary(result: DiffResult) -> list[str]:
    """Sentences on how much differs, and on the agreement."""
    counts = result.counts
    if not result.differs:
        return [f"The two annotations agree on all {counted(counts.same, 'span')}."]
    return [
        f"{counted(counts.differences, 'difference')}: {_kinds(counts)}.",
        f"Mere boundaries make {percent(result.boundary_share)}% of them.",
        f"Agreement as an F-measure: {percent(result.strict_f)}% strict, "
        f"{percent(result.half_point_f)}% with half points.",
    ]


def _kinds(counts: DiffCounts) -> str:
    kinds = {name.replace("_", " "): own for name, own in vars(counts).items() if name != "same"}
    return ", ".join(f"{own:,} {name}" for name, own in kinds.items() if own)


def _change_lines(change: Change) -> Iterator[Line]:
    yield [Piece(f"{place_text(change)}: ", "strong"), change.verb]
    for sign, mention in [("- ", change.before), ("+ ", change.after)]:
        if mention.label:
            whole = marked(mention, longest=sys.maxsize)
            yield [Piece(sign, "faint"), *whole, Piece(f"  {mention.label}", "faint")]


def _change_row(change: Change) -> list[str]:
    versions = [*bare_cells(change.before), *bare_cells(change.after)]
    return [place_text(change), change.document, change.verb, *versions]
