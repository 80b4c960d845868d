"""The tables of `audit`."""

from normalizer.jobs.audit.inconsistencies import EdgeInconsistency, Example, Marking
from normalizer.jobs.audit.job import AuditResult
from normalizer.views.excerpts import marked
from normalizer.views.page import Block, Line, Number, Piece, Table, count, counted, faint

TITLES = {
    "edges": "Sometimes inside, sometimes just outside",
    "boundaries": "The same string with different boundaries",
    "labels": "The same string with different labels",
    "unmarked": "Marked in one place of a document, and not in another",
}
_WITH_EXAMPLES = 3


def title(result: AuditResult, kind: str, shown: int) -> str:
    total = result.totals[kind]
    return f"{TITLES[kind]} ({f'top {shown} of ' * (shown < total)}{total:,})"


def profile_table(result: AuditResult) -> Table:
    rows = [
        [
            p.label,
            count(p.entities),
            count(p.median_length),
            Number(f"{p.mean_length:.1f}"),
            count(p.longest),
        ]
        for p in result.labels
    ]
    heading = f"{counted(result.documents, 'document')}, {counted(result.entities, 'entity')}"
    return Table(heading, ["Label", "Entities", "Median words", "Mean", "Longest"], rows)


def item_text(found: EdgeInconsistency) -> str:
    return f"{found.item} {found.role}".strip()


def marking_text(marking: Marking) -> str:
    if not marking.marked:
        return f"unmarked ×{marking.count}"
    if marking.left or marking.right:
        return f"{marking.left}⟦{marking.marked}⟧{marking.right} ×{marking.count}"
    return f"{marking.label} ×{marking.count}"


def _example(side: str, example: Example) -> list[Line]:
    place = f"{'':10}{example.path}:{example.line}:{example.column}"
    return [[Piece(f"  {side:8}", "faint"), *marked(example.mention, 12)], faint(place)]


def audit_page(result: AuditResult, shown: int) -> list[Block]:
    blocks: list[Block] = [profile_table(result)]
    if edges := result.edges[:shown]:
        rows = [
            [
                e.label,
                e.edge,
                item_text(e),
                *map(count, (e.inside, e.outside, e.at_stake)),
                e.rule or "",
            ]
            for e in edges
        ]
        columns = ["Label", "Edge", "Item", "Inside", "Outside", "At stake", "Rule"]
        blocks.append(Table(title(result, "edges", len(rows)), columns, rows))
    for edge in edges[:_WITH_EXAMPLES]:
        heading: Line = [Piece(f"{edge.label}, {edge.edge}: {item_text(edge)}", "strong")]
        examples = _example("inside", edge.inside_examples[0]) + _example(
            "outside", edge.outside_examples[0]
        )
        blocks.append([heading, *examples])
    for kind in ("boundaries", "labels", "unmarked"):
        found = [conflict for conflict in result.strings if conflict.kind == kind][:shown]
        rows = [[c.text, ", ".join(map(marking_text, c.markings)), c.rule or ""] for c in found]
        width = 3 if kind == "boundaries" else 2
        if rows:
            columns = ["String", "Marked as", "Rule"][:width]
            blocks.append(
                Table(title(result, kind, len(rows)), columns, [row[:width] for row in rows])
            )
    if not any(result.totals.values()):
        blocks.append([["The annotation does not disagree with itself."]])
    return [*blocks, [faint(f"Task {result.task}, read as {result.format}.")]]
