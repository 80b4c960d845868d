"""The tables of `audit`."""

from collections.abc import Iterator, Sequence

from normalizer.jobs.audit.inconsistencies import (
    EdgeInconsistency,
    Example,
    LabelProfile,
    Marking,
    StringConflict,
)
from normalizer.jobs.audit.job import AuditResult
from normalizer.views.excerpts import marked
from normalizer.views.page import (
    Block,
    Column,
    Line,
    Number,
    Piece,
    Table,
    count,
    counted,
    faint,
    place_text,
)

_TITLES = {
    "edges": "Sometimes inside, sometimes just outside",
    "boundaries": "The same string with different boundaries",
    "labels": "The same string with different labels",
    "unmarked": "Marked in one place of a document, and not in another",
}
_EDGES_WITH_EXAMPLES = 3
# In characters: the context of an example, and the margin that holds its caption.
_EXAMPLE_CONTEXT = 12
_MARGIN = 10

_PROFILE_COLUMNS: list[Column[LabelProfile]] = [
    Column("Label", lambda profile: profile.label),
    Column("Entities", lambda profile: count(profile.entities)),
    Column("Median words", lambda profile: count(profile.median_length)),
    Column("Mean", lambda profile: Number(f"{profile.mean_length:.1f}")),
    Column("Longest", lambda profile: count(profile.longest)),
]
_EDGE_COLUMNS: list[Column[EdgeInconsistency]] = [
    Column("Label", lambda edge: edge.label),
    Column("Edge", lambda edge: edge.edge),
    Column("Item", lambda edge: item_text(edge)),
    Column("Inside", lambda edge: count(edge.inside)),
    Column("Outside", lambda edge: count(edge.outside)),
    Column("At stake", lambda edge: count(edge.at_stake)),
    Column("Rule", lambda edge: edge.rule or ""),
]
_STRING_COLUMNS: list[Column[StringConflict]] = [
    Column("String", lambda conflict: conflict.text),
    Column("Marked as", lambda conflict: ", ".join(map(_marking_text, conflict.markings))),
]
_CONFLICT_COLUMNS: dict[str, list[Column[StringConflict]]] = {
    "boundaries": [*_STRING_COLUMNS, Column("Rule", lambda conflict: conflict.rule or "")],
    "labels": _STRING_COLUMNS,
    "unmarked": _STRING_COLUMNS,
}


def audit_page(result: AuditResult, shown: int) -> list[Block]:
    """The corpus's profile, and the top `shown` inconsistencies of each kind."""
    blocks: list[Block] = [profile_table(result)]
    blocks += _edge_blocks(result, result.edges[:shown])
    blocks += _conflict_tables(result, shown)
    if rows := list(_place_rows(result, shown)):
        blocks.append(Table("Every occurrence", ["Finding", "Form", "Place"], rows))
    if not any(result.totals.values()):
        blocks.append([["The annotation does not disagree with itself."]])
    blocks.append([faint(f"Task {result.task}, read as {result.format}.")])
    return blocks


def profile_table(result: AuditResult) -> Table:
    """The number and the lengths of the spans of each label."""
    size = f"{counted(result.documents, 'document')}, {counted(result.entities, 'entity')}"
    return Table.of(size, _PROFILE_COLUMNS, result.labels)


def title(result: AuditResult, kind: str, shown: int) -> str:
    """The title of a kind of inconsistency, with how many there are and how many are shown."""
    total = result.totals[kind]
    if shown < total:
        return f"{_TITLES[kind]} (top {shown} of {total:,})"
    return f"{_TITLES[kind]} ({total:,})"


def item_text(edge: EdgeInconsistency) -> str:
    """The word or symbol at issue, with its role if it has one."""
    return f"{edge.item} {edge.role}".strip()


def _edge_blocks(result: AuditResult, edges: Sequence[EdgeInconsistency]) -> list[Block]:
    if not edges:
        return []
    blocks: list[Block] = [Table.of(title(result, "edges", len(edges)), _EDGE_COLUMNS, edges)]
    for edge in edges[:_EDGES_WITH_EXAMPLES]:
        heading = Piece(f"{edge.label}, {edge.edge}: {item_text(edge)}", "strong")
        inside = _example_lines("inside", edge.inside_examples[0])
        outside = _example_lines("outside", edge.outside_examples[0])
        blocks.append([[heading], *inside, *outside])
    return blocks


def _example_lines(caption: str, example: Example) -> list[Line]:
    margin = Piece(f"  {caption}".ljust(_MARGIN), "faint")
    excerpt = marked(example.mention, context=_EXAMPLE_CONTEXT)
    place = " " * _MARGIN + place_text(example)
    return [[margin, *excerpt], faint(place)]


def _conflict_tables(result: AuditResult, shown: int) -> list[Table]:
    tables = []
    for kind, columns in _CONFLICT_COLUMNS.items():
        conflicts = [conflict for conflict in result.strings if conflict.kind == kind]
        if top := conflicts[:shown]:
            tables.append(Table.of(title(result, kind, len(top)), columns, top))
    return tables


def _place_rows(result: AuditResult, shown: int) -> Iterator[list[str]]:
    for edge in result.edges[:shown]:
        finding = f"{edge.label}, {edge.edge}: {item_text(edge)}"
        for form, places in [("inside", edge.inside_places), ("outside", edge.outside_places)]:
            yield from ([finding, form, place_text(place)] for place in places)
    for kind in _CONFLICT_COLUMNS:
        for conflict in [own for own in result.strings if own.kind == kind][:shown]:
            for marking in conflict.markings:
                form = _marking_text(marking)
                yield from ([conflict.text, form, place_text(place)] for place in marking.places)


def _marking_text(marking: Marking) -> str:
    if not marking.marked:
        return f"unmarked ×{marking.count}"
    if marking.left or marking.right:
        return f"{marking.left}⟦{marking.marked}⟧{marking.right} ×{marking.count}"
    return f"{marking.label} ×{marking.count}"
