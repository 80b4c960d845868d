"""The summary of `combine`."""

from normalizer.jobs.combine.job import CombinationResult
from normalizer.views.page import Block, Number, Table, count, counted, faint


def combination_page(result: CombinationResult) -> list[Block]:
    """What each system proposed, what was lost, if anything, and what was written."""
    entities = counted(result.entities, "entity")
    files = counted(len(result.written), "file")
    summary = f"Wrote {entities} to {files}."
    method: str = result.method
    if result.min_votes:
        method += f", with at least {counted(result.min_votes, 'vote')}"
    choices = f"Task {result.task}, read as {result.format}, method {method}."
    blocks: list[Block] = [_system_table(result)]
    if result.losses:
        rows = [[kind, count(lost)] for kind, lost in result.losses.items()]
        blocks.append(Table("", ["Lost", "Count"], rows))
    return [*blocks, [[summary], faint(choices)]]


def _system_table(result: CombinationResult) -> Table:
    """Each system's entities and, if the vote was weighted, its weight for each label."""
    labels = sorted({label for by_label in result.weights.values() for label in by_label})
    rows = []
    for system, proposed in result.proposed.items():
        weights = [Number(f"{result.weights[system][label]:.2f}") for label in labels]
        rows.append([system, count(proposed), *weights])
    title = "Weights by label" if labels else ""
    return Table(title, ["System", "Entities", *labels], rows)
